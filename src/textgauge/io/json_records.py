"""JSON Lines and JSON documents, COCO's among them."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from textgauge.errors import InputError, quoted
from textgauge.io.content import DEEPEST, too_deep
from textgauge.io.rows import BARE, Records, numbered, plain

_SPACE = re.compile(r"\s*")
_WRAPPERS = ("annotations", "data", "records", "rows", "results", "examples", "items", "values")


def json_records(text: str, name: str, expected: Callable[[str], bool], *, lines: bool) -> Records:
    """One value on each line, or one document that holds them all."""
    found = list(json_values(text, name))
    if len(found) == 1:
        document = found[0][1]
        listing = isinstance(document, list) and all(isinstance(item, dict) for item in document)
        if not lines or (listing and document):
            return _document(document, name, expected)
    return Records(name, [_row(value) for _, value in found], [line for line, _ in found])


def json_values(text: str, name: str) -> Iterator[tuple[int, Any]]:
    """Each top-level value, with the line that it starts on."""
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats, strict=False)
    start, end, line = 0, 0, 1
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        line += text.count("\n", start, space.end())
        start = space.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except RecursionError as error:
            raise too_deep(f"{name}, line {line}") from error
        except json.JSONDecodeError as error:
            begun = f" in the value that starts on line {line}" if error.lineno != line else ""
            raise InputError(
                f"{name}, line {error.lineno}, column {error.colno}: not valid JSON{begun} "
                f"({error.msg.removesuffix(' at')}: {quoted(text[error.pos : error.pos + 20])}). "
                "Mend it; a file of plain lines needs the ending .txt."
            ) from error
        except ValueError as error:
            raise InputError(f"{name}, line {line}: {error}.") from error
        brackets = text.count("[", start, end) + text.count("{", start, end)
        if brackets > DEEPEST and _is_too_deep(value):
            raise too_deep(f"{name}, line {line}")
        yield line, value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        for key, value in pairs:
            if members[key] is not value and members[key] != value:
                raise ValueError(f"an object has the key {quoted(key)} twice. Keep one")
    return members


def _is_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, list | dict) else []
    for _ in range(DEEPEST):
        level = [
            item
            for nest in level
            for item in (nest.values() if isinstance(nest, dict) else nest)
            if isinstance(item, list | dict)
        ]
    return bool(level)


def _row(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {BARE: value}


def _document(document: Any, name: str, expected: Callable[[str], bool]) -> Records:
    if not isinstance(document, dict):
        items = document if isinstance(document, list) else [document]
        return numbered(name, [_row(item) for item in items])
    known = [value for key, value in document.items() if expected(plain(key))]
    if any(isinstance(value, str) for value in known):
        return numbered(name, [document])
    if isinstance(names := document.get("columns"), list) and _is_grid(document.get("data"), names):
        rows = [dict(zip(map(str, names), cells, strict=True)) for cells in document["data"]]
        return numbered(name, rows)  # pandas' orient="split"
    if known and all(isinstance(column, dict) for column in document.values()):
        index = dict.fromkeys(key for column in document.values() for key in column)
        rows = [{field: column.get(key) for field, column in document.items()} for key in index]
        if list(index) != list(map(str, range(len(index)))):  # pandas' default is a bare count
            rows = [{"id": key} | row for key, row in zip(index, rows, strict=True)]
        return numbered(name, rows)
    nests = [k for k, v in document.items() if isinstance(v, list) and v and isinstance(v[0], dict)]
    wrappers = [key for key in _WRAPPERS if key in nests] or nests
    if len(wrappers) == 1 or "annotations" in wrappers:
        return _document(document[wrappers[0]], name, expected)
    if known and all(isinstance(value, list) for value in known):
        return numbered(name, _transposed(document, len(known[0]), name, expected))
    rows = [
        _row(item) | {"id": key}
        for key, value in document.items()
        for item in (value if key in nests else [value])
    ]
    return numbered(name, rows, "id")


def _is_grid(rows: Any, names: list[Any]) -> bool:
    return isinstance(rows, list) and all(
        isinstance(r, list) and len(r) == len(names) for r in rows
    )


def _transposed(
    document: dict[str, Any], size: int, name: str, expected: Callable[[str], bool]
) -> list[dict[str, Any]]:
    """The rows of an object that has a list for each field."""
    columns = {key: value for key, value in document.items() if isinstance(value, list)}
    for key, column in columns.items():
        if len(column) != size and expected(plain(key)):
            raise InputError(
                f"{name}: the list {quoted(key)} has {len(column)} items and another has {size}. "
                "Each needs one item for each segment."
            )
    return [{k: v[i] for k, v in columns.items() if len(v) == size} for i in range(size)]
