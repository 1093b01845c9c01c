"""MEANT 2.0 and its nosrl variant against WMT17's direct assessments."""

import json

from harness import arguments, print_table
from scipy.stats import pearsonr

import textgauge as tg

SPECS = ["meant", "meant:beta=0", "chrf"]


def main():
    data = arguments(__doc__).parse_args().data
    with (data / "wmt17-da/rated.jsonl").open(encoding="utf-8") as file:
        rows = list(map(json.loads, file))
    table = []
    for pair in sorted({row["lp"] for row in rows}):
        own = [row for row in rows if row["lp"] == pair]
        outputs, references = ([row[key] for row in own] for key in ("hypothesis", "references"))
        scores = tg.score(outputs, references, SPECS, threads=1)
        ratings = [row["ratings"]["da_z"] for row in own]
        table.append([pair, *(f"{pearsonr(scores[s].segments, ratings)[0]:.3f}" for s in SPECS)])
    print_table(["Pearson", *SPECS], table)


if __name__ == "__main__":
    main()
