"""Ratings that are numbers: nested as in rated.jsonl, one to a row, or across the columns."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from textgauge.errors import quoted
from textgauge.io import directions, values
from textgauge.io.rating_cells import NESTED, ByRater, by_name, is_nested
from textgauge.io.rows import plain
from textgauge.study.files.headings import rating_columns
from textgauge.study.files.presence import read_presence
from textgauge.study.files.rows import Rows
from textgauge.study.judgements import Question

#: Its row and rating, the system and rater that its column names if any, and its content.
_Cell = tuple[int, str, str | None, str | None, Any]


def read_numbers(rows: Rows, names: Sequence[str]) -> None:
    """`names` are the ratings that are wanted, which may be any fields; by default all."""
    columns = rows.columns
    columns.take(plain(directions.FIELD))
    falling = directions.marked_lower(rows.records)

    @cache
    def question(name: str) -> Question:
        points = columns.reading.labels
        return Question(name=name, labels=points, higher_is_better=name not in falling)

    _read(rows, _wanted(rows, list(_nested_cells(rows)), names), question)
    read_presence(rows)
    _read(rows, _wanted(rows, list(_table_cells(rows, names)), names), question)


def _wanted(rows: Rows, cells: list[_Cell], names: Sequence[str]) -> list[_Cell]:
    """A fault in a rating that nobody asked for stops nothing. Checks need every rating."""
    chosen = {name.casefold() for name in names}
    held = {cell[1].casefold() for cell in cells}
    if names and chosen <= held and "kind" not in rows.columns.roles:
        return [cell for cell in cells if cell[1].casefold() in chosen]
    return cells


def _read(rows: Rows, cells: Sequence[_Cell], question: Callable[[str], Question]) -> None:
    first_rows: dict[str, dict[str, int]] = {}  # by rating, and by the entry as it is written
    for row, name, system, rater, cell in cells:
        for who, entry in _entries(rows, row, name, rater, cell):
            first_rows.setdefault(name, {}).setdefault(values.label(entry).casefold(), row)
            if (value := rows.columns.number(entry, row, name)) is not None:
                systems = (system,) if system else rows.system(row)
                rows.add(row, question(name), systems, who, value=value)
    for name, words in first_rows.items():
        rows.columns.check_one_scale(name, words)


def _table_cells(rows: Rows, names: Sequence[str]) -> Iterator[_Cell]:
    headings, asked = rating_columns(rows, names)
    unnamed = names[0] if len(names) == 1 else "rating"
    for field, (rating, system, rater) in headings.items():
        for i, cell in enumerate(rows.columns.cells(field)):
            yield i, asked[i] if asked else rating or unnamed, system, rater, cell


def _nested_cells(rows: Rows) -> Iterator[_Cell]:
    for key, prefix in NESTED.items():
        field = next(iter(rows.records.among([key])), None)
        if any(map(is_nested, rows.columns.cells(field))):
            for i, cell in enumerate(rows.columns.cells(rows.columns.take(key))):
                for name, own in by_name(rows.columns.nested(cell, i), "rating").items():
                    yield i, prefix + name, None, None, own


def _entries(
    rows: Rows, row: int, name: str, rater: str | None, cell: Any
) -> Iterator[tuple[str | None, Any]]:
    """Each rater's entry in a cell: a number, a list of them, or an object by rater."""
    cell = rows.columns.nested(cell, row)
    if isinstance(cell, dict | ByRater):
        named = cell.items() if isinstance(cell, dict) else cell
        yield from ((values.label(own) or None, entry) for own, entry in named)
        return
    entries = cell if isinstance(cell, list) else [cell]
    yield from zip(_raters(rows, row, name, rater, cell), entries, strict=True)


def _raters(rows: Rows, row: int, name: str, rater: str | None, cell: Any) -> Sequence[str | None]:
    size = len(cell) if isinstance(cell, list) else 1
    named = [values.label(rater) or None] if rater else rows.raters_of(row, name, size)
    if len(named) == size:
        return named
    if isinstance(cell, list) and cell:  # a lone number may be a mean
        rows.warn(
            f"{rows.records.name}: some lists of {quoted(name)} do not have one number for each of "
            "the row's raters, so who gave those is not known."
        )
    return [None] * size
