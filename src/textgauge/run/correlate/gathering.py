"""Finds the ratings or outside scores that are asked for: in the run, a file or dicts."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from textgauge.errors import InputError, listed, nearest, quoted
from textgauge.io.rating_cells import raters_in
from textgauge.io.ratings import Sheet, read_sheet
from textgauge.io.rows import plain
from textgauge.run.correlate.dicts import Kind, as_sheet, numbers_of
from textgauge.run.correlate.joining import Given, joined, spelled
from textgauge.run.correlate.layout import Layout, field_of


class NothingGivenError(InputError):
    """The inputs hold no ratings or scores, and none was named."""


def gather(
    layout: Layout,
    kind: Kind,
    source: object,
    names: Sequence[str],
    join: str | None,
    warnings: list[str],
) -> dict[str, Given]:
    """The named columns, or all, of a path, sheet or dict; of the run if `source` is None."""
    if source is None:
        found = _of_run(layout, kind)
        if kind == "score" and any(plain(name) == "releasedscores" for name in names) and found:
            names = [*found, *(name for name in names if plain(name) != "releasedscores")]
        for name in names:
            if spelled(name, found) is None and (column := _of_tag(layout, name)).cells:
                found[name] = column
        chosen = _chosen(names, found, kind, lambda: fields_of_numbers(layout))
        lower = [name for corpus in layout.corpora for name in corpus.lower_is_better]
        return _directed({name: found[name] for name in chosen}, lower)
    if isinstance(source, str | os.PathLike):
        default = names[0] if len(names) == 1 and not re.fullmatch(r"column\d+", names[0]) else kind
        sheet = read_sheet(source, list(layout.scored.scores), default, key=join, wanted=names)
    else:
        sheet = source if isinstance(source, Sheet) else as_sheet(layout, kind, source)
    warnings += sheet.warnings
    chosen = _chosen(names, sheet.columns, kind)
    found = {name: joined(layout, sheet, sheet.columns[name], warnings) for name in chosen}
    return _directed(found, sheet.lower_is_better)


def _directed(found: Mapping[str, Given], lower: Sequence[str]) -> dict[str, Given]:
    return {
        name: replace(given, lower_is_better=spelled(name, lower) is not None)
        for name, given in found.items()
    }


def fields_of_numbers(layout: Layout) -> list[str]:
    """The tags that could be named as ratings or scores."""
    found = []
    for tag in dict.fromkeys(tag for corpus in layout.corpora for tag in corpus.tags):
        with suppress(InputError):
            found += [tag] if _of_tag(layout, tag).cells else []
    return found


def _chosen(
    names: Sequence[str],
    found: Mapping[str, object],
    kind: Kind,
    other_fields: Callable[[], list[str]] = list,
) -> list[str]:
    noun, flag = ("rating", "ratings") if kind == "rating" else ("outside score", "outside-file")
    remedy = f"Name a field of numbers in the records, or give a file with --{flag}."
    wanting = any(spelled(name, found) is None for name in names) if names else not found
    if wanting and (fields := other_fields()):
        named = "--rating" if kind == "rating" else "--outside"
        remedy = f"{named} can name a field of numbers: {listed([*found, *fields], 20)}."
        found = {name: None for name in (*found, *fields) if names}
    if not names and not found:
        raise NothingGivenError(f"The inputs have no {noun}s. {remedy}")
    for name in names:
        if spelled(name, found) is None:
            known = f"The {noun}s are {listed(list(found), 20)}." if found else remedy
            raise InputError(
                f"There is no {noun} called {quoted(name)}.{nearest(name, found)} {known}"
            )
    return list(dict.fromkeys(spelled(name, found) or name for name in names)) or list(found)


def _of_run(layout: Layout, kind: Kind) -> dict[str, Given]:
    found: dict[str, Given] = {}
    for i, system, corpus in layout:
        held = corpus.ratings if kind == "rating" else corpus.outside_scores
        for name, column in held.get(system, {}).items():
            cells = found.setdefault(name, Given()).cells
            for j, value in zip(layout.columns[i].tolist(), column, strict=True):
                if value != () and value == value:
                    cells[i, j] = value if isinstance(value, tuple) else (value,)
    return found


def _of_tag(layout: Layout, name: str) -> Given:
    given = Given()
    for i, system, corpus in layout:
        for k, text in enumerate(field_of(corpus, system, name) or ()):
            place = f"{quoted(name)} of {system} in {corpus.cite([k])}"
            if own := numbers_of(raters_in(text), place):
                given.cells[i, int(layout.columns[i][k])] = own
    return given
