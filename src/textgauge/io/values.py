"""A field's values as texts, lists or labels, with errors that name the line."""

import ast
import json
import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import starmap
from typing import Any

from textgauge.corpus import LONGEST_TEXT
from textgauge.errors import InputError, counted, quoted
from textgauge.io.rows import Records, plain
from textgauge.spool import like

_STRING = r"""(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')"""
_ITEMS = rf"\s*+(?:(?:{_STRING}|None|nan|NaN|null)[\s,]*+)*+"
_LIST = re.compile(rf"\s*(?:\[{_ITEMS}\]|\(\s*{_STRING}\s*,{_ITEMS}\))\s*")
_DECIMAL = re.compile(r"-?\d{1,9}(\.\d+|(\.\d+)?[eE][+-]0\d)")


def texts(records: Records, field: str) -> Sequence[str]:
    """One text in each row; a list of one counts as that text."""
    values = records.column(field)
    if records.tabular and all(_LIST.fullmatch(value) for value in values if value):
        lists = like(values, (_listed(v or "[]", records.place(i)) for i, v in enumerate(values)))
        if max(map(len, lists)) == 1:
            values = like(lists, map("".join, lists))
            records.warnings.append(
                f"{records.name}: each cell of {quoted(field)} is a list of one text. The brackets "
                "and quotes were taken off."
            )
    alone = (v[0] if isinstance(v, list) and len(v) == 1 else v for v in values)
    return like(values, (_text(value, records, field, i) for i, value in enumerate(alone)))


def text_lists(records: Records, field: str) -> Sequence[list[str]]:
    """Any number of texts in each row. A missing value is none."""

    def listed(row: int, value: Any) -> list[str]:
        items = value if isinstance(value, list) else [value]
        items = [item for item in items if item is not None and item == item]
        are_ids = len(items) > 1 and not any(isinstance(item, str) for item in items)
        return [_text(item, records, field, row, numbers=not are_ids) for item in items]

    values = _with_lists(records, field)
    return like(values, starmap(listed, enumerate(values)))


def _with_lists(records: Records, field: str) -> Sequence[Any]:
    """A field's values, with the lists that were written as strings read as lists."""
    values = records.column(field)
    rows, filled = sum(map(_is_list, values)), sum(map(bool, values))
    # A text may itself be a list, as in extraction tasks. JSON can tell the two apart.
    if not rows or not (plain(field).endswith("s") or (records.tabular and 2 * rows >= filled)):
        return values
    if not records.tabular or rows < filled:
        records.warnings.append(
            f"{records.name}: {quoted(field)} is a list written as a string in "
            f"{counted(rows, 'row')} of {len(values)}. Each was read as a list of texts."
        )
    read = (_listed(v, records.place(i)) if _is_list(v) else v for i, v in enumerate(values))
    return like(values, (value or [] for value in read) if records.tabular else read)


def _is_list(value: Any) -> bool:
    return isinstance(value, str) and _LIST.fullmatch(value) is not None


def _listed(cell: str, place: str) -> list[str]:
    """A list as JSON, Python or NumPy prints it, which is how pandas saves one in a cell."""
    with suppress(ValueError):
        return [item for item in json.loads(cell) if isinstance(item, str)]
    try:
        return [ast.literal_eval(item) for item in re.findall(_STRING, cell)]
    except (SyntaxError, ValueError) as error:
        raise InputError(
            f"{place}: {quoted(cell)} is not a valid list. Write it as JSON."
        ) from error


def _text(value: Any, records: Records, field: str, row: int, *, numbers: bool = True) -> str:
    """With `numbers`, a JSON number such as the answer to a sum is the text that it would be."""
    if isinstance(value, str) and len(value) <= LONGEST_TEXT:
        return value
    if numbers and type(value) in (int, float) and value == value:
        note = f"{records.name}: {quoted(field)} holds numbers, which were read as texts."
        if note not in records.warnings:
            records.warnings.append(note)
        return str(value)
    if isinstance(value, str):
        found = f"is over the limit of {LONGEST_TEXT:,} characters for one text. Split it"
    elif value is None or value != value:
        found = "is missing or null, not a string. Write an empty string for an empty text"
    else:
        found = f"is {quoted(value)}, not a string. Give one string, with any tokens joined"
    segment = f" (segment {quoted(records.rows[row][records.key])})" if records.key == "id" else ""
    raise InputError(f"{records.place(row)}{segment}: {quoted(field)} {found}.")


def label(value: Any) -> str:
    """A scalar as a string that is the same in every format: 7, 7.0 and "7" are all "7"."""
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value.strip())
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None or value != value else json.dumps(value)


def class_name(value: Any) -> str:
    """A label, where a whole number is the same however a program wrote it.

    >>> [class_name(text) for text in ("7.0", "7.000e+00", "-1", "007", "3.10", "1e5")]
    ['7', '7', '-1', '007', '3.10', '1e5']
    """
    name = label(value)
    return label(float(name)) if _DECIMAL.fullmatch(name) and float(name).is_integer() else name


def tags(records: Records, field: str) -> Sequence[str]:
    """A label in each row, which may be empty."""
    return like(records.rows, map(label, records.column(field)))


def labels(records: Records, field: str, remedy: str = "") -> Sequence[str]:
    """A label in each row, none of them empty."""
    found = tags(records, field)
    if "" in found:
        raise InputError(
            f"{records.place(found.index(''))}: {quoted(field)} is empty or missing. "
            f"Every row needs one.{remedy}"
        )
    return found


def number_lists(
    records: Records, field: str, read: Callable[[object, str], tuple[Any, ...]]
) -> Sequence[tuple[Any, ...]]:
    """A list in each row, as `read` checks it.

    A faulty row is left empty, so that only a metric which needs that list refuses the file.
    """
    faults = []

    def checked(row: int, value: Any) -> tuple[Any, ...]:
        if isinstance(value, str):
            with suppress(ValueError, RecursionError):
                value = json.loads(value or "[]")
        try:
            return () if value is None else read(value, quoted(field))
        except InputError as error:
            faults.append(f"{records.place(row)}: {error}")
            return ()

    found = like(records.rows, starmap(checked, enumerate(records.column(field))))
    if faults:
        records.warnings.append(f"{faults[0]} It was left out in {counted(len(faults), 'row')}.")
    return found
