"""Made-up trees, the tiny tree networks that format 1 stored, and a plain version of each cell."""

import random
from pathlib import Path

from tests.support.labelled import WORDS

FORMAT_1 = Path(__file__).parents[1] / "models" / "format-1"
REVAL = FORMAT_1 / "reval"

#: The settings that made them, from `sentiment_trees(200)` and `rated_pairs(200)`.
TINY = {"variant": "random", "size": 12, "dropout": 0, "epochs": 8, "threads": 1, "batch_size": 20}
TINY |= {"optimizer": "adam", "learning_rate": 0.03, "vector_rate": 2}


def sentiment_trees(count, seed=0):
    """Each "not" turns the sentiment of its phrase round."""
    rng, trees = random.Random(seed), []
    for _ in range(count):
        word, grade = rng.choice([("good", 3), ("fine", 3), ("bad", 1), ("dull", 1)])
        phrase = f"({grade} {word})"
        if rng.random() < 0.5:
            grade = 4 - grade
            phrase = f"({grade} (2 not) {phrase})"
        first, second = rng.sample(WORDS, 2)
        trees.append(f"({grade} (2 (2 {first}) (2 {second})) ({grade} (2 is) {phrase}))")
    return trees


def rated_pairs(count, seed=0):
    """The simulated rating falls by 1 for each of four words that is replaced."""
    rng, records = random.Random(seed), []
    for i in range(count):
        words = rng.sample([*WORDS, "zebra"], 8)
        changed = [*words[4 : 4 + i % 5], *words[i % 5 : 4]]
        texts = {"hypothesis": " ".join(changed), "reference": " ".join(words[:4])}
        records.append(texts | {"adequacy": 5 - i % 5})
    return records


def node_by_node(cell, vectors, shape):
    """Each node's output, by the papers' equations. `vectors` has a row for each word."""
    import torch

    outputs, memories, name, size = [], [], type(cell).__name__, cell.size
    for node in shape.nodes:
        word = None if node.word is None else vectors[node.word]
        hs, cs = ([own[k] for k in node.children] for own in (outputs, memories))
        c = None
        if name == "ChildSumTreeLstm":
            total = sum(hs, vectors.new_zeros(size))
            i, u, *o = (cell.from_word(word) + cell.from_children(total)).split(size)
            c = i.sigmoid() * u.tanh()
            for child, memory in zip(hs, cs, strict=True):
                c = c + (cell.keep_from_word(word) + cell.keep_from_child(child)).sigmoid() * memory
            h = o[0].sigmoid() * c.tanh() if o else c.tanh()
        elif name == "BinaryTreeLstm":
            if hs:
                i, o, left, right, u = cell.from_children(torch.cat(hs)).split(size)
                c = i.sigmoid() * u.tanh() + left.sigmoid() * cs[0] + right.sigmoid() * cs[1]
            else:
                c, o = cell.from_word(word).split(size)
            h = o.sigmoid() * c.tanh()
        elif hs:
            x = torch.cat(hs)
            h = (cell.join(x) + (cell.tensor @ x @ x if name == "Rntn" else 0)).tanh()
        else:
            h = cell.project(word).tanh()
        outputs.append(h)
        memories.append(c)
    return torch.stack(outputs)
