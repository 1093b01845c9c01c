"""The power of a paired comparison of two systems by people, and the size that reaches it."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import Final

FEWEST_ITEMS: Final = 10
MOST_ITEMS: Final = 100_000_000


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
class Test:
    """A two-sided t-test of the mean difference, at level `alpha`."""

    difference: float
    spread: Spread
    alpha: float

    def power(self, items: int, raters_per_item: int, raters: int) -> float:
        from scipy.special import stdtrit
        from scipy.stats import nct

        of_items = (self.spread.items + self.spread.noise / raters_per_item) / items
        of_raters = self.spread.taste / raters
        variance = of_items + of_raters
        freedom = 1 / (
            (of_items / variance) ** 2 / (items - 1)
            + (of_raters / variance) ** 2 / max(raters - 1, 1)
        )
        critical = -stdtrit(freedom, self.alpha / 2)
        shift = min(self.difference / math.sqrt(variance), 1e3)
        return float(nct.sf(critical, freedom, shift))  # a find in the wrong direction is none

    def items_needed(self, power: float, raters_per_item: int, raters: int) -> int | None:
        """None if no number would do."""
        sizes = range(max(FEWEST_ITEMS, math.ceil(raters / raters_per_item)), MOST_ITEMS)
        place = bisect_left(
            sizes, True, key=lambda items: self.power(items, raters_per_item, raters) >= power
        )
        return sizes[place] if place < len(sizes) else None

    def raters_needed(self, power: float) -> int:
        """So many that their tastes take up a quarter of the variance that the power allows."""
        from scipy.special import ndtri

        allowed = (self.difference / float(ndtri(power) - ndtri(self.alpha / 2))) ** 2
        return math.ceil(min(4 * self.spread.taste / allowed, MOST_ITEMS))
