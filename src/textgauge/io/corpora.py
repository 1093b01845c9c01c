"""From each system's columns to rectangular corpora."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from textgauge.corpus import COLUMNS, Corpus
from textgauge.errors import counted, listed
from textgauge.io.alignment import Part
from textgauge.io.warning_kinds import Incomparable
from textgauge.spool import frozen
from textgauge.validation import build_corpus

_OF_THE_SYSTEM = ("hypotheses", "unit_labels", "ratings/", "outside_scores/")
_INCOMPARABLE = "so their scores are not directly comparable."


def build_corpora(
    systems: Mapping[str, Part], warnings: Sequence[str], *, scored: bool = True
) -> list[Corpus]:
    """Neighbours share a corpus if all that is known of their segments is the same.

    Only if they are to be `scored` is there a warning where scores would not be comparable.
    """
    groups: list[dict[str, Part]] = []
    firsts: list[Part] = []
    for name, part in systems.items():
        part = _in_order_of(part, firsts[-1]) if firsts else part
        if not firsts or _segments(part) != _segments(firsts[-1]):
            groups.append({})
            firsts.append(part)
        groups[-1][name] = part
    notes = [*warnings, *(_differences(groups, firsts) if scored else ())]
    return [_corpus(group, notes if i == 0 else ()) for i, group in enumerate(groups)]


def _in_order_of(part: Part, other: Part) -> Part:
    if not part.ids or not other.ids or part.ids == other.ids or set(part.ids) != set(other.ids):
        return part
    rows = {key: i for i, key in enumerate(part.ids)}
    return part.select([rows[key] for key in other.ids])


def _segments(part: Part) -> tuple[object, ...]:
    columns = {k: v for k, v in part.columns.items() if not k.startswith(_OF_THE_SYSTEM)}
    return part.size, part.ids, columns


def _differences(groups: list[dict[str, Part]], firsts: list[Part]) -> Iterator[str]:
    if len(groups) == 1:
        return
    keys: list[Sequence[object]] = [part.ids or range(part.size) for part in firsts]
    if len(set(map(frozenset, keys))) > 1:
        sizes = [f"{name} on {part.size}" for group in groups for name, part in group.items()]
        common = len(set(keys[0]).intersection(*keys[1:]))
        shared = f", with {counted(common, 'segment')} common to all" if firsts[0].ids else ""
        yield Incomparable(
            f"The systems were scored on different segments ({listed(sizes, 3)}{shared}), "
            f"{_INCOMPARABLE}"
        )
    seen: dict[object, list[str]] = {}
    unlike = []
    for group, part, own in zip(groups, firsts, keys, strict=True):
        pairs = zip(own, map(sorted, part.columns.get("references", ())), strict=False)
        if [key for key, texts in pairs if seen.setdefault(key, texts) != texts]:
            unlike += list(group)
    if unlike:
        yield Incomparable(
            f"The references of {listed(unlike)} differ from those of earlier systems on the same "
            f"segments, {_INCOMPARABLE}"
        )


def _family(part: Part, prefix: str) -> dict[str, tuple[Any, ...]]:
    columns = part.columns.items()
    return {k.removeprefix(prefix): frozen(v) for k, v in columns if k.startswith(prefix)}


def _corpus(group: Mapping[str, Part], warnings: Sequence[str]) -> Corpus:
    first = next(iter(group.values()))
    columns: dict[str, Any] = {name: first.columns.get(name) for name in COLUMNS}
    columns["ids"] = first.ids
    corpus = build_corpus(
        {name: part.columns["hypotheses"] for name, part in group.items()},
        first.columns.get("references"),
        **columns,
        unit_labels={name: part.columns.get("unit_labels") for name, part in group.items()},
        tags=_family(first, "tags/"),
        warnings=warnings,
    )
    ratings, scores = (
        {name: own for name, part in group.items() if (own := _family(part, prefix))}
        for prefix in ("ratings/", "outside_scores/")
    )
    lower = tuple(sorted({name for part in group.values() for name in part.lower_is_better}))
    return replace(corpus, ratings=ratings, outside_scores=scores, lower_is_better=lower)
