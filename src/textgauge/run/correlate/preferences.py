"""Metrics against better/worse pairs."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from textgauge.errors import InputError, counted
from textgauge.run.correlate.cautions import about_units
from textgauge.run.correlate.contests import corrected
from textgauge.run.correlate.correlations import Correlations
from textgauge.run.correlate.estimates import darr_of
from textgauge.run.correlate.layout import Layout
from textgauge.run.correlate.measures import of_metric
from textgauge.run.correlate.procedure import groups_of
from textgauge.run.correlate.records import Correlation, Findings, MetricPair, Settings
from textgauge.run.correlate.units import Items
from textgauge.run.notices import announce
from textgauge.run.scored import Scored
from textgauge.stats.correlation import Indices
from textgauge.stats.grouping import Groups
from textgauge.stats.metric_tests import paired_bootstrap

_RATING = "preference"
_ONLY_DARR = "better/worse pairs have no ratings, so only DARR's tau is defined"


def correlate_pairs(scored: Scored, settings: Settings) -> Correlations:
    """The first of the run's two systems was preferred to the second in every segment."""
    plain = Settings(
        by=settings.by,
        item=settings.item,
        unit=settings.unit,
        samples=settings.samples,
        seed=settings.seed,
    )
    if settings != plain:
        raise InputError("Better/worse pairs take only --by, --item, --unit, --samples and --seed.")
    layout, warnings = Layout(scored, ()), list[str]()
    metrics = [of_metric(layout, key, "mean") for key in scored.metrics]
    signatures: dict[str, str | None] = {key: m.signature for key, m in scored.metrics.items()}
    lower = [metric.name for metric in metrics if metric.direction < 0]
    findings = Findings(settings, signatures, lower, preferences=True)
    gaps = {m.name: m.direction * (m.table.values[0] - m.table.values[1]) for m in metrics}
    scorable = ~np.isnan(list(gaps.values())).any(axis=0)
    if not scorable.all():
        warnings.append(
            f"{counted(int((~scorable).sum()), 'pair')} had no score, and were left out."
        )
    numbers = Groups.of(_items(layout, settings.item)).numbers
    items = Items.of(layout, np.stack([numbers, numbers]), settings.unit)

    for group, cells in groups_of(layout, settings.by, warnings):
        kept = cells[0] & scorable
        units, unit = items.units(numbers[kept])
        inputs, found = len(np.unique(numbers[kept])), {}
        for name, gap in gaps.items():
            right = np.bincount(units.numbers, gap[kept] > 0).astype(float)
            darr, rounds = darr_of(right, units.sizes - right, settings)
            entry = Correlation(name, _RATING, "item", group, inputs, darr=darr, reason=_ONLY_DARR)
            findings.correlations.append(replace(entry, unit=unit) if darr.interval else entry)
            if rounds is not None and darr.tau is not None:
                found[name] = darr.tau, rounds
        if not found:
            warnings.append("Intervals and tests need pairs on more inputs.")
        pairs = []
        for a, b in combinations(sorted(found, key=lambda name: -found[name][0]), 2):
            (first, ours), (second, theirs) = found[a], found[b]
            p_value = paired_bootstrap(first, second, ours - theirs, len(units))
            pairs.append(
                MetricPair(a, b, _RATING, "item", group, "bootstrap", first - second, p_value)
            )
        findings.pairs += corrected(pairs)
    warnings += about_units(findings, items)
    return Correlations(findings, [*scored.warnings, *announce(warnings)], {}, (), ())


def _items(layout: Layout, field: str | None) -> Indices:
    """Pairs on one input share outputs, and are resampled together."""
    if field is not None:
        own: Indices = layout.labelled(field)[0][0]
        return np.where(own >= 0, own, -1 - np.arange(len(own)))
    corpus = layout.corpora[0]
    known = [c for c in (corpus.sources, corpus.references, corpus.tables, corpus.contexts) if c]
    numbers: dict[object, int] = {}
    inputs = zip(*known, strict=True) if known else range(len(corpus))
    return np.array([numbers.setdefault(shared, len(numbers)) for shared in inputs])
