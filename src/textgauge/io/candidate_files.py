"""From the files of `rerank` to each segment's candidates."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from textgauge.corpus import Corpus
from textgauge.errors import InputError, listed, quoted
from textgauge.io import candidate_parts
from textgauge.io.alignment import Part, align
from textgauge.io.candidate_parts import CandidateLoader, Listed
from textgauge.io.candidates import Candidate, Candidates, Groups
from textgauge.io.content import STANDARD_INPUT
from textgauge.io.corpora import build_corpora
from textgauge.io.inputs import joined_references
from textgauge.io.loading import Lines, Loader
from textgauge.io.names import system_names
from textgauge.io.options import Inputs
from textgauge.io.paths import expand

_OF_ONE_OUTPUT = ("hypotheses", "references", "unit_labels")


def read_candidates(
    inputs: Inputs, *, per_segment: int | None = None, pseudo_references: Sequence[str] = ()
) -> Candidates:
    """With `per_segment`, each run of so many lines or rows is one segment."""
    loader = CandidateLoader(inputs)
    warnings, sides = loader.warnings, inputs.sides
    others = [*inputs.references, *sides.values()]
    paths = expand(inputs.hypotheses, [*others, *pseudo_references], warnings)
    judges = expand(pseudo_references, others, warnings)
    files = {path: loader.candidates(path) for path in dict.fromkeys((*paths, *judges))}
    frames = expand(inputs.references, [*paths, *sides.values()], warnings)
    references = [loader.open(path, inputs.reference_format) for path in frames]
    columns = {role: loader.open(path, tables=role == "table") for role, path in sides.items()}
    loader.choose_key(
        [f.records if isinstance(f, Listed) else f for f in files.values()], references
    )

    names = system_names(["stdin" if path == STANDARD_INPUT else path for path in paths])
    parts = [
        _named(
            candidate_parts.in_runs(part, per_segment) if per_segment else part, name, len(paths)
        )
        for path, name in zip(paths, names, strict=True)
        for part in _parts(files[path], loader)
    ]
    frame = _frame(parts, joined_references(loader, references), warnings)
    for role, file in columns.items():
        side = align(loader.column(file, role), frame, warnings)[0]
        frame = replace(frame, columns=frame.columns | side.columns)
    whole = _merged(parts, frame, warnings, subset=inputs.subset or not references)
    judged = [part for path in judges for part in _parts(files[path], loader)]
    pseudo = _pseudo_references(judged, whole, warnings) if judged else None
    if references:
        warnings.append(
            "The file of -r gave only the segments' order, sources and tables: choosing by true "
            "references would be no test. --pseudo-references gives texts to choose by."
        )
    blank = replace(whole, columns=whole.columns | {"hypotheses": [""] * whole.size})
    segments = build_corpora({"": blank}, loader.all_warnings())[0]
    key = next((part.origins["ids"] for part in (frame, *parts) if "ids" in part.origins), None)
    return Candidates(segments, _checked(whole, segments), pseudo, key)


def _parts(file: Lines | Listed, loader: Loader) -> list[Part]:
    if isinstance(file, Lines):
        return [candidate_parts.line_part(file, loader)]
    return candidate_parts.record_parts(file, loader)


def _named(part: Part, name: str, files: int) -> Part:
    """Among several files, a candidate without a system takes its file's name."""
    if files == 1:
        return part
    cells = [
        [c._replace(origin=c.origin or name) for c in own] for own in part.columns["hypotheses"]
    ]
    return replace(part, columns=part.columns | {"hypotheses": cells})


def _frame(parts: Sequence[Part], references: Part | None, warnings: list[str]) -> Part:
    """The segments in their order: that of the references, of the ids, or of the first file."""
    ids = list(dict.fromkeys(chain.from_iterable(part.ids or () for part in parts)))
    if references is None:
        keyed = Part("the set of candidates", len(ids), {}, ids, "segment")
        return keyed if ids else replace(parts[0], columns=_of_segments(parts[0]))
    frame = replace(references, columns=_of_segments(references))
    if frame.ids is None and (first := next((part for part in parts if part.ids), None)):
        return replace(align(first, frame, warnings)[1], ids=first.ids)
    return frame


def _of_segments(part: Part) -> dict[str, Sequence[Any]]:
    return {name: own for name, own in part.columns.items() if name not in _OF_ONE_OUTPUT}


def _merged(parts: Sequence[Part], frame: Part, warnings: list[str], *, subset: bool) -> Part:
    """All the candidates of each segment that has any, and the columns that all of those have."""
    place = {key: i for i, key in enumerate(frame.ids or ())}
    groups: dict[int, list[Candidate]] = {}
    known = {name: dict(enumerate(column)) for name, column in frame.columns.items()}
    for given in parts:
        part, own = align(given, frame, warnings, subset=subset)
        rows = [place[key] for key in own.ids] if own.ids else range(own.size)
        if own.size < frame.size:
            warnings.append(
                f"{part.name} has candidates for only {own.size} of {frame.size} segments."
            )
        for i, cell in zip(rows, part.columns["hypotheses"], strict=True):
            groups.setdefault(i, []).extend(cell)
        for name, column in _of_segments(part).items():
            seen, pairs = known.setdefault(name, {}), zip(rows, column, strict=True)
            if [i for i, v in pairs if seen.setdefault(i, v) != v] and name == "sources":
                warnings.append(
                    f"The sources in {part.name} differ from those that another file gives for the "
                    "same segments, which were used. Check that the files belong together."
                )
    kept = sorted(groups)
    columns = {n: [own[i] for i in kept] for n, own in known.items() if own.keys() >= groups.keys()}
    return replace(frame.select(kept), columns=columns | {"hypotheses": [groups[i] for i in kept]})


def _pseudo_references(parts: Sequence[Part], whole: Part, warnings: list[str]) -> Groups:
    """A file of lines may have any number for each segment, which its length shows."""
    frame, groups = replace(whole, columns={}), [list[Candidate]() for _ in range(whole.size)]
    for part in parts:
        if part.ids is None and part.size > whole.size and part.size % whole.size == 0:
            part = candidate_parts.in_runs(part, part.size // whole.size)
        for group, cell in zip(
            groups, align(part, frame, warnings)[0].columns["hypotheses"], strict=True
        ):
            group += cell
    if bare := [
        quoted(whole.ids[i]) if whole.ids else i + 1 for i, g in enumerate(groups) if not g
    ]:
        raise InputError(f"Some segments have no pseudo-reference: {listed(bare)}. Give each one.")
    return groups


def _checked(whole: Part, segments: Corpus) -> Groups:
    groups: Groups = whole.columns["hypotheses"]
    if bare := [i for i, group in enumerate(groups) if not group]:
        raise InputError(
            f"There is no candidate for {segments.cite(bare)}. Give one, if only an empty text, or "
            "take the segment out of every input."
        )
    if max(map(len, groups)) == 1:
        raise InputError(
            "Every segment has one candidate, so there is nothing to choose. Give several systems' "
            "files; -n N for a file with N lines a segment; or records that share an id."
        )
    return groups
