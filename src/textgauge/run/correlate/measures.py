"""Metrics, outside scores and ratings in one shape, and the points that two of them share."""

import math
import statistics
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from textgauge.corpus import Texts
from textgauge.run.correlate.joining import Given
from textgauge.run.correlate.layout import Layout
from textgauge.run.correlate.records import Raters, SystemScore
from textgauge.stats.correlation import Array, Indices
from textgauge.stats.score_table import Mask, ScoreTable


@dataclass(frozen=True, eq=False)
class Measure:
    name: str
    #: 1 if higher is better, else -1.
    direction: int
    table: ScoreTable
    #: Each system's value on some cells of the table; NaN if it has none.
    by_system: Callable[[Mask], Array]
    #: Whether it is known only for whole systems, so that its table is empty.
    whole: bool = False
    #: Each cell's judgements, if they are to stand as separate points.
    separate: Mapping[tuple[int, int], tuple[float, ...]] | None = None

    @property
    def covers(self) -> Mask:
        return self.table.present | self.whole


@dataclass(frozen=True, eq=False)
class Points:
    """Raw scores and ratings, with the row and column of each in the score table."""

    scores: Array
    ratings: Array
    systems: Indices
    #: None at system level.
    segments: Indices | None


def mean(numbers: list[float] | tuple[float, ...]) -> float:
    """The same in any order, so that equal ratings stay tied."""
    return math.fsum(numbers) / len(numbers)


def of_metric(layout: Layout, key: str, system_score: SystemScore) -> Measure:
    metric = layout.scored.metrics[key]
    scores = [layout.scored.scores[system][key] for system in layout.systems]
    values = np.full((len(layout.systems), len(layout.segments)), np.nan)
    for row, columns, score in zip(values, layout.columns, scores, strict=True):
        row[columns] = score.segments
    values[np.isinf(values)] = np.nan
    table = ScoreTable(layout.systems, layout.segments, values)

    def corpus_scores(cells: Mask) -> Array:
        found = np.full(len(scores), np.nan)
        for i, system, corpus in layout:
            chosen = np.flatnonzero(cells[i, layout.columns[i]])
            if len(chosen) == len(corpus):
                found[i] = scores[i].score
            elif len(chosen):
                texts = Texts(corpus.systems[system][k] for k in chosen)
                found[i] = metric.summarize(scores[i].statistics[chosen], texts)[0]
        return found

    means = partial(table.by_system, summarize=mean)
    by_system = corpus_scores if system_score == "corpus" else means
    return Measure(key, 1 if metric.higher_is_better else -1, table, by_system)


def of_given(layout: Layout, name: str, given: Given, direction: int, raters: Raters) -> Measure:
    summarize = statistics.median if raters == "median" else mean
    cells = ((i, j, summarize(own)) for (i, j), own in given.cells.items())
    table = ScoreTable.of(layout.systems, layout.segments, cells)
    measure = Measure(name, direction, table, partial(table.by_system, summarize=mean))
    if not given.systems:
        return replace(measure, separate=given.cells) if raters == "each" else measure

    def whole_systems(cells: Mask) -> Array:
        """A number for a whole system says nothing of a part of its outputs."""
        found = np.full(len(layout.systems), np.nan)
        for i, own in given.systems.items():
            if cells[i, layout.columns[i]].all():
                found[i] = summarize(own)
        return found

    return replace(measure, by_system=whole_systems, whole=True)


def output_points(metric: Measure, rating: Measure, cells: Mask) -> Points:
    systems, segments = np.nonzero(cells & metric.table.present & rating.table.present)
    ratings = rating.table.values[systems, segments]
    if rating.separate and systems.size:
        own = [rating.separate[c] for c in zip(systems.tolist(), segments.tolist(), strict=True)]
        counts, ratings = list(map(len, own)), np.concatenate(own)
        systems, segments = systems.repeat(counts), segments.repeat(counts)
    return Points(metric.table.values[systems, segments], ratings, systems, segments)


def system_points(metric: Measure, rating: Measure, cells: Mask) -> Points:
    """Both sides on the same outputs, unless one is known only for whole systems."""
    shared = cells & metric.covers & rating.covers
    scores, ratings = (side.by_system(cells if side.whole else shared) for side in (metric, rating))
    systems = np.flatnonzero(np.isfinite(scores) & np.isfinite(ratings))
    return Points(scores[systems], ratings[systems], systems, None)
