"""What the coefficients of agreement take and give."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from textgauge.errors import InputError
from textgauge.stats.correlation import Array, Indices

Labels = Sequence[Any] | NDArray[Any]


@dataclass(frozen=True)
class Agreement:
    """A coefficient of agreement: 1 is perfect, and 0 is what chance gives."""

    #: NaN where it is undefined.
    value: float
    #: The 95% interval; None where it is undefined.
    interval: tuple[float, float] | None
    #: The items that entered: those with two ratings or more.
    items: int
    #: Why the value or the interval is undefined, as a clause; None if both are defined.
    reason: str | None = None

    def __float__(self) -> float:
        return self.value


@dataclass(frozen=True, eq=False)
class Ratings:
    """One entry for each rating, so that gaps cost nothing. Items and raters count from 0."""

    items: Indices
    raters: Indices
    values: Array

    @classmethod
    def of(cls, items: Labels, raters: Labels, values: ArrayLike) -> Self:
        """From each rating's item and rater, as numbers or strings. NaN is a gap."""
        numbers = np.asarray(values, dtype=float)
        if np.isinf(numbers).any():
            raise InputError("A rating is infinite. Mark a missing one with None or NaN.")
        kept = ~np.isnan(numbers)
        item, rater = numbered(np.asarray(items)[kept]), numbered(np.asarray(raters)[kept])
        cells = np.sort(item * len(item) + rater)
        if (cells[1:] == cells[:-1]).any():
            raise InputError("A rater rated an item twice. Keep one of the two ratings.")
        return cls(item, rater, numbers[kept])

    @classmethod
    def of_matrix(cls, matrix: ArrayLike) -> Self:
        """From raters x items, with NaN in the gaps."""
        values = np.asarray(matrix, dtype=float)
        raters, items = np.nonzero(~np.isnan(values))
        return cls.of(items, raters, values[raters, items])

    @cached_property
    def sizes(self) -> Indices:
        """How many ratings each item has."""
        return np.bincount(self.items)

    @cached_property
    def pairable(self) -> "Ratings":
        """Without the items that have one rating, which say nothing about agreement."""
        kept = self.sizes[self.items] > 1
        return Ratings(numbered(self.items[kept]), numbered(self.raters[kept]), self.values[kept])

    def by_item(self, values: Array) -> Array:
        """Sums a number for each rating into a number for each item."""
        return sums(self.items, values)

    def flaw(self) -> Agreement | None:
        """The undefined result that every coefficient has on these pairable ratings, if any."""
        if not len(self.values):
            return self.undefined("no item has two ratings")
        if np.ptp(self.values) == 0:
            return self.undefined("all ratings are the same, so chance would agree as well")
        if len(self.sizes) == 1:
            return self.undefined("only one item has two ratings")
        return None

    def undefined(self, reason: str) -> Agreement:
        return Agreement(math.nan, None, len(self.sizes), reason)


def numbered(labels: NDArray[Any]) -> Indices:
    """Each label's place among the distinct ones, in ascending order."""
    return np.unique(labels, return_inverse=True)[1]


def sums(groups: Indices, values: Array) -> Array:
    return np.asarray(np.bincount(groups, values), dtype=np.float64)


def centred(groups: Indices, values: Array) -> Array:
    """Each value less the mean of its group."""
    return values - (sums(groups, values) / np.bincount(groups))[groups]


def rescaled(values: Array) -> Array:
    """Moved into [-1, 1] around their mean, so that squares neither overflow nor cancel."""
    scaled = np.ldexp(values, -np.frexp(np.abs(values).max())[1])
    strays = scaled - scaled.mean()
    result: Array = strays / np.abs(strays).max()
    return result
