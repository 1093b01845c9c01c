"""Comparisons: a winner of two, a best and a worst of several, or a rank for each."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, Final, NamedTuple

from textgauge.errors import InputError, listed, quoted
from textgauge.io import values, vocabulary
from textgauge.io.rows import plain
from textgauge.study.files.choices import (
    CHOICE,
    COMPARING,
    fields_of_choices,
    is_answer,
    place_chosen,
    systems_shown,
    two_choices,
)
from textgauge.study.files.rows import Rows
from textgauge.study.judgements import Protocol, Question

_SIDES: Final = (("better", "worse"), ("winner", "loser"), ("chosen", "rejected"))


class _Comparison(NamedTuple):
    row: int
    protocol: Protocol
    #: Each system and its rank.
    ranked: Sequence[tuple[str, int]]
    #: Each system and its text, where the layout has those.
    outputs: Sequence[tuple[str, Any]] = ()
    #: Where its column names one.
    question: str = ""


def read_preferences(rows: Rows, names: Sequence[str]) -> bool:
    """Whether the file is one of comparisons. `names` are the ratings that are wanted."""
    if (comparisons := _comparisons(rows, names)) is None:
        return False
    asked, unnamed = rows.columns.in_role("question"), names[0] if len(names) == 1 else "preference"
    for row, protocol, ranked, outputs, name in comparisons:
        systems, ranks = zip(*ranked, strict=True)
        if not all(systems) or len(set(systems)) < max(2, len(systems)):
            raise InputError(
                f"{rows.records.place(row)}: a comparison needs two or more different systems, not "
                f"{listed([quoted(system) for system in systems])}. Mend it."
            )
        question = Question(name=name or asked[row] or unnamed, protocol=protocol)
        rows.add(row, question, systems, rows.rater(row), ranks=ranks)
        rows.show(row, outputs)
    return True


def _comparisons(rows: Rows, names: Sequence[str]) -> Iterator[_Comparison] | None:
    """By whichever layout the fields suggest; None if they suggest none."""
    columns, records = rows.columns, rows.records
    named = [f for f in filter(None, map(records.find, names)) if plain(f) not in COMPARING]
    numbers = any(map(columns.holds_ratings, named))

    def has(*names: str) -> bool:
        return all(records.among([own]) for own in names)

    if rows.systems is not None:
        rated = numbers or "value" in columns.roles or has("ratings")
        return _rankings(rows) if has("rank") and not rated else None
    shown = systems_shown(rows)
    if numbers and not shown:
        return None
    if shown and has("best", "worst"):
        return _best_and_worst(rows, shown)
    if shown and (fields := named or fields_of_choices(rows, shown)):
        return _choices(rows, shown, fields)
    if sides := next((pair for pair in _SIDES if has(*pair)), None):
        return _winners_and_losers(rows, sides)
    if shown:
        raise InputError(
            f"{records.name} names several systems in a row, but no field says which won. "
            f"{records.contents()} Name it with --rating, or give --field system=NAME."
        )
    pair = two_choices(rows)
    return _choices_between(rows, pair) if pair else None


def _rankings(rows: Rows) -> Iterator[_Comparison]:
    """A rater's rows about one item are a ranking, until a system comes up again."""
    field, asked = rows.columns.take("rank") or "", rows.columns.in_role("question")
    groups: dict[tuple[object, ...], list[dict[str, tuple[int, float]]]] = {}
    for i, cell in enumerate(rows.columns.cells(field)):
        if (rank := rows.columns.number(cell, i, field)) is not None:
            own = groups.setdefault((rows.items[i], rows.rater(i), asked[i]), [{}])
            if (system := "".join(rows.system(i))) in own[-1]:
                own.append({})
            own[-1][system] = i, rank
    for whole in chain.from_iterable(groups.values()):
        ranking = {system: own for system, own in whole.items() if own[0] not in rows.skipped}
        if len(ranking) < min(2, len(whole)):  # nothing is left to compare
            continue
        members, ranks = zip(*ranking.values(), strict=True)
        places = [1 + sum(other < rank for other in ranks) for rank in ranks]
        outputs = [(system, rows.texts[i]) for system, (i, _) in ranking.items()]
        yield _Comparison(members[0], "ranking", list(zip(ranking, places, strict=True)), outputs)


def _best_and_worst(rows: Rows, shown: Sequence[Sequence[str]]) -> Iterator[_Comparison]:
    ends = [rows.columns.labels(rows.columns.take(end)) for end in ("best", "worst")]
    for i, (systems, *chosen) in enumerate(zip(shown, *ends, strict=True)):
        if not any(map(is_answer, chosen)):
            continue
        best, worst = (place_chosen(rows, i, systems, cell, ties=False) for cell in chosen)
        if best == worst:
            raise InputError(f"{rows.records.place(i)}: the best is also the worst. Mend it.")
        ranked = [(system, 2 - (k == best) + (k == worst)) for k, system in enumerate(systems)]
        yield _Comparison(i, "best_worst", ranked)


def _choices(
    rows: Rows, shown: Sequence[Sequence[str]], fields: Sequence[str]
) -> Iterator[_Comparison]:
    for field in fields:
        rows.columns.used.add(field)
        question = "" if plain(field) in CHOICE else field
        for i, (systems, cell) in enumerate(zip(shown, rows.columns.labels(field), strict=True)):
            if len(systems) > 2:
                raise InputError(
                    f"{rows.records.place(i)}: {quoted(field)} chooses among more than two "
                    "systems. Give a 'best' and a 'worst', or a row with a 'rank' for each system."
                )
            if cell in systems or is_answer(cell):
                yield _Comparison(i, "pairwise", _won(rows, i, systems, cell), question=question)


def _choices_between(rows: Rows, pair: Sequence[str]) -> Iterator[_Comparison]:
    for i, cell in enumerate(rows.columns.labels(rows.columns.take(*CHOICE))):
        if is_answer(cell):
            yield _Comparison(i, "pairwise", _won(rows, i, pair, cell))


def _winners_and_losers(rows: Rows, sides: Sequence[str]) -> Iterator[_Comparison]:
    both = zip(*(rows.columns.cells(rows.columns.take(side)) for side in sides), strict=True)
    for i, cells in enumerate(both):
        winner, loser = (_output(rows.columns.nested(cell, i)) for cell in cells)
        yield _Comparison(i, "pairwise", [(winner[0], 1), (loser[0], 2)], [winner, loser])


def _won(rows: Rows, row: int, systems: Sequence[str], cell: str) -> list[tuple[str, int]]:
    best = place_chosen(rows, row, systems, cell, ties=True)
    return [(system, 1 if best in (k, None) else 2) for k, system in enumerate(systems)]


def _output(cell: Any) -> tuple[str, Any]:
    """A system's name alone, or an object with its name and its text."""
    if not isinstance(cell, dict):
        return values.label(cell), None
    own = {plain(key): value for key, value in cell.items()}
    system = next((own[key] for key in vocabulary.ROLES["system"] if key in own), None)
    texts = (own[key] for tier in vocabulary.HYPOTHESIS for key in tier if key in own)
    return values.label(system), next(texts, None)
