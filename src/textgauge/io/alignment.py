"""Lining files up with one another, by key or by order."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, product
from typing import Any, Self

from textgauge.errors import InputError, counted, listed, quoted
from textgauge.spool import like, picked, repeated, same, variety


@dataclass(frozen=True)
class Part:
    """What one file, or one system in it, says of its segments."""

    name: str
    size: int
    #: `hypotheses`, a column of `Corpus`, or `tags/NAME`, `ratings/NAME` or `outside_scores/NAME`.
    columns: dict[str, Sequence[Any]]
    ids: Sequence[str] | None = None
    unit: str = "line"
    #: Why it may have more segments than another file.
    hint: str = ""
    #: Why it may have been misread altogether.
    doubt: str = ""
    #: Whether the user asked for these ids, so that pairing by order instead deserves a word.
    keyed: bool = False
    #: The fields that `ids`, `sources` and `documents` were read from.
    origins: Mapping[str, str] = field(default_factory=dict)
    #: The ratings that its file marks as better when lower.
    lower_is_better: tuple[str, ...] = ()

    def select(self, rows: Sequence[int]) -> Self:
        return replace(
            self,
            size=len(rows),
            columns={name: picked(column, rows) for name, column in self.columns.items()},
            ids=None if self.ids is None else picked(self.ids, rows),
        )


def check_distinct(part: Part) -> None:
    if twice := repeated(part.ids or ()):
        raise InputError(
            f"{part.name} has {_keys(twice, 'duplicate key')}. A system has one output for each "
            "segment: keep one, name the field that tells systems apart with --field system=NAME, "
            "or choose another --key."
        )


def align(
    part: Part, frame: Part, warnings: list[str], *, subset: bool | None = None
) -> tuple[Part, Part]:
    """Both, on the same segments and in the order of `frame`.

    With `subset`, `part` may lack some of them; None means that the user cannot allow that.
    """
    if part.ids is None or frame.ids is None:
        _check_size(part, frame)
        _check_order(part, frame, warnings)
        for keyed, other in ((part, frame), (frame, part)):
            if keyed.keyed and other.ids is None and "hypotheses" in part.columns:
                warnings.append(
                    f"{other.name} has no keys, so it was paired with {keyed.name} by order."
                )
        return part, frame
    if part.ids == frame.ids:
        return part, frame
    rows = _matches(part, frame, warnings)
    if not rows and part.size == frame.size and not (part.keyed or frame.keyed):
        _check_order(part, frame, warnings)
        warnings.append(
            f"{part.name} and {frame.name} have no id in common, so they were paired by order."
        )
        return part, frame
    matched = set(rows.values())
    extra = [key for i, key in enumerate(part.ids) if i not in matched]
    lacking = [key for i, key in enumerate(frame.ids) if i not in rows]
    if extra or (lacking and not subset):
        found = [f"has {_keys(extra, 'key')} that {frame.name} lacks"] if extra else []
        if lacking and not subset:
            found.append(f"lacks {_keys(lacking, 'key')} of {frame.name}")
        offer = "" if extra or subset is None else ", or give --subset to score the rest"
        raise InputError(
            f"{part.name} {', and '.join(found)}. Give both files the same keys{offer}."
        )
    if lacking and "references" in frame.columns:
        warnings.append(
            f"{part.name} lacks {_keys(lacking, 'key')} of {frame.name}. "
            f"It was scored on the other {len(rows)}."
        )
    order = sorted(rows)
    return part.select([rows[i] for i in order]), frame.select(order) if lacking else frame


def _matches(part: Part, frame: Part, warnings: list[str]) -> dict[int, int]:
    """For each row of `frame` whose key `part` has, the row there."""
    ours, theirs = part.ids or (), frame.ids or ()
    own = {key: i for i, key in enumerate(ours)}
    rows = {i: own[key] for i, key in enumerate(theirs) if key in own}
    if len(rows) == len(own):
        return rows
    loose = {_folded(key): i for i, key in enumerate(ours)}
    wanted = [_folded(key) for key in theirs]
    if len(loose) < len(ours) or len(set(wanted)) < len(wanted):
        return rows
    found = {i: loose[key] for i, key in enumerate(wanted) if key in loose}
    if near := [ours[row] for i, row in found.items() if i not in rows]:
        warnings.append(
            f"{part.name} has {_keys(near, 'key')} that {frame.name} writes with other letter "
            "case, spacing or zeros. They were joined."
        )
    return found


def _folded(key: str) -> str:
    """A key without what a spreadsheet or a typist may change: 007, 7 and 7.0 are alike."""
    number = re.fullmatch(r"(\d+)(\.0+)?", key)
    return number[1].lstrip("0") if number else "".join(key.casefold().split())


def _keys(keys: Sequence[str], noun: str) -> str:
    return f"{counted(len(keys), noun)} ({listed([quoted(key, 200) for key in keys], 10)})"


def _labels(part: Part) -> Iterator[tuple[str, str, Sequence[str]]]:
    """What might tell a file's rows apart: each such column's kind, field and values."""
    if part.unit == "line":
        return
    from textgauge.io.rows import plain
    from textgauge.io.vocabulary import ID_LIKE

    for column, values in (*part.columns.items(), ("ids", part.ids)):
        if values and column in part.origins:
            yield column, part.origins[column], values
        elif values and column.startswith("tags/"):
            name = column.removeprefix("tags/")
            if plain(name) in ID_LIKE:
                yield "ids", name, values
            elif 2 * variety(values) > len(values):
                yield f"tags/{plain(name)}", name, values


def _check_order(part: Part, frame: Part, warnings: list[str]) -> None:
    """Before two files are paired by order, see whether their other fields agree with that."""
    for (kind, name, ours), (other, its_name, theirs) in product(_labels(part), _labels(frame)):
        if kind == other and not same(ours, theirs) and _is_reordered(ours, theirs):
            row = next(i for i in range(part.size) if ours[i] != theirs[i])
            raise InputError(
                f"{quoted(name)} in {part.name} and {quoted(its_name)} in {frame.name} have the "
                f"same values in another order ({part.unit} {row + 1} has {quoted(ours[row], 30)} "
                f"and {quoted(theirs[row], 30)}), so the files cannot be paired by order. Join "
                f"them with --key {quoted(name)}, or sort them alike."
            )
    if "hypotheses" in part.columns and "references" in frame.columns and frame.unit == "line":
        for kind, name, ids in _labels(part):
            if kind == "ids" and all(re.fullmatch(r"\d{1,18}", key) for key in ids):
                numbers = like(ids, map(int, ids))
                if any(a > b for a, b in pairwise(numbers)) and not repeated(numbers):
                    warnings.append(
                        f"{part.name} was paired with the lines of {frame.name} by order, but its "
                        f"{quoted(name)} does not ascend ({listed(ids)}). If it numbers those "
                        "lines, sort the outputs by it as a number."
                    )


def _is_reordered(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    # The sums nearly always tell, and need no memory.
    return sum(map(hash, ours)) == sum(map(hash, theirs)) and sorted(ours) == sorted(theirs)


def _check_size(part: Part, frame: Part) -> None:
    if part.size != frame.size:
        theirs = frame.size if frame.unit == part.unit else counted(frame.size, frame.unit)
        shorter, longer = sorted((part, frame), key=lambda own: own.size)
        raise InputError(
            f"{part.name} has {counted(part.size, part.unit)} but {frame.name} has {theirs}."
            f"{longer.hint}{longer.doubt}{shorter.doubt} "
            f"Every file needs one {part.unit} for each segment."
        )
