"""The power that planned studies reach: on simulated raters, and on items redrawn from pilots."""

import gzip
import json
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
from harness import arguments, print_table
from scipy import stats

import textgauge as tg

sys.path.append(str(Path(__file__).parents[1]))
from tests.support.simulated_pairs import simulated_power

ROUNDS = 2000


def simulations():
    for raters in (None, 3):
        for per_item in (1, 3):
            plan = tg.plan_study(
                effect_size=0.3, reliability=0.3, raters=raters, raters_per_item=per_item
            )
            (design,) = plan.designs
            power = simulated_power(plan, design, ROUNDS)
            yield per_item, design.raters, design.items, design.least_items, f"{power:.1%}"


def redrawn(path, rating, difference):
    """Each two neighbouring systems are moved so far apart, and get one rating an output."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        systems = {}
        for row in map(json.loads, file):
            systems.setdefault(row["system"], {})[row["id"]] = np.ravel(row["ratings"][rating])
    plan = tg.plan_study(path, rating=rating, difference=difference, raters_per_item=1)
    items, rng, powers = plan.designs[0].least_items, np.random.default_rng(0), []
    ranked = sorted(systems.values(), key=lambda own: np.mean(list(map(np.mean, own.values()))))
    for a, b in pairwise(ranked):
        gaps = [np.subtract.outer(a[key], b[key]).ravel() for key in a if key in b]
        chances = np.concatenate([np.full(len(own), 1 / len(own) / len(gaps)) for own in gaps])
        gaps = np.concatenate(gaps)
        drawn = rng.choice(gaps - chances @ gaps + difference, (ROUNDS, items), p=chances)
        powers.append(np.mean(stats.ttest_1samp(drawn, 0, axis=1).pvalue < 0.05))
    return items, f"{np.mean(powers):.1%}", f"{min(powers):.0%} to {max(powers):.0%}"


def main():
    data = arguments(__doc__).parse_args().data
    print_table(["Raters an item", "Raters", "Items", "Least items", "Power"], simulations())
    cases = [
        ("summeval", "coherence", 0.25),
        ("webnlg2020-en", "fluency", 3),
        ("mqm-ted-zh-en", "mqm", 0.5),
    ]
    print_table(
        ["Pilot", "Rating", "Difference", "Least items", "Power", "Over pairs"],
        [
            (name, *case, *redrawn(next((data / name).glob("rated.*")), *case))
            for name, *case in cases
        ],
    )


if __name__ == "__main__":
    main()
