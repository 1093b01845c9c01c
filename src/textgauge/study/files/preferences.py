"""Comparisons: a winner of two, a best and a worst of several, or a rank for each."""

from collections.abc import Sequence
from typing import Any, Final

from textgauge.errors import InputError, listed, quoted
from textgauge.io import values, vocabulary
from textgauge.io.rows import plain
from textgauge.study.files.rows import Rows
from textgauge.study.judgements import Protocol, Question

_SIDES: Final = (("better", "worse"), ("winner", "loser"), ("chosen", "rejected"))
_CHOICE: Final = ("winner", "preference", "preferred", "choice", "better")
#: The fields that can hold the outcome of a comparison.
COMPARING: Final = (*_CHOICE, "best", "rank")
_TIES: Final = ("tie", "tiebothbad", "draw", "equal", "same", "both", "neither", "bothbad")
_PLACES: Final = ("a 1 left first", "b 2 right second", "c 3", "d 4", "e 5", "f 6", "g 7", "h 8")


def read_preferences(rows: Rows, name: str | None) -> bool:
    """Whether the file is one of comparisons. `name` is theirs if the rows give none."""
    columns, records = rows.columns, rows.records

    def has(*names: str) -> bool:
        return all(records.among([own]) for own in names)

    asked = columns.labels(columns.roles.get("question"))

    def add(row: int, protocol: Protocol, ranked: Sequence[tuple[str, int]]) -> None:
        systems, ranks = zip(*ranked, strict=True)
        if not all(systems) or len(set(systems)) < max(2, len(systems)):
            raise InputError(
                f"{records.place(row)}: a comparison needs two or more different systems, not "
                f"{listed([quoted(system) for system in systems])}. Mend it."
            )
        question = Question(name=asked[row] or name or "preference", protocol=protocol)
        rows.add(row, question, systems, rows.rater(row), ranks=ranks)

    if rows.systems is not None:
        if not has("rank") or "value" in columns.roles or has("ratings"):
            return False
        for row, ranked in _rankings(rows, asked):
            add(row, "ranking", [(rows.system(i)[0], rank) for i, rank in ranked])
            rows.show(row, [(rows.system(i)[0], rows.texts[i]) for i, _ in ranked])
        return True
    shown = _shown(rows) if records.among(COMPARING) else []
    if shown and has("best", "worst"):
        ends = [columns.labels(columns.take(end)) for end in ("best", "worst")]
        for i, (own, *chosen) in enumerate(zip(shown, *ends, strict=True)):
            best, worst = (_place(rows, i, own, cell, ties=False) for cell in chosen)
            if best == worst:
                raise InputError(f"{records.place(i)}: the best is also the worst. Mend it.")
            add(i, "best_worst", [(s, 2 - (k == best) + (k == worst)) for k, s in enumerate(own)])
    elif shown and (field := columns.take(*_CHOICE)):
        for i, (own, cell) in enumerate(zip(shown, columns.labels(field), strict=True)):
            if len(own) > 2:
                raise InputError(
                    f"{records.place(i)}: {quoted(field)} chooses among more than two systems. "
                    "Give a 'best' and a 'worst', or a row with a 'rank' for each system."
                )
            if cell:
                best = _place(rows, i, own, cell, ties=True)
                add(i, "pairwise", [(s, 1 if best in (k, None) else 2) for k, s in enumerate(own)])
    elif sides := next((pair for pair in _SIDES if has(*pair)), None):
        both = zip(*(columns.cells(columns.take(side)) for side in sides), strict=True)
        for i, cells in enumerate(both):
            outputs = [_output(rows.nested(cell, i)) for cell in cells]
            add(i, "pairwise", [(system, k + 1) for k, (system, _) in enumerate(outputs)])
            rows.show(i, outputs)
    else:
        return False
    return True


def _rankings(rows: Rows, asked: Sequence[str]) -> list[tuple[int, list[tuple[int, int]]]]:
    """A rater's rows about one item are a ranking, until a system comes up again."""
    field = rows.columns.take("rank") or ""
    groups: dict[tuple[object, ...], list[dict[tuple[str, ...], tuple[int, float]]]] = {}
    for i, cell in enumerate(rows.columns.cells(field)):
        if (rank := rows.columns.number(cell, i, field)) is not None:
            own = groups.setdefault((rows.items[i], rows.rater(i), asked[i]), [{}])
            if rows.system(i) in own[-1]:
                own.append({})
            own[-1][rows.system(i)] = i, rank
    found = []
    for ranked in (list(group.values()) for own in groups.values() for group in own):
        places = [(i, 1 + sum(other < rank for _, other in ranked)) for i, rank in ranked]
        found.append((ranked[0][0], places))
    return found


def _shown(rows: Rows) -> list[list[str]]:
    """Each row's systems, from a list or from fields such as system_a and system_b."""
    columns = rows.columns
    if field := columns.take("systems", "models"):
        lists = (rows.nested(cell, i) for i, cell in enumerate(columns.cells(field)))
        return [[*map(values.label, own if isinstance(own, list) else [own])] for own in lists]
    fields = []
    for place in map(str.split, _PLACES):
        names = [
            name
            for end in place
            for stem in ("system", "sys", "model")
            for name in (stem + end, end + stem)
        ]
        if not (field := columns.take(*names, *(end for end in place if not end.isdigit()))):
            break
        fields.append(field)
    if len(fields) < 2:
        columns.used -= set(fields)
        return []
    cells = zip(*map(columns.labels, fields), strict=True)
    return [[*own[:2], *filter(None, own[2:])] for own in cells]


def _place(rows: Rows, row: int, systems: Sequence[str], cell: str, *, ties: bool) -> int | None:
    """Which of the systems a cell chooses, by name or by place; None for a tie."""
    if cell in systems:
        return systems.index(cell)
    word = plain(cell)
    for stem in ("system", "sys", "model", "output", "response"):
        word = word.removeprefix(stem)
    for k, place in enumerate(_PLACES[: len(systems)]):
        if word in place.split() and not cell.startswith("-"):
            return k
    if ties and word in _TIES:
        return None
    raise InputError(
        f"{rows.records.place(row)}: {quoted(cell)} chooses none of "
        f"{listed([quoted(system) for system in systems])}. Write a system's name, or its place "
        f"as a letter{', or tie' * ties}."
    )


def _output(cell: Any) -> tuple[str, Any]:
    """A system's name alone, or an object with its name and its text."""
    if not isinstance(cell, dict):
        return values.label(cell), None
    own = {plain(key): value for key, value in cell.items()}
    system = next((own[key] for key in vocabulary.ROLES["system"] if key in own), None)
    texts = (own[key] for tier in vocabulary.HYPOTHESIS for key in tier if key in own)
    return values.label(system), next(texts, None)
