"""Systems' mean ratings, with errors that allow for both the items and the raters being a sample.

The covariance is cluster-robust in two ways (Cameron, Gelbach and Miller 2011): that over items,
plus that over raters, less that over their pairs, and never below either of the first two. Each
cluster's residual is corrected for its weight, and the degrees of freedom are Satterthwaite's, so
that a few raters widen an interval only as far as they differ.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from textgauge.stats.correlation import Array, Indices

# A variance below this, relative to the squared values, is rounding.
_ROUNDING = 1e-24


class Spread(NamedTuple):
    """What one way of clustering says of the systems' estimates."""

    covariance: Array
    #: For each system: its effective number of clusters, less one.
    freedom: Array


class Inference(NamedTuple):
    value: float
    #: 95%; None where there are too few items, or no spread at all.
    interval: tuple[float, float] | None
    #: Two-sided, against zero.
    p_value: float | None


@dataclass(frozen=True, eq=False)
class Estimates:
    """A value for each system, and what it takes to test them."""

    values: Array
    #: By item, by rater, and by the pair of both.
    spreads: Sequence[Spread]
    #: A covariance that sets a floor under every variance, if there is one.
    floor: Array | None = None

    def of(self, system: int) -> Inference:
        return self._inference([system], np.ones(1))

    def difference(self, first: int, second: int) -> Inference:
        return self._inference([first, second], np.array([1.0, -1.0]))

    def _inference(self, systems: list[int], signs: Array) -> Inference:
        from scipy.special import stdtr, stdtrit

        block, value = np.ix_(systems, systems), float(signs @ self.values[systems])
        items, raters, both = (float(signs @ s.covariance[block] @ signs) for s in self.spreads)
        of_items, of_raters = (float(s.freedom[systems].min()) for s in self.spreads[:2])
        if of_items < 1e-9 or math.isnan(value):
            return Inference(value, None, None)
        if of_raters < 1e-9:  # a lone rater shows nothing of how raters differ
            raters, both, of_raters = 0, 0, 1
        least = 0 if self.floor is None else float(signs @ self.floor[block] @ signs)
        variance = max(items + raters - both, items, raters, least)
        size = float(self.values[systems] @ self.values[systems])
        size += 1e12 * float(np.trace(self.spreads[0].covariance[block]))
        # No test on n items can be surer than n tosses of a coin that all fall alike.
        surest = 2.0**-of_items
        if variance <= _ROUNDING * size:
            return Inference(value, None, 1.0 if value**2 <= _ROUNDING * size else surest)
        freedom = of_items
        if raters > both and variance > least:
            shares = (items / variance) ** 2 / of_items + (raters / variance) ** 2 / of_raters
            freedom = min(max(1 / shares, min(of_items, of_raters)), of_items + of_raters)
        error = math.sqrt(variance)
        reach = error * float(stdtrit(freedom, 0.975))
        p_value = 2 * float(stdtr(freedom, -abs(value) / error))
        return Inference(value, (value - reach, value + reach), min(1, max(p_value, surest)))


def mean_estimates(
    systems: Indices, outputs: Indices, items: Indices, raters: Indices, values: Array
) -> Estimates:
    """Each system's mean over its outputs of the mean over their raters.

    There is one entry for each rating. `items` may be documents; an unknown rater is -1.
    """
    weights = 1 / np.bincount(outputs)[outputs]
    weights /= np.bincount(systems, weights)[systems]
    means = np.array(
        [_mean(outputs[own], values[own]) for own in systems == np.unique(systems)[:, None]]
    )
    terms = weights * (values - means[systems])
    return Estimates(means, spreads(systems, items, raters, terms, weights))


def _mean(outputs: Indices, values: Array) -> float:
    """The same in any order, so that systems with equal ratings stay tied."""
    own = np.unique(outputs, return_inverse=True)[1]
    means = np.bincount(own, values) / np.bincount(own)
    return math.fsum(means) / len(means)


def spreads(
    systems: Indices, items: Indices, raters: Indices, terms: Array, weights: Array
) -> list[Spread]:
    """From each entry's term in its system's error, and its share of that system's weight."""
    known = raters >= 0
    # What unknown raters said of one item is taken to be as dependent as it could be.
    raters = np.where(known, raters, raters.max() + 1 + items)
    both = np.unique(items * (raters.max() + 1) + raters, return_inverse=True)[1]
    return [_spread(systems, clusters, terms, weights) for clusters in (items, raters, both)]


def _spread(systems: Indices, clusters: Indices, terms: Array, weights: Array) -> Spread:
    from scipy.sparse import csr_array

    count = int(systems.max()) + 1
    cells, cell = np.unique(clusters * count + systems, return_inverse=True)
    shares, own = np.bincount(cell, weights), cells % count
    # Less their mean, the terms of a cluster with this share vary so much less than they should.
    squares = np.bincount(own, shares**2)
    shrinkage = np.maximum(1 - 2 * shares + squares[own], 1e-12)
    sums = np.where(shares < 1 - 1e-9, np.bincount(cell, terms) / np.sqrt(shrinkage), 0)
    table = csr_array((sums, (cells // count, own)), shape=(int(clusters.max()) + 1, count))
    return Spread((table.T @ table).toarray(), 1 / squares - 1)
