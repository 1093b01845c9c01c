"""JSON Lines and JSON documents, COCO's among them."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from textgauge.errors import InputError, quoted
from textgauge.io.json_stream import JsonStream
from textgauge.io.rows import BARE, Records, numbered, plain
from textgauge.spool import like

_WRAPPERS = ("annotations", "data", "records", "rows", "results", "examples", "items", "values")


def json_records(
    text: Sequence[str], name: str, expected: Callable[[str], bool], *, lines: bool
) -> Records:
    """One value on each line, or one document that holds them all. The text is in pieces."""
    values = _values(text, name)
    first = list(islice(values, 2))
    if len(first) == 1:
        document = first[0][1]
        listing = isinstance(document, list) and all(isinstance(item, dict) for item in document)
        if not lines or (listing and document):
            return _document(document, name, expected)
    starts = array("q")

    def rows() -> Iterator[dict[str, Any]]:
        for line, value in chain(first, values):
            starts.append(line)
            yield _row(value)

    return Records(name, like(text, rows()), like(text, starts))


def json_values(text: str, name: str) -> Iterator[tuple[int, Any]]:
    """Each top-level value, with the line that it starts on."""
    return _values([text], name)


def _values(pieces: Iterable[str], name: str) -> Iterator[tuple[int, Any]]:
    stream = JsonStream(pieces, name)
    while stream.ahead():
        yield stream.line, stream.value()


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
