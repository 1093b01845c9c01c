"""Comparisons: a winner of two, a best and a worst of several, or a rank for each."""

from collections.abc import Sequence
from typing import Any, Final

from textgauge.errors import InputError, listed, quoted
from textgauge.io import values, vocabulary
from textgauge.io.rows import plain
from textgauge.study.files.columns import MISSING
from textgauge.study.files.rows import Rows
from textgauge.study.judgements import Protocol, Question

_SIDES: Final = (("better", "worse"), ("winner", "loser"), ("chosen", "rejected"))
_CHOICE: Final = ("winner", "preference", "preferred", "choice", "better")
#: The fields that can hold the outcome of a comparison.
COMPARING: Final = (*_CHOICE, "best", "rank")
_TIES: Final = (
    *("tie", "tiebothbad", "draw", "equal", "same", "both", "neither", "bothbad", "bothgood"),
    *("nopreference", "nodifference", "aboutthesame", "equallygood", "equallybad"),
)
#: `none` may as well be a tie, so it is refused.
_UNANSWERED: Final = set(MISSING) - {"none"}
_PLACES: Final = ("a 1 left first", "b 2 right second", "c 3", "d 4", "e 5", "f 6", "g 7", "h 8")


def read_preferences(rows: Rows, names: Sequence[str]) -> bool:
    """Whether the file is one of comparisons. `names` are the ratings that are wanted."""
    columns, records = rows.columns, rows.records
    named = [f for f in filter(None, map(records.find, names)) if plain(f) not in COMPARING]
    numbers = any(map(columns.holds_ratings, named))
    name = names[0] if len(names) == 1 else "preference"

    def has(*names: str) -> bool:
        return all(records.among([own]) for own in names)

    asked = columns.labels(columns.roles.get("question"))

    def add(row: int, protocol: Protocol, ranked: Sequence[tuple[str, int]], of: str = "") -> None:
        systems, ranks = zip(*ranked, strict=True)
        if not all(systems) or len(set(systems)) < max(2, len(systems)):
            raise InputError(
                f"{records.place(row)}: a comparison needs two or more different systems, not "
                f"{listed([quoted(system) for system in systems])}. Mend it."
            )
        question = Question(name=of or asked[row] or name, protocol=protocol)
        rows.add(row, question, systems, rows.rater(row), ranks=ranks)

    if rows.systems is not None:
        if numbers or not has("rank") or "value" in columns.roles or has("ratings"):
            return False
        for row, ranked in _rankings(rows, asked):
            add(row, "ranking", [(rows.system(i)[0], rank) for i, rank in ranked])
            rows.show(row, [(rows.system(i)[0], rows.texts[i]) for i, _ in ranked])
        return True
    shown = _shown(rows)
    if numbers and not shown:
        return False
    if shown and has("best", "worst"):
        ends = [columns.labels(columns.take(end)) for end in ("best", "worst")]
        for i, (own, *chosen) in enumerate(zip(shown, *ends, strict=True)):
            if all(cell.casefold() in _UNANSWERED for cell in chosen):
                continue
            best, worst = (_place(rows, i, own, cell, ties=False) for cell in chosen)
            if best == worst:
                raise InputError(f"{records.place(i)}: the best is also the worst. Mend it.")
            add(i, "best_worst", [(s, 2 - (k == best) + (k == worst)) for k, s in enumerate(own)])
    elif shown and (fields := named or _fields_of_choices(rows, shown)):
        for field in fields:
            columns.used.add(field)
            of = "" if plain(field) in _CHOICE else field
            for i, (own, cell) in enumerate(zip(shown, columns.labels(field), strict=True)):
                if len(own) > 2:
                    raise InputError(
                        f"{records.place(i)}: {quoted(field)} chooses among more than two systems. "
                        "Give a 'best' and a 'worst', or a row with a 'rank' for each system."
                    )
                if cell in own or cell.casefold() not in _UNANSWERED:
                    add(i, "pairwise", _won(own, _place(rows, i, own, cell, ties=True)), of)
    elif sides := next((pair for pair in _SIDES if has(*pair)), None):
        both = zip(*(columns.cells(columns.take(side)) for side in sides), strict=True)
        for i, cells in enumerate(both):
            outputs = [_output(rows.nested(cell, i)) for cell in cells]
            add(i, "pairwise", [(system, k + 1) for k, (system, _) in enumerate(outputs)])
            rows.show(i, outputs)
    elif shown:
        raise InputError(
            f"{records.name} names several systems in a row, but no field says which won. "
            f"{records.contents()} Name it with --rating, or give --field system=NAME."
        )
    elif pair := _two_choices(rows):
        for i, cell in enumerate(columns.labels(columns.take(*_CHOICE))):
            if cell.casefold() not in _UNANSWERED:
                add(i, "pairwise", _won(pair, _place(rows, i, pair, cell, ties=True)))
    else:
        return False
    return True


def _won(systems: Sequence[str], best: int | None) -> list[tuple[str, int]]:
    return [(system, 1 if best in (k, None) else 2) for k, system in enumerate(systems)]


def _fields_of_choices(rows: Rows, shown: Sequence[Sequence[str]]) -> list[str]:
    """The winner, or else a field for each question. Numbers need not be choices."""
    columns = rows.columns
    if field := columns.take(*_CHOICE):
        return [field]

    def chooses(field: str) -> bool:
        cells = zip(shown, columns.labels(field), strict=True)
        fits = [
            cell in own or plain(cell) in _TIES or _position(cell, len(own)) is not None
            for own, cell in cells
            if cell.casefold() not in _UNANSWERED
        ]
        return 2 * sum(fits) > len(fits) and not columns.holds_ratings(field)

    free = [f for f in rows.records.fields if f not in columns.used - {columns.roles.get("value")}]
    return list(filter(chooses, free))


def _two_choices(rows: Rows) -> list[str]:
    """Where no field names the systems, a choice between two words is between two systems."""
    columns = rows.columns
    field = next((f for f in rows.records.among(_CHOICE) if f not in columns.used), None)
    cells = dict.fromkeys(columns.labels(field))
    pair = [c for c in cells if c.casefold() not in _UNANSWERED and plain(c) not in _TIES]
    if field is None or len(pair) != 2 or columns.holds_ratings(field):
        return []
    rows.warnings.append(
        f"{rows.records.name} has no fields for the systems compared, so {quoted(pair[0])} and "
        f"{quoted(pair[1])} in {quoted(field)} were taken to be two systems. If those are places "
        "on the page, add the fields system_a and system_b."
    )
    return pair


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
    chosen = bool(rows.records.among(COMPARING))
    if chosen and (field := columns.take("systems", "models")):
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
        bare = [end for end in place if chosen and not end.isdigit()]
        if not (field := columns.take(*names, *bare)):
            break
        fields.append(field)
    if len(fields) < 2 or (not chosen and any(map(columns.holds_ratings, fields))):
        columns.used -= set(fields)
        return []
    cells = zip(*map(columns.labels, fields), strict=True)
    return [[*own[:2], *filter(None, own[2:])] for own in cells]


def _place(rows: Rows, row: int, systems: Sequence[str], cell: str, *, ties: bool) -> int | None:
    """Which of the systems a cell chooses, by name or by place; None for a tie."""
    position = _position(cell, len(systems))
    if cell in systems:
        note = (
            f"{rows.records.name}: some choices could be a system's name or a place on the page. "
            "They were taken to be names; if they are places, rename the systems."
        )
        if position not in (None, systems.index(cell)) and note not in rows.warnings:
            rows.warnings.append(note)
        return systems.index(cell)
    if position is not None or (ties and plain(cell) in _TIES):
        return position
    raise InputError(
        f"{rows.records.place(row)}: {quoted(cell)} chooses none of "
        f"{listed([quoted(system) for system in systems])}. Write a system's name, or its place "
        f"as a letter{', or tie' * ties}."
    )


def _position(cell: str, size: int) -> int | None:
    word = plain(cell).removesuffix("better").removesuffix("is")
    for stem in ("system", "sys", "model", "output", "response", "text", "option"):
        word = word.removeprefix(stem)
    places = (k for k, place in enumerate(_PLACES[:size]) if word in place.split())
    return None if cell.startswith("-") else next(places, None)


def _output(cell: Any) -> tuple[str, Any]:
    """A system's name alone, or an object with its name and its text."""
    if not isinstance(cell, dict):
        return values.label(cell), None
    own = {plain(key): value for key, value in cell.items()}
    system = next((own[key] for key in vocabulary.ROLES["system"] if key in own), None)
    texts = (own[key] for tier in vocabulary.HYPOTHESIS for key in tier if key in own)
    return values.label(system), next(texts, None)
