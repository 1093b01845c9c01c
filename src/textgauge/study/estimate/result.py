"""Prediction-powered estimates, and the ways to show them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any

from textgauge.errors import InputError, listed, quoted
from textgauge.report.display import Displayable
from textgauge.results import JSON_FORMAT, Cell, Column, Figure, Purpose, Table

Interval = tuple[float, float] | None


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """What one system's mean rating would be if every segment were rated."""

    rating: str
    system: str
    mean: float
    #: 95%; None where the ratings cannot show it.
    interval: Interval
    #: The same from the ratings alone.
    plain_mean: float
    plain_interval: Interval
    rated: int
    segments: int
    #: About how many rated segments would be as precise without the metrics.
    worth: float


@dataclass(frozen=True, kw_only=True)
class Difference:
    """The first system's mean rating less the second's, on the segments that both have."""

    rating: str
    first: str
    second: str
    difference: float
    interval: Interval
    plain_difference: float
    plain_interval: Interval
    #: Two-sided, and NaN where undefined. The adjusted one is Holm's, over all pairs.
    p_value: float
    adjusted_p_value: float = math.nan


@dataclass(frozen=True, repr=False, kw_only=True)
class Estimates(Displayable):
    """For each rating, the systems from the highest mean down, and every pair in that order."""

    systems: Sequence[Estimate]
    differences: Sequence[Difference]
    #: Signatures by name; None for another tool's scores.
    metrics: Mapping[str, str | None]
    generalize: bool
    warnings: list[str]

    def system(self, name: str, rating: str | None = None) -> Estimate:
        rating = self._rating(rating)
        for estimate in self.systems:
            if (estimate.system, estimate.rating) == (name, rating):
                return estimate
        known = [own.system for own in self.systems if own.rating == rating]
        raise InputError(f"There is no estimate for {quoted(name)}, only {listed(known, 30)}.")

    def pair(self, first: str, second: str, rating: str | None = None) -> Difference:
        rating = self._rating(rating)
        for found in self.differences:
            if found.rating == rating and {found.first, found.second} == {first, second}:
                return found if found.first == first else _swapped(found)
        raise InputError(f"There is no difference between {quoted(first)} and {quoted(second)}.")

    def to_dict(self) -> dict[str, Any]:
        """What `textgauge study estimate --format json` prints."""
        systems: dict[str, dict[str, Any]] = {}
        for own in map(asdict, self.systems):
            name, rating = own.pop("system"), own.pop("rating")
            systems.setdefault(name, {})[rating] = own
        return {
            "format": JSON_FORMAT,
            "warnings": list(self.warnings),
            "metrics": dict(self.metrics),
            "generalize": self.generalize,
            "systems": [{"name": name, "ratings": own} for name, own in systems.items()],
            "differences": list(map(asdict, self.differences)),
        }

    def _ratings(self) -> list[str]:
        return list(dict.fromkeys(own.rating for own in self.systems))

    def _rating(self, name: str | None) -> str:
        known = self._ratings()
        if name not in known and (name is not None or len(known) > 1):
            raise InputError(f"rating cannot be {quoted(name)}. Name one of {listed(known, 20)}.")
        return name or known[0]

    def _screen_tables(self) -> Sequence[Table]:
        return tables_of(self, "screen")

    def _data_table(self) -> Table:
        return tables_of(self, "data")[0]


def _swapped(pair: Difference) -> Difference:
    def negated(interval: Interval) -> Interval:
        return None if interval is None else (-interval[1], -interval[0])

    return Difference(
        rating=pair.rating,
        first=pair.second,
        second=pair.first,
        difference=-pair.difference,
        interval=negated(pair.interval),
        plain_difference=-pair.plain_difference,
        plain_interval=negated(pair.plain_interval),
        p_value=pair.p_value,
        adjusted_p_value=pair.adjusted_p_value,
    )


def tables_of(found: Estimates, purpose: Purpose, *, all_pairs: bool = False) -> list[Table]:
    if purpose == "data":
        return [_systems(found, None), _differences(found.differences, None, [])]
    tables = []
    for rating in found._ratings():
        tables.append(_systems(found, rating))
        order = set(pairwise(own.system for own in found.systems if own.rating == rating))
        pairs = [own for own in found.differences if own.rating == rating]
        shown = [own for own in pairs if all_pairs or (own.first, own.second) in order]
        notes = ["A difference is estimated on its own, so it need not equal the gap between rows."]
        notes += [f"Neighbours only; --pairs shows all {len(pairs)}."] * (len(shown) < len(pairs))
        tables += [_differences(shown, rating, notes)] * bool(shown)
    return tables


def _systems(found: Estimates, rating: str | None) -> Table:
    names = ("rating", "system", "estimate", "ratings alone", "rated", "segments")
    rows: list[list[Cell]] = [
        [
            own.rating,
            own.system,
            Figure(own.mean, own.interval),
            Figure(own.plain_mean, own.plain_interval),
            own.rated,
            own.segments,
            own.worth,
        ]
        for own in found.systems
        if rating in (None, own.rating)
    ]
    target = "inputs like these" if found.generalize else "all these segments"
    notes = [
        f"The mean that these raters would give to {target}, with 95% intervals.",
        f"Predicted from {listed([*found.metrics, 'length'], 20)}. Worth is the number of rated "
        "segments that would be as precise alone.",
    ]
    columns = [*(Column(name, 3, 2) for name in names), Column("worth", 0)]
    return _titled(columns, rows, rating, "{}", notes)


def _differences(pairs: Sequence[Difference], rating: str | None, notes: list[str]) -> Table:
    names = ("rating", "first", "second", "difference", "ratings alone")
    rows: list[list[Cell]] = [
        [
            own.rating,
            own.first,
            own.second,
            Figure(own.difference, own.interval),
            Figure(own.plain_difference, own.plain_interval),
            own.p_value,
            own.adjusted_p_value,
        ]
        for own in pairs
    ]
    columns = [*(Column(name, 3, 2) for name in names), Column("p", 4), Column("Holm p", 4)]
    return _titled(columns, rows, rating, "Differences in {}", notes)


def _titled(
    columns: list[Column], rows: list[list[Cell]], rating: str | None, title: str, notes: list[str]
) -> Table:
    """A table of one rating names it in the title, and not in its first column."""
    if rating is None:
        return Table(columns, rows)
    return Table(columns[1:], [row[1:] for row in rows], title.format(rating), notes)
