"""Joins a sheet's rows to the outputs of a run, by their systems and segments."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from textgauge.errors import InputError, counted, listed, quoted
from textgauge.io.ratings import Judgement, Sheet
from textgauge.run.correlate.layout import Layout
from textgauge.run.scored import segment_names


@dataclass
class Given:
    """One rating or outside score: its numbers for each output, or else for each system."""

    #: By the score table's row and column.
    cells: dict[tuple[int, int], tuple[float, ...]] = field(default_factory=dict)
    systems: dict[int, tuple[float, ...]] = field(default_factory=dict)
    #: Whether its source says so.
    lower_is_better: bool = False


def spelled(name: str, known: Iterable[str]) -> str | None:
    """The known name that is this one in any letter case."""
    alike = [own for own in known if own.casefold() == name.casefold()]
    return name if name in alike else next(iter(alike), None)


def _owners(
    layout: Layout, sheet: Sheet, rows: Sequence[Judgement], warnings: list[str]
) -> dict[str | None, str]:
    """The run's system for each name in the sheet that has one."""
    systems, names = layout.scored.scores, dict.fromkeys(row.system for row in rows)
    if None in names:
        if len(layout.systems) > 1:
            raise InputError(
                f"{sheet.name} does not say which system each number is for. Give a 'system' "
                f"field, or a column or key for each of {listed(layout.systems)}."
            )
        return {None: layout.systems[0]}
    owners: dict[str | None, str] = {name: name for name in names if name and name in systems}
    free = [system for system in systems if system not in owners]
    # WMT numbers its submissions: Online-W.2 is the system Online-W.
    guesses = {
        name: spelled(name, free) or spelled(re.sub(r"\.\d+$", "", name), free)
        for name in names
        if name and name not in owners
    }
    uses = Counter(guesses.values())
    guessed = {name: own for name, own in guesses.items() if own and uses[own] == 1}
    if guessed:
        matches = [f"{quoted(name)} for {own}" for name, own in guessed.items()]
        warnings.append(f"{sheet.name}: systems were matched loosely, taking {listed(matches, 3)}.")
    owners.update(guessed.items())
    if strangers := [quoted(name) for name in names if name not in owners]:
        warnings.append(
            f"{sheet.name} names systems that match no output, which were left out: "
            f"{listed(strangers, 20)}."
        )
    return owners


def joined(layout: Layout, sheet: Sheet, rows: Sequence[Judgement], warnings: list[str]) -> Given:
    owners = _owners(layout, sheet, rows, warnings)
    by_system: dict[str | None, list[Judgement]] = {}
    for row in rows:
        by_system.setdefault(owners.get(row.system), []).append(row)
    lines = {_whole(row.segment) for row in rows}
    from_zero = "0" in lines
    given, lost = Given(), []
    for i, system, corpus in layout:
        own, columns = by_system.get(system, []), layout.columns[i].tolist()
        names: Sequence[str | None] = [row.segment for row in own]
        places = dict(zip(segment_names(corpus), columns, strict=True))
        if None in names:
            if not _in_order(sheet, own, len(corpus), warnings):
                if numbers := tuple(number for row in own for number in row.numbers):
                    given.systems[i] = numbers
                continue
            names = list(places)
        elif own and (sheet.by_line or not corpus.ids):
            places = {str(k): j for k, j in enumerate(columns, start=0 if from_zero else 1)}
            if from_zero:
                warnings.append(f"{sheet.name} has a segment 0, so lines were counted from 0.")
            elif not sheet.by_line and str(len(corpus)) not in lines:
                warnings.append(
                    f"The segments of {sheet.name} were taken to be line numbers from 1, but might "
                    "count from 0. If they do, add 1. A field called 'line' counts from 1."
                )
        names = [name if name in places else _whole(name) for name in names]
        outputs = dict(zip(columns, corpus.systems[system], strict=True))
        _check_texts(sheet, system, outputs, [places.get(n or "") for n in names], own, warnings)
        for name, row in zip(names, own, strict=True):
            if row.numbers and name in places:
                cell = i, places[name]
                given.cells[cell] = given.cells.get(cell, ()) + row.numbers
            elif row.numbers:
                lost.append(f"{system} in segment {quoted(name)}")
    if given.cells and given.systems:
        raise InputError(
            f"{sheet.name} has a number for each output of some systems, but not of "
            f"{listed([layout.systems[i] for i in given.systems])}. Name each number's segment."
        )
    if not given.cells and not given.systems:
        segments = [quoted(name, 30) for name in layout.segments]
        raise InputError(
            f"Nothing in {sheet.name} matches an output. It starts with the system "
            f"{quoted(rows[0].system)} and the segment {quoted(rows[0].segment)}; the outputs have "
            f"the systems {listed(layout.systems)} and the segments {listed(segments)}. "
            "--join names another field for the segment; one called 'line' holds line numbers."
        )
    if lost := list(dict.fromkeys(lost)):
        warnings.append(
            f"{sheet.name} has {counted(len(lost), 'entry', 'entries')} matching no output, which "
            f"were left out: {listed(lost, 20)}. --join names another field for the segment."
        )
    return given


def _whole(name: str | None) -> str | None:
    """pandas writes 7 as 7.0 in a column with gaps."""
    return name and re.sub(r"^(\d+)\.0+$", r"\1", name)


def _check_texts(
    sheet: Sheet,
    system: str,
    outputs: Mapping[int, str],
    places: Sequence[int | None],
    rows: Sequence[Judgement],
    warnings: list[str],
) -> None:
    """Where the sheet repeats the outputs, they show whether its rows were joined rightly."""
    judged = [(j, row.text) for j, row in zip(places, rows, strict=True) if row.text]
    if not judged:
        return
    own = {j: _letters(text) for j, text in outputs.items()}
    wrong = [text for j, text in judged if j is not None and _letters(text) != own[j]]
    known = set(own.values())
    if 2 * sum(_letters(text) in known for text in wrong) > len(judged):
        raise InputError(
            f"The rows of {sheet.name} hold other outputs of {system} than those that they were "
            f"joined to, such as {quoted(wrong[0])}. Give each row its output's 'id' or 'line'."
        )
    if wrong:
        warnings.append(
            f"{sheet.name} has {counted(len(wrong), 'row')} whose text is not that output of "
            f"{system}, such as {quoted(wrong[0])}. Check that the same outputs were judged."
        )


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFC", text).casefold()))


def _in_order(sheet: Sheet, rows: Sequence[Judgement], size: int, warnings: list[str]) -> bool:
    """Whether one system's rows, which name no segment, are its outputs' and not the system's."""
    if rows[0].system is None and len(rows) != size:
        raise InputError(
            f"{sheet.name} has {counted(len(rows), 'row')} for {counted(size, 'segment')}, and no "
            "'id' or 'line' field. Give one row for each segment, or add such a field."
        )
    if (rows[0].system is not None or not sheet.bare) and len(rows) > 1:
        taken = "in the order of its outputs" if len(rows) == size else "to rate it as a whole"
        warnings.append(
            f"{sheet.name} has no 'id' or 'line' field, so each system's rows were taken {taken}. "
            "--join names a field that identifies the segments."
        )
    return len(rows) == size
