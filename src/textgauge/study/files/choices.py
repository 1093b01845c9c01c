"""In a table of comparisons: which systems each row shows, and which of them a cell chooses."""

from collections.abc import Sequence
from typing import Final

from textgauge.errors import InputError, listed, quoted
from textgauge.io import values
from textgauge.io.rating_cells import MISSING
from textgauge.io.rows import plain
from textgauge.study.files.rows import Rows

CHOICE: Final = ("winner", "preference", "preferred", "choice", "better")
#: The fields that can hold the outcome of a comparison.
COMPARING: Final = (*CHOICE, "best", "rank")
_TIES: Final = (
    *("tie", "tiebothbad", "draw", "equal", "same", "both", "neither", "bothbad", "bothgood"),
    *("nopreference", "nodifference", "aboutthesame", "equallygood", "equallybad"),
)
#: `none` may as well be a tie, so it is refused.
_UNANSWERED: Final = set(MISSING) - {"none"}
_PLACES: Final = ("a 1 left first", "b 2 right second", "c 3", "d 4", "e 5", "f 6", "g 7", "h 8")


def is_answer(cell: str) -> bool:
    return cell.casefold() not in _UNANSWERED


def fields_of_choices(rows: Rows, shown: Sequence[Sequence[str]]) -> list[str]:
    """The winner, or else a field for each question. Numbers need not be choices."""
    columns = rows.columns
    if field := columns.take(*CHOICE):
        return [field]

    def chooses(field: str) -> bool:
        cells = zip(shown, columns.labels(field), strict=True)
        fits = [
            cell in own or plain(cell) in _TIES or _position(cell, len(own)) is not None
            for own, cell in cells
            if is_answer(cell)
        ]
        return 2 * sum(fits) > len(fits) and not columns.holds_ratings(field)

    free = [f for f in rows.records.fields if f not in columns.used - {columns.roles.get("value")}]
    return list(filter(chooses, free))


def two_choices(rows: Rows) -> list[str]:
    """Where no field names the systems, a choice between two words is between two systems."""
    columns = rows.columns
    field = next((f for f in rows.records.among(CHOICE) if f not in columns.used), None)
    cells = dict.fromkeys(columns.labels(field))
    pair = [c for c in cells if is_answer(c) and plain(c) not in _TIES]
    if field is None or len(pair) != 2 or columns.holds_ratings(field):
        return []
    rows.warn(
        f"{rows.records.name} has no fields for the systems compared, so {quoted(pair[0])} and "
        f"{quoted(pair[1])} in {quoted(field)} were taken to be two systems. If those are places "
        "on the page, add the fields system_a and system_b."
    )
    return pair


def systems_shown(rows: Rows) -> list[list[str]]:
    """Each row's systems, from a list or from fields such as system_a and system_b."""
    columns = rows.columns
    chosen = bool(rows.records.among(COMPARING))
    if chosen and (field := columns.take("systems", "models")):
        lists = (rows.columns.nested(cell, i) for i, cell in enumerate(columns.cells(field)))
        return [[*map(values.label, own if isinstance(own, list) else [own])] for own in lists]
    fields = []
    for place in map(str.split, _PLACES):
        names = [
            name
            for end in place
            for stem in ("system", "sys", "model")
            for name in (stem + end, end + stem)
        ]
        bare = [end for end in place if chosen and not end.isdigit()]
        if not (field := columns.take(*names, *bare)):
            break
        fields.append(field)
    if len(fields) < 2 or (not chosen and any(map(columns.holds_ratings, fields))):
        columns.used -= set(fields)
        return []
    cells = zip(*map(columns.labels, fields), strict=True)
    return [[*own[:2], *filter(None, own[2:])] for own in cells]


def place_chosen(
    rows: Rows, row: int, systems: Sequence[str], cell: str, *, ties: bool
) -> int | None:
    """Which of the systems a cell chooses, by name or by place; None for a tie."""
    position = _position(cell, len(systems))
    if cell in systems:
        if position not in (None, systems.index(cell)):
            rows.warn(
                f"{rows.records.name}: some choices could be a system's name or a place on the "
                "page. They were taken to be names; if they are places, rename the systems."
            )
        return systems.index(cell)
    if position is not None or (ties and plain(cell) in _TIES):
        return position
    raise InputError(
        f"{rows.records.place(row)}: {quoted(cell)} chooses none of "
        f"{listed([quoted(system) for system in systems])}. Write a system's name, or its place "
        f"as a letter{', or tie' * ties}."
    )


def _position(cell: str, size: int) -> int | None:
    word = plain(cell).removesuffix("better").removesuffix("is")
    for stem in ("system", "sys", "model", "output", "response", "text", "option"):
        word = word.removeprefix(stem)
    places = (k for k, place in enumerate(_PLACES[:size]) if word in place.split())
    return None if cell.startswith("-") else next(places, None)
