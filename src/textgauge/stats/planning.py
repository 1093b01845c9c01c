"""The power of a paired comparison of two systems by people, and the size that reaches it."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

import numpy as np

FEWEST_ITEMS: Final = 10
MOST_ITEMS: Final = 10_000_000
_NODES: Final = 100


@dataclass(frozen=True)
class Spread:
    """The variance of one rater's difference between two systems' outputs for one item."""

    #: From the item: one system suits some inputs better. More items average it out.
    items: float
    #: From the rating. More items or more raters of each average it out.
    noise: float
    #: From the rater, who leans to one system throughout. Only more people average it out.
    taste: float = 0

    @property
    def total(self) -> float:
        return self.items + self.noise + self.taste


@dataclass(frozen=True)
class Comparison:
    """The two-sided test of `stats.means`, with the ratings shared evenly among the raters.

    With very many raters, or a lone one, it is the paired t-test on the items.
    """

    difference: float
    spread: Spread
    #: For this one pair.
    alpha: float
    #: All those in the study, which together show how raters differ.
    systems: int

    def power(self, items: int, per_item: int, raters: float) -> float:
        """Averaged over how far the raters' means will happen to differ."""
        from scipy.special import chdtri, stdtrit
        from scipy.stats import nct

        spread, taste = self.spread, self.spread.taste if raters > 1 else 0
        true = (spread.items + spread.noise / per_item) / items + taste / raters
        if not true:
            return 1
        by_item = true - taste / raters + taste * (1 / per_item - 1 / raters) / items
        variance, freedom = np.array([by_item]), np.array([items - 1.0])
        if 1 < raters < math.inf:
            others = (raters - 1) * (self.systems - 1)
            unshared = spread.items * (raters - per_item) / (raters - 1)
            by_chance = (spread.noise + unshared + taste) / (items * per_item)
            expected = by_chance + taste * (1 / raters - 1 / (items * per_item))
            seen = expected * chdtri(others, (np.arange(_NODES) + 0.5) / _NODES) / others
            variance = by_item + np.maximum(seen - by_chance, 0)
            doubt = by_item**2 / (items - 1) + seen**2 / others
            freedom = np.maximum(variance**2 / doubt, min(items, raters) - 1)
        critical = -stdtrit(freedom, self.alpha / 2) * np.sqrt(variance / true)
        shift = min(self.difference / math.sqrt(true), 1e3)
        # A find in the wrong direction is none.
        return float(np.mean(nct.sf(np.minimum(critical, 1e4), items - 1, shift)))

    def items_needed(self, power: float, per_item: int, raters: float = math.inf) -> int | None:
        """None if no number would do."""
        # Fewer items than this, even if all agree, are no surer than as many tosses of a coin.
        least = max(FEWEST_ITEMS, 2 - math.floor(math.log2(self.alpha)))
        if raters < math.inf:
            least = max(least, math.ceil(raters / per_item))
        return _first(least, MOST_ITEMS, lambda n: self.power(n, per_item, raters) >= power)

    def raters_needed(self, power: float, items: int, per_item: int) -> int:
        """At most one for each rating, even if that falls short."""
        most = items * per_item
        enough = _first(max(per_item, 2), most, lambda r: self.power(items, per_item, r) >= power)
        return enough or most


def _first(least: int, most: int, suffices: Callable[[int], bool]) -> int | None:
    sizes = range(least, most + 1)
    place = bisect_left(sizes, True, key=suffices)
    return sizes[place] if place < len(sizes) else None
