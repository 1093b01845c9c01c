"""Trains the parsers, and scores them on UD English EWT and on the Penn Treebank sample.

Finished models are kept in --work, and an interrupted one resumes. The test sets are read only
with --test, so that settings can be chosen without them.
"""

import json
import time
from pathlib import Path

from harness import arguments, print_table

import textgauge as tg
from textgauge.io.content import read_text
from textgauge.io.treebanks import parse_treebank
from textgauge.models.parsers.loading import load_parser
from textgauge.models.parsers.scoring import MEASURES, closest, score_parses
from textgauge.models.word_vectors import DEFAULT_MODEL
from textgauge.training.parsers.reranker import RerankerSettings

#: The kind, the corpus, the floor and the settings of each run.
RUNS = {
    "biaffine": ("biaffine", "ewt", 80, {"model": DEFAULT_MODEL}),
    "shift-reduce": ("shift-reduce", "ewt", 74, {"model": DEFAULT_MODEL}),
    "span-parser": ("span-parser", "ptb", 75, {"model": DEFAULT_MODEL}),
    "span-reranked": ("reranker", "ptb", None, {"parser": "span-parser"}),
    "biaffine-reranked": ("reranker", "ewt", None, {"parser": "biaffine"}),
    "span-margin": ("span-parser", "ptb", 75, {"model": DEFAULT_MODEL, "loss": "margin"}),
    "biaffine-crf": ("biaffine", "ewt", 80, {"model": DEFAULT_MODEL, "loss": "crf", "epochs": 3}),
}


def files(corpus, options):
    """The training, development and test files."""
    if corpus == "ewt":
        names = ("train.conllu.gz", "dev.conllu", "test.conllu")
        return [[options.data / "ud-english-ewt" / f"en_ewt-ud-{name}"] for name in names]
    if options.treebank is None:
        raise SystemExit("Give --treebank, the folder corpora/treebank/combined of nltk_data.")
    parts = (range(1, 160), range(160, 180), range(180, 200))
    return [[options.treebank / f"wsj_{i:04}.mrg" for i in part] for part in parts]


def measure(name, options):
    kind, corpus, floor, settings = RUNS[name]
    (train, dev, test), folder = files(corpus, options), options.work / name
    base = options.work / settings.get("parser", "")
    record = options.work / f"{name}.json"
    found = json.loads(record.read_text()) if record.exists() else {}
    if not folder.exists():
        if "parser" in settings:
            settings = {"parser": base}
        start = time.process_time()
        trained = tg.train(kind, train, folder, dev=dev, threads=options.threads, **settings)
        found = {"seconds": time.process_time() - start, "dev": trained.results}
    formalism = "dependency" if corpus == "ewt" else "constituency"
    main = MEASURES[formalism]
    if options.test and "test" not in found:
        gold = [tree for path in test for tree in parse_treebank(read_text(path), path, formalism)]
        parser, words = load_parser(folder), [tree.words for tree in gold]
        start = time.process_time()
        parsed = parser.parse(words, options.threads)
        found["speed"] = sum(map(len, words)) / (time.process_time() - start)
        found["test"] = score_parses(gold, parsed)
        if kind == "reranker":
            lists = load_parser(base).candidates(words, RerankerSettings.k_best, options.threads)
            found["test"]["before"] = score_parses(gold, [own[0][1] for own in lists])[main]
            found["test"]["oracle"] = score_parses(gold, map(closest, gold, lists))[main]
    record.write_text(json.dumps(found))
    return [
        name,
        floor or "",
        " / ".join(f"{row[main]:.2f}" for row in found["dev"]),
        ", ".join(f"{key} {value:.2f}" for key, value in found.get("test", {}).items()),
        f"{found['seconds']:.0f}",
        f"{found['speed']:,.0f}" if "speed" in found else "",
    ]


def main():
    parser = arguments(__doc__)
    parser.add_argument("runs", nargs="*", default=list(RUNS), help=", ".join(RUNS))
    parser.add_argument("--work", type=Path, required=True, help="where the models are kept")
    parser.add_argument("--treebank", type=Path, help="nltk_data's corpora/treebank/combined")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--test", action="store_true", help="also score the test sets")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    header = ["Model", "Floor", "Dev", "Test", "CPU seconds to train", "Words a CPU second"]
    print_table(header, [measure(name, options) for name in options.runs])


if __name__ == "__main__":
    main()
