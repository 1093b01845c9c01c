"""From whatever a caller passes to a `Corpus`, or to one clear error."""

import math
import numbers
import re
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import replace
from itertools import zip_longest
from typing import Any, TypeVar, cast

import numpy as np

from textgauge import _native
from textgauge.corpus import (
    LONGEST_TEXT,
    Corpus,
    References,
    Table,
    Texts,
    Trait,
    Votes,
    texts_like,
)
from textgauge.errors import InputError, counted, quoted
from textgauge.spool import Spooled, frozen, like, repeated

T = TypeVar("T")

_SLOT = r"\s*+([^\[\],]++)\[([^\[\]]*+)\]\s*+(?:,|$)"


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
        items = _items(values, name)
        if len(items) != size:
            raise InputError(
                f"{name} has {counted(len(items), 'entry', 'entries')} for {_hypotheses(size)}. "
                "Give one for each segment, in the same order."
            )
        checked = (read(item, f"{name}[{i}] (segment {i + 1})") for i, item in enumerate(items))
        return frozen(like(items, checked))

    if tags is not None and not isinstance(tags, Mapping):
        raise InputError(
            f"tags is {_describe(tags)}. Give a dict from a tag's name to its value in each "
            "segment, such as {'domain': ['news', 'chat']}."
        )
    if unit_labels is not None and not isinstance(unit_labels, Mapping):
        raise InputError(
            f"unit_labels is {_describe(unit_labels)}. Give a dict from each system's name to the "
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
        ids=column("ids", ids, _label),
        sources=column("sources", sources, _text),
        tables=column("tables", tables, as_table),
        contexts=column("contexts", contexts, _strings),
        units=column("units", units, _strings),
        unit_weights=column("unit_weights", unit_weights, as_numbers),
        unit_labels={
            name: column(labelled.format(name), values, as_votes) or ()
            for name, values in (unit_labels or {}).items()
            if values is not None
        },
        documents=column("documents", documents, _label),
        tags={
            str(name): column(f"tags[{name!r}]", _items(values, f"tags[{name!r}]"), _label) or ()
            for name, values in (tags or {}).items()
        },
        warnings=tuple(warnings),
    )
    _check_distinct(corpus.ids or ())
    return _without_blank_references(corpus)


def as_texts(values: object, name: str) -> Texts:
    """A column of strings, from any ordered collection of them."""
    items = _items(values, name)
    texts = texts_like(items, items)
    for i in texts.having(Trait.NOT_TEXT | Trait.TOO_LONG)[:1]:
        _text(texts[i], f"{name}[{i}] (segment {i + 1})")
    return texts


def _hypotheses(count: int) -> str:
    return counted(count, "hypothesis", "hypotheses")


def _describe(value: object) -> str:
    if value is None:
        return "None"
    if isinstance(value, float) and math.isnan(value):
        return "NaN (a missing value)"
    return f"of type {type(value).__name__} ({quoted(value)})"


def _items(values: object, name: str, remedy: str = "Pass a list.") -> Sequence[Any]:
    if isinstance(values, list | tuple | Spooled):
        return values
    if isinstance(values, str):
        raise InputError(
            f"{name} is a string ({quoted(values)}) where a list belongs. "
            "For a single text, wrap it in a list."
        )
    if isinstance(values, Mapping):
        raise InputError(
            f"{name} is a dict where a list belongs. Pass its values in the order of the segments; "
            "tg.evaluate takes a dict of systems."
        )
    if hasattr(values, "columns") or hasattr(values, "column_names"):
        raise InputError(
            f"{name} is a whole table ({type(values).__name__}). Pass one of its columns, or its "
            "rows as lists."
        )
    if isinstance(values, Set):
        raise InputError(f"{name} is a set, which has no order. Pass a list.")
    if hasattr(values, "to_pylist"):  # Arrow's items are wrappers, not strings
        return cast(list[Any], values.to_pylist())
    if isinstance(values, np.ndarray):
        return _items(values.tolist(), name)
    if not isinstance(values, bytes | bytearray):
        try:
            iterator = iter(cast(Any, values))
        except TypeError:
            pass
        else:
            return list(iterator)
    raise InputError(f"{name} is {_describe(values)} where a list belongs. {remedy}")


def _text(value: object, place: str) -> str:
    if isinstance(value, str):
        if len(value) > LONGEST_TEXT:
            raise InputError(
                f"{place} has {len(value):,} characters, over the limit of {LONGEST_TEXT:,} for "
                "one text. Split it into segments."
            )
        return value
    if isinstance(value, bytes):
        remedy = "Decode it first."
    elif isinstance(value, list | tuple):
        remedy = "If these are tokens, join them with spaces and set the option tokenize=none."
    else:
        remedy = "Use '' for an empty text, or take the segment out of every input."
    raise InputError(f"{place} is {_describe(value)}, not a string. {remedy}")


def _label(value: object, place: str) -> str:
    """An id, a tag or a cell of a table, any of which may well be a number."""
    if isinstance(value, np.bool_ | numbers.Real) and value == value:
        return str(value)
    return _text(value, place)


def _strings(value: object, place: str) -> tuple[str, ...]:
    items = (value,) if isinstance(value, str) else _items(value, place)
    return tuple(_text(item, f"Item {k + 1} of {place}") for k, item in enumerate(items))


def as_list(values: object, name: str) -> list[Any]:
    """The items of any ordered collection, themselves unchecked."""
    return list(_items(values, name))


def as_numbers(value: object, place: str) -> tuple[float, ...]:
    found = []
    for k, item in enumerate(_items(value, place)):
        if not isinstance(item, np.bool_ | numbers.Real) or not abs(cast(float, item)) < 1e300:
            raise InputError(f"Item {k + 1} of {place} is {_describe(item)}. Give a finite number.")
        found.append(float(item))
    return tuple(found)


def as_votes(value: object, place: str) -> Votes:
    """For each unit a number, or a list of them in which None or NaN is a rater who gave none."""
    found = []
    for k, item in enumerate(_items(value, place)):
        votes = item if isinstance(item, list | tuple | np.ndarray) else [item]
        given = [vote for vote in votes if vote is not None and vote == vote]
        found.append(as_numbers(given, f"the votes on unit {k + 1} of {place}"))
    return tuple(found)


def as_table(value: object, place: str) -> Table:
    """A table from a list of records, a dict of attributes or a meaning representation."""
    if isinstance(value, str):
        if not (slots := meaning_table(value)):
            raise InputError(
                f"{place} is a string ({quoted(value)}) where a list belongs. Give a list of "
                "records, a dict, or a meaning representation such as 'name[X], area[Y]'."
            )
        return slots
    if isinstance(value, Mapping) and {"column_header", "content"} <= value.keys():
        # Hugging Face's WikiBio keeps attributes and values in two parallel lists.
        attributes, contents = (_items(value[k], place) for k in ("column_header", "content"))
        value = list(zip_longest(attributes, contents))
    records = value.items() if isinstance(value, Mapping) else _items(value, place)
    table = []
    for k, record in enumerate(records):
        if _is_plain_record(record):
            table.append(tuple(record))
            continue
        where = f"Record {k + 1} of {place}"
        if isinstance(record, str):  # WebNLG's way to write a triple
            members: Sequence[Any] = record.split(" | ", 2) if record.count(" | ") > 1 else ()
        else:
            members = _items(record, where)
        if len(members) not in (2, 3):
            raise InputError(
                f"{where} is {quoted(record)}. A table is a list of records, each "
                "[attribute, value] or [head, relation, tail]."
            )
        table.append(tuple(_member(member, where) for member in members))
    return tuple(table)


def meaning_table(text: str) -> Table | None:
    """The slots of an E2E meaning representation, if the text is one."""
    pattern, slots, position = re.compile(_SLOT), [], 0
    while position < len(text):
        if (slot := pattern.match(text, position)) is None:
            return None
        slots.append((slot[1].strip(), slot[2].strip()))
        position = slot.end()
    return tuple(slots)


def _is_plain_record(record: object) -> bool:
    """The usual case, told quickly: checking each member takes longer than PARENT itself."""
    if not isinstance(record, (list, tuple)) or not 2 <= len(record) <= 3:
        return False
    try:
        return len("".join(record)) <= LONGEST_TEXT
    except TypeError:
        return False


def _member(value: object, place: str) -> str:
    """A member of a record, which PARENT's own format gives as a list of tokens."""
    if isinstance(value, list | tuple | np.ndarray):
        return " ".join(_label(token, f"A token in {place}") for token in value)
    return _label(value, f"A member of {place}")


def _systems(systems: object, label: str) -> dict[str, Texts]:
    if not isinstance(systems, Mapping) or not systems:
        raise InputError(
            f"systems is {_describe(systems)}. Give a dict from each system's name to its "
            "hypotheses; tg.score takes the hypotheses of one system."
        )
    result: dict[str, Texts] = {}
    for name, values in systems.items():
        if not isinstance(name, str):
            raise InputError(f"A system's name is {_describe(name)}. Name it with a string.")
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
            else _items(group, f"references[{i}] (segment {i + 1})", remedy)
            for i, group in enumerate(groups)
        )
        flat = _native.flatten(groups)
        assert flat is not None
    return References(Texts(cast(tuple[str, ...], flat[0])), flat[1])


def _references(values: object, size: int) -> References:
    groups = _items(values, "references")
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
                f"{place} is {_describe(text)}, not a string. Leave an absent reference out: "
                "segments may have different numbers of references."
            )
        _text(text, place)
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
