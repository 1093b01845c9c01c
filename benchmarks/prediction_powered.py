"""Coverage of prediction-powered estimates, and the ratings they save, on fully rated corpora.

Each round keeps the ratings of a random few segments, the same for every system. The truth is the
mean of all ratings. Ratings saved are those that ratings alone would need besides, to reach the
same mean squared error, as a share of all that they would need.
"""

import gzip
import json
from itertools import pairwise

import numpy as np
from harness import arguments, print_table

import textgauge as tg
from textgauge.stats.prediction_powered import Series, difference, mean

METRICS = ["bleu", "chrf", "rougeL"]
CASES = [
    ("mqm-ted-zh-en", "mqm", (25, 50, 100)),
    ("webnlg2020-en", "data_coverage", (25, 50)),
    ("webnlg2020-en", "fluency", (25, 50)),
]


def load(folder, rating):
    """Ratings as systems x segments, and scores as systems x segments x (metrics, length)."""
    path = next(folder.glob("rated.jsonl*"))
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        systems = {}
        for row in map(json.loads, file):
            systems.setdefault(row["system"], {})[row["id"]] = row
    ids = sorted(set.intersection(*map(set, systems.values())))
    ratings, scores = [], []
    for own in systems.values():
        rows = [own[name] for name in ids]
        found = tg.score([r["hypothesis"] for r in rows], [r["references"] for r in rows], METRICS)
        ratings.append([np.mean(row["ratings"][rating]) for row in rows])
        lengths = [len(row["hypothesis"]) for row in rows]
        scores.append(np.array([*(found[name].segments for name in METRICS), lengths]).T)
    return np.array(ratings), np.array(scores)


def trial(ratings, scores, count, rounds, rng):
    """For systems and for differences: rounds x targets x (error, covered, width)."""
    truths, size = ratings.mean(axis=1), ratings.shape[1]
    found = {"systems": [], "differences": []}

    def judged(inference, truth):
        low, high = inference.interval or (inference.value,) * 2
        return inference.value - truth, low <= truth <= high, high - low

    for _ in range(rounds):
        kept = rng.permutation(size) < count
        series = [Series(*own) for own in zip(np.where(kept, ratings, np.nan), scores, strict=True)]
        found["systems"].append(
            [judged(mean(own), truth) for own, truth in zip(series, truths, strict=True)]
        )
        found["differences"].append(
            [
                judged(difference(series[a], series[b]), truths[a] - truths[b])
                for a, b in pairwise(range(len(series)))
            ]
        )
    return {kind: np.array(own) for kind, own in found.items()}


def rows(name, ratings, scores, count, rounds):
    helped, alone = (
        trial(ratings, own, count, rounds, np.random.default_rng(0))
        for own in (scores, scores[..., :0])
    )
    size = ratings.shape[1]
    for kind in helped:
        (error, covered, width), (base, base_covered, base_width) = helped[kind].T, alone[kind].T
        left = np.mean(error**2) / np.mean(base**2)
        needed = 1 / (left * (1 / count - 1 / size) + 1 / size)
        yield [
            name,
            f"{count} of {size}",
            kind,
            f"{covered.mean():.1%}",
            f"{covered.mean(axis=1).min():.1%}",
            f"{base_covered.mean():.1%}",
            f"{width.mean() / base_width.mean():.3f}",
            f"{1 - count / needed:.1%}",
        ]


def main():
    parser = arguments(__doc__)
    parser.add_argument("--rounds", type=int, default=400)
    options = parser.parse_args()
    table = []
    for folder, rating, counts in CASES:
        ratings, scores = load(options.data / folder, rating)
        for count in counts:
            table += rows(f"{folder}, {rating}", ratings, scores, count, options.rounds)
        if rating == "mqm":
            noise = np.random.default_rng(1).normal(size=(*ratings.shape, 1))
            strong = ratings[..., None] + 0.75 * ratings.std() * noise
            for label, own in (("a metric of noise", noise), ("simulated, r = 0.8", strong)):
                table += rows(f"{folder}, {label}", ratings, own, 50, options.rounds)
    header = ["Ratings", "Rated", "Of", "Coverage", "Worst", "Ratings alone", "Width", "Saved"]
    print_table(header, table)


if __name__ == "__main__":
    main()
