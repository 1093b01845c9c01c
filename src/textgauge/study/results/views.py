"""The results of a study as tables."""

import math
from collections.abc import Iterator, Sequence
from typing import Final

from textgauge.errors import counted, listed
from textgauge.results import Cell, Column, Figure, Table
from textgauge.study.judgements import COMPARATIVE
from textgauge.study.results.agreement import NAMES
from textgauge.study.results.methods import CORRECTIONS, describe, sampled
from textgauge.study.results.records import Basis, Findings, Outcome, Standing

#: More raters than this are listed only if asked for, or if something is amiss with them.
_MOST_RATERS: Final = 12
_MEANINGS: Final = {
    "mqm": "The score is minus the MQM penalty, so 0 is flawless.",
    "pyramid": "The score is the share of content units present.",
}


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
    header = [
        "rating",
        "system",
        "mean",
        "median",
        "z",
        "strength",
        "cluster",
        "outputs",
        "ratings",
    ]
    rows: list[list[Cell]] = [
        [
            *(name, s.system, _figure(o, s, "mean"), s.median),
            *(_figure(o, s, "z"), _figure(o, s, "strength"), s.cluster, s.outputs, s.ratings),
        ]
        for name, o in findings.outcomes.items()
        for s in o.standings
    ]
    tested: list[list[Cell]] = [
        [
            name,
            p.first,
            p.second,
            Figure(p.difference, p.interval),
            p.p_value,
            p.adjusted_p_value,
            p.winner,
        ]
        for name, o in findings.outcomes.items()
        for p in o.pairs
    ]
    of_pairs = ["rating", "first", "second", "difference", "p_value", "adjusted_p_value", "winner"]
    systems = Table([Column(name) for name in header], rows)
    differences = Table([Column(name) for name in of_pairs], tested)
    people = raters(findings, everyone=True)
    tables = [systems, differences, agreement(findings), people]
    first = differences if all_pairs else people if all_raters and people else systems
    return [first, *(table for table in tables if table and table is not first)]


_BOLD: Final = "Bold: the top cluster, within which no two systems differ significantly."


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
    better = "higher" if outcome.question.higher_is_better else "lower"
    return Column(name, 3 - large, 2 - large, better)  # type: ignore[arg-type]


def ranking(outcome: Outcome) -> Table:
    own, protocol = outcome.standings, outcome.question.protocol
    columns: list[tuple[Column, Sequence[Cell]]] = [(Column("system"), [s.system for s in own])]
    bases: dict[Basis, None] = dict.fromkeys([outcome.basis, "mean"])
    for basis in bases:
        name: str = "wins" if basis == "mean" and protocol in COMPARATIVE else basis
        figures = [_figure(outcome, s, basis) for s in own]
        columns.append((_column(outcome, basis, f"{name} [95% interval]"), figures))
    if outcome.unbounded:
        columns.append((Column("median", 2), [s.median for s in own]))
    if outcome.basis == "mean" and min(outcome.raters, len(own)) > 1 and own[0].z is not None:
        columns.append((Column("z", 3, 2), [s.z for s in own]))
    if own[0].majority is not None and any(s.ratings > s.outputs for s in own):
        columns.append((Column("by majority", 3, 2), [s.majority for s in own]))
    for severity in sorted({severity for s in own for severity in s.errors}):
        columns.append((Column(severity, 2), [s.errors.get(severity, 0.0) for s in own]))
    if any(s.cluster for s in own):
        won = [(p.first, p.second) for p in outcome.pairs if p.winner]
        columns.append((Column("cluster"), [s.cluster for s in own]))
        for k, name in enumerate(("beats", "loses to")):
            columns.append((Column(name), [sum(p[k] == s.system for p in won) for s in own]))
    columns.append((Column("outputs"), [s.outputs for s in own]))
    columns.append((Column("ratings"), [s.ratings for s in own]))
    rows = list(zip(*(cells for _, cells in columns), strict=True))
    notes = [*_verdict(outcome), *filter(None, [_MEANINGS.get(protocol)])]
    notes += ["Errors are counted per output."] * any(s.errors for s in own)
    return Table([column for column, _ in columns], rows, outcome.question.name, notes)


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
        [
            *(p.first, p.second, Figure(p.difference, p.interval), p.p_value, p.adjusted_p_value),
            "untested" if p.p_value is None else "better" if p.winner else "unclear",
        ]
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

    columns: list[tuple[Column, Sequence[Cell]]] = [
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
    rows = list(zip(*(cells for _, cells in columns), strict=True))
    flagged = sum(bool(q.flags) for q in findings.raters)
    note = f"{flagged} of {counted(len(findings.raters), 'rater')} have flags; see --all-raters."
    return Table([column for column, _ in columns], rows, "Raters", [note] * (not everyone))
