"""A file of records as its part of a corpus: its systems, its references, or one column."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, repeat

from textgauge.errors import InputError, listed, quoted
from textgauge.io import fields, values, vocabulary
from textgauge.io.alignment import Part, check_distinct
from textgauge.io.directions import marked_lower
from textgauge.io.lines import without_sentence_marks
from textgauge.io.missing import note_missing, without_missing
from textgauge.io.options import Inputs
from textgauge.io.record_columns import (
    ROLE_COLUMNS,
    Columns,
    descriptions,
    holds_classes,
    judgements,
    reference_lists,
)
from textgauge.io.roles import key_field, role_field, taken_fields
from textgauge.io.rows import BARE, Records
from textgauge.spool import like, repeated, variety


def system_parts(
    records: Records, inputs: Inputs, key: str | None
) -> tuple[list[tuple[str | None, Part]], Sequence[str] | None]:
    """Each system of a file, with its name if the file gives one; and the id in each row."""
    key = key_field(records, inputs, key)
    taken = taken_fields(records, inputs, key, inputs.reference_fields)
    outputs = fields.hypothesis_fields(records, inputs.hypothesis_fields, taken)
    taken |= set(outputs)
    columns: Columns = {}
    if not inputs.references:
        if own := fields.own_reference_fields(records, inputs.reference_fields, taken):
            columns["references"] = without_missing(reference_lists(records, own), records)
            taken |= set(own)
            columns |= {
                f"tags/{f}": values.tags(records, f) for f in own if holds_classes(records, f)
            }
            if not inputs.reference_fields:
                fields.note_other_references(records, own, taken)
    elif records.among(["references", "reference", "refs", "ref"]):
        records.warnings.append(f"{records.name} has references of its own. Those of -r were used.")
    if not inputs.hypothesis_fields:
        fields.note_other_outputs(records, outputs[0], taken)
    system = role_field(records, inputs, "system", taken)
    taken |= {*records.among(vocabulary.ROLES["system"]), *filter(None, [system])}
    columns |= judgements(records, taken) | descriptions(records, inputs, taken)
    whole = replace(_part(records, columns, key, inputs), lower_is_better=marked_lower(records))

    remedy = " If the field does not name systems, turn it off with --field system=."
    names: Sequence[str | None]
    if system:
        names = values.labels(records, system, remedy)
    else:
        names = like(records.rows, repeat(None, whole.size))
    if inputs.key is None and not inputs.references:
        whole = _numbered_by_document(whole, names)
    groups: dict[str | None, array[int]] = defaultdict(lambda: array("q"))
    for i, name in enumerate(names):
        groups[name].append(i)
    parts = []
    for field in outputs:
        texts = without_sentence_marks(values.texts(records, field), records.name, records.warnings)
        note_missing(texts, records, "output")
        complete = replace(whole, columns=columns | {"hypotheses": texts})
        for name, rows in groups.items():
            part = complete
            if len(groups) > 1:
                part = replace(part.select(rows), name=f"{records.name} (system {quoted(name)})")
            check_distinct(part)
            if len(outputs) > 1:
                name = f"{name}/{field}" if name else field
            parts.append((name, part))
    return parts, whole.ids


def _numbered_by_document(part: Part, systems: Sequence[str | None]) -> Part:
    """Ids that start again in each document become `document/id`."""
    documents = part.columns.get("documents")

    def are_distinct(ids: Sequence[str]) -> bool:
        return not repeated(like(ids, zip(systems, ids, strict=True)))

    if not part.ids or not documents or are_distinct(part.ids):
        return part
    ids = like(documents, map("{}/{}".format, documents, part.ids))
    return replace(part, ids=ids) if are_distinct(ids) else part


def reference_part(records: Records, inputs: Inputs, key: str | None) -> Part:
    """A reference file's segments. Rows that share a key are references of one segment."""
    part = _reference_rows(records, inputs, key)
    present = without_missing(part.columns["references"], records)
    return replace(part, columns=part.columns | {"references": present})


def _reference_rows(records: Records, inputs: Inputs, key: str | None) -> Part:
    key = key_field(records, inputs, key)
    taken = taken_fields(records, inputs, key, ())
    own = fields.reference_fields(records, inputs.reference_fields, taken)
    taken |= set(own)
    if not inputs.reference_fields:
        fields.note_other_references(records, own, taken)
    columns = {"references": reference_lists(records, own)} | descriptions(records, inputs, taken)
    columns.pop("unit_labels", None)  # they judge that file's outputs, not those being scored
    part = _part(records, columns, key, inputs)
    if part.ids is not None:
        # A file of outputs repeats each segment's references for every system.
        outputs = records.among(chain(*vocabulary.HYPOTHESIS[:2]))
        return _grouped(part, records, repeats=not taken.issuperset(outputs))
    for field in records.among(vocabulary.SHARED_IDS):
        if (distinct := variety(values.tags(records, field))) < part.size:
            advice = (
                f"{records.name} has only {distinct} distinct values of {quoted(field)}; "
                f"--key {field} makes the rows that share one several references of one segment."
            )
            records.warnings.append(advice)
            return replace(part, hint=f" {advice}")
    return part


def column_part(records: Records, inputs: Inputs, key: str | None, role: str) -> Part:
    """The one column that a file was given for: a role, or `tags/NAME`."""
    key = key and records.find(key)
    column, read = ROLE_COLUMNS.get(role, (role, values.tags))
    free = [field for field in records.fields if field != key]
    tag = role.removeprefix("tags/")
    field = role_field(records, inputs, role, set()) if role in ROLE_COLUMNS else records.find(tag)
    if field is None and role == "table" and not records.tabular and free != [BARE]:
        # Each object is a table of attributes.
        rows = ({BARE: {k: v for k, v in row.items() if k != key}} for row in records.rows)
        found = read(replace(records, rows=like(records.rows, rows)), BARE)
    elif field is None and (len(free) != 1 or (records.tabular and key is None)):
        remedy = f"Name one with --field {role}=NAME." if role in ROLE_COLUMNS else "Add one."
        raise InputError(
            f"{records.name} has no field for {quoted(tag)}. {records.contents()} {remedy}"
        )
    else:
        found = read(records, field or free[0])
    part = _part(records, {column: found}, key, inputs)
    return part if part.ids is None else _grouped(part, records, repeats=True)


def _part(records: Records, columns: Columns, key: str | None, inputs: Inputs) -> Part:
    ids = values.labels(records, key) if key else None
    keyed = ids is not None and (inputs.key is not None or records.key == "image_id")
    unit = "row" if records.tabular else "record"
    roles = {
        ROLE_COLUMNS[r][0]: role_field(records, inputs, r, set()) for r in ("source", "document")
    }
    origins = {column: field for column, field in (roles | {"ids": key}).items() if field}
    return Part(records.name, len(records.rows), columns, ids, unit, keyed=keyed, origins=origins)


def _grouped(part: Part, records: Records, *, repeats: bool) -> Part:
    """One segment for each key. With `repeats`, a row that says the same again adds nothing."""
    if not repeated(part.ids or ()):
        return part
    groups: dict[str, list[int]] = {}
    for i, key in enumerate(part.ids or ()):
        groups.setdefault(key, []).append(i)
    columns: Columns = {}
    for name, stored in part.columns.items():
        column = list(stored)  # it is read out of order
        if name == "references":
            lists = ([tuple(column[i]) for i in rows] for rows in groups.values())
            columns[name] = [list(chain(*(dict.fromkeys(g) if repeats else g))) for g in lists]
            continue
        mixed = [k for k, rows in groups.items() if any(column[i] != column[rows[0]] for i in rows)]
        if mixed and name.startswith("tags/") and len(part.columns) > 1:
            continue  # it describes a reference, not the segment
        if mixed:
            records.warnings.append(
                f"{records.name}: rows that share a key differ in their {name} "
                f"({listed([quoted(key) for key in mixed])}). The first row's were used."
            )
        columns[name] = [column[rows[0]] for rows in groups.values()]
    return replace(part, size=len(groups), columns=columns, ids=list(groups), unit="distinct key")
