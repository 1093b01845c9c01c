"""The inputs of `generate`, from a file or from Python's values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from textgauge.corpus import References, Table
from textgauge.errors import InputError
from textgauge.io import values, vocabulary
from textgauge.io.alignment import Part, align
from textgauge.io.fields import is_bare, sure_reference_fields
from textgauge.io.inputs import joined_references
from textgauge.io.loading import Lines, Loader
from textgauge.io.options import Inputs
from textgauge.io.paths import expand
from textgauge.io.record_parts import column_part
from textgauge.io.rows import BARE, Records
from textgauge.validation import as_table, as_texts, build_corpus


@dataclass(frozen=True, kw_only=True)
class Prompts:
    """Each column has one value an input."""

    sources: Sequence[str | Table]
    #: Where each stands, as messages cite it.
    places: Sequence[str]
    #: The field that identifies an input, if there is one, and its values.
    key: str | None = None
    ids: Sequence[str] | None = None
    references: References | None = None
    warnings: Sequence[str] = ()


def as_prompts(inputs: object, references: object) -> Prompts:
    """From texts, or from tables."""
    sources: Sequence[str | Table]
    if isinstance(inputs, list | tuple) and all(isinstance(v, list | tuple | dict) for v in inputs):
        sources = [as_table(value, f"inputs[{i}]") for i, value in enumerate(inputs)]
    else:
        sources = as_texts(inputs, "inputs")
    if not sources:
        raise InputError("inputs is empty. Give at least one text.")
    places = [f"inputs[{i}]" for i in range(len(sources))]
    return _with_references(Prompts(sources=sources, places=places), references)


def _with_references(prompts: Prompts, references: Any) -> Prompts:
    if references is None:
        return prompts
    corpus = build_corpus({"": [""] * len(prompts.sources)}, references, label="inputs")
    return replace(
        prompts, references=corpus.references, warnings=[*prompts.warnings, *corpus.warnings]
    )


def read_prompts(inputs: Inputs, *, own_references: bool = False) -> Prompts:
    """From the file `inputs.source`. Records that share a key are one input.

    With `own_references`, those that stand beside the inputs are read if no others are given.
    """
    loader = Loader(inputs)
    path = inputs.source or ""
    file = loader.open(path, inputs.input_format)
    others = list(map(loader.open, expand(inputs.references, [path], loader.warnings)))
    if own_references and not others and isinstance(file, Records):
        others = [file] if inputs.reference_fields or sure_reference_fields(file, ()) else []
    loader.choose_key([file], others or [file])
    if isinstance(file, Lines):
        part, key = loader.column(file, "source"), None
        places = [f"{file.name}, line {n}" for n in range(1, part.size + 1)]
    else:
        part = _record_part(file, inputs, loader.key)
        key = part.origins.get("ids")
        places = _places(file, key)
    [sources], ids = map(list, part.columns.values()), part.ids and list(part.ids)
    references = None
    if (frame := joined_references(loader, others)) is not None:
        references = list(align(frame, part, loader.warnings)[0].columns["references"])
    prompts = Prompts(
        sources=sources, places=places, key=key, ids=ids, warnings=loader.all_warnings()
    )
    return _with_references(prompts, references)


def _record_part(records: Records, inputs: Inputs, key: str | None) -> Part:
    """The sources; or the tables, if the user names their field or there is nothing else."""
    texts = records.among([*vocabulary.ROLES["source"], BARE])
    if is_bare(records):
        has_tables = not isinstance(records.rows[0][BARE], str)
    else:
        has_tables = not texts and bool(records.among(vocabulary.ROLES["table"]))
    named = {role for role, field in inputs.fields.items() if field}
    role = "table" if "table" in named or (has_tables and "source" not in named) else "source"
    return column_part(records, inputs, key, role)


def _places(records: Records, key: str | None) -> list[str]:
    labels: Sequence[object] = values.labels(records, key) if key else range(len(records.rows))
    first: dict[object, int] = {}
    for row, label in enumerate(labels):
        first.setdefault(label, row)
    return [records.place(row) for row in first.values()]
