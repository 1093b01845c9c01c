"""Chooses within one chunk of segments. The result depends on nothing but the arguments."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Final, Self

import numpy as np
from numpy.typing import NDArray

from textgauge.engine.compute import fitted_statistics
from textgauge.metrics.base import Array, Metric
from textgauge.metrics.mix import Term
from textgauge.reranking.pool import Pool

#: Utilities that are this close, relatively, differ only by the order of a sum.
_TIED: Final = 1e-10


@dataclass(frozen=True, eq=False)
class Selection:
    #: By segment: the expected utility of each different candidate, and the place of the best.
    utilities: list[Array]
    choices: list[int]
    #: By term: the statistics of `Pool.one_by_one` or `Pool.with_choices`, for its warnings.
    statistics: list[Array]
    #: The keys of the terms that gave an undefined score.
    undefined: set[str]

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """That of consecutive chunks taken together."""
        by_term = zip(*(part.statistics for part in parts), strict=True)
        return cls(
            [own for part in parts for own in part.utilities],
            [choice for part in parts for choice in part.choices],
            [np.concatenate(own, axis=1) for own in by_term],
            {key for part in parts for key in part.undefined},
        )

    def arrays(self) -> list[NDArray[Any]]:
        """For keeping. `from_arrays` takes them back, with the pool that was chosen from."""
        keys = np.array(sorted(self.undefined), dtype=str)
        return [np.concatenate(self.utilities), np.array(self.choices), keys, *self.statistics]

    @classmethod
    def from_arrays(cls, arrays: Sequence[NDArray[Any]], pool: Pool) -> Self:
        total, choices, keys, *statistics = arrays
        utilities = np.split(total, pool.candidates.offsets[1:-1])
        return cls(utilities, choices.tolist(), statistics, set(keys.tolist()))


def reads_references(metric: Metric) -> bool:
    return "references" in metric.requires


def select(terms: Sequence[Term], pool: Pool, *, aggregate: bool, threads: int) -> Selection:
    """Each term's metric has been pinned, and fitted on the whole pool that this is a part of."""
    total, undefined = np.zeros(len(pool.candidates.texts)), set[str]()
    statistics: dict[str, Array] = {}

    def weighted(term: Term, scores: Array) -> Array:
        if not np.isfinite(scores).all():
            undefined.add(term.key)
        return term.weighted(scores)

    starts = pool.candidates.offsets[:-1]
    for term in terms:
        metric = term.metric
        if not reads_references(metric):
            rows = fitted_statistics(metric, metric.in_normal_form(pool.one_by_one()), threads)
            total += weighted(term, metric.from_rows(rows[0]))
            statistics[term.key] = rows
            continue
        for members, corpus in pool.rectangles():
            corpus = metric.in_normal_form(corpus)
            if aggregate:
                shares = np.concatenate([_shares(pool.weights[i]) for i in members])
                found = weighted(term, metric.aggregate_scores(corpus, shares, threads))
            else:
                found = _expected(
                    weighted(term, metric.pair_scores(corpus, threads)), pool, members
                )
            total[np.add.outer(np.arange(len(found)), starts[members])] += found

    utilities = np.split(total, starts[1:])
    choices = list(map(_first_best, utilities))
    for term in terms:
        if term.key not in statistics:
            chosen = term.metric.in_normal_form(pool.with_choices(choices))
            statistics[term.key] = fitted_statistics(term.metric, chosen, threads)
    return Selection(utilities, choices, [statistics[term.key] for term in terms], undefined)


def _expected(scores: Array, pool: Pool, members: Sequence[int]) -> Array:
    """From candidates x all the segments' pseudo-references, to candidates x segments."""
    ends = np.cumsum([len(pool.weights[i]) for i in members])
    columns = []
    for i, own in zip(members, np.split(scores, ends[:-1], axis=1), strict=True):
        weights = pool.weights[i]
        if pool.other_copies is not None:
            weights = np.tile(weights, (len(weights), 1))
            np.fill_diagonal(weights, pool.other_copies[i])
            weights[~weights.any(axis=1)] = pool.weights[i]  # it has no other judge
        columns.append((own * _shares(weights)).sum(axis=1))
    return np.column_stack(columns)


def _shares(weights: Array) -> Array:
    shares: Array = weights / weights.sum(axis=-1, keepdims=True)
    return shares


def _first_best(utilities: Array) -> int:
    best = utilities.max()
    return int(np.argmax(utilities >= best - _TIED * abs(best)))
