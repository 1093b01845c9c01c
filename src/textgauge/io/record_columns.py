"""The references, sources, tags and ratings of records, each as a column."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, islice, starmap
from typing import Any

from textgauge.errors import InputError, quoted
from textgauge.io import values
from textgauge.io.lines import without_sentence_marks
from textgauge.io.options import Inputs
from textgauge.io.rating_cells import NESTED, Cells
from textgauge.io.roles import role_field
from textgauge.io.rows import Records, plain
from textgauge.io.tables import read_table
from textgauge.io.warning_kinds import UnreadNumbers
from textgauge.spool import like
from textgauge.validation import as_numbers, as_votes

Columns = dict[str, Sequence[Any]]

# Each tag takes a value in every row, however few rows have the field.
_MOST_TAGS = 500
_REMEMBERED = 10_000


def _tables(records: Records, field: str) -> Sequence[Any]:
    known: dict[str, Any] = {}  # a reference file repeats each table

    def table(row: int, cell: Any) -> Any:
        if not isinstance(cell, str):
            return read_table(cell, records.place(row))
        if cell not in known:
            if len(known) == _REMEMBERED:
                known.clear()
            known[cell] = read_table(cell, records.place(row))
        return known[cell]

    return like(records.rows, starmap(table, enumerate(records.column(field))))


#: Each role's column in a corpus, and its reader.
ROLE_COLUMNS: dict[str, tuple[str, Callable[[Records, str], Sequence[Any]]]] = {
    "source": ("sources", values.texts),
    "table": ("tables", _tables),
    "context": ("contexts", values.text_lists),
    "units": ("units", values.text_lists),
    "unit_weights": ("unit_weights", partial(values.number_lists, read=as_numbers)),
    "unit_labels": ("unit_labels", partial(values.number_lists, read=as_votes)),
    "document": ("documents", values.labels),
}


def holds_classes(records: Records, field: str) -> bool:
    """A field of this name may hold each segment's wanted class, and is then a tag as well."""
    cells = records.column(field) if plain(field) in ("label", "target") else []
    classes = set()
    for cell in cells:
        classes.add(name := values.label(cell))
        is_short = len(name) <= 30 and name.count(" ") < 2
        if isinstance(cell, list | dict) or not is_short or len(classes) > 100:
            return False
    return bool(classes)


def reference_lists(records: Records, own: Sequence[str]) -> Sequence[Any]:
    groups, *more = (values.text_lists(records, field) for field in own)
    if more:
        groups = like(groups, (list(chain(*row)) for row in zip(groups, *more, strict=True)))
    texts = like(groups, chain.from_iterable(groups))
    if (lined := without_sentence_marks(texts, records.name, records.warnings)) is texts:
        return groups
    source = iter(lined)
    return like(groups, (list(islice(source, len(group))) for group in groups))


def descriptions(records: Records, inputs: Inputs, taken: set[str]) -> Columns:
    """Sources, tables and the like, and every other scalar field as a tag."""
    columns: Columns = {}
    used = set(taken)
    for role, (column, read) in ROLE_COLUMNS.items():
        if field := role_field(records, inputs, role, taken):
            try:
                columns[column] = read(records, field)
                used.add(field)
            except InputError as error:
                # A field that nobody asked for must not stop the metrics that do not read it.
                if role in inputs.fields:
                    raise
                records.warnings.append(f"The field {quoted(field)} gave no {column}: {error}")
    if len(records.fields) > _MOST_TAGS:
        records.warnings.append(f"{records.name} has over {_MOST_TAGS} fields. None became a tag.")
        return columns
    for field in records.fields:
        if field not in used and not any(isinstance(v, list | dict) for v in records.column(field)):
            columns[f"tags/{field}"] = values.tags(records, field)
    return columns


def judgements(records: Records, taken: set[str]) -> Columns:
    """Ratings and other tools' scores. Their fields are added to `taken`."""
    columns: Columns = {}
    for field in records.among([*NESTED, "releasedscores"]):
        taken.add(field)
        try:
            found = Cells(records).numbers(field)
        except InputError as error:
            records.warnings.append(
                UnreadNumbers(f"The field {quoted(field)} was left out: {error}")
            )
            continue
        for name, own in found.items():
            if plain(field) in NESTED:
                columns[f"ratings/{NESTED[plain(field)]}{name}"] = own
            else:
                means = (sum(n) / len(n) if n else math.nan for n in own)
                columns[f"outside_scores/{name}"] = like(own, means)
    return columns
