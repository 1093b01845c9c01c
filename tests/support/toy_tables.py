"""A small data-to-text task. Every name is new, so only copying can reproduce one."""

import numpy as np

import textgauge as tg

COLOURS = ("red", "green", "blue", "grey")
THINGS = ("pub", "barn", "shop")
#: Enough to learn the task in a second or so.
TINY = {
    "size": 16,
    "layers": 1,
    "batch_size": 16,
    "steps": 80,
    "learning_rate": 0.03,
    "dropout": 0,
    "dev_share": 0,
    "precision": "float32",
    "threads": 1,
    "device": "cpu",
}


def names(random, count):
    return ["".join(random.choice(list("bdgklmnprstaeiou"), 7)).title() for _ in range(count)]


def places(count, seed, *, named=True):
    """Records with `mr` and `ref`. Unless they are `named`, the references leave the name out."""
    random, records = np.random.default_rng(seed), []
    for name in names(random, count):
        colour, thing = random.choice(COLOURS), random.choice(THINGS)
        mr = f"name[{name}], kind[{thing}], colour[{colour}]"
        records.append({"mr": mr, "ref": f"{name if named else 'It'}'s a {colour} {thing}."})
    return records


def train(records, output, **changes):
    return tg.train("seq2seq", records, output, **TINY | changes)


def written(folder, records):
    found = tg.generate(folder, [record["mr"] for record in records], decode="greedy", threads=1)
    return [outputs[0].text for outputs in found.outputs]


def accuracy(folder, records):
    pairs = zip(written(folder, records), records, strict=True)
    return np.mean([text == record["ref"] for text, record in pairs])
