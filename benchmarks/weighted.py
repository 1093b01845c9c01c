"""CIDEr-D, NIST and PARENT against their peers, from Python strings to scores, fitting included."""

import csv
import gzip
import json
import logging
import os
import sys
from pathlib import Path
from statistics import fmean

from harness import arguments, best_time, print_table
from pycocoevalcap.cider.cider import Cider

import textgauge as tg
from textgauge.metrics.overlap.parent_words import plain_value
from textgauge.text import ptb

sys.path.append(str(Path(__file__).parents[1]))
from tests.native import weighted_twins as twins
from tests.support.coco import stanford


def records(path):
    content = path.read_bytes()
    text = gzip.decompress(content) if path.suffix == ".gz" else content
    return [json.loads(line) for line in text.splitlines()]


def e2e(data):
    groups = {}
    with (data / "e2e/testset_w_refs.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            groups.setdefault(row["mr"], []).append(row["ref"])
    with (data / "e2e/outputs/tgen.tsv").open(encoding="utf-8", newline="") as file:
        outputs = {row["MR"]: row["output"] for row in csv.DictReader(file, delimiter="\t")}
    tables = [[slot[:-1].split("[") for slot in mr.split(", ")] for mr in groups]
    return [outputs[mr] for mr in groups], list(groups.values()), tables


def rated(path, system=None):
    rows = [row for row in records(path) if system in (None, row["system"])]
    return tuple([row.get(key) for row in rows] for key in ("hypothesis", "references", "table"))


def tokenised(hypotheses, references, tables):
    split = tg.metric("cider").tokenizer().split
    return (
        [" ".join(tokens) for tokens in split(hypotheses)],
        [[" ".join(tokens) for tokens in split(group)] for group in references],
        tables,
    )


def coco_cider(hypotheses, references, _):
    ours, theirs = {i: [text] for i, text in enumerate(hypotheses)}, dict(enumerate(references))
    return lambda: 100 * Cider().compute_score(theirs, ours)[0]


def coco_with_java(hypotheses, references, _):
    def run():
        tokens = iter(stanford([*hypotheses, *(text for group in references for text in group)]))
        ours = [next(tokens) for _ in hypotheses]
        return coco_cider(ours, [[next(tokens) for _ in group] for group in references], None)()

    return run


def all_cpu_time():
    return sum(os.times()[:4])  # that of child processes too


def plain_nist(hypotheses, references, _):
    split = tg.metric("nist").tokenizer().split
    ours, theirs = split(hypotheses), list(map(split, references))
    return lambda: twins.nist(ours, theirs, twins.ngram_counts(theirs))


def plain_parent(hypotheses, references, tables):
    split = tg.metric("parent").tokenizer().split
    tables = [[split(map(plain_value, record)) for record in table] for table in tables]
    rows = list(zip(split(hypotheses), map(split, references), tables, strict=True))
    return lambda: 100 * fmean(max(f for _, _, f in twins.parent(*row)) for row in rows)


def main():
    data = arguments(__doc__).parse_args().data
    logging.getLogger("textgauge").disabled = True
    restaurants = e2e(data)
    captions = rated(data / "thumb-coco/rated.jsonl", "VinVL-large")
    triples = rated(data / "webnlg2020-en/rated.jsonl.gz")
    cases = []
    for title, raw in (("E2E", restaurants), ("THumB", captions)):
        tokens = tokenised(*raw)
        coco = ("pycocoevalcap", *best_time(coco_cider(*tokens), 3))
        java = (
            "pycocoevalcap and its tokeniser",
            *best_time(coco_with_java(*raw), 3, all_cpu_time),
        )
        cases += [("cider:tokenize=none", title, tokens, coco), ("cider", title, raw, java)]
    for name, title, raw, twin in (
        ("nist", "E2E", restaurants, plain_nist),
        ("parent", "E2E", restaurants, plain_parent),
        ("parent", "WebNLG", triples, plain_parent),
    ):
        cases.append((name, title, raw, ("plain Python", *best_time(twin(*raw), 3))))

    rows = []
    for name, title, (hypotheses, references, tables), (peer, theirs, value) in cases:
        columns = {"references": references, "tables": tables if name == "parent" else None}

        def ours(name=name, hypotheses=hypotheses, columns=columns):
            (found,) = tg.score(hypotheses, metrics=name, threads=1, **columns).values()
            return found.score

        seconds, score = best_time(ours, 15, before=ptb._word.cache_clear)
        rows.append(
            [
                name,
                f"{title} ({len(hypotheses):,})",
                f"{1000 * seconds:.1f} ms ({score:.4f})",
                f"{theirs / seconds:.1f}x {peer} ({1000 * theirs:,.0f} ms, {value:.4f})",
            ]
        )
    print("CPU time on one thread, with the score. The plain Python twins are given tokens.\n")
    print_table(["metric", "data (segments)", "textgauge", "peer"], rows)


if __name__ == "__main__":
    main()
