"""A caller's values as lists, texts, numbers and tables, or one clear error.

Other modules take these from `validation`.
"""

import math
import numbers
import re
from collections.abc import Mapping, Sequence, Set
from itertools import zip_longest
from typing import Any, cast

import numpy as np

from textgauge.corpus import LONGEST_TEXT, Table, Texts, Trait, Votes, texts_like
from textgauge.errors import InputError, quoted
from textgauge.spool import Spooled

_SLOT = r"\s*+([^\[\],]++)\[([^\[\]]*+)\]\s*+(?:,|$)"


def as_texts(values: object, name: str) -> Texts:
    """A column of strings, from any ordered collection of them."""
    items = as_items(values, name)
    texts = texts_like(items, items)
    for i in texts.having(Trait.NOT_TEXT | Trait.TOO_LONG)[:1]:
        as_text(texts[i], f"{name}[{i}] (segment {i + 1})")
    return texts


def described(value: object) -> str:
    if value is None:
        return "None"
    if isinstance(value, float) and math.isnan(value):
        return "NaN (a missing value)"
    return f"of type {type(value).__name__} ({quoted(value)})"


def as_items(values: object, name: str, remedy: str = "Pass a list.") -> Sequence[Any]:
    if isinstance(values, list | tuple | Spooled):
        return values
    if isinstance(values, str):
        raise InputError(
            f"{name} is a string ({quoted(values)}) where a list belongs. "
            "For a single text, wrap it in a list."
        )
    if isinstance(values, Mapping):
        raise InputError(
            f"{name} is a dict where a list belongs. Pass its values in the order of the segments; "
            "tg.evaluate takes a dict of systems."
        )
    if hasattr(values, "columns") or hasattr(values, "column_names"):
        raise InputError(
            f"{name} is a whole table ({type(values).__name__}). Pass one of its columns, or its "
            "rows as lists."
        )
    if isinstance(values, Set):
        raise InputError(f"{name} is a set, which has no order. Pass a list.")
    if hasattr(values, "to_pylist"):  # Arrow's items are wrappers, not strings
        return cast(list[Any], values.to_pylist())
    if isinstance(values, np.ndarray):
        return as_items(values.tolist(), name)
    if not isinstance(values, bytes | bytearray):
        try:
            iterator = iter(cast(Any, values))
        except TypeError:
            pass
        else:
            return list(iterator)
    raise InputError(f"{name} is {described(values)} where a list belongs. {remedy}")


def as_text(value: object, place: str) -> str:
    if isinstance(value, str):
        if len(value) > LONGEST_TEXT:
            raise InputError(
                f"{place} has {len(value):,} characters, over the limit of {LONGEST_TEXT:,} for "
                "one text. Split it into segments."
            )
        return value
    if isinstance(value, bytes):
        remedy = "Decode it first."
    elif isinstance(value, list | tuple):
        remedy = "If these are tokens, join them with spaces and set the option tokenize=none."
    else:
        remedy = "Use '' for an empty text, or take the segment out of every input."
    raise InputError(f"{place} is {described(value)}, not a string. {remedy}")


def as_label(value: object, place: str) -> str:
    """An id, a tag or a cell of a table, any of which may well be a number."""
    if isinstance(value, np.bool_ | numbers.Real) and value == value:
        return str(value)
    return as_text(value, place)


def as_strings(value: object, place: str) -> tuple[str, ...]:
    items = (value,) if isinstance(value, str) else as_items(value, place)
    return tuple(as_text(item, f"Item {k + 1} of {place}") for k, item in enumerate(items))


def as_list(values: object, name: str) -> list[Any]:
    """The items of any ordered collection, themselves unchecked."""
    return list(as_items(values, name))


def as_numbers(value: object, place: str) -> tuple[float, ...]:
    found = []
    for k, item in enumerate(as_items(value, place)):
        if not isinstance(item, np.bool_ | numbers.Real) or not abs(cast(float, item)) < 1e300:
            raise InputError(f"Item {k + 1} of {place} is {described(item)}. Give a finite number.")
        found.append(float(item))
    return tuple(found)


def as_votes(value: object, place: str) -> Votes:
    """For each unit a number, or a list of them in which None or NaN is a rater who gave none."""
    found = []
    for k, item in enumerate(as_items(value, place)):
        votes = item if isinstance(item, list | tuple | np.ndarray) else [item]
        given = [vote for vote in votes if vote is not None and vote == vote]
        found.append(as_numbers(given, f"the votes on unit {k + 1} of {place}"))
    return tuple(found)


def as_table(value: object, place: str) -> Table:
    """A table from a list of records, a dict of attributes or a meaning representation."""
    if isinstance(value, str):
        if not (slots := meaning_table(value)):
            raise InputError(
                f"{place} is a string ({quoted(value)}) where a list belongs. Give a list of "
                "records, a dict, or a meaning representation such as 'name[X], area[Y]'."
            )
        return slots
    if isinstance(value, Mapping) and {"column_header", "content"} <= value.keys():
        # Hugging Face's WikiBio keeps attributes and values in two parallel lists.
        attributes, contents = (as_items(value[k], place) for k in ("column_header", "content"))
        value = list(zip_longest(attributes, contents))
    records = value.items() if isinstance(value, Mapping) else as_items(value, place)
    table = []
    for k, record in enumerate(records):
        if _is_plain_record(record):
            table.append(tuple(record))
            continue
        where = f"Record {k + 1} of {place}"
        if isinstance(record, str):  # WebNLG's way to write a triple
            members: Sequence[Any] = record.split(" | ", 2) if record.count(" | ") > 1 else ()
        else:
            members = as_items(record, where)
        if len(members) not in (2, 3):
            raise InputError(
                f"{where} is {quoted(record)}. A table is a list of records, each "
                "[attribute, value] or [head, relation, tail]."
            )
        table.append(tuple(_member(member, where) for member in members))
    return tuple(table)


def meaning_table(text: str) -> Table | None:
    """The slots of an E2E meaning representation, if the text is one."""
    pattern, slots, position = re.compile(_SLOT), [], 0
    while position < len(text):
        if (slot := pattern.match(text, position)) is None:
            return None
        slots.append((slot[1].strip(), slot[2].strip()))
        position = slot.end()
    return tuple(slots)


def _is_plain_record(record: object) -> bool:
    """The usual case, told quickly: checking each member takes longer than PARENT itself."""
    if not isinstance(record, (list, tuple)) or not 2 <= len(record) <= 3:
        return False
    try:
        return len("".join(record)) <= LONGEST_TEXT
    except TypeError:
        return False


def _member(value: object, place: str) -> str:
    """A member of a record, which PARENT's own format gives as a list of tokens."""
    if isinstance(value, list | tuple | np.ndarray):
        return " ".join(as_label(token, f"A token in {place}") for token in value)
    return as_label(value, f"A member of {place}")
