"""The items of a file of ratings: which rows are about the same one, and what is known of it."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Final

from textgauge.errors import InputError, counted, listed, quoted
from textgauge.io import values, vocabulary
from textgauge.io.rows import Records, plain
from textgauge.io.tables import read_table
from textgauge.study.files.columns import Columns
from textgauge.study.files.plain_data import as_json
from textgauge.study.judgements import Item
from textgauge.validation import as_numbers

#: By item and system: the rows that judge that output, each with its text if it has one.
Outputs = dict[tuple[str, str], dict[int, Any]]
#: By field of an `Item`, its value in each row.
Descriptions = dict[str, Sequence[Any]]


def item_ids(columns: Columns) -> list[str]:
    """For each row. Where no field gives them, a warning says how they were guessed."""
    records = columns.records
    if field := columns.roles.get("item"):
        ids, documents = columns.required(field), columns.in_role("document")
        placed = list(zip(documents, ids, strict=True))
        if all(documents) and len(set(placed)) > len(set(ids)):
            return [f"{document}/{key}" for document, key in placed]  # they start again in each
        return ids
    for role in ("source", "document", "references", "output"):
        if all(keys := columns.in_role(role)):
            records.warnings.append(
                f"{records.name} has no 'id' field, so rows with the same "
                f"{quoted(columns.roles[role])} were taken to be about one item. --field item=NAME "
                "names the field that says so."
            )
            numbers = {key: k for k, key in enumerate(dict.fromkeys(keys), start=1)}
            return [str(numbers[key]) for key in keys]
    records.warnings.append(
        f"{records.name} has no 'id' field, so the rows of each system and rater were taken to "
        "list the items in one order. --field item=NAME names the field that identifies them."
    )
    ids, seen = [], Counter[tuple[str, ...]]()
    for owner in columns.combined("system", "rater", "question"):
        seen[owner] += 1
        ids.append(str(seen[owner]))
    return ids


def _tables(records: Records, field: str) -> list[Any]:
    cells = enumerate(records.column(field))
    return [read_table(cell, records.place(i)) if cell else () for i, cell in cells]


_READERS: Final[dict[str, Callable[[Records, str], Sequence[Any]]]] = {
    "references": values.text_lists,
    "table": _tables,
    "context": values.text_lists,
    "units": values.text_lists,
    "unit_weights": lambda records, field: values.number_lists(records, field, as_numbers),
}


def descriptions(columns: Columns) -> Descriptions:
    """A column that cannot be read stays an ordinary field."""
    found: Descriptions = {}
    for role, read in _READERS.items():
        if field := columns.roles.get(role) or columns.take(*vocabulary.ROLES.get(role, ())):
            columns.used.discard(field)
            with suppress(InputError):
                cells = read(columns.records, field)
                found[role] = [tuple(part for part in cell if part != "") for cell in cells]
                columns.used.add(field)
    return found


def build_items(
    columns: Columns, outputs: Outputs, sources: Sequence[Any], described: Descriptions
) -> dict[str, Item]:
    """An item is as its first row describes it. Where an output's rows differ, it keeps its own."""
    first: dict[str, int] = {}
    fields: dict[str, dict[str, dict[str, Any]]] = {}
    others = _other_fields(columns)
    for (item, system), rows in outputs.items():
        row = next(iter(rows))
        head = first.setdefault(item, row)
        own = _common_cells([columns.records.rows[i] for i in rows], others)
        own |= {k: as_json(v[row]) for k, v in described.items() if v[row] != v[head]}
        if sources[row] != sources[head]:
            own["source"] = sources[row]
        if own:
            fields.setdefault(item, {})[system] = own
    texts, documents = _texts(outputs, columns.records), columns.in_role("document")
    by_line = plain(columns.roles.get("item", "")).startswith("line")
    return {
        item: Item(
            id=item,
            outputs=texts.get(item, {}),
            source=sources[row] if isinstance(sources[row], str) else None,
            document=documents[row] or None,
            line=int(item) if by_line and item.isdecimal() else None,
            fields=fields.get(item, {}),
            **{role: column[row] for role, column in described.items()},
        )
        for item, row in first.items()
    }


def _other_fields(columns: Columns) -> list[str]:
    free = [f for f in columns.records.fields if f not in columns.used and plain(f)]
    # One that groups the items stays, so that --by and --item still find it in an export.
    document = columns.roles.get("document", "")
    return [*free, document] if plain(document).endswith("id") else free


def _common_cells(rows: Sequence[dict[str, Any]], fields: Sequence[str]) -> dict[str, Any]:
    first, *rest = rows
    return {f: first[f] for f in fields if f in first and all(r.get(f) == first[f] for r in rest)}


def _texts(outputs: Outputs, records: Records) -> dict[str, dict[str, str]]:
    """By item and system, the first text that is not empty."""
    found: dict[str, dict[str, str]] = {}
    unlike = []
    for (item, system), rows in outputs.items():
        if texts := [text for text in rows.values() if isinstance(text, str)]:
            found.setdefault(item, {})[system] = max(texts, key=bool)
            if len({"".join(text.split()) for text in texts if text}) > 1:
                unlike.append(f"{system} in item {quoted(item)}")
    if unlike:
        records.warnings.append(
            f"{records.name}: the rows of {counted(len(unlike), 'output')} hold different texts "
            f"({listed(unlike, 3)}), but were taken to rate the same one. --field item=NAME names "
            "another field for the item."
        )
    return found
