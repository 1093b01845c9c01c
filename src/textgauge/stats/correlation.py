"""Pearson's, Spearman's and Kendall's coefficients, for many samples at once.

A coefficient is NaN where either side is constant.
"""

from collections.abc import Sequence
from typing import Final, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.intp]

Coefficient = Literal["pearson", "spearman", "kendall", "kendall_c"]
COEFFICIENTS: Final[tuple[Coefficient, ...]] = get_args(Coefficient)
#: "accuracy" is the share of pairs that both sides put in the same order, or both tie.
Statistic = Coefficient | Literal["accuracy"]

# Up to this many points, visiting every pair is quicker than sorting.
_FEW = 128


class _PairCounts(NamedTuple):
    """Each is an array with a number for each sample."""

    size: Array
    discordant: Array
    tied_x: Array
    tied_y: Array
    tied_both: Array
    #: How many distinct values the side with fewer has.
    classes: Array

    def statistic(self, name: Statistic) -> Array:
        pairs = self.size * (self.size - 1) / 2
        concordant = pairs - self.tied_x - self.tied_y + self.tied_both - self.discordant
        if name == "accuracy":
            return quotient(concordant + self.tied_both, pairs)
        balance = concordant - self.discordant
        if name == "kendall_c":
            return quotient(2 * self.classes * balance, self.size**2 * (self.classes - 1))
        return quotient(balance, np.sqrt((pairs - self.tied_x) * (pairs - self.tied_y)))


def quotient(numerator: Array, denominator: Array) -> Array:
    """NaN where the denominator is not positive."""
    result = np.full(np.shape(numerator), np.nan)
    np.divide(numerator, denominator, out=result, where=denominator > 0)
    return result


def by_row(names: Sequence[Statistic], x: Array, y: Array) -> Array:
    """Statistics of each row of `x` with that of `y`: samples x points to names x samples.

    >>> by_row(["spearman", "accuracy"], np.array([[1.0, 2, 9]]), np.array([[1.0, 3, 2]])).round(2)
    array([[0.5 ],
           [0.67]])
    """
    found, counts = [], None
    for name in names:
        if name == "pearson":
            found.append(_pearson(x, y, np.ones_like(x)))
        elif name == "spearman":
            found.append(_pearson(_ranks(x), _ranks(y), np.ones_like(x)))
        else:
            counts = counts or _counts_by_row(x, y)
            found.append(counts.statistic(name))
    return np.array(found)


def weighted(name: Coefficient, x: Array, y: Array, weights: Array) -> Array:
    """For each row of `weights`, the coefficient with point i taken `weights[i]` times."""
    if name == "pearson":
        a, b = standardized(x), standardized(y)
        return from_moments(weights @ moments(a, b))
    if name == "spearman":
        return _pearson(_weighted_ranks(x, weights), _weighted_ranks(y, weights), weights)
    return _weighted_counts(x, y, weights).statistic(name)


def standardized(x: Array) -> Array:
    """With mean 0 and variance 1 along the last axis; all 0 if it is constant."""
    # By a power of two, which loses no digits and keeps the squares from overflowing.
    x = np.ldexp(x, -np.frexp(np.abs(x).max(axis=-1, keepdims=True))[1])
    x = x - x[..., :1]
    x -= x.mean(axis=-1, keepdims=True)
    return np.nan_to_num(quotient(x, x.std(axis=-1, keepdims=True)))


def moments(x: Array, y: Array) -> Array:
    """points x 6, whose sums give Pearson's coefficient."""
    return np.stack([np.ones_like(x), x, y, x * x, y * y, x * y], axis=-1)


def from_moments(sums: Array) -> Array:
    n, x, y, xx, yy, xy = np.moveaxis(sums, -1, 0)
    across, down = n * xx - x * x, n * yy - y * y
    varies = (across > 1e-12 * n * xx) & (down > 1e-12 * n * yy)  # by more than rounding
    return np.clip(quotient(n * xy - x * y, np.sqrt(np.where(varies, across * down, 0))), -1, 1)


def fisher_interval(name: Coefficient, value: float, size: int) -> tuple[float, float] | None:
    """A 95% interval for independent points; None if they are too few, or agree perfectly.

    The variances for ranks are those of Bonett and Wright (2000).
    """
    spare = size - (3 if name in ("pearson", "spearman") else 4)
    if spare < 1 or not abs(value) < 1 - 1e-12:
        return None
    variance = {"pearson": 1, "spearman": 1 + value**2 / 2}.get(name, 0.437) / spare
    low, high = np.tanh(np.arctanh(value) + np.array([-1, 1]) * 1.959963984540054 * variance**0.5)
    return float(low), float(high)


def _pearson(x: Array, y: Array, weights: Array) -> Array:
    a, b, size = standardized(x), standardized(y), weights.sum(axis=1)
    sums = [(weights * term).sum(axis=1) for term in (a, b, a * a, b * b, a * b)]
    return from_moments(np.stack([size, *sums], axis=-1))


def _ranks(x: Array) -> Array:
    """Along each row. Equal values share the mean of their ranks.

    `scipy.stats.rankdata` does the same, but importing it would slow every correlation.
    """
    order, places = np.argsort(x, axis=1), np.arange(x.shape[1])
    ascending = np.take_along_axis(x, order, axis=1)
    opens = np.ones(x.shape, dtype=bool)
    opens[:, 1:] = ascending[:, 1:] != ascending[:, :-1]
    first = np.maximum.accumulate(np.where(opens, places, 0), axis=1)
    ends = np.where(np.roll(opens, -1, axis=1), places, len(places))
    last = np.minimum.accumulate(ends[:, ::-1], axis=1)[:, ::-1]
    result = np.empty(x.shape)
    np.put_along_axis(result, order, (first + last) / 2, axis=1)
    return result


def _dense(x: Array) -> Indices:
    return np.unique(x, return_inverse=True)[1]


def _class_totals(classes: Indices, weights: Array) -> Array:
    order = np.argsort(classes, kind="stable")
    starts = np.flatnonzero(np.diff(classes[order], prepend=-1))
    return np.add.reduceat(weights[:, order], starts, axis=1)


def _weighted_ranks(x: Array, weights: Array) -> Array:
    classes = _dense(x)
    totals = _class_totals(classes, weights)
    ranks: Array = totals.cumsum(axis=1) - totals / 2
    return ranks[:, classes]


def _counts_by_row(x: Array, y: Array) -> _PairCounts:
    samples, size = x.shape
    if size > _FEW:
        rows = [_weighted_counts(a, b, np.ones((1, size))) for a, b in zip(x, y, strict=True)]
        return _PairCounts(*np.concatenate(rows, axis=1))
    counts = np.zeros((4, samples))
    for gap in range(1, size):
        a, b = np.sign(x[:, gap:] - x[:, :-gap]), np.sign(y[:, gap:] - y[:, :-gap])
        counts += np.sum([a * b < 0, a == 0, b == 0, (a == 0) & (b == 0)], axis=2)
    steps = [(np.diff(np.sort(side, axis=1), axis=1) != 0).sum(axis=1) for side in (x, y)]
    return _PairCounts._make([np.full(samples, float(size)), *counts, np.minimum(*steps) + 1.0])


def _weighted_counts(x: Array, y: Array, weights: Array) -> _PairCounts:
    """In n log n time: a discordant pair is counted at the highest bit where its ranks differ."""
    a, b = _dense(x), _dense(y)
    totals = [_class_totals(classes, weights) for classes in (a, b, a * len(b) + b)]
    tied = [(own * (own - 1) / 2).sum(axis=1) for own in totals]
    classes = np.minimum(*((own > 0).sum(axis=1) for own in totals[:2])).astype(float)
    if b.max() > a.max():
        a, b = b, a
    ascending, discordant = np.lexsort((b, a)), np.zeros(len(weights))
    for bit in range(int(b.max()).bit_length()):
        order = ascending[np.argsort(b[ascending] >> (bit + 1), kind="stable")]
        prefix, high = b[order] >> (bit + 1), (b[order] >> bit & 1).astype(bool)
        above = np.zeros((len(weights), high.sum() + 1))
        np.cumsum(weights[:, order[high]], axis=1, out=above[:, 1:])
        earlier = np.cumsum(high) - high
        start = earlier[np.searchsorted(prefix, prefix[~high])]
        outranked = above[:, earlier[~high]] - above[:, start]
        discordant += np.einsum("ij,ij->i", outranked, weights[:, order[~high]])
    return _PairCounts._make([weights.sum(axis=1), discordant, *tied, classes])
