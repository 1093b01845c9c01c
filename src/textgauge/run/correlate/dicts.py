"""Ratings and outside scores that a caller gives as Python's values."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Final, Literal

from textgauge.errors import InputError, counted, quoted
from textgauge.io.numbers import number_in
from textgauge.io.rating_cells import MISSING
from textgauge.io.ratings import Judgement, Sheet
from textgauge.run.correlate.layout import Layout
from textgauge.run.scored import segment_names

Kind = Literal["rating", "score"]
_TRUTHS: Final = {"true": 1, "false": 0}


def numbers_of(value: Any, place: str) -> tuple[float, ...]:
    """Of one rater or several, without the gaps."""
    several = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
    found = []
    for item in value if several else [value]:
        if str(item).strip().lower() in MISSING:
            continue
        number = number_in(_TRUTHS.get(str(item).lower(), item))
        if not math.isfinite(number):
            raise InputError(f"{place} is {quoted(item)}. Give a finite number, or leave a gap.")
        found.append(number)
    return tuple(found)


def as_sheet(layout: Layout, kind: Kind, source: Any) -> Sheet:
    """{name: {system: values}}, {system: {name: values}}, {system: values} or {name: values}."""
    argument = "ratings" if kind == "rating" else "outside"
    systems = layout.scored.scores
    if not hasattr(source, "items") or not len(source):
        raise InputError(
            f"{argument} is {quoted(source)}. Give a file's path, or a dict such as "
            "{'fluency': {'system a': [4, 5], 'system b': [3, None]}}."
        )
    if hasattr(source, "columns") and "system" in source.columns:
        raise InputError(
            f"{argument} is a table with a row for each judgement. Save it with to_csv, and give "
            "the file's path."
        )
    columns: dict[str, list[Judgement]] = {}

    def add(name: object, system: object, values: Any, place: str) -> None:
        owner, own = None if system is None else str(system), columns.setdefault(str(name), [])
        if isinstance(values, Mapping):
            for key, value in values.items():
                own.append(Judgement(owner, str(key), numbers_of(value, f"{place}[{key!r}]")))
        elif isinstance(values, Iterable) and not isinstance(values, str):
            corpus = layout.scored.corpus_of.get(owner or layout.systems[0])
            _check_order(values, () if corpus is None else segment_names(corpus), place)
            values = list(values)
            if corpus is not None and len(values) != len(corpus):
                raise InputError(
                    f"{place} has {counted(len(values), 'entry', 'entries')} for "
                    f"{counted(len(corpus), 'segment')}. Give one for each, with None for a gap."
                )
            for k, value in enumerate(values):
                segment = corpus.ids[k] if corpus is not None and corpus.ids else str(k + 1)
                own.append(Judgement(owner, segment, numbers_of(value, f"{place}[{k}]")))
        else:
            own.append(Judgement(owner, None, numbers_of(values, place)))

    segments = set(layout.segments)
    by_system = any(key in systems for key in source)
    for outer, held in source.items():
        place = f"{argument}[{outer!r}]"
        if not isinstance(held, Mapping) or (
            systems.keys().isdisjoint(held) and not segments.isdisjoint(map(str, held))
        ):
            add(kind if by_system else outer, outer if by_system else None, held, place)
            continue
        for inner, values in held.items():
            name, system = (inner, outer) if by_system else (outer, inner)
            add(name, system, values, f"{place}[{inner!r}]")
    return Sheet(argument, columns)


def _check_order(values: Any, segments: Sequence[str], place: str) -> None:
    """A pandas Series that was sorted or shuffled no longer lists the segments in order."""
    index = getattr(values, "index", None)
    rises = getattr(index, "is_monotonic_increasing", None)
    if isinstance(values, set | frozenset) or (
        rises is not None and (not rises or _reorders(index, segments))
    ):
        raise InputError(
            f"{place} may not be in the order of the segments. Give a list in that order, or a "
            "dict by segment id; a Series has to_list() and to_dict()."
        )


def _reorders(index: Any, segments: Sequence[str]) -> bool:
    """Whether its labels are the segments' names in another order, as pivot and groupby leave."""
    labels = list(map(str, index))
    is_default = index.name is None and list(index) == list(range(len(labels)))
    return not is_default and labels != list(segments) and set(labels) == set(segments)
