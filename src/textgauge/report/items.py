"""What an explanation lists besides its marks: faults, tuples, frames and content units."""

from collections.abc import Iterator
from itertools import groupby
from typing import Final, NamedTuple

from textgauge.explanation import Explanation, Kind

#: The details that hold them.
KEYS: Final = ("faults", "tuples", "units_found", "units_missed", "evidence")

_KINDS: Final[dict[str, Kind]] = {
    **dict.fromkeys(("matched", "unit found", "for"), "match"),
    **dict.fromkeys(("doubtful", "unclear"), "partial"),
    **dict.fromkeys(("unsupported", "wrong", "added", "against"), "unsupported"),
    **dict.fromkeys(("missing", "unit missed"), "missing"),
}


class Items(NamedTuple):
    label: str
    texts: list[str]
    #: Whether several fit on a line.
    short: bool = False

    @property
    def kind(self) -> Kind | None:
        return _KINDS.get(self.label)


def items_of(explanation: Explanation) -> Iterator[Items]:
    details = explanation.details
    for label, faults in groupby(details.get("faults", ()), lambda fault: fault["kind"]):
        yield Items(label, [fault["text"] for fault in faults])
    for label, tuples in details.get("tuples", {}).items():
        if tuples:
            yield Items(label, [" | ".join(parts) for parts in tuples], short=True)
    for label, sign in (("for", 1), ("against", -1)):
        if found := [one for one in details.get("evidence", ()) if sign * one["weight"] > 0]:
            yield Items(label, [f"{one['text']} ({one['weight']:+.2f})" for one in found], True)
    for fate in ("found", "missed"):
        if units := details.get(f"units_{fate}"):
            yield Items(f"unit {fate}", list(units))
