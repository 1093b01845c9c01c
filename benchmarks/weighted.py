"""CIDEr-D, NIST and PARENT against their peers, from Python strings to scores, fitting included."""

import csv
import gzip
import json
import logging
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


def coco_cider(hypotheses, references, _):
    """The peer is given its tokens: the time of its Java tokeniser is left out."""
    split = tg.metric("cider").tokenizer()
    ours = {i: [" ".join(split(text))] for i, text in enumerate(hypotheses)}
    theirs = {i: [" ".join(split(text)) for text in group] for i, group in enumerate(references)}
    return lambda: 100 * Cider().compute_score(theirs, ours)[0]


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
    cases = [
        ("cider", "E2E, tgen", restaurants, "pycocoevalcap", coco_cider),
        ("cider", "THumB, VinVL-large", captions, "pycocoevalcap", coco_cider),
        ("nist", "E2E, tgen", restaurants, "plain Python", plain_nist),
        ("parent", "E2E, tgen", restaurants, "plain Python", plain_parent),
        ("parent", "WebNLG, rated outputs", triples, "plain Python", plain_parent),
    ]
    rows = []
    for name, title, (hypotheses, references, tables), peer, prepare in cases:
        columns = {"references": references, "tables": tables if name == "parent" else None}

        def ours(name=name, hypotheses=hypotheses, columns=columns):
            return tg.score(hypotheses, metrics=name, threads=1, **columns)[name].score

        seconds, score = best_time(ours, 15, before=ptb._word.cache_clear)
        theirs, value = best_time(prepare(hypotheses, references, tables), 2)
        rows.append(
            [
                name,
                f"{title} ({len(hypotheses):,})",
                f"{1000 * seconds:.1f} ms ({score:.4f})",
                f"{theirs / seconds:.1f}x {peer} ({1000 * theirs:,.0f} ms, {value:.4f})",
            ]
        )
    print("CPU time on one thread, with the score. Only textgauge's time includes tokenising.\n")
    print_table(["metric", "data (segments)", "textgauge", "peer"], rows)


if __name__ == "__main__":
    main()
