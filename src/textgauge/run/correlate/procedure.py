"""From a run and people's ratings to `Correlations`."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from textgauge.errors import InputError, counted, listed, nearest, quoted
from textgauge.io.files import AnyPath
from textgauge.io.ratings import Sheet
from textgauge.run.correlate import cautions, measures
from textgauge.run.correlate.contests import contests
from textgauge.run.correlate.correlations import Correlations
from textgauge.run.correlate.estimates import Estimate
from textgauge.run.correlate.gathering import gather
from textgauge.run.correlate.joining import Given
from textgauge.run.correlate.layout import Layout
from textgauge.run.correlate.records import LEVELS, Findings, Level, Settings
from textgauge.run.correlate.units import Items
from textgauge.run.notices import announce
from textgauge.run.scored import Scored
from textgauge.stats.correlation import Indices
from textgauge.stats.score_table import Mask

#: A file, one that has been read, or dicts of numbers by name and by system.
Source = AnyPath | Sheet | Mapping[str, Any] | None


def correlate(
    scored: Scored,
    settings: Settings,
    *,
    ratings: Source = None,
    rating_names: Sequence[str] = (),
    outside: Source = None,
    outside_names: Sequence[str] = (),
    join: str | None = None,
) -> Correlations:
    """Without a source, names are looked up in the run. Outside scores count only if asked for."""
    layout = Layout(scored, settings.exclude)
    warnings: list[str] = []
    given = gather(layout, "rating", ratings, rating_names, join, warnings)
    others: dict[str, Given] = {}
    if outside is not None or outside_names:
        found = gather(layout, "score", outside, outside_names, join, warnings)
        others = {f"{n} (outside)" if n in scored.metrics else n: own for n, own in found.items()}
    lower = _lower(settings.lower, [*given, *others])
    marked = [name for name, own in (given | others).items() if own.lower_is_better]
    settings = replace(settings, lower=(*settings.lower, *(n for n in marked if n not in lower)))
    lower.update(marked)

    metrics = [measures.of_metric(layout, key, settings.system_score) for key in scored.metrics]
    for name, own in others.items():
        metrics.append(measures.of_given(layout, name, own, -1 if name in lower else 1, "mean"))
    people = [
        measures.of_given(layout, name, own, -1 if name in lower else 1, settings.raters)
        for name, own in given.items()
    ]
    items = Items.of(layout, _items(layout, settings.item, warnings), settings.unit)
    warnings += cautions.about_systems(layout)
    for rating in people:
        warnings += cautions.about_rating(
            rating, given[rating.name], layout, items.of_cell, settings.raters
        )
    for metric in metrics:
        warnings += cautions.about_score(metric, layout)

    signatures = {key: m.signature for key, m in scored.metrics.items()} | dict.fromkeys(others)
    findings = Findings(
        settings, signatures, [m.name for m in (*metrics, *people) if m.direction < 0]
    )
    points: dict[tuple[str, str, Level, str | None], measures.Points] = {}
    for group, cells in groups_of(layout, settings.by, warnings):
        for rating in people:
            for level in LEVELS:
                estimates = [Estimate(m, rating, level, cells, items, settings) for m in metrics]
                findings.correlations += (estimate.correlation(group) for estimate in estimates)
                findings.pairs += contests(estimates, group)
                points |= {(e.metric.name, rating.name, level, group): e.points for e in estimates}
    warnings += cautions.about_units(findings, items)
    warnings += cautions.about_findings(findings, list(others))
    warnings = [*scored.warnings, *announce(warnings)]
    return Correlations(findings, warnings, points, layout.systems, layout.segments)


def names_of(value: object, argument: str) -> tuple[str, ...]:
    """One name or several, from a caller in Python."""
    names = [value] if isinstance(value, str) else value
    if not isinstance(names, list | tuple | set) or not all(isinstance(n, str) for n in names):
        raise InputError(f"{argument} is {quoted(value)}. Give a name, or a list of names.")
    return tuple(names)


def source_or_names(value: Any, argument: str) -> tuple[Source, tuple[str, ...]]:
    """A `Path` or a dict is a source; a string is one only if a file has that name."""
    if value is None or isinstance(value, os.PathLike) or hasattr(value, "items"):
        return value, ()
    if isinstance(value, str) and os.path.isfile(value):  # noqa: PTH113
        return value, ()
    return None, names_of(value, argument)


def groups_of(
    layout: Layout, by: str | None, warnings: list[str]
) -> Iterator[tuple[str | None, Mask]]:
    if by is None:
        yield None, np.ones((len(layout.systems), len(layout.segments)), dtype=bool)
        return
    table, labels = layout.labelled(by)
    if unlabelled := sum(map(len, layout.columns)) - int((table >= 0).sum()):
        warnings.append(f"No group holds the {counted(unlabelled, 'output')} without {quoted(by)}.")
    for label in sorted(labels):
        yield label, table == labels.index(label)


def _items(layout: Layout, field: str | None, warnings: list[str]) -> Indices:
    """Each cell's item."""
    by_id = np.tile(np.arange(len(layout.segments)), (len(layout.systems), 1))
    if field is None:
        return by_id
    table, labels = layout.labelled(field)
    if unlabelled := sum(map(len, layout.columns)) - int((table >= 0).sum()):
        warnings.append(
            f"Ids group the {counted(unlabelled, 'output')} without {quoted(field)} into items."
        )
    return np.where(table >= 0, table, len(labels) + by_id)


def _lower(names: Sequence[str], known: Sequence[str]) -> set[str]:
    found = set()
    for name in names:
        own = {k for k in known if k.removesuffix(" (outside)").casefold() == name.casefold()}
        if not own:
            raise InputError(
                f"--lower names {quoted(name)}, which is none of the ratings and outside scores "
                f"in use: {listed(known, 20)}.{nearest(name, known)}"
            )
        found |= own
    return found
