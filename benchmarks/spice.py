"""SPICE against people: their ratings of captions, and their scene graphs."""

import csv
import gzip
import json
import time

import numpy as np
from harness import arguments, print_table
from scipy.stats import kendalltau, pearsonr

import textgauge as tg


def lines(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return list(file)


def scored(rows):
    outputs, references = ([row[key] for row in rows] for key in ("hypothesis", "references"))
    return tg.score(outputs, references, ["spice", "cider", "spider"], threads=1)


def graphs(data, split):
    rows = list(csv.DictReader(lines(data / "factual" / f"{split}.csv")))
    captions, gold = [row["caption"] for row in rows], [row["scene_graph"] for row in rows]
    found = {"textgauge": tg.score(captions, gold, "spice:graphs=references")["spice"]}
    if split == "test":
        released = [
            line.rstrip("\n").split("\t")
            for line in lines(data / "factual/SPICE_parsing_outputs.txt")
        ]
        by_caption = {caption.strip(): graph for caption, graph in released}
        java = [by_caption[caption.strip()] for caption in captions]
        found["Java parser's graphs"] = tg.score(java, gold, "spice:graphs=both")["spice"]
    parts = ("f", "object", "attribute", "relation")
    print_table(
        [f"FACTUAL {split}, {len(rows)} captions", *parts],
        [[name, *(f"{one.details[part]:.2f}" for part in parts)] for name, one in found.items()],
    )


def thumb(data):
    rows = [json.loads(line) for line in lines(data / "thumb-coco/rated.jsonl")]
    scores, totals = scored(rows), [row["ratings"]["total"] for row in rows]
    print_table(
        [f"THumB, {len(rows)} captions", "Pearson"],
        [[name, f"{pearsonr(scores[name].segments, totals)[0]:.3f}"] for name in scores],
    )


def flickr(data):
    rows = [json.loads(line) for line in lines(data / "flickr8k-expert/rated.jsonl.gz")]
    start = time.process_time()
    scores = scored(rows)
    print(f"{len(rows)} captions in {time.process_time() - start:.1f} s of CPU time\n")
    ratings = [row["ratings"]["expert"] for row in rows]
    flat, counts = np.concatenate(ratings), list(map(len, ratings))
    taus = {
        name: kendalltau(np.repeat(scores[name].segments, counts), flat, variant="c")[0]
        for name in scores
    }
    print_table(
        [f"Flickr8k-Expert, {len(flat)} judgements", "tau-c x 100"],
        [[name, f"{100 * tau:.2f}"] for name, tau in taus.items()],
    )


def main():
    parser = arguments(__doc__)
    parser.add_argument("--dev", action="store_true", help="the development sets alone")
    options = parser.parse_args()
    graphs(options.data, "dev")
    thumb(options.data)
    if not options.dev:
        graphs(options.data, "test")
        flickr(options.data)


if __name__ == "__main__":
    main()
