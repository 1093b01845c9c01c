"""Simulated studies with a known truth, in which items, outputs and raters all have effects."""

from itertools import combinations

import numpy as np

from textgauge.stats.bradley_terry import bradley_terry
from textgauge.stats.means import mean_estimates


def rated(rng, *, items, raters, each, systems=4, taste=0.2, leniency=0.5, gap=0.0, named=True):
    """Every system's true mean is 0, but for the first's, which is `gap`."""
    item, system = np.divmod(np.arange(items * systems).repeat(each), systems)
    output = item * systems + system
    rater = rng.random((items * systems, raters)).argsort(axis=1)[:, :each].ravel()
    values = gap * (system == 0) + rng.normal(0, 0.7, len(item))
    values += rng.normal(0, 0.5, items)[item] + rng.normal(0, 0.5, items * systems)[output]
    values += rng.normal(0, leniency, raters)[rater]
    values += rng.normal(0, taste, (raters, systems))[rater, system]
    return mean_estimates(system, output, item, rater if named else rater * 0 - 1, values)


def compared(rng, *, items, raters, each, systems=4, taste=0.4, gap=0.0, named=True):
    """Each rater of an item ranks all its outputs. With no `gap`, every true strength is 0."""
    item = np.arange(items).repeat(each)
    rater = rng.random((items, raters)).argsort(axis=1)[:, :each].ravel()
    worth = rng.normal(0, 1, (items, systems))[item] + rng.gumbel(size=(len(item), systems))
    worth += rng.normal(0, taste, (raters, systems))[rater] + gap * (np.arange(systems) == 0)
    first, second = np.array(list(combinations(range(systems), 2))).T
    wins = (worth[:, first] > worth[:, second]).ravel() * 1.0
    rater = rater if named else rater * 0 - 1
    sides = np.tile(first, len(item)), np.tile(second, len(item))
    return bradley_terry(*sides, wins, item.repeat(len(first)), rater.repeat(len(first))).estimates


def coverage(simulate, rounds, seed=0, **design):
    """How often the intervals of one system, and of a difference, hold 0."""
    rng, held = np.random.default_rng(seed), []
    for _ in range(rounds):
        estimates = simulate(rng, **design)
        intervals = estimates.of(1).interval, estimates.difference(0, 1).interval
        held.append([low <= 0 <= high for low, high in intervals])
    return np.mean(held, axis=0).tolist()
