"""The results of a study as tables."""

import math
from collections.abc import Iterator, Sequence
from typing import Final

from textgauge.errors import counted, listed
from textgauge.results import Cell, Column, Figure, Table
from textgauge.study.judgements import COMPARATIVE
from textgauge.study.results.agreement import NAMES
from textgauge.study.results.methods import CORRECTIONS, describe, sampled
from textgauge.study.results.records import Basis, Difference, Findings, Outcome, Standing

#: More raters than this are listed only if asked for, or if something is amiss with them.
_MOST_RATERS: Final = 12
_BOLD: Final = "Bold: the top cluster, within which no two systems differ significantly."
_MEANINGS: Final = {
    "mqm": "The score is minus the MQM penalty, so 0 is flawless.",
    "pyramid": "The score is the share of content units present.",
}

#: A column with its cells.
_Filled = tuple[Column, Sequence[Cell]]


def for_screen(
    findings: Findings, *, all_pairs: bool = False, all_raters: bool = False
) -> list[Table]:
    tables = []
    for outcome in findings.outcomes.values():
        tables += [ranking(outcome), *([pairs(outcome)] if all_pairs and outcome.pairs else [])]
    tables += filter(None, [agreement(findings), raters(findings, everyone=all_raters)])
    return [*tables, Table([], [], notes=[method(findings)])]


def for_paper(
    findings: Findings, *, all_pairs: bool = False, all_raters: bool = False
) -> list[Table]:
    """The first table has the description of the study as its caption."""
    outcomes = list(findings.outcomes.values())
    figures = [{s.system: _figure(o, s, o.basis) for s in o.standings} for o in outcomes]
    systems = dict.fromkeys(system for own in figures for system in own)
    suffix = {"mean": "", "z": " (z)", "strength": " (strength)"}
    columns = [_column(o, o.basis, o.question.name + suffix[o.basis]) for o in outcomes]
    rows: list[list[Cell]] = [[s, *(own.get(s) for own in figures)] for s in systems]
    notes = [_BOLD] * any(figure.bold for own in figures for figure in own.values())
    board = Table(
        [Column("system"), *columns], rows, "Human evaluation", [*notes, describe(findings)]
    )
    more = [agreement(findings), raters(findings, everyone=True) if all_raters else None]
    return [board, *(pairs(o) for o in outcomes if all_pairs and o.pairs), *filter(None, more)]


def as_data(
    findings: Findings, *, all_pairs: bool = False, all_raters: bool = False
) -> list[Table]:
    """CSV holds only the first: the pairs or the raters if they were asked for."""
    systems, differences = _all_standings(findings), _all_pairs(findings)
    people = raters(findings, everyone=True)
    tables = [systems, differences, agreement(findings), people]
    first = differences if all_pairs else people if all_raters and people else systems
    return [first, *(table for table in tables if table and table is not first)]


def _all_standings(findings: Findings) -> Table:
    header = "rating system mean median z strength cluster outputs ratings"
    rows: list[list[Cell]] = [
        [
            *(name, s.system, _figure(o, s, "mean"), s.median),
            *(_figure(o, s, "z"), _figure(o, s, "strength"), s.cluster, s.outputs, s.ratings),
        ]
        for name, o in findings.outcomes.items()
        for s in o.standings
    ]
    return Table([Column(name) for name in header.split()], rows)


def _all_pairs(findings: Findings) -> Table:
    header = "rating first second difference p_value adjusted_p_value winner"
    rows: list[list[Cell]] = [
        [name, *_tested(p), p.winner] for name, o in findings.outcomes.items() for p in o.pairs
    ]
    return Table([Column(name) for name in header.split()], rows)


def _tested(pair: Difference) -> list[Cell]:
    figure = Figure(pair.difference, pair.interval)
    return [pair.first, pair.second, figure, pair.p_value, pair.adjusted_p_value]


def method(findings: Findings) -> str:
    settings, outcomes = findings.settings, list(findings.outcomes.values())
    text = f"95% intervals over {sampled(findings)}."
    if not all(outcome.raters for outcome in outcomes):
        text += " Where raters are not named, the intervals cannot allow for them."
    if any(outcome.pairs for outcome in outcomes):
        text += f" Two-sided t-tests at {settings.alpha:g}, {CORRECTIONS[settings.correction]}."
    return text


def _figure(outcome: Outcome, standing: Standing, basis: Basis) -> Figure:
    value = getattr(standing, basis)
    interval = getattr(standing, "interval" if basis == "mean" else f"{basis}_interval")
    best = basis == outcome.basis and standing.cluster == 1
    return Figure(math.nan if value is None else value, interval, best)


def _column(outcome: Outcome, basis: Basis, name: str) -> Column:
    large = basis == "mean" and max(abs(s.mean) for s in outcome.standings) >= 20
    digits = 2 if large else 3
    return Column(
        name, digits, digits - 1, "higher" if outcome.question.higher_is_better else "lower"
    )


def _table(columns: Sequence[_Filled], title: str, notes: Sequence[str]) -> Table:
    rows = list(zip(*(cells for _, cells in columns), strict=True))
    return Table([column for column, _ in columns], rows, title, notes)


def ranking(outcome: Outcome) -> Table:
    notes = [*_verdict(outcome), *filter(None, [_MEANINGS.get(outcome.question.protocol)])]
    if any(standing.errors for standing in outcome.standings):
        notes.append("Errors are counted per output.")
    return _table(list(_ranking_columns(outcome)), outcome.question.name, notes)


def _ranking_columns(outcome: Outcome) -> Iterator[_Filled]:
    own, compared = outcome.standings, outcome.question.protocol in COMPARATIVE
    yield Column("system"), [s.system for s in own]
    bases: dict[Basis, None] = dict.fromkeys([outcome.basis, "mean"])
    for basis in bases:
        name: str = "wins" if basis == "mean" and compared else basis
        figures = [_figure(outcome, s, basis) for s in own]
        yield _column(outcome, basis, f"{name} [95% interval]"), figures
    if outcome.unbounded:
        yield Column("median", 2), [s.median for s in own]
    if outcome.basis == "mean" and min(outcome.raters, len(own)) > 1 and own[0].z is not None:
        yield Column("z", 3, 2), [s.z for s in own]
    if own[0].majority is not None and any(s.ratings > s.outputs for s in own):
        yield Column("by majority", 3, 2), [s.majority for s in own]
    for severity in sorted({severity for s in own for severity in s.errors}):
        yield Column(severity, 2), [s.errors.get(severity, 0.0) for s in own]
    if any(s.cluster for s in own):
        decided = [pair for pair in outcome.pairs if pair.winner]
        yield Column("cluster"), [s.cluster for s in own]
        yield Column("beats"), [sum(p.first == s.system for p in decided) for s in own]
        yield Column("loses to"), [sum(p.second == s.system for p in decided) for s in own]
    yield Column("outputs"), [s.outputs for s in own]
    yield Column("ratings"), [s.ratings for s in own]


def _verdict(outcome: Outcome) -> Iterator[str]:
    ranked = [s.system for s in outcome.standings if s.cluster]
    top = [s.system for s in outcome.standings if s.cluster == 1]
    if len(top) == 1:
        wins, others = sum(p.winner == top[0] for p in outcome.pairs), len(outcome.standings) - 1
        whom = "every other system" if wins == others else f"{wins} of the other {others}"
        yield f"{top[0]} is better than {whom}."
    elif top and top == ranked:
        yield "No system is clearly better than another."
    elif top:
        yield f"No clear winner among the best: {listed(top, 8)}."


def pairs(outcome: Outcome) -> Table:
    columns = [Column("system"), Column("against"), Column("difference [95% interval]", 3, 2)]
    columns += [Column("p", 4), Column("adjusted p", 4), Column("verdict")]
    rows: list[list[Cell]] = [
        [*_tested(p), "untested" if p.p_value is None else "better" if p.winner else "unclear"]
        for p in outcome.pairs
    ]
    return Table(columns, rows, f"{outcome.question.name}, pair by pair")


def agreement(findings: Findings) -> Table | None:
    """With one ICC, of a single rating and of their mean: model 2 if raters are known."""
    own = {n: o.agreement for n, o in findings.outcomes.items() if o.agreement["alpha"].items}
    if not own:
        return None
    model = "2" if all("icc_2_1" in a for a in own.values() if "icc_1_1" in a) else "1"
    keys = [
        k for k in NAMES if any(k in a for a in own.values()) and (k[:3] != "icc" or k[4] == model)
    ]
    names = NAMES | {"alpha": f"alpha ({findings.settings.level})"}
    rows: list[list[Cell]] = [
        [name, *(Figure(a[k].value, a[k].interval) if k in a else None for k in keys)]
        for name, a in own.items()
    ]
    columns = [Column("rating"), *(Column(names[key], 3, 2) for key in keys)]
    return Table(columns, rows, "Agreement between raters")


def raters(findings: Findings, *, everyone: bool) -> Table | None:
    """Columns that nothing measures are left out."""
    everyone = everyone or len(findings.raters) <= _MOST_RATERS
    own = [q for q in findings.raters if everyone or q.flags or q.excluded is not None]
    if not everyone:
        own.sort(key=lambda q: (q.excluded is None, -len(q.flags), -q.pages))
        own = own[: max(_MOST_RATERS, sum(q.excluded is not None for q in own))]
    if not own:
        return None
    checked, (first, *others) = any(q.checks for q in own), findings.outcomes

    def mean(rater: str) -> float | None:
        habit = findings.habits.get(rater, {}).get(first)
        return habit[0] if habit and not others else None

    columns: list[_Filled] = [
        (Column("rater"), [q.rater for q in own]),
        (Column("pages"), [q.pages for q in own]),
        (Column("mean", 2), [mean(q.rater) for q in own]),
        (Column("checks"), [q.checks if checked else None for q in own]),
        (Column("failed"), [q.failed_checks if checked else None for q in own]),
        (Column("consistency", 2), [q.consistency for q in own]),
        (Column("with others", 2), [q.agreement for q in own]),
        (Column("seconds", 1), [q.median_seconds for q in own]),
        (Column("flags"), [", ".join(q.flags) for q in own]),
        (Column("excluded"), ["" if q.excluded is None else q.excluded or "yes" for q in own]),
    ]
    columns = [(column, cells) for column, cells in columns if set(cells) - {None, ""}]
    flagged = sum(bool(q.flags) for q in findings.raters)
    note = f"{flagged} of {counted(len(findings.raters), 'rater')} have flags; see --all-raters."
    return _table(columns, "Raters", [note] * (not everyone))
