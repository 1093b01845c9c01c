"""Scene graphs that come ready-made, in FACTUAL's notation or as JSON."""

import json
import re
from collections.abc import Iterator
from typing import Final

from textgauge.metrics.semantic.scene_graphs import Fact

_GROUP: Final = re.compile(r"\(([^()]*)\)")
# FACTUAL may tell two men apart as man and man:1, and mark a verb as v:ride.
_MARKS: Final = re.compile(r"\b(?:v|pv|p):|:\d+$")


def read_graph(text: str) -> list[Fact] | None:
    """The facts of a graph, or None if the text is not one.

    >>> [fact.parts for fact in read_graph("( dog , is , wet ) , ( dog , lie on , rug )")]
    [('dog',), ('dog', 'wet'), ('dog',), ('rug',), ('dog', 'lie on', 'rug')]
    """
    rows = _from_json(text) if text.lstrip().startswith("[") else _from_notation(text)
    if rows is None:
        return None
    facts: list[Fact] = []
    at = 0
    for row in rows:
        parts = []
        for part in map(str.strip, row):
            # JSON may spell a part with escapes, and it is then left unmarked.
            start = text.find(part, at)
            at = at if start < 0 else start + len(part)
            name = " ".join(_MARKS.sub("", part).lower().split())
            if not name:
                return None
            parts.append(Fact((name,), () if start < 0 else ((start, at),)))
        facts += _facts(parts)
    return facts


def _facts(parts: list[Fact]) -> Iterator[Fact]:
    subject, *rest = parts
    yield subject
    if len(rest) == 2 and rest[0].parts == ("is",):
        del rest[0]
    if len(rest) == 1:
        yield Fact(subject.parts + rest[0].parts, rest[0].places)
    elif rest:
        *between, target = rest
        yield target
        relation = " ".join(part.parts[0] for part in between)
        places = tuple(place for part in between for place in part.places)
        yield Fact((*subject.parts, relation, *target.parts), places)


def _from_notation(text: str) -> list[list[str]] | None:
    if _GROUP.sub("", text).replace(",", "").strip():
        return None
    return [group.split(",") for group in _GROUP.findall(text)]


def _from_json(text: str) -> list[list[str]] | None:
    try:
        rows: list[list[str]] = json.loads(text)
    except (ValueError, RecursionError):
        return None
    shaped = all(isinstance(row, list) and 1 <= len(row) <= 3 for row in rows)
    return rows if shaped and all(isinstance(part, str) for row in rows for part in row) else None
