"""How well the metrics on word vectors agree with people, and how the default was chosen."""

import csv
import gzip
import json
import os
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import arguments, print_table

import textgauge as tg
from textgauge.models.checkpoints import locate
from textgauge.models.encoders.encoder import Encoder
from textgauge.models.runtime import Runtime
from textgauge.models.word_vectors import DEFAULT_MODEL

STATIC = ["embedding_average", "vector_extrema", "greedy_matching", "wmd", "sms", "yisi"]
OTHERS = ["sms:variant=wms", "sms:variant=s+wms", "yisi:variant=0", "yisi:order=1,alpha=0.7"]
CONTEXTUAL = [
    "yisi:model=distilbert-base-uncased",
    "yisi:model=distilbert-base-uncased,order=1,alpha=0.7",
]


def rated(path, **wanted):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        rows = [row for row in map(json.loads, file) if wanted.items() <= row.items()]
    inputs = {
        "hypotheses": [row["hypothesis"] for row in rows],
        "references": [row["references"] for row in rows],
    }
    if "source" in rows[0]:
        inputs["sources"] = [row["source"] for row in rows]
    return inputs, [row["ratings"]["da_z"] for row in rows]


def sick(path):
    with path.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    inputs = {
        "hypotheses": [row["sentence_A"] for row in rows],
        "references": [[row["sentence_B"]] for row in rows],
    }
    return inputs, [float(row["relatedness_score"]) for row in rows]


def agreement(spec, inputs, ratings):
    """Pearson's r, and the CPU seconds that scoring took."""
    start = time.process_time()
    (found,) = tg.score(**inputs, metrics=spec, threads=1).values()
    return f"{np.corrcoef(found.segments, ratings)[0, 1]:.3f}", f"{time.process_time() - start:.1f}"


def encoded_alone(sets, path):
    """Writes the alternative to the default: each word's mean last layer, encoded on its own."""
    texts = [t for i, _ in sets for t in (*i["hypotheses"], *(r[0] for r in i["references"]))]
    tokens = {word for split in tg.metric("wmd").tokenizer().split(texts) for word in split}
    words = sorted(tokens | {word.lower() for word in tokens})
    found = Encoder(locate(DEFAULT_MODEL), Runtime("cpu", "float32")).encode(words, 1)
    with path.open("w", encoding="utf-8") as file:
        for word, one in zip(words, found, strict=True):
            print(word, *one.vectors.mean(axis=0), file=file)


def choice(data):
    sets = {
        "WMT17 cs-en": rated(data / "wmt17-da/rated.jsonl", lp="cs-en"),
        "SICK trial": sick(data / "sick/SICK_trial.txt"),
    }
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TEXTGAUGE_CACHE"] = folder
        encoded_alone(sets.values(), path := Path(folder) / "alone.txt")
        sources = {"input embeddings": {}, "each word encoded": {"vectors": path}}
        rows = [
            [name, source, *(agreement(tg.metric(m, **options), *rows)[0] for m in STATIC)]
            for name, rows in sets.items()
            for source, options in sources.items()
        ]
    print_table(["Data", "Vectors", *STATIC], rows)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--choice", action="store_true", help="compare two default vectors")
    parser.add_argument("--encoders", action="store_true", help="YiSi on contextual vectors")
    given = parser.parse_args()
    german = rated(given.data / "wmt17-da/rated.jsonl", lp="de-en")
    header = ["Pearson", "CPU seconds"]
    if given.choice:
        choice(given.data)
    elif given.encoders:
        romanian = rated(given.data / "mlqe-pe-ro-en/rated.jsonl.gz", split="test")
        print_table(["WMT17 de-en", *header], [[m, *agreement(m, *german)] for m in CONTEXTUAL])
        specs = ["yisi:variant=2", "yisi:variant=2,order=1"]
        print_table(["MLQE-PE ro-en", *header], [[m, *agreement(m, *romanian)] for m in specs])
    else:
        tg.score(["warm"], ["up"], "wmd")
        specs = [*STATIC, *OTHERS, "chrf"]
        print_table(["WMT17 de-en", *header], [[m, *agreement(m, *german)] for m in specs])


if __name__ == "__main__":
    main()
