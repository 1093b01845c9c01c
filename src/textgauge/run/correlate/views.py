"""Correlations as tables."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace

from textgauge.errors import listed
from textgauge.results import Cell, Column, Figure, Table
from textgauge.run.correlate.records import ALPHA, LEVELS, Correlation, Findings, MetricPair
from textgauge.stats.correlation import COEFFICIENTS

_WIDTH = 120
_HEADINGS = {
    "pearson": "Pearson",
    "spearman": "Spearman",
    "kendall": "Kendall b",
    "kendall_c": "Kendall c",
}
_TESTS = {
    "bootstrap": "paired bootstrap",
    "williams": "Williams's test",
    "permutation": "permutation test",
}


def for_screen(findings: Findings, *, all_pairs: bool = False) -> list[Table]:
    tables = []
    for title, entries, pairs in _blocks(findings):
        tables.append(replace(_coefficients(findings, entries), title=title))
        tables += _extras(findings, entries)
        tables[-1] = replace(tables[-1], notes=[*_verdicts(findings, entries, pairs)])
        tables += [_pairs(pairs)] if all_pairs and pairs else []
    tables.append(Table([], [], notes=[*_method(findings)]))
    tables = [replace(table, notes=_wrapped(table.notes)) for table in tables]
    tables[-1] = replace(tables[-1], notes=[*tables[-1].notes, *_signatures(findings)])
    return tables


def for_paper(findings: Findings, *, all_pairs: bool = False) -> list[Table]:
    tables, notes = [], [*_method(findings), *_signatures(findings)]
    for title, entries, pairs in _blocks(findings):
        tables.append(replace(_coefficients(findings, entries), title=title, notes=notes))
        tables += _extras(findings, entries)
        tables += [_pairs(pairs)] if all_pairs and pairs else []
    return tables


def as_data(findings: Findings) -> Table:
    """A row for each entry."""
    rows = []
    for c in findings.correlations:
        row: dict[str, Cell] = {"metric": c.metric, "rating": c.rating, "level": c.level}
        row |= {"group": c.group, "n": c.n}
        row |= {name: _coefficient(findings, c, name) for name in COEFFICIENTS}
        row |= {f"{name}_by_system": (c.by_system or {}).get(name) for name in COEFFICIENTS}
        row |= {"accuracy": c.accuracy, "calibrated_accuracy": c.calibrated_accuracy}
        row |= {"epsilon": c.epsilon, "soft_accuracy": c.soft_accuracy, "darr_tau": _tau(c)}
        rows.append(row | {"reason": c.reason, "signature": findings.signatures[c.metric]})
    return Table([Column(name) for name in rows[0]], [list(row.values()) for row in rows])


def _blocks(findings: Findings) -> Iterator[tuple[str, list[Correlation], list[MetricPair]]]:
    blocks: dict[tuple[str, str | None], tuple[list[Correlation], list[MetricPair]]] = {}
    for entry in findings.correlations:
        blocks.setdefault((entry.rating, entry.group), ([], []))[0].append(entry)
    for pair in findings.pairs:
        blocks[pair.rating, pair.group][1].append(pair)
    for (rating, group), (entries, pairs) in blocks.items():
        where = "" if group is None else f", where {findings.settings.by} is {group}"
        yield f"Agreement with {rating}{where}", entries, pairs


def _name(findings: Findings, metric: str) -> str:
    return f"{metric} (lower)" if metric in findings.lower else metric


def _coefficient(findings: Findings, entry: Correlation, name: str) -> Cell:
    value: float | None = getattr(entry, name)
    chosen = value is not None and name == findings.settings.coefficient
    return Figure(value, entry.interval) if chosen and value is not None else value


def _tau(entry: Correlation) -> Cell:
    darr = entry.darr
    return None if darr is None or darr.tau is None else Figure(darr.tau, darr.interval)


def _darr_cells(entry: Correlation) -> list[Cell]:
    darr = entry.darr
    return [_tau(entry), darr.concordant, darr.discordant] if darr else [None] * 3


_DARR = (Column("DARR tau", 4), Column("concordant"), Column("discordant"))


def _coefficients(findings: Findings, entries: Sequence[Correlation]) -> Table:
    if findings.preferences:
        columns = [Column("metric"), Column("inputs"), Column("DARR tau", 6, 4), *_DARR[1:]]
        return Table(columns, [[c.metric, c.n, *_darr_cells(c)] for c in entries])
    shown = {c.level for c in entries if c.pearson is not None or c.accuracy is not None}
    rows: list[list[Cell]] = [
        [
            *(c.level, _name(findings, c.metric), c.n),
            *(_coefficient(findings, c, name) for name in COEFFICIENTS),
            c.accuracy,
        ]
        for c in entries
        if c.level in (shown or LEVELS)
    ]
    return Table([*map(Column, ("level", "metric", "n", *_HEADINGS.values(), "accuracy"))], rows)


def _extras(findings: Findings, entries: Sequence[Correlation]) -> list[Table]:
    """What was asked for beyond the coefficients, with a row for each metric."""
    settings, tables = findings.settings, []
    at = {(c.metric, c.level): c for c in entries}
    if settings.darr is not None:
        rows = [[name, *_darr_cells(at[name, "item"])] for name in findings.signatures]
        tables.append(Table([Column("metric"), *_DARR], rows))
    if settings.accuracies:
        headings = ["metric", "calibrated, segment", "epsilon", "calibrated, item", "epsilon"]
        headings += ["soft, system", f"{_HEADINGS[settings.coefficient]} within systems"]
        rows = []
        for name in findings.signatures:
            flat, item, system = (at[name, level] for level in LEVELS)
            calibrated = (flat.calibrated_accuracy, flat.epsilon)
            calibrated_item = (item.calibrated_accuracy, item.epsilon)
            within = (flat.by_system or {}).get(settings.coefficient)
            rows.append([name, *calibrated, *calibrated_item, system.soft_accuracy, within])
        tables.append(Table([*map(Column, headings)], rows))
    return tables


def _p(value: float | None) -> Cell:
    return "<0.0001" if value is not None and value < 0.0001 else value


def _pairs(pairs: Sequence[MetricPair]) -> Table:
    columns = [*map(Column, ("level", "first", "second", "difference"))]
    columns += [Column("p", 4), Column("adjusted p", 4), Column("test"), Column("verdict")]
    rows: list[list[Cell]] = [
        [
            *(p.level, p.first, p.second, p.difference, _p(p.p_value), _p(p.adjusted_p_value)),
            p.test,
            p.reason or ("first is better" if p.significant else "no clear difference"),
        ]
        for p in pairs
    ]
    return Table(columns, rows)


def _verdicts(
    findings: Findings, entries: Sequence[Correlation], pairs: Sequence[MetricPair]
) -> Iterator[str]:
    for level in LEVELS:
        reasons = dict.fromkeys(
            c.reason for c in entries if c.level == level and c.pearson is None and c.reason
        )
        if reasons and not findings.preferences:
            yield f"Undefined at {level} level: {'; '.join(reasons)}."
        tested = [pair for pair in pairs if pair.level == level and pair.p_value is not None]
        if not tested:
            continue
        leads = [pair.first for pair in tested]
        best = max(leads, key=leads.count)
        beaten = [pair.second for pair in tested if pair.first == best and pair.significant]
        close = [pair.second for pair in tested if pair.first == best and not pair.significant]
        ahead = [pair.first for pair in tested if pair.second == best and pair.significant]
        close += [pair.first for pair in tested if pair.second == best and not pair.significant]
        parts = [f"agrees better than {listed(beaten, 20)}"] if beaten else []
        parts += [f"cannot be told from {listed(close, 20)}"] if close else []
        parts += [f"agrees worse than {listed(ahead, 20)}"] if ahead else []
        lead = "" if findings.preferences else f"At {level} level "
        yield f"{lead}{best} {', and '.join(parts)} ({_TESTS[tested[0].test]})."


def _method(findings: Findings) -> Iterator[str]:
    settings = findings.settings
    rounds = f"{settings.samples:,} rounds, seed {settings.seed}"
    units = sorted({f"{c.unit}s" for c in findings.correlations if c.unit}) or ["items"]
    drawn = ", or where those are few, ".join(units)
    if findings.preferences:
        drawn = drawn.replace("items", "inputs")
        yield f"A metric's tie is discordant. The 95% intervals resample {drawn} ({rounds})."
    else:
        rating = {
            "mean": "An output's rating is the mean of its raters'.",
            "median": "An output's rating is the median of its raters'.",
            "each": "Each judgement is a point of its own, except at system level.",
        }[settings.raters]
        score = "corpus score" if settings.system_score == "corpus" else "mean segment score"
        yield (
            f"segment: all outputs together. item: among the outputs of one {settings.item or 'id'}"
            f", then averaged. system: each system's {score} against its mean rating. {rating}"
        )
        yield (
            f"The 95% intervals resample whole {drawn} ({rounds}); at system level they are "
            "Fisher's. Accuracy is the share of pairs that the metric orders or ties as people do."
        )
        if findings.lower:
            yield (
                f"Lower is better for {listed(findings.lower, 20)}, so agreement shows as a "
                "negative coefficient. Accuracies, DARR and tests allow for that."
            )
    if findings.pairs:
        what = "tau" if findings.preferences else _HEADINGS[settings.coefficient]
        yield f"Tests of {what} are two-sided at {ALPHA}, with Holm's correction."


def _signatures(findings: Findings) -> list[str]:
    return [signature for signature in findings.signatures.values() if signature]


def _wrapped(notes: Sequence[str]) -> list[str]:
    return [line for note in notes for line in textwrap.wrap(note, _WIDTH, subsequent_indent="  ")]
