"""Automatic Pyramid against people's labels on REALSumm. Each part takes minutes on a core.

In the order of their ids, the first, third... documents are for development, and the others for
the figures. Systems take turns in the order of their names.
"""

import gzip
import json
import time

import numpy as np
from harness import arguments, print_table
from scipy import optimize, stats

import textgauge as tg
from textgauge.metrics.pyramid.extraction import extract_units
from textgauge.metrics.pyramid.presence import by_logits, overlaps
from textgauge.models.checkpoints import locate
from textgauge.models.entailment import DEFAULT_MODEL, entailment_model
from textgauge.models.runtime import Runtime
from textgauge.models.syntax.parsing import DEFAULT_PARSER, parse_texts

RULES = ("blend", "l3c", "l2c", "p3c", "p2c")


def subset(rows, half, turns):
    documents = sorted({row["id"] for row in rows})[half::2]
    systems = sorted({row["system"] for row in rows})
    table = {(row["id"], row["system"]): row for row in rows}
    return [
        table[document, systems[(k + turn) % len(systems)]]
        for k, document in enumerate(documents)
        for turn in turns
    ]


def logits(rows, units):
    """One pass of the model serves every rule."""
    model = entailment_model(locate(DEFAULT_MODEL), Runtime.choose("cpu", None))
    pairs = [(row["hypothesis"], u) for row, own in zip(rows, units, strict=True) for u in own]
    return np.split(model.judge(pairs, 1).logits, np.cumsum([len(own) for own in units])[:-1])


def presences(rows, units):
    found = list(zip(logits(rows, units), rows, units, strict=True))
    return {
        rule: [by_logits(rule, z, row["hypothesis"], own) for z, row, own in found]
        for rule in RULES
    }


def fit(rows):
    z = np.concatenate(logits(rows, [row["scus"] for row in rows]))
    shares = np.concatenate([overlaps(row["hypothesis"], row["scus"]) for row in rows])
    features = np.c_[z[:, 0] - np.logaddexp(z[:, 1], z[:, 2]), shares, -np.ones(len(z))]
    signs = 2 * np.concatenate([row["scu_labels"] for row in rows]) - 1
    weights = optimize.minimize(
        lambda w: np.logaddexp(0, -signs * (features @ w)).sum() + 0.01 * w @ w, np.zeros(3)
    ).x
    print_table(["units", "log-odds", "overlap", "threshold"], [[len(z), *weights.round(2)]])


def accuracy(rows):
    labels = [np.array(row["scu_labels"]) for row in rows]
    truth = np.concatenate(labels)
    start = time.process_time()
    given = presences(rows, [row["scus"] for row in rows])
    print(
        f"{len(rows)} summaries, {len(truth)} units, {time.process_time() - start:.0f} s of CPU\n"
    )
    guesses = {rule: np.concatenate(given[rule]) > 0.5 for rule in RULES}
    shares = np.concatenate([overlaps(row["hypothesis"], row["scus"]) for row in rows])
    guesses |= {"overlap alone": shares > 0.5, "always absent": np.zeros(len(truth))}
    print_table(
        ["presence", "accuracy", "judged present"],
        [[k, f"{(g == truth).mean():.1%}", f"{g.mean():.1%}"] for k, g in guesses.items()],
    )


def extraction(rows):
    human = [np.mean(row["scu_labels"]) for row in rows]
    references = [row["references"][0] for row in rows]
    parses = parse_texts(DEFAULT_PARSER, references)
    extracted = presences(rows, [extract_units(text, parses[text]) for text in references])
    scores = {f"presence={rule}": [own.mean() for own in extracted[rule]] for rule in RULES}
    scores["rouge1 recall"] = [
        tg.score([row["hypothesis"]], [text], "rouge1:stem=true")["rouge1"].details["recall"]
        for row, text in zip(rows, references, strict=True)
    ]
    print_table(
        ["against the human score", "Pearson", "Spearman"],
        [
            [name, *(f"{f(own, human).statistic:.3f}" for f in (stats.pearsonr, stats.spearmanr))]
            for name, own in scores.items()
        ],
    )


def main():
    parser = arguments(__doc__)
    parser.add_argument("part", choices=["fit", "accuracy", "extraction"])
    options = parser.parse_args()
    with gzip.open(options.data / "realsumm" / "rated.jsonl.gz", "rt", encoding="utf-8") as file:
        rows = [json.loads(line) for line in file]
    if options.part == "fit":
        fit(subset(rows, 0, [0]))
    elif options.part == "accuracy":
        accuracy(subset(rows, 1, [0, 12]))
    else:
        extraction(subset(rows, 1, [0, 12])[:40])


if __name__ == "__main__":
    main()
