"""A field's values as texts, lists, labels or numbers, with errors that name the line."""

import ast
import json
import math
import re
import unicodedata
from contextlib import suppress
from typing import Any

from textgauge.corpus import LONGEST_TEXT
from textgauge.errors import InputError, quoted
from textgauge.io.json_records import json_values
from textgauge.io.rows import Records

_STRING = r"""(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')"""
_LIST = re.compile(rf"\s*\[\s*(?:{_STRING}[\s,]*+)*+\]\s*")
_NO_NUMBER = ("", "na", "n/a", "nan", "null", "none")


def texts(records: Records, field: str) -> list[str]:
    """One text in each row; a list of one counts as that text."""
    values = [
        value[0] if isinstance(value, list) and len(value) == 1 else value
        for value in records.column(field)
    ]
    return [_text(value, records, field, i) for i, value in enumerate(values)]


def text_lists(records: Records, field: str) -> list[list[str]]:
    """Any number of texts in each row. A missing value is none."""
    values = records.column(field)
    if records.tabular and all(_LIST.fullmatch(value) for value in values if value):
        values = [_listed(value or "[]", records.place(i)) for i, value in enumerate(values)]
    return [
        [
            _text(item, records, field, i)
            for item in (value if isinstance(value, list) else [value])
            if item is not None and item == item
        ]
        for i, value in enumerate(values)
    ]


def _listed(cell: str, place: str) -> list[str]:
    """A list as JSON, Python or NumPy prints it, which is how pandas saves one in a cell."""
    with suppress(ValueError):
        return list(json.loads(cell))
    try:
        return [ast.literal_eval(item) for item in re.findall(_STRING, cell)]
    except (SyntaxError, ValueError) as error:
        raise InputError(
            f"{place}: {quoted(cell)} is not a valid list. Write it as JSON."
        ) from error


def _text(value: Any, records: Records, field: str, row: int) -> str:
    if isinstance(value, str) and len(value) <= LONGEST_TEXT:
        return value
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


def labels(records: Records, field: str) -> list[str]:
    """A label in each row, none of them empty."""
    found = [label(value) for value in records.column(field)]
    if "" in found:
        raise InputError(
            f"{records.place(found.index(''))}: {quoted(field)} is empty or missing. "
            "Every row needs one."
        )
    return found


def numbers(records: Records, field: str) -> dict[str, list[tuple[float, ...]]]:
    """By name, each row's numbers: from an object of numbers or lists, or a list of objects."""
    found: dict[str, list[tuple[float, ...]]] = {}
    for i, value in enumerate(records.column(field)):
        if records.tabular and value and value.startswith(("{", "[")):
            value = next(json_values(value, records.place(i)))[1]
        for rater in value if isinstance(value, list) else [value]:
            for name, own in rater.items() if isinstance(rater, dict) else [(field, rater)]:
                items = own if isinstance(own, list) else [own]
                items = [item for item in items if label(item).lower() not in _NO_NUMBER]
                if given := [_number(item, records, i) for item in items]:
                    if name not in found:
                        found[name] = [()] * len(records.rows)
                    found[name][i] += tuple(given)
    return found


def _number(value: Any, records: Records, row: int) -> float:
    with suppress(TypeError, ValueError, OverflowError):
        if math.isfinite(number := float(value)):
            return number
    raise InputError(f"{records.place(row)}: {quoted(value)} is not a finite number.")
