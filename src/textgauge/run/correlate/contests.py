"""Tests between metrics."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from textgauge.run.correlate.estimates import Estimate
from textgauge.run.correlate.records import MetricPair
from textgauge.stats.metric_tests import permutation, williams
from textgauge.stats.multiple import adjusted
from textgauge.stats.resampling import bootstrap_p_value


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
    comparable = not (a.undefined or b.undefined) and len(a.x) == len(b.x)
    if comparable and b.value > a.value:
        a, b = b, a
    pair = MetricPair(a.metric.name, b.metric.name, a.rating.name, level, group, test)
    if not comparable or not np.array_equal(a.y, b.y):
        return replace(pair, reason="they have no correlation on the same outputs")
    pair = replace(pair, difference=a.value - b.value)
    p_value = np.nan
    if test == "permutation":
        rounds, seed = settings.samples, settings.seed
        p_value = 2 * permutation(settings.coefficient, a.x, b.x, a.y, a.groups, rounds, seed)
    elif test == "williams" and len(a.y) > 3:
        p_value = 2 * williams(a.x, b.x, a.y)
    elif test == "bootstrap" and a.resampled is not None and b.resampled is not None:
        units = min(a.independent, b.independent)
        p_value = bootstrap_p_value(a.value, b.value, a.resampled - b.resampled, units)
    if np.isnan(p_value):
        return replace(pair, reason=f"too few {'system' if level == 'system' else 'item'}s differ")
    return replace(pair, p_value=min(1.0, p_value))
