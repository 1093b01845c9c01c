"""Ratings that are numbers: nested as in rated.jsonl, one to a row, or across the columns."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, Final

from textgauge.errors import InputError, quoted
from textgauge.io import ratings as sheets
from textgauge.io import values
from textgauge.io.rows import plain
from textgauge.study.files.columns import PERSON, TRUTHS
from textgauge.study.files.headings import rating_columns
from textgauge.study.files.presence import read_presence
from textgauge.study.files.rows import Rows
from textgauge.study.judgements import Question

#: Fields of nested ratings, and the prefix of their names. The last two are SummEval's.
_NESTED: Final = {"ratings": "", "expertannotations": "", "turkerannotations": "crowd_"}

#: Its row and rating, the system and rater that its column names if any, and its content.
_Cell = tuple[int, str, str | None, str | None, Any]


def read_numbers(rows: Rows, names: Sequence[str]) -> None:
    """`names` are the ratings that are wanted, which may be any fields; by default all."""
    columns = rows.columns
    lower = [rows.nested(c, i) for i, c in enumerate(columns.cells(columns.take("lowerisbetter")))]
    falling = {name for own in lower if isinstance(own, list) for name in map(values.label, own)}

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
        _check_one_scale(rows, name, words)


def _check_one_scale(rows: Rows, name: str, words: Mapping[str, int]) -> None:
    """Among the points of a scale, `no` is no 0, and among its words `none` is no gap."""
    labels = {label.casefold() for label in rows.columns.reading.labels}
    numbers = {rows.columns.number(word, row, name) for word, row in words.items()}
    worded = not labels.isdisjoint(words)
    for word, row in words.items():
        stray = (word in TRUTHS and numbers - {0, 1, None}) or (
            worded and word in (*TRUTHS, "none")
        )
        if stray and word not in labels:
            raise InputError(
                f"{rows.records.place(row)}: {quoted(word)} is not on the scale of the other "
                f"ratings of {quoted(name)}. Mend it, leave a gap, or give its place with --labels."
            )


def _table_cells(rows: Rows, names: Sequence[str]) -> Iterator[_Cell]:
    headings, asked = rating_columns(rows, names)
    unnamed = names[0] if len(names) == 1 else "rating"
    for field, (rating, system, rater) in headings.items():
        for i, cell in enumerate(rows.columns.cells(field)):
            yield i, asked[i] if asked else rating or unnamed, system, rater, cell


def _nested_cells(rows: Rows) -> Iterator[_Cell]:
    for key, prefix in _NESTED.items():
        field = next(iter(rows.records.among([key])), None)
        if any(map(_is_nested, rows.columns.cells(field))):
            for i, cell in enumerate(rows.columns.cells(rows.columns.take(key))):
                for name, own in _by_name(rows.nested(cell, i)).items():
                    yield i, prefix + name, None, None, own


def _is_nested(cell: Any) -> bool:
    first = cell[0] if isinstance(cell, list) and cell else cell
    return sheets.is_nested(first) or (isinstance(cell, str) and cell.startswith("[{"))


def _by_name(cell: Any) -> dict[str, Any]:
    """From an object of ratings, or a list with one such object for each rater."""
    if not isinstance(cell, list):
        return cell if isinstance(cell, dict) else {"rating": cell}
    raters = [own if isinstance(own, dict) else {"rating": own} for own in cell]
    names = dict.fromkeys(name for own in raters for name in own)
    if who := next((n for n in names if re.fullmatch(f"({PERSON})(id)?", plain(n))), None):
        return {n: {own.get(who): own.get(n) for own in raters} for n in names if n != who}
    return {name: [own.get(name) for own in raters] for name in names}


def _entries(
    rows: Rows, row: int, name: str, rater: str | None, cell: Any
) -> Iterator[tuple[str | None, Any]]:
    """Each rater's entry in a cell: a number, a list of them, or an object by rater."""
    cell = rows.nested(cell, row)
    if isinstance(cell, dict):
        yield from ((values.label(own) or None, entry) for own, entry in cell.items())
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
