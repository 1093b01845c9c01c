"""From the files named on a command line to corpora."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from textgauge.corpus import Corpus, References, Table
from textgauge.errors import InputError, quoted
from textgauge.io.alignment import Part, align
from textgauge.io.content import STANDARD_INPUT
from textgauge.io.corpora import build_corpora
from textgauge.io.loading import File, Lines, Loader
from textgauge.io.names import system_names
from textgauge.io.options import Inputs
from textgauge.io.paths import expand, stray_references
from textgauge.spool import like

__all__ = ["Inputs", "ReferenceSet", "read_inputs", "read_references"]


class ReferenceSet(NamedTuple):
    """Segments that have no outputs. Each column is None or has one value a segment."""

    references: References | None
    tables: tuple[Table, ...] | None
    sources: tuple[str, ...] | None
    ids: tuple[str, ...] | None
    warnings: tuple[str, ...]


def read_inputs(inputs: Inputs, *, scored: bool = True, spooled: bool = False) -> list[Corpus]:
    """The systems in the order of the inputs. The first corpus carries the files' warnings.

    With `spooled`, the columns of large files stay on disk, for a caller that reads them in order.
    """
    if not inputs.hypotheses:
        raise InputError("There are no outputs to score. Give a file or a folder of them.")
    loader = Loader(inputs, spooled=spooled)
    warnings = loader.warnings
    reference_paths = _reference_paths(loader)
    paths = expand(inputs.hypotheses, [*reference_paths, *inputs.sides.values()], warnings)
    names = system_names(["stdin" if path == STANDARD_INPUT else path for path in paths])
    warnings += stray_references(inputs.hypotheses, inputs.references)
    references = [loader.open(path, inputs.reference_format) for path in reference_paths]
    outputs = [loader.open(path, inputs.input_format) for path in paths]
    sides = _open_sides(loader)
    loader.choose_key(outputs, references)

    found, ids = zip(*map(loader.systems, outputs), strict=True)
    systems = _named(names, found)
    frame = joined_references(loader, references)
    if frame is None and (sides or any(isinstance(file, Lines) for file in outputs)):
        frame = _frame_of_outputs(next(iter(systems.values())), ids)
    if frame is not None:
        if frame.ids is None and (keyed := next((p for p in systems.values() if p.ids), None)):
            # Lines follow the first system that has ids, and later systems are joined to that.
            frame = replace(align(keyed, frame, warnings)[1], ids=keyed.ids)
        frame = _with_sides(loader, frame, sides)
        for name, part in systems.items():
            part, own = align(part, frame, warnings, subset=inputs.subset or not references)
            systems[name] = replace(part, ids=own.ids, columns=part.columns | own.columns)
    return build_corpora(systems, loader.all_warnings(), scored=scored)


def read_references(inputs: Inputs) -> ReferenceSet:
    """References, tables and sources by segment, with no outputs: what a metric is fitted on."""
    loader = Loader(inputs)
    references = [loader.open(path, inputs.reference_format) for path in _reference_paths(loader)]
    sides = _open_sides(loader)
    loader.choose_key([*references, *sides.values()], references or list(sides.values()))
    frame = joined_references(loader, references)
    if frame is None:
        if not sides:
            raise InputError("There is nothing to read. Give references with -r, or --tables.")
        role = next(iter(sides))
        frame = loader.column(sides.pop(role), role)
    frame = _with_sides(loader, frame, sides)
    blank = replace(frame, columns=frame.columns | {"hypotheses": [""] * frame.size})
    whole = build_corpora({"": blank}, loader.all_warnings())[0]
    return ReferenceSet(whole.references, whole.tables, whole.sources, whole.ids, whole.warnings)


def _open_sides(loader: Loader) -> dict[str, File]:
    paths = loader.inputs.sides.items()
    return {role: loader.open(path, tables=role == "table") for role, path in paths}


def _reference_paths(loader: Loader) -> list[str]:
    inputs = loader.inputs
    others = [*inputs.hypotheses, *inputs.sides.values()]
    paths = expand(inputs.references, others, loader.warnings)
    for path, count in Counter(map(os.path.realpath, paths)).items():
        if count > 1:
            loader.warnings.append(f"{path} is given as a reference {count} times.")
    return paths


def joined_references(loader: Loader, files: Sequence[File]) -> Part | None:
    """All the references of each segment, in the order of the first file."""
    if not files:
        return None
    frame, *others = map(loader.references, files)
    for other in others:
        other = align(other, frame, loader.warnings)[0]
        ours, theirs = frame.columns["references"], other.columns["references"]
        both = like(ours, ((*a, *b) for a, b in zip(ours, theirs, strict=True)))
        columns = other.columns | frame.columns | {"references": both}
        frame = replace(frame, columns=columns, ids=frame.ids or other.ids)
    return frame


def _frame_of_outputs(first: Part, ids: Sequence[Sequence[str] | None]) -> Part:
    """Without a reference file, lines follow the outputs' ids in the order that they appear."""
    distinct = list(dict.fromkeys(chain.from_iterable(own or () for own in ids)))
    if not distinct:
        return replace(first, columns={})
    return Part("the set of outputs", len(distinct), {}, distinct, "segment")


def _with_sides(loader: Loader, frame: Part, sides: dict[str, File]) -> Part:
    for role, file in sides.items():
        part = align(loader.column(file, role), frame, loader.warnings)[0]
        frame = replace(frame, columns=frame.columns | part.columns)
    return frame


def _named(files: Sequence[str], found: Sequence[list[tuple[str | None, Part]]]) -> dict[str, Part]:
    """A system has the name that its file gives it, or the file's; or both, to be distinct."""
    entries = [
        (file, name, part) for file, own in zip(files, found, strict=True) for name, part in own
    ]
    uses = Counter(name or file for file, name, _ in entries)
    systems = {}
    for file, name, part in entries:
        name = f"{file}/{name}" if name and uses[name] > 1 else name or file
        if name in systems:
            raise InputError(f"Two systems are called {quoted(name)}. Rename one.")
        systems[name] = part
    return systems
