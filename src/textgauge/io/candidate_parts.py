"""One file's candidates, as a part whose `hypotheses` hold a list of them for each segment."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

from textgauge.errors import InputError, counted, quoted
from textgauge.io import fields, values, vocabulary
from textgauge.io.alignment import Part
from textgauge.io.candidates import Candidate
from textgauge.io.generations import as_records, marks_generations, parse_generations
from textgauge.io.loading import Lines, Loader
from textgauge.io.options import Inputs
from textgauge.io.record_parts import reference_part
from textgauge.io.rows import Records


class Listed(NamedTuple):
    """Records, and the candidates of each row if they are known already."""

    records: Records
    cells: list[list[Candidate]] | None = None


class CandidateLoader(Loader):
    """Keeps every output of `generate`, where `Loader` keeps only each input's first."""

    def __init__(self, inputs: Inputs) -> None:
        super().__init__(inputs)
        self._generated: dict[Records, list[list[Candidate]]] = {}

    def candidates(self, path: str) -> Lines | Listed:
        file = self.open(path, self.inputs.input_format)
        return file if isinstance(file, Lines) else Listed(file, self._generated.get(file))

    def _parse(self, content: Sequence[bytes], name: str, format: str | None) -> Records:
        if not marks_generations(content):
            return super()._parse(content, name, format)
        found = parse_generations(content, name)
        records = replace(as_records(found, name), warnings=[])
        self._generated[records] = [
            [Candidate(one.text, None, one.logprob, one.weight) for one in own.outputs]
            for own in found
        ]
        return records


def line_part(file: Lines, loader: Loader) -> Part:
    part = loader.systems(file)[0][0][1]
    return _with_cells(part, [[Candidate(text)] for text in file.lines])


def record_parts(file: Listed, loader: Loader) -> list[Part]:
    """A field may hold a list of candidates, and rows that share a key are one segment."""
    records, inputs = file.records, loader.inputs
    named = (*inputs.reference_fields, *inputs.fields.values(), loader.key or "")
    taken = {field for name in named if name and (field := records.find(name))}
    asked = () if file.cells else inputs.hypothesis_fields
    outputs = fields.hypothesis_fields(records, asked, taken)
    if not asked:
        fields.note_other_outputs(records, outputs[0], taken | set(outputs))
    systems = _systems(records, inputs.fields.get("system"))
    cells = file.cells or _cells(records, outputs, systems)

    # References are grouped just so. Each row's number stands in for its texts.
    rows = [{k: v for k, v in row.items() if k not in outputs} for row in records.rows]
    numbered = replace(records, rows=[row | {outputs[0]: str(i)} for i, row in enumerate(rows)])
    part = reference_part(numbered, replace(inputs, reference_fields=(outputs[0],)), loader.key)
    groups = [list(chain(*(cells[int(i)] for i in own))) for own in part.columns["references"]]
    part = _with_cells(part, groups)
    if part.ids is not None or len(set(systems)) == 1:
        return [part]
    return [
        replace(
            part.select([i for i, own in enumerate(systems) if own == system]),
            name=f"{part.name} (system {quoted(system)})",
        )
        for system in dict.fromkeys(systems)
    ]


def in_runs(part: Part, size: int) -> Part:
    """Each run of `size` lines or rows as one segment."""
    if part.size % size:
        raise InputError(
            f"{part.name} has {counted(part.size, part.unit)}, which is not {size} for each "
            f"segment.{part.hint}{part.doubt} Give every segment as many, or use records with ids."
        )
    starts, cells = range(0, part.size, size), part.columns["hypotheses"]
    runs = replace(part.select(starts), ids=None, unit=f"{size}-{part.unit} group", hint="")
    return _with_cells(runs, [list(chain(*cells[i : i + size])) for i in starts])


def _with_cells(part: Part, cells: list[list[Candidate]]) -> Part:
    others = {name: column for name, column in part.columns.items() if name != "references"}
    return replace(part, columns=others | {"hypotheses": cells})


def _systems(records: Records, asked: str | None) -> Sequence[str | None]:
    usual = records.among(vocabulary.ROLES["system"]) if asked is None else []
    field = records.find(asked) if asked else next(iter(usual), None)
    if field is None:
        return [None] * len(records.rows)
    return [values.label(value) or None for value in records.column(field)]


def _cells(
    records: Records, outputs: Sequence[str], systems: Sequence[str | None]
) -> list[list[Candidate]]:
    columns = [values.text_lists(records, field) for field in outputs]
    logprobs, weights = (
        _field(records, *n) for n in (("logprob", "logprobs"), ("weight", "weights"))
    )
    cells = []
    for *lists, system, logprob, weight in zip(*columns, systems, logprobs, weights, strict=True):
        texts = [
            (text, system if len(outputs) == 1 else "/".join(filter(None, (system, field))))
            for field, own in zip(outputs, lists, strict=True)
            for text in own
        ]
        numbers = zip(_numbers(logprob, len(texts)), _numbers(weight, len(texts)), strict=True)
        cells.append([Candidate(*text, *own) for text, own in zip(texts, numbers, strict=True)])
    return cells


def _field(records: Records, *names: str) -> Sequence[Any]:
    found = records.among(names)
    return records.column(found[0]) if found else [None] * len(records.rows)


def _numbers(value: Any, count: int) -> Sequence[float | None]:
    """A number for each text, or else none: only the weights that need them may complain."""
    try:
        found = [float(item) for item in (value if isinstance(value, list) else [value])]
    except (TypeError, ValueError, OverflowError):
        found = []
    return found if len(found) == count else [None] * count
