"""The tree networks on SST, SICK and the Penn Treebank sample, beside the published figures.

Models are kept in --work, so a second run goes on from where the first stopped. With --development
only the development figures are shown, which is how settings are to be chosen.
"""

import json
import logging
import re
import sys
import time
from pathlib import Path

import numpy as np
import torch
from classifiers import KINDS_OF_SENTENCE
from harness import arguments, best_time, print_table

import textgauge as tg
from textgauge.io.labelled import Reading, read_examples
from textgauge.models.bracketing import KINDS
from textgauge.models.classifiers.loading import find_classifier
from textgauge.models.folder import is_model, open_model
from textgauge.models.recursive.forest import Encoded
from textgauge.models.recursive.model import TreeNetwork
from textgauge.models.recursive.texts import shapes_of
from textgauge.models.syntax.parsing import DEFAULT_PARSER
from textgauge.run.classify import classify_examples

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.support.recursive import node_by_node

MODEL = "FacebookAI/roberta-base"
OFTEN = {"evaluate_every": 150, "patience": 5}
BRIEF = OFTEN | {"patience": 3}
#: The kind, its settings, the figure, its floor and the published one.
RUNS = {
    "treelstm-fine": ("treelstm", OFTEN | {"fine": True}, "accuracy", 47, 51.0),
    "treelstm-binary": ("treelstm", OFTEN, "accuracy", 85, 88.0),
    "rntn-fine": ("rntn", BRIEF | {"fine": True}, "accuracy", 42, 45.7),
    "rntn-binary": ("rntn", BRIEF, "accuracy", 81, 85.4),
    "reval": ("reval", {"patience": 3}, "pearson", 0.82, 0.868),
    "treernn-parser": ("treernn", {"epochs": 6}, "f1", "none", "on other data"),
    "treernn-binary": ("treernn", BRIEF | {"learn": "labels"}, "accuracy", "none", 82.4),
    "childsum-binary": ("treelstm", BRIEF | {"cell": "childsum"}, "accuracy", "none", 85.7),
}
OTHER_FIGURES = ("all_nodes", "spearman", "mse", "precision", "recall", "binarised_f1")


def corpus(name, options):
    files = [options.data / "sst" / file for file in ("train.txt.gz", "dev.txt", "test.txt")]
    if name == "reval":
        files = [options.data / f"sick/SICK_{n}.txt" for n in ("train", "trial", "test_annotated")]
    elif name == "treernn-parser":
        parts = (range(1, 160), range(160, 180), range(180, 200))
        files = [[options.treebank / f"wsj_{i:04}.mrg" for i in part] for part in parts]
    return dict(zip(("data", "dev", "test"), files, strict=True))


def trained(name, options):
    """The model's card, and the CPU seconds of the run that finished it."""
    folder, (kind, settings, *_) = options.work / name, RUNS[name]
    seconds = folder.with_suffix(".seconds")
    if not seconds.exists():
        start = time.process_time()
        given = corpus(name, options) | settings | {"model": options.model}
        tg.train(kind, output=folder, overwrite=True, threads=1, device="cpu", **given)
        seconds.write_text(f"{time.process_time() - start:.0f}")
    return json.loads((folder / "card.json").read_text()), seconds.read_text()


def on_sentiment(names, options):
    """Accuracy by kind of sentence, and with a parser's trees in place of the treebank's."""
    part = "dev" if options.development else "test"
    by_kind, raw = {}, []
    for name in names:
        reading, model = Reading(fine=name.endswith("fine")), str(options.work / name)
        found = read_examples(str(options.data / f"sst/{part}.txt"), reading, [])
        found = [one for one in found if one.label]
        wanted = np.array([one.label for one in found])
        right = classify_examples(find_classifier(model), found, [], 1).labels == wanted
        row = [name, f"{100 * right.mean():.1f}"]
        for parser in options.parsers:
            if "childsum" in name and is_model(parser) and open_model(parser).kind in KINDS:
                row.append("needs dependencies")
                continue
            labels = tg.classify(model, [one.text for one in found], parser=parser).labels
            row.append(f"{100 * np.mean(labels == wanted):.1f}")
        raw.append(row)
        for kind, pattern in KINDS_OF_SENTENCE.items() if not reading.fine else ():
            own = right[[bool(re.search(pattern, one.text)) for one in found]]
            by_kind.setdefault(kind, [kind, len(own)]).append(f"{100 * own.mean():.1f}")
    binary = [name for name in names if not name.endswith("fine")]
    print_table([f"SST-2 {part} sentences", "Count", *binary], by_kind.values())
    print_table([f"SST {part} roots", "Gold trees", *(Path(p).name for p in options.parsers)], raw)


def batching(data):
    """A step forward and back, on 100 trees of SST in batches of 25, with 300 numbers a word."""
    torch.set_num_threads(1)
    trees = [one.tree for one in read_examples(str(data / "sst/dev.txt"), Reading(), [])[:100]]
    texts, rows = [tree.text(tree.root) for tree in trees], []
    for cell, size in (("treernn", 100), ("rntn", 25), ("binary", 150), ("childsum", 150)):
        network = TreeNetwork(torch.randn(50, 300), {"cell": cell, "size": size})
        shapes = shapes_of(texts, trees, DEFAULT_PARSER, binary=cell != "childsum")
        encoded = [Encoded(shape, [i % 50 for i in range(len(shape.tokens))]) for shape in shapes]

        def by_level(batch, network=network):
            return network(batch)[0]

        def by_node(batch, network=network):
            words = (network.words(torch.tensor(tree.numbers)) for tree in batch)
            pairs = zip(words, batch, strict=True)
            return torch.cat([node_by_node(network.cell, own, tree.shape) for own, tree in pairs])

        def seconds(run, repeats, encoded=encoded):
            def work():
                for start in range(0, len(encoded), 25):
                    run(encoded[start : start + 25]).sum().backward()

            return best_time(work, repeats)[0]

        slow, fast = seconds(by_node, 2), seconds(by_level, 2)
        rows.append([cell, f"{100 / slow:,.0f}", f"{100 / fast:,.0f}", f"{slow / fast:.1f}", 5])
    print_table(["Trees a CPU second", "Node by node", "By level", "Ratio", "Floor"], rows)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--work", type=Path, required=True, help="a folder for the models")
    parser.add_argument("--model", default=MODEL, help="whose input embeddings are the vectors")
    parser.add_argument("--treebank", type=Path, help="nltk_data's corpora/treebank/combined")
    parser.add_argument("--parsers", nargs="+", default=[DEFAULT_PARSER], help="for raw text")
    parser.add_argument("--only", nargs="+", choices=[*RUNS, "sentences", "batching"])
    parser.add_argument("--development", action="store_true", help="show no test figure")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("textgauge").setLevel(logging.INFO)
    chosen, rows = options.only or [*RUNS, "sentences", "batching"], []
    for name in (name for name in chosen if name in RUNS):
        *_, figure, floor, published = RUNS[name]
        if figure == "f1" and options.treebank is None:
            print(f"{name} is left out, for want of --treebank.\n")
            continue
        card, seconds = trained(name, options)
        scale = 100 if figure == "accuracy" else 1
        dev, test = (f"{scale * part[figure]:#.3g}" for part in card["results"])
        epoch = f"{card['stages']['train']['kept']['epoch']:.1f}"
        others = [f"{k} {v:.3g}" for k, v in card["results"][1].items() if k in OTHER_FIGURES]
        test, others = ("not shown", []) if options.development else (test, others)
        rows.append([name, figure, epoch, dev, test, floor, published, ", ".join(others), seconds])
    header = ["Model", "Figure", "Epoch", "Dev", "Test", "Floor", "Published", "Also", "CPU s"]
    print_table(header, rows)
    if "sentences" in chosen:
        names = (name for name in RUNS if RUNS[name][2] == "accuracy")
        on_sentiment([name for name in names if (options.work / name).exists()], options)
    if "batching" in chosen:
        batching(options.data)


if __name__ == "__main__":
    main()
