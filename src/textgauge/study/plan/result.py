"""A plan, and the ways to show it."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from textgauge.errors import counted
from textgauge.report.display import Displayable
from textgauge.results import JSON_FORMAT, Cell, Column, Table
from textgauge.stats.planning import Spread


@dataclass(frozen=True)
class Design:
    """One way to reach the power."""

    raters_per_item: int
    items: int
    #: People in all.
    raters: int
    #: Answers in all, without checks and controls.
    ratings: int
    power: float
    #: The items that would do with any number of raters: the size of a paired t-test.
    least_items: int


@dataclass(frozen=True, repr=False, kw_only=True)
class Plan(Displayable):
    """The sizes of study that find a wanted difference."""

    #: By the number of raters of an item.
    designs: Sequence[Design]
    #: In points of the scale, in standard deviations, or as a win rate less one half.
    difference: float
    #: Of one rater's difference on one item, in the square of that unit.
    variance: Spread
    #: What is to be found, in words.
    aim: str
    systems: int
    power: float
    alpha: float
    warnings: list[str]

    def to_dict(self) -> dict[str, Any]:
        """What `textgauge study plan --format json` prints."""
        return {"format": JSON_FORMAT, **asdict(self)}

    def _screen_tables(self) -> Sequence[Table]:
        return tables_of(self)


def tables_of(plan: Plan) -> list[Table]:
    names = ("raters an item", "items", "raters", "ratings", "power", "least items")
    rows: list[list[Cell]] = [list(asdict(design).values()) for design in plan.designs]
    pairs, spread = math.comb(plan.systems, 2), plan.variance
    level = f"Two-sided, at level {plan.alpha:g}"
    if pairs > 1:
        level += f" shared among {pairs} pairs"
    notes = [f"{level}. Ratings are for {counted(plan.systems, 'system')}, without checks."]
    notes.append("Least items is what unlimited raters would need; --raters N fixes their number.")
    parts = {"items": spread.items, "noise": spread.noise, "raters' tastes": spread.taste}
    shares = [f"{name} {part / spread.total:.0%}" for name, part in parts.items() if part]
    notes.append(
        f"One rater's difference on one item has standard deviation {spread.total**0.5:.3g}"
        + (f"; its variance is {', '.join(shares)}." if len(shares) > 1 else ".")
    )
    title = f"To find {plan.aim} with probability {plan.power:g}"
    return [Table([Column(name, 3) for name in names], rows, title, notes)]
