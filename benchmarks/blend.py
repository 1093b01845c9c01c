"""Blends that were trained on WMT17 cs-en, ru-en and zh-en, and tested on de-en.

The neural metrics were chosen by holding out each training pair in turn. Their first run takes
about 12 minutes of one core; token vectors are cached, so later runs take under one.
"""

import json
import logging
import tempfile

from harness import arguments, best_time, print_table

import textgauge as tg

NEURAL = [
    "bertscore:cache=true",
    "bertscore:idf=true,cache=true",
    "moverscore:idf=true,cache=true",
    "chrf",
    "bleu",
]


def trained(records, metrics):
    with tempfile.TemporaryDirectory() as folder:
        return tg.train("blend", records, folder, metrics=metrics, test_where="lp=de-en", threads=1)


def show(title, records, metrics):
    seconds, model = best_time(lambda: trained(records, metrics), 1)
    crossed = {row["metric"]: row["pearson"] for row in model.results if row["split"] != "test"}
    rows = [
        [
            row["metric"].replace(":cache=true", "").replace(",cache=true", ""),
            f"{crossed[row['metric']]:.3f}",
            f"{row['pearson']:.3f}",
            f"{row['p_value']:.2g}" if "p_value" in row else "",
        ]
        for row in model.results
        if row["split"] == "test"
    ]
    print(f"{title}: {model.card['data']['train']['rows']} rows, {seconds:.1f} CPU-seconds\n")
    print_table(["metric", "cross-validated", "de-en", "p of the blend's gain on de-en"], rows)


if __name__ == "__main__":
    path = arguments(__doc__).parse_args().data / "wmt17-da" / "rated.jsonl"
    logging.disable(logging.WARNING)
    records = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    tested = {tuple(record["references"]) for record in records if record["lp"] == "de-en"}
    apart = [r for r in records if r["lp"] == "de-en" or tuple(r["references"]) not in tested]
    show("The default metrics", records, None)
    show("With neural metrics", records, NEURAL)
    show("The same, without training rows that share a reference with de-en", apart, NEURAL)
