"""Writes JSON in pieces, so that a column of millions of values is never one string."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

_AT_ONCE = 1024


@dataclass(frozen=True)
class Long:
    """A list that is written a few items at a time."""

    items: Iterable[Any]


def json_pieces(
    value: Any, encode: Callable[[Any], str], indent: int | None, depth: int = 0
) -> Iterator[str]:
    """What `encode`, a `json.dumps` with this indent, would make of the whole value."""
    outer = "" if indent is None else "\n" + " " * (indent * depth)
    inner = outer and outer + " " * (indent or 0)
    comma = "," if outer else ", "
    if isinstance(value, Long):
        source, lead = iter(value.items), "["
        while block := list(islice(source, _AT_ONCE)):
            yield lead + encode(block)[1:-1].rstrip("\n").replace("\n", outer)
            lead = comma
        yield "[]" if lead == "[" else outer + "]"
    elif _holds_long(value):
        is_object = isinstance(value, dict)
        lead, close = "{}" if is_object else "[]"
        for key, item in value.items() if is_object else enumerate(value):
            name = f"{json.dumps(key, ensure_ascii=False)}: " if is_object else ""
            yield lead + inner + name
            yield from json_pieces(item, encode, indent, depth + 1)
            lead = comma
        yield outer + close
    else:
        yield encode(value).replace("\n", outer)


def _holds_long(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(_holds_long, value.values() if isinstance(value, dict) else value))
    return isinstance(value, Long)
