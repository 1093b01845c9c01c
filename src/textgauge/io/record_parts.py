"""From records to the columns of a corpus."""

import math
from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice, repeat, starmap
from typing import Any

from textgauge.errors import InputError, listed, quoted
from textgauge.io import fields, values, vocabulary
from textgauge.io.alignment import Part, check_distinct
from textgauge.io.directions import marked_lower
from textgauge.io.lines import without_sentence_marks
from textgauge.io.missing import note_missing, without_missing
from textgauge.io.options import Inputs
from textgauge.io.rows import BARE, Records, plain
from textgauge.io.tables import read_table
from textgauge.spool import like, repeated, variety
from textgauge.validation import as_numbers, as_votes

Columns = dict[str, Sequence[Any]]

#: Each tag takes a value in every row, however few rows have the field.
MOST_TAGS = 500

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
_ROLES: dict[str, tuple[str, Callable[[Records, str], Sequence[Any]]]] = {
    "source": ("sources", values.texts),
    "table": ("tables", _tables),
    "context": ("contexts", values.text_lists),
    "units": ("units", values.text_lists),
    "unit_weights": ("unit_weights", partial(values.number_lists, read=as_numbers)),
    "unit_labels": ("unit_labels", partial(values.number_lists, read=as_votes)),
    "document": ("documents", values.labels),
}
#: Fields of ratings, and the prefix of their dimensions. The last two are SummEval's.
_RATINGS = {"ratings": "", "expertannotations": "", "turkerannotations": "crowd_"}


def system_parts(
    records: Records, inputs: Inputs, key: str | None
) -> tuple[list[tuple[str | None, Part]], Sequence[str] | None]:
    """Each system of a file, with its name if the file gives one; and the id in each row."""
    key = _key_field(records, inputs, key)
    taken = _taken(records, inputs, key, inputs.reference_fields)
    outputs = fields.hypothesis_fields(records, inputs.hypothesis_fields, taken)
    taken |= set(outputs)
    columns: Columns = {}
    if not inputs.references:
        if own := fields.own_reference_fields(records, inputs.reference_fields, taken):
            columns["references"] = without_missing(_references(records, own), records)
            taken |= set(own)
            columns |= {f"tags/{f}": _tag(records, f) for f in own if _holds_classes(records, f)}
            if not inputs.reference_fields:
                fields.note_other_references(records, own, taken)
    elif records.among(["references", "reference", "refs", "ref"]):
        records.warnings.append(f"{records.name} has references of its own. Those of -r were used.")
    if not inputs.hypothesis_fields:
        fields.note_other_outputs(records, outputs[0], taken)
    system = _role_field(records, inputs, "system", taken)
    taken |= {*records.among(vocabulary.ROLES["system"]), *filter(None, [system])}
    columns |= _judgements(records, taken) | _descriptions(records, inputs, taken)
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
    key = _key_field(records, inputs, key)
    taken = _taken(records, inputs, key, ())
    own = fields.reference_fields(records, inputs.reference_fields, taken)
    taken |= set(own)
    if not inputs.reference_fields:
        fields.note_other_references(records, own, taken)
    columns = {"references": _references(records, own)} | _descriptions(records, inputs, taken)
    columns.pop("unit_labels", None)  # they judge that file's outputs, not those being scored
    part = _part(records, columns, key, inputs)
    if part.ids is not None:
        # A file of outputs repeats each segment's references for every system.
        outputs = records.among(chain(*vocabulary.HYPOTHESIS[:2]))
        return _grouped(part, records, repeats=not taken.issuperset(outputs))
    for field in records.among(vocabulary.SHARED_IDS):
        if (distinct := variety(_tag(records, field))) < part.size:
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
    column, read = _ROLES.get(role, (role, _tag))
    free = [field for field in records.fields if field != key]
    tag = role.removeprefix("tags/")
    field = _role_field(records, inputs, role, set()) if role in _ROLES else records.find(tag)
    if field is None and role == "table" and not records.tabular and free != [BARE]:
        # Each object is a table of attributes.
        rows = ({BARE: {k: v for k, v in row.items() if k != key}} for row in records.rows)
        found = read(replace(records, rows=like(records.rows, rows)), BARE)
    elif field is None and (len(free) != 1 or (records.tabular and key is None)):
        remedy = f"Name one with --field {role}=NAME." if role in _ROLES else "Add one."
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
    roles = {_ROLES[r][0]: _role_field(records, inputs, r, set()) for r in ("source", "document")}
    origins = {column: field for column, field in (roles | {"ids": key}).items() if field}
    return Part(records.name, len(records.rows), columns, ids, unit, keyed=keyed, origins=origins)


def _key_field(records: Records, inputs: Inputs, key: str | None) -> str | None:
    if inputs.key is not None and not fields.is_bare(records):
        if found := records.find(inputs.key) or records.key:
            return found
        if (
            plain(inputs.key) in vocabulary.ID_LIKE
            and len(own := records.among(vocabulary.ID_LIKE)) == 1
        ):
            records.warnings.append(
                f"{records.name} has no field {quoted(inputs.key)}, so {quoted(own[0])} is its key."
            )
            return own[0]
        return records.require(inputs.key, "--key")
    field = records.key or (key and records.find(key))
    if field and not records.key and not all(ids := _tag(records, field)):
        if not any(ids):
            return None
        if not inputs.references and inputs.hypotheses:  # there is nothing to join it to
            records.warnings.append(
                f"{records.place(ids.index(''))}: {quoted(field)} is empty or missing, so the "
                "segments are known by their order instead."
            )
            return None
    return field


def _taken(records: Records, inputs: Inputs, key: str | None, named: Sequence[str]) -> set[str]:
    """The fields that the user gave a role."""
    found = (records.find(name) for name in (*named, *inputs.fields.values()))
    return {field for field in (key, *found) if field}


def _role_field(records: Records, inputs: Inputs, role: str, taken: set[str]) -> str | None:
    if role in inputs.fields:
        return records.find(inputs.fields[role])
    for field in records.among(vocabulary.ROLES[role]):
        free = field not in taken or plain(field) in (*vocabulary.MEANING, "docid", "doc")
        if free and any(value not in (None, "") for value in records.column(field)):
            if role != "system" or not _holds_prompts(records, field):
                return field
            records.warnings.append(
                f"{records.name}: {quoted(field)} looks like a prompt, so it was not taken to name "
                f"systems. --field system={field} takes it, and --field system= turns the role off."
            )
    if role == "source" and "text" in records.fields and "text" not in taken:
        return "text"
    return None


def _holds_prompts(records: Records, field: str) -> bool:
    names = {value for value in records.column(field) if isinstance(value, str)}
    return any(name.lower().startswith("you are ") or len(name.split()) > 12 for name in names)


def _holds_classes(records: Records, field: str) -> bool:
    """A field of this name may hold each segment's wanted class, and is then a tag as well."""
    cells = records.column(field) if plain(field) in ("label", "target") else []
    classes = set()
    for cell in cells:
        classes.add(name := values.label(cell))
        is_short = len(name) <= 30 and name.count(" ") < 2
        if isinstance(cell, list | dict) or not is_short or len(classes) > 100:
            return False
    return bool(classes)


def _references(records: Records, own: Sequence[str]) -> Sequence[Any]:
    groups, *more = (values.text_lists(records, field) for field in own)
    if more:
        groups = like(groups, (list(chain(*row)) for row in zip(groups, *more, strict=True)))
    texts = like(groups, chain.from_iterable(groups))
    if (lined := without_sentence_marks(texts, records.name, records.warnings)) is texts:
        return groups
    source = iter(lined)
    return like(groups, (list(islice(source, len(group))) for group in groups))


def _descriptions(records: Records, inputs: Inputs, taken: set[str]) -> Columns:
    """Sources, tables and the like, and every other scalar field as a tag."""
    columns: Columns = {}
    used = set(taken)
    for role, (column, read) in _ROLES.items():
        if field := _role_field(records, inputs, role, taken):
            try:
                columns[column] = read(records, field)
                used.add(field)
            except InputError as error:
                # A field that nobody asked for must not stop the metrics that do not read it.
                if role in inputs.fields:
                    raise
                records.warnings.append(f"The field {quoted(field)} gave no {column}: {error}")
    if len(records.fields) > MOST_TAGS:
        records.warnings.append(f"{records.name} has over {MOST_TAGS} fields. None became a tag.")
        return columns
    for field in records.fields:
        if field not in used and not any(isinstance(v, list | dict) for v in records.column(field)):
            columns[f"tags/{field}"] = _tag(records, field)
    return columns


def _tag(records: Records, field: str) -> Sequence[str]:
    return like(records.rows, map(values.label, records.column(field)))


def _judgements(records: Records, taken: set[str]) -> Columns:
    """Ratings and other tools' scores. Their fields are added to `taken`."""
    columns: Columns = {}
    for field in records.among([*_RATINGS, "releasedscores"]):
        taken.add(field)
        try:
            found = values.numbers(records, field)
        except InputError as error:
            records.warnings.append(f"The field {quoted(field)} was left out: {error}")
            continue
        for name, own in found.items():
            if plain(field) in _RATINGS:
                columns[f"ratings/{_RATINGS[plain(field)]}{name}"] = own
            else:
                means = (sum(n) / len(n) if n else math.nan for n in own)
                columns[f"outside_scores/{name}"] = like(own, means)
    return columns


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
