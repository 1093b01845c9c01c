"""From whatever a caller passes to a `Corpus`, or to one clear error."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar, cast

import numpy as np

from textgauge import _native
from textgauge.arguments import (
    as_items,
    as_label,
    as_list,
    as_numbers,
    as_strings,
    as_table,
    as_text,
    as_texts,
    as_votes,
    described,
    meaning_table,
)
from textgauge.corpus import Corpus, References, Texts, Trait
from textgauge.errors import InputError, counted, quoted
from textgauge.spool import Spooled, frozen, like, repeated

__all__ = [
    "as_list",
    "as_numbers",
    "as_table",
    "as_texts",
    "as_votes",
    "build_corpus",
    "meaning_table",
]

T = TypeVar("T")


def build_corpus(
    systems: Mapping[str, object],
    references: object = None,
    *,
    ids: object = None,
    sources: object = None,
    tables: object = None,
    contexts: object = None,
    units: object = None,
    unit_weights: object = None,
    unit_labels: object = None,
    documents: object = None,
    tags: object = None,
    warnings: Iterable[str] = (),
    label: str = "systems[{!r}]",
) -> Corpus:
    """Check every column once. `label` formats a system's name as its caller would write it."""
    hypotheses = _systems(systems, label)
    size = len(next(iter(hypotheses.values())))

    def column(name: str, values: object, read: Callable[[Any, str], T]) -> tuple[T, ...] | None:
        if values is None:
            return None
        items = as_items(values, name)
        if len(items) != size:
            raise InputError(
                f"{name} has {counted(len(items), 'entry', 'entries')} for {_hypotheses(size)}. "
                "Give one for each segment, in the same order."
            )
        checked = (read(item, f"{name}[{i}] (segment {i + 1})") for i, item in enumerate(items))
        return frozen(like(items, checked))

    if tags is not None and not isinstance(tags, Mapping):
        raise InputError(
            f"tags is {described(tags)}. Give a dict from a tag's name to its value in each "
            "segment, such as {'domain': ['news', 'chat']}."
        )
    if unit_labels is not None and not isinstance(unit_labels, Mapping):
        raise InputError(
            f"unit_labels is {described(unit_labels)}. Give a dict from each system's name to the "
            "labels of its segments."
        )
    if strangers := [name for name in unit_labels or () if name not in hypotheses]:
        raise InputError(
            f"unit_labels names {quoted(strangers[0])}, which is not a system. Use the same names "
            "as in systems."
        )
    labelled = "unit_labels" + ("[{!r}]" if "{" in label else "")
    corpus = Corpus(
        systems=hypotheses,
        references=None if references is None else _references(references, size),
        ids=column("ids", ids, as_label),
        sources=column("sources", sources, as_text),
        tables=column("tables", tables, as_table),
        contexts=column("contexts", contexts, as_strings),
        units=column("units", units, as_strings),
        unit_weights=column("unit_weights", unit_weights, as_numbers),
        unit_labels={
            name: column(labelled.format(name), values, as_votes) or ()
            for name, values in (unit_labels or {}).items()
            if values is not None
        },
        documents=column("documents", documents, as_label),
        tags={
            str(name): column(f"tags[{name!r}]", as_items(values, f"tags[{name!r}]"), as_label)
            or ()
            for name, values in (tags or {}).items()
        },
        warnings=tuple(warnings),
    )
    _check_distinct(corpus.ids or ())
    return _without_blank_references(corpus)


def _hypotheses(count: int) -> str:
    return counted(count, "hypothesis", "hypotheses")


def _systems(systems: object, label: str) -> dict[str, Texts]:
    if not isinstance(systems, Mapping) or not systems:
        raise InputError(
            f"systems is {described(systems)}. Give a dict from each system's name to its "
            "hypotheses; tg.score takes the hypotheses of one system."
        )
    result: dict[str, Texts] = {}
    for name, values in systems.items():
        if not isinstance(name, str):
            raise InputError(f"A system's name is {described(name)}. Name it with a string.")
        result[name] = as_texts(values, label.format(name))
    first, size = next((name, len(texts)) for name, texts in result.items())
    for name, texts in result.items():
        if len(texts) != size:
            raise InputError(
                f"{label.format(name)} has {_hypotheses(len(texts))} but {label.format(first)} has "
                f"{size}. Every system needs one for each segment; use '' for an empty output."
            )
    if size == 0:
        raise InputError("There are no segments to score: the list of hypotheses is empty.")
    return result


def _flattened(groups: Sequence[Any]) -> References:
    if isinstance(groups, Spooled):  # from a reader of files, which gives lists
        return References.of(groups)
    flat = _native.flatten(groups)
    if flat is None:
        remedy = "Give its references as a string or a list, or take it out of every input."
        groups = tuple(
            group
            if isinstance(group, str)
            else as_items(group, f"references[{i}] (segment {i + 1})", remedy)
            for i, group in enumerate(groups)
        )
        flat = _native.flatten(groups)
        assert flat is not None
    return References(Texts(cast(tuple[str, ...], flat[0])), flat[1])


def _references(values: object, size: int) -> References:
    groups = as_items(values, "references")
    references = _flattened(groups)
    if len(groups) != size:
        verb = "is" if size == 1 else "are"
        found = f"There {verb} {_hypotheses(size)} but {counted(len(groups), 'reference list')}."
        if groups and (references.counts == size).all() and not isinstance(groups[0], str):
            raise InputError(
                f"{found} The references look transposed: references[i] must hold the references "
                "of segment i. Pass list(zip(*references))."
            )
        raise InputError(f"{found} references[i] must hold the references of segment i.")

    faulty = references.texts.having(Trait.NOT_TEXT | Trait.TOO_LONG)[:1]
    for index, i in zip(faulty, references.segment_of(faulty), strict=True):
        place = f"references[{i}][{index - references.offsets[i]}] (segment {i + 1})"
        text: object = references.texts[index]
        if text is None or isinstance(text, float):
            raise InputError(
                f"{place} is {described(text)}, not a string. Leave an absent reference out: "
                "segments may have different numbers of references."
            )
        as_text(text, place)
    return references


def _check_distinct(ids: tuple[str, ...]) -> None:
    twice, seen = set(repeated(ids)), dict[str, int]()
    for i, name in enumerate(ids if twice else ()):
        if name in twice and seen.setdefault(name, i) != i:
            raise InputError(
                f"Segments {seen[name] + 1} and {i + 1} have the same id, {quoted(name)}. "
                "Give each segment its own."
            )


def _without_blank_references(corpus: Corpus) -> Corpus:
    """Drop a blank reference beside a real one: as length 0 it would cancel a brevity penalty."""
    references = corpus.references
    if references is None or not (blank := references.texts.having(Trait.BLANK)).size:
        return corpus
    segments, blanks = np.unique(references.segment_of(blank), return_counts=True)
    all_blank = blanks == references.counts[segments]
    notes = []
    if all_blank.any():
        notes.append(
            f"The reference is empty in {corpus.cite(segments[all_blank])}. Scoring went on, "
            "but no output can match an empty reference: check the data."
        )
    if (padded := segments[~all_blank]).size:
        notes.append(
            f"An empty reference stands beside a non-empty one in {corpus.cite(padded)}. "
            "It was ignored, as an absent reference."
        )
        kept = ([text for text in group if text.strip()] or group for group in references)
        references = References.of(like(references.texts, kept))
    return replace(corpus, references=references, warnings=(*corpus.warnings, *notes))
