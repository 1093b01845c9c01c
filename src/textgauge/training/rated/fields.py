"""Picks rated rows by their fields, and finds those that are of one input."""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Final

from textgauge.errors import InputError, listed, nearest, quoted
from textgauge.models.seen import mark
from textgauge.run.correlate.layout import field_of
from textgauge.training.rated.rows import Row, Rows
from textgauge.training.splits import linked

_CONDITION: Final = re.compile(r"([^=!]+)(!?=)([^=].*)", re.DOTALL)
_STOCK: Final = 40  # characters; a shorter line, such as "Thank you.", recurs by chance


def labels_of(rows: Sequence[Row], field: str) -> list[str]:
    owners = {(row.corpus, row.system) for row in rows}
    columns = {owner: field_of(*owner, field) for owner in owners}
    return [own[row.segment] if (own := columns[row.corpus, row.system]) else "" for row in rows]


def _known_labels(rows: Sequence[Row], field: str, flag: str) -> list[str]:
    labels = labels_of(rows, field)
    if rows and not any(labels):
        known = [*dict.fromkeys(tag for row in rows for tag in row.corpus.tags), "system", "id"]
        raise InputError(
            f"{flag} names the field {quoted(field)}, which no row has.{nearest(field, known)} "
            f"The fields are {listed(known, 20)}."
        )
    return labels


def matching(rows: list[Row], conditions: Sequence[str], flag: str) -> list[Row]:
    tests = [_condition(rows, text, flag) for text in conditions]
    chosen = [row for i, row in enumerate(rows) if all(test(i) for test in tests)]
    if conditions and not chosen:
        raise InputError(f"No row meets {flag} {' and '.join(conditions)}. Loosen it.")
    return chosen


def _condition(rows: list[Row], text: str, flag: str) -> Callable[[int], bool]:
    """A value that no row has is refused: a slip in `lp!=de-en` would train on the test set."""
    if (parts := _CONDITION.fullmatch(text)) is None:
        raise InputError(f"{flag} takes FIELD=VALUE or FIELD!=VALUE, not {quoted(text)}.")
    field, written = parts[1].strip(), parts[3].strip()
    labels = _known_labels(rows, field, flag)
    present = dict.fromkeys(labels)
    values = {written} if written in present else {value.strip() for value in written.split(",")}
    for value in sorted(values - present.keys()):
        raise InputError(
            f"{flag}: no row has {quoted(value)} as its {quoted(field)}.{nearest(value, present)} "
            f"The values are {listed([quoted(label) for label in present], 12)}."
        )
    return lambda i: (labels[i] in values) == (parts[2] == "=")


def _input_texts(row: Row) -> list[str]:
    """Test sets share references between language pairs, so those count whatever the source."""
    references, context, source, table = row.input
    return [*context, *(sorted(references) or [source, *chain.from_iterable(table)])]


def input_mark(row: Row) -> int | None:
    return mark(*texts) if any(texts := _input_texts(row)) else None


def input_keys(rows: Sequence[Row], item: str | None) -> list[list[Hashable]]:
    """For each row, what shows another row to be of its input, whichever file that is from."""
    items = labels_of(rows, item) if item else [""] * len(rows)
    found: list[list[Hashable]] = []
    for row, own in zip(rows, items, strict=True):
        # One stock phrase in each document would join them all.
        is_stock = own and max(map(len, _input_texts(row))) < _STOCK
        keys = (("texts", None if is_stock else input_mark(row)), ("item", own))
        found.append([key for key in keys if key[1]])
    return found


def grouped(rows: list[Row], item: str | None, sign: int) -> Rows:
    """Rows are of one input if they share an id, their texts, or the field `item`."""
    if item:
        _known_labels(rows, item, "--item")
    # A line number means nothing in another file.
    keys = [
        [*own, ("id", row.id) if row.corpus.ids else (row.corpus, row.segment)]
        for row, own in zip(rows, input_keys(rows, item), strict=True)
    ]
    groups = linked(keys).tolist() if rows else []
    return Rows(
        replace(row, rating=sign * row.rating, group=group)
        for row, group in zip(rows, groups, strict=True)
    )
