"""Tests between metrics."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from textgauge.run.correlate.estimates import LEAST_UNITS, Estimate
from textgauge.run.correlate.records import MetricPair
from textgauge.stats.grouping import Groups, defined_mean, resampled_mean
from textgauge.stats.metric_tests import paired_bootstrap, permutation, williams
from textgauge.stats.multiple import adjusted
from textgauge.stats.score_table import Mask


def contests(estimates: Sequence[Estimate], group: str | None) -> list[MetricPair]:
    """Every pair of the metrics that have a correlation with one rating at one level."""
    defined = [estimate for estimate in estimates if not estimate.undefined]
    pairs = combinations(defined, 2)
    return corrected([_contest(a.shared_with(b), b.shared_with(a), group) for a, b in pairs])


def corrected(pairs: Sequence[MetricPair]) -> list[MetricPair]:
    raised = iter(adjusted([pair.p_value for pair in pairs if pair.p_value is not None], "holm"))
    return [p if p.p_value is None else replace(p, adjusted_p_value=next(raised)) for p in pairs]


def _contest(a: Estimate, b: Estimate, group: str | None) -> MetricPair:
    settings, level = a.settings, a.level
    test = settings.test
    if level == "system" and test in ("auto", "bootstrap"):
        test = "williams" if settings.coefficient == "pearson" else "permutation"
    elif test == "auto" or (level == "item" and test == "williams"):
        test = "bootstrap"
    pair = MetricPair(a.metric.name, b.metric.name, a.rating.name, level, group, test)
    comparable = not (a.undefined or b.undefined) and np.array_equal(a.y, b.y)
    if not comparable or np.isnan(gaps := a.values - b.values).all():
        return replace(pair, reason="they have no correlation on the same outputs")
    # A metric that ties throughout an item has no coefficient there, so neither's counts.
    shared, difference = ~np.isnan(gaps), float(defined_mean(gaps))
    p_value = _p_value(a, b, test, shared)
    if difference < 0:
        pair = replace(pair, first=pair.second, second=pair.first)
    pair = replace(pair, difference=abs(difference))
    if np.isnan(p_value):
        return replace(pair, reason=f"too few {'system' if level == 'system' else 'item'}s differ")
    return replace(pair, p_value=min(1.0, p_value))


def _p_value(a: Estimate, b: Estimate, test: str, shared: Mask) -> float:
    """Two-sided, on the `shared` groups; NaN if there is too little to test."""
    name, rounds, seed = a.settings.coefficient, a.settings.samples, a.settings.seed
    if test == "williams":
        return 2 * williams(a.x, b.x, a.y) if len(a.y) > 3 else np.nan
    if test == "permutation":
        kept = shared[a.groups.numbers]
        groups = Groups.of(a.groups.numbers[kept])
        return 2 * permutation(name, a.x[kept], b.x[kept], a.y[kept], groups, rounds, seed)
    if a.level == "item":
        ours, theirs = a.values[shared], b.values[shared]
        units = a.items.units(a.group_items[shared])[0]
        if len(units) < LEAST_UNITS:
            return np.nan
        gaps = resampled_mean(ours - theirs, units, rounds, seed)
        return paired_bootstrap(ours.mean(), theirs.mean(), gaps, len(units))
    if a.resampled is None or b.resampled is None:
        return np.nan
    return paired_bootstrap(a.value, b.value, a.resampled - b.resampled, a.independent)
