"""Joins ratings to a run's scores, and estimates each system's mean and each difference."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from textgauge.errors import InputError, counted, listed, quoted
from textgauge.io.ratings import Sheet
from textgauge.run.correlate.gathering import gather
from textgauge.run.correlate.joining import Given
from textgauge.run.correlate.layout import Layout
from textgauge.run.notices import announce
from textgauge.run.scored import Scored
from textgauge.stats import prediction_powered as powered
from textgauge.stats.multiple import adjusted
from textgauge.stats.prediction_powered import Series
from textgauge.stats.score_table import Array
from textgauge.study.estimate import cautions
from textgauge.study.estimate.result import Difference, Estimate, Estimates
from textgauge.study.files.recognition import holds_judgements
from textgauge.study.judgements import COMPARATIVE, Ratings
from textgauge.study.loading import load_ratings
from textgauge.study.sheets import sheet_of

_LARGEST = 1e100


def estimate(
    scored: Scored,
    *,
    ratings: object = None,
    rating_names: Sequence[str] = (),
    outside: object = None,
    outside_names: Sequence[str] = (),
    join: str | None = None,
    generalize: bool = False,
) -> Estimates:
    """`ratings` and `outside` are sources as `correlate` takes them."""
    layout, warnings = Layout(scored, ()), list[str]()
    if isinstance(ratings, str | os.PathLike) and holds_judgements(ratings):
        ratings = _of_study(layout, load_ratings([ratings], rating_names, join), warnings)
    given = gather(layout, "rating", ratings, rating_names, join, warnings)
    others: dict[str, Given] = {}
    if outside is not None or outside_names:
        others = gather(layout, "score", outside, outside_names, join, warnings)
    scores = _predictors(layout, others, warnings)
    systems: list[Estimate] = []
    differences: list[Difference] = []
    for rating, own in given.items():
        table = _table(layout, rating, own)
        series = {system: Series(table[i, layout.columns[i]], scores[i]) for i, system, _ in layout}
        if unrated := [system for system, one in series.items() if not one.rated.any()]:
            warnings.append(
                f"{rating}: no output of {listed(unrated, 20)} is rated. Metrics alone give no "
                "unbiased estimate, so there is none."
            )
        series = {system: one for system, one in series.items() if system not in unrated}
        predictors = [*scored.metrics, *others, "length"]
        warnings += cautions.about(rating, series, predictors, generalize)
        found = [_estimate(rating, system, one, generalize) for system, one in series.items()]
        found.sort(key=lambda one: -one.mean)
        systems += found
        ranked = {one.system: series[one.system] for one in found}
        differences += _differences(layout, rating, ranked, generalize, warnings)
    if not systems:
        raise InputError("No output is rated. Give ratings of a random few with --ratings.")
    signatures = {key: metric.signature for key, metric in scored.metrics.items()}
    return Estimates(
        systems=systems,
        differences=differences,
        metrics={**signatures, **dict.fromkeys(others)},
        generalize=generalize,
        warnings=[*scored.warnings, *announce(warnings)],
    )


def _of_study(layout: Layout, study: Ratings, warnings: list[str]) -> Sheet:
    for name, question in study.questions.items():
        if question.protocol in COMPARATIVE:
            raise InputError(
                f"{quoted(name)} is a preference, which gives an output no rating of its own to "
                "predict. `textgauge study results` ranks systems by preferences."
            )
    if (size := study.conduct.sampled_from) not in (None, len(layout.segments)):
        warnings.append(
            f"{study.name} drew its items from {size} segments, but {len(layout.segments)} were "
            "scored. The estimates hold only for those that it drew from: give just these."
        )
    return sheet_of(study)


def _table(layout: Layout, name: str, given: Given) -> Array:
    """systems x segments: the mean of each output's numbers."""
    if given.systems:
        raise InputError(f"{name} is about whole systems. Give numbers for single outputs.")
    table = np.full((len(layout.systems), len(layout.segments)), np.nan)
    for cell, numbers in given.cells.items():
        if max(map(abs, numbers)) > _LARGEST:
            raise InputError(f"{name} has a number beyond {_LARGEST:g}. Rescale or remove it.")
        table[cell] = math.fsum(numbers) / len(numbers)
    return table


def _predictors(layout: Layout, others: Mapping[str, Given], warnings: list[str]) -> list[Array]:
    """For each system, segments x (the metrics, the outside scores, the output's length)."""
    tables = {name: _table(layout, name, given) for name, given in others.items()}
    found, gaps = [], dict[str, int]()
    for i, system, corpus in layout:
        columns = [(key, own.segments) for key, own in layout.scored.scores[system].items()]
        columns += [(name, table[i, layout.columns[i]].tolist()) for name, table in tables.items()]
        columns.append(("length", list(map(len, corpus.systems[system]))))
        scores = np.array([values for _, values in columns], dtype=float)
        for (name, _), row in zip(columns, scores, strict=True):
            if (missing := ~np.isfinite(row)).any():
                row[missing] = 0 if missing.all() else np.median(row[~missing])
                gaps[name] = gaps.get(name, 0) + int(missing.sum())
        found.append(scores.T)
    warnings += (
        f"{name} has no score for {counted(count, 'output')}. The system's median stands in, which "
        "can cost precision but adds no bias."
        for name, count in gaps.items()
    )
    return found


def _estimate(rating: str, system: str, series: Series, generalize: bool) -> Estimate:
    helped, plain = (powered.mean(one, beyond=generalize) for one in (series, series.alone()))
    return Estimate(
        rating=rating,
        system=system,
        mean=helped.value,
        interval=helped.interval,
        plain_mean=plain.value,
        plain_interval=plain.interval,
        rated=int(series.rated.sum()),
        segments=len(series.ratings),
        worth=powered.worth(series),
    )


def _differences(
    layout: Layout, rating: str, ranked: Mapping[str, Series], generalize: bool, warnings: list[str]
) -> list[Difference]:
    columns, found = dict(zip(layout.systems, layout.columns, strict=True)), []
    partial, apart = [], []
    for pair in combinations(ranked, 2):
        _, *shared = np.intersect1d(columns[pair[0]], columns[pair[1]], return_indices=True)
        a, b = (
            Series(ranked[name].ratings[own], ranked[name].scores[own])
            for name, own in zip(pair, shared, strict=True)
        )
        if not (a.rated.any() and b.rated.any()):
            apart.append(" and ".join(pair))
            continue
        if len(a.ratings) < max(len(columns[name]) for name in pair):
            partial.append(" and ".join(pair))
        helped = powered.difference(a, b, beyond=generalize)
        plain = powered.difference(a.alone(), b.alone(), beyond=generalize)
        found.append(
            Difference(
                rating=rating,
                first=pair[0],
                second=pair[1],
                difference=helped.value,
                interval=helped.interval,
                plain_difference=plain.value,
                plain_interval=plain.interval,
                p_value=helped.p_value,
            )
        )
    unknown = [f"{own.first} and {own.second}" for own in found if own.interval is None]
    for pairs, what in (
        (apart, "share no segments that are rated, and were not compared"),
        (partial, "were compared on the segments that both have"),
        (unknown, "have no interval, since their ratings show no spread"),
    ):
        warnings += [f"{rating}: the pairs {listed(pairs, 3)} {what}."] * bool(pairs)
    holm = adjusted([1 if math.isnan(own.p_value) else own.p_value for own in found], "holm")
    return [
        own if math.isnan(own.p_value) else replace(own, adjusted_p_value=p)
        for own, p in zip(found, holm, strict=True)
    ]
