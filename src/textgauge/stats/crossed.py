"""Estimates for systems, with errors that allow for both the items and the raters being a sample.

The items' part of the covariance is cluster-robust. That leaves what one rater's ratings of
different items have in common, which is added as components of variance. Those are estimated from
all systems at once, since one system's few raters say too little. The degrees of freedom are
Satterthwaite's.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from textgauge.stats.correlation import Array, Indices

# Rounding, relative to a squared value and to a variance.
_OF_SQUARE, _OF_VARIANCE = 1e-24, 1e-12
#: Below this p-value a correction changes no verdict, and is not worth its time.
_SETTLED = 1e-9


class Component(NamedTuple):
    """A way in which raters differ."""

    variance: float
    #: The same before the noise was taken off. It is this that has `freedom` degrees of freedom.
    gross: float
    freedom: float
    #: systems x systems: the covariance that a variance of 1 gives the estimates.
    exposure: Array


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
    #: Over items.
    covariance: Array
    #: For each system: its effective number of items, less one.
    freedom: Array
    components: Sequence[Component] = ()
    #: A covariance that sets a floor under the items' part, if there is one.
    floor: Array | None = None
    #: For two systems, a factor that corrects the t of their difference, if it needs one.
    correction: Callable[[int, int], float] | None = None

    def of(self, system: int) -> Inference:
        return self._inference([system], np.ones(1))

    def difference(self, first: int, second: int) -> Inference:
        return self._inference([first, second], np.array([1.0, -1.0]))

    def _inference(self, systems: list[int], signs: Array) -> Inference:
        from scipy.special import stdtr, stdtrit

        def spread(matrix: Array) -> float:
            return max(0.0, float(signs @ matrix[np.ix_(systems, systems)] @ signs))

        own, freedom = self.values[systems], float(self.freedom[systems].min())
        value = float(signs @ own)
        if freedom < 1e-9:
            return Inference(value, None, None)
        variance = max(spread(self.covariance), 0 if self.floor is None else spread(self.floor))
        doubt = variance**2 / freedom
        for part in self.components:
            variance += part.variance * spread(part.exposure)
            doubt += (part.gross * spread(part.exposure)) ** 2 / part.freedom
        # No test on n items can be surer than n tosses of a coin that all fall alike.
        surest = 2.0**-freedom
        nothing = _OF_SQUARE * own @ own + _OF_VARIANCE * self.covariance[systems, systems].sum()
        if variance <= nothing:
            return Inference(value, None, 1.0 if value**2 <= nothing else surest)
        # Where noise was taken off, Satterthwaite's can fall below those of every part.
        least = min([freedom, *(part.freedom for part in self.components)])
        error, freedom = math.sqrt(variance), max(variance**2 / doubt, least)
        reach = error * float(stdtrit(freedom, 0.975))
        p_value = 2 * float(stdtr(freedom, -abs(value) / error))
        if self.correction and len(systems) == 2 and p_value > _SETTLED:
            p_value = 2 * float(stdtr(freedom, -abs(value) / error * self.correction(*systems)))
        return Inference(value, (value - reach, value + reach), min(1, max(p_value, surest)))


def over_items(
    systems: Indices, items: Indices, terms: Array, weights: Array
) -> tuple[Array, Array]:
    """The covariance of the systems' summed terms, and each system's degrees of freedom.

    `weights` are the entries' shares of their systems.
    """
    count = int(systems.max()) + 1
    cells, cell = np.unique(items * count + systems, return_inverse=True)
    shares, own = np.bincount(cell, weights), cells % count
    squares = np.bincount(own, shares**2)
    # Less their mean, the terms of an item with this share vary so much less than they should.
    shrinkage = np.maximum(1 - 2 * shares + squares[own], 1e-12)
    sums = np.where(shares < 1 - 1e-9, np.bincount(cell, terms) / np.sqrt(shrinkage), 0)
    return gram(cells // count, own, sums, count), 1 / squares - 1


def joint(*groupings: Indices) -> Indices:
    """Numbers from 0 for the combinations that occur."""
    found = np.zeros(len(groupings[0]), dtype=np.intp)
    for groups in groupings:
        found = np.unique(found * (groups.max() + 1) + groups, return_inverse=True)[1]
    return found


def summed(rows: Indices, columns: Indices, values: Array, width: int) -> Any:
    """A sparse table of the values' sums."""
    from scipy.sparse import csr_array

    return csr_array((values, (rows, columns)), shape=(int(rows.max()) + 1, width))


def gram(groups: Indices, systems: Indices, values: Array, count: int) -> Array:
    """The sum over groups of the outer product of each group's sums by system."""
    table = summed(groups, systems, values, count)
    return np.asarray((table.T @ table).toarray(), dtype=np.float64)


def effective(sizes: Array | Indices) -> float:
    """How many equal groups these unequal ones are worth (Kish)."""
    return float(sizes.sum() ** 2 / (sizes @ sizes))
