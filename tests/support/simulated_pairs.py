"""Simulated ratings of two systems, with known variance components."""

import numpy as np

from textgauge.stats.means import mean_estimates


def simulated(rng, spread, difference, items, per_item, raters):
    """Each rater of an item rates both outputs: the item, the rater, and the two ratings."""
    item, rater = np.repeat(np.arange(items), per_item), np.arange(items * per_item) % raters
    base = rng.normal(size=items)[item] + rng.normal(size=raters)[rater]
    lean = rng.normal(0, spread.items**0.5, items)[item]
    lean += difference + rng.normal(0, spread.taste**0.5, raters)[rater]
    first, second = base + rng.normal(0, (spread.noise / 2) ** 0.5, (2, len(item)))
    return item, rater, first + lean, second


def simulated_power(plan, design, rounds):
    """How often the test of `study results` finds the planned difference."""
    rng, found = np.random.default_rng(1), 0
    sizes = design.items, design.raters_per_item, design.raters
    for _ in range(rounds):
        item, rater, *values = simulated(rng, plan.variance, plan.difference, *sizes)
        system, item = np.repeat([0, 1], len(item)), np.tile(item, 2)
        ids = system, 2 * item + system, item, np.tile(rater, 2)
        found += mean_estimates(*ids, np.concatenate(values)).difference(0, 1).p_value < plan.alpha
    return found / rounds
