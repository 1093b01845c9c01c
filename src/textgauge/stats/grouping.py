"""Correlation within groups of points, and the bootstrap that keeps a group together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from textgauge.stats import correlation
from textgauge.stats.correlation import Array, Coefficient, Indices, Statistic, quotient

#: Numbers in one block of rounds or pairs, which bounds the memory.
BLOCK = 1 << 19


@dataclass(frozen=True, eq=False)
class Groups:
    #: Each point's group, numbered from 0 without gaps.
    numbers: Indices

    @classmethod
    def of(cls, labels: NDArray[Any]) -> Self:
        return cls(np.unique(labels, return_inverse=True)[1])

    @classmethod
    def single(cls, points: int) -> Self:
        return cls(np.zeros(points, dtype=np.intp))

    @cached_property
    def sizes(self) -> Indices:
        return np.bincount(self.numbers)

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def blocks(self) -> list[tuple[Indices, Indices]]:
        """For each size from 2 up, the groups of that size and their points, a row for each."""
        order, starts = np.argsort(self.numbers, kind="stable"), self.sizes.cumsum() - self.sizes
        alike = {n: np.flatnonzero(self.sizes == n) for n in np.unique(self.sizes) if n > 1}
        return [(own, order[starts[own, None] + np.arange(n)]) for n, own in alike.items()]

    def within(self, names: Sequence[Statistic], x: Array, y: Array) -> Array:
        """names x rows of `x` x groups, with NaN where a statistic is undefined."""
        found = np.full((len(names), len(x), len(self)), np.nan)
        for own, points in self.blocks:
            a, b = x[:, points].reshape(-1, points.shape[1]), np.tile(y[points], (len(x), 1))
            found[:, :, own] = correlation.by_row(names, a, b).reshape(len(names), len(x), -1)
        return found

    def totals(self, rows: Array) -> Array:
        """points x k to groups x k."""
        return np.stack([np.bincount(self.numbers, column) for column in rows.T], axis=1)


def defined_mean(values: Array) -> Array:
    """Along the last axis, leaving out NaN."""
    return quotient(np.nansum(values, axis=-1), (~np.isnan(values)).sum(axis=-1))


def resampled_flat(
    name: Coefficient, x: Array, y: Array, units: Groups, rounds: int, seed: int
) -> Array:
    """The coefficient of all points, in each round of drawing whole units with replacement."""
    if name == "pearson":
        rows = correlation.moments(correlation.standardized(x), correlation.standardized(y))
        return correlation.from_moments(_resampled_sums(units.totals(rows), rounds, seed))
    draws = _draws(len(units), len(x), rounds, seed)
    return np.concatenate([correlation.weighted(name, x, y, w[:, units.numbers]) for w in draws])


def resampled_ratio(numerators: Array, denominators: Array, rounds: int, seed: int) -> Array:
    """The ratio of two sums over units, in each round of drawing them with replacement."""
    sums = _resampled_sums(np.stack([numerators, denominators], axis=1), rounds, seed)
    return quotient(sums[:, 0], sums[:, 1])


def resampled_mean(values: Array, units: Groups, rounds: int, seed: int) -> Array:
    """The mean of all values, in each round of drawing whole units with replacement."""
    sums = units.totals(values[:, None])[:, 0]
    return resampled_ratio(sums, units.sizes.astype(float), rounds, seed)


def _resampled_sums(rows: Array, rounds: int, seed: int) -> Array:
    return np.concatenate([w @ rows for w in _draws(len(rows), len(rows), rounds, seed)])


def _draws(units: int, points: int, rounds: int, seed: int) -> Iterator[Array]:
    """How often each unit is drawn, in blocks of rounds. The same seed pairs two metrics."""
    generator, step = np.random.default_rng([seed, 2]), max(1, BLOCK // points)
    for start in range(0, rounds, step):
        size = min(step, rounds - start)
        drawn = generator.integers(units, size=(size, units)) + np.arange(size)[:, None] * units
        yield np.bincount(drawn.ravel(), minlength=size * units).reshape(size, units).astype(float)
