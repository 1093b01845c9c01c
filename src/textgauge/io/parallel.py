"""Inputs with the outputs wanted for them: records, or parallel files of lines."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from textgauge.corpus import Table
from textgauge.errors import InputError, counted, quoted
from textgauge.io import fields, values, vocabulary
from textgauge.io.loading import File, Lines, Loader
from textgauge.io.missing import without_missing
from textgauge.io.options import Inputs
from textgauge.io.rows import BARE, Records, plain
from textgauge.io.tables import read_table


@dataclass(frozen=True)
class Parallel:
    """One row of a file."""

    given: str | Table
    references: Sequence[str]
    #: Its file and line, for messages.
    place: str


@dataclass(frozen=True, kw_only=True)
class ParallelReading:
    """What a user says about the files."""

    source_field: str | None = None
    table_field: str | None = None
    reference_field: str | None = None
    encoding: str | None = None


def read_parallel(
    path: str, references: Sequence[str], reading: ParallelReading, warnings: list[str]
) -> list[Parallel]:
    """The rows of `path`. Their outputs are its own or, line by line, those of `references`."""
    named = {"source": reading.source_field, "table": reading.table_field}
    roles = {role: name for role, name in named.items() if name}
    if len(roles) > 1:
        raise InputError("A model reads one input. Give --source-field or --table-field, not both.")
    wanted = (reading.reference_field,) if reading.reference_field else ()
    loader = Loader(Inputs(reference_fields=wanted, fields=roles, encoding=reading.encoding))
    file, others = loader.open(path), [loader.open(other) for other in references]
    if isinstance(file, Lines):
        if not others:
            raise InputError(
                f"{file.name} was read as plain lines, which hold no outputs. Give those with -r "
                "(--dev-reference for --dev), or give records with a source and a target."
            )
        taken: list[str] = []
        givens: Sequence[str | Table] = file.lines
        places = [f"{file.name}, line {number + 1}" for number in range(len(givens))]
    else:
        role, field = _input_field(file, roles, wanted)
        taken, places = [field], list(map(file.place, range(len(file.rows))))
        cells = zip(file.column(field), places, strict=True)
        givens = (
            [read_table(*one) for one in cells] if role == "table" else values.texts(file, field)
        )
    columns = [_outputs(one, wanted, taken if one is file else []) for one in others or [file]]
    for other, column in zip(others, columns, strict=False):
        if len(column) != len(givens):
            raise InputError(
                f"{file.name} has {counted(len(givens), 'input')} and {other.name} has "
                f"{counted(len(column), 'output')}. Give one line of each for every pair."
                f"{_hint(file)}{_hint(other)}"
            )
    loader.choose_key([], [])
    warnings += loader.all_warnings()
    return [
        Parallel(given, [text for group in groups for text in group if text.strip()], place)
        for given, place, *groups in zip(givens, places, *columns, strict=True)
    ]


def _hint(file: File) -> str:
    """Why it may not have the lines that its owner counts."""
    if not isinstance(file, Lines):
        return ""
    return f" {file.doubt}" if file.doubt else file.hint()


def _input_field(
    records: Records, roles: Mapping[str, str], wanted: Sequence[str]
) -> tuple[str, str]:
    """Its role and its name. A source comes before a table, as it does for `generate`."""
    if fields.is_bare(records):
        return "source" if isinstance(records.rows[0][BARE], str) else "table", BARE
    for role, name in roles.items():
        return role, records.require(name, f"--{role}-field")
    taken = set(map(records.find, wanted))
    names = (*vocabulary.ROLES["source"], *vocabulary.ROLES["table"], "document", "text")
    free = [field for field in dict.fromkeys(records.among(names)) if field not in taken]
    found = [field for field in free if any(records.column(field))] or free[:1]
    if not found:
        unheaded = " If that row is data, add a header: source, target." if records.tabular else ""
        raise InputError(
            f"{records.name} has no field that is known to hold inputs. {records.contents()} Name "
            f"one with --source-field or --table-field.{unheaded}"
        )
    if rivals := [field for field in found[1:] if plain(field) != "text"]:
        records.warnings.append(
            f"{records.name}: the inputs were taken from the field {quoted(found[0])}, not from "
            f"{quoted(rivals[0])}. --source-field or --table-field names them."
        )
    tabular = {*vocabulary.ROLES["table"]} - {*vocabulary.MEANING}
    return "table" if plain(found[0]) in tabular else "source", found[0]


def _outputs(file: File, wanted: Sequence[str], taken: Sequence[str]) -> Sequence[Any]:
    if isinstance(file, Lines):
        return list(zip(file.lines))
    own = fields.reference_fields(file, wanted, taken)
    if not wanted:
        fields.note_other_references(file, own, [*taken, *own])
    rows = zip(*(values.text_lists(file, field) for field in own), strict=True)
    return without_missing([[text for cell in row for text in cell] for row in rows], file)
