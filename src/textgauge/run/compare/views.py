"""A comparison as tables and sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median

from textgauge.errors import counted, listed
from textgauge.results import Cell, Column, Figure, Table
from textgauge.run.compare.records import Findings, Pair, Standing, swapped
from textgauge.run.scored import span
from textgauge.run.scores import metric_column

# With more pairs than this on a metric, the screen shows them only when asked.
_FEW_PAIRS = 10
_TESTS = {"randomization": "paired randomisation tests", "bootstrap": "paired bootstrap tests"}
_CORRECTIONS = {
    "holm": "with Holm's correction within each metric",
    "fdr": "with Benjamini and Hochberg's correction within each metric",
    "none": "not corrected for their number",
}


def for_screen(
    findings: Findings, *, all_pairs: bool = False, difference: float | None = None
) -> list[Table]:
    tables = []
    for key in findings.metrics:
        tables.append(_ranking(findings, key, difference))
        pairs = [pair for pair in findings.pairs[key] if not pair.undefined]
        if pairs and (all_pairs or findings.settings.baseline or len(pairs) <= _FEW_PAIRS):
            tables.append(_pairs(findings, key, difference))
        tables += (_slices(findings, key, name) for name in findings.slices)
    signatures = [metric.signature for metric in findings.metrics.values()]
    hidden = not all_pairs and len(tables) == len(findings.metrics) * (1 + len(findings.slices))
    hint = ["--pairs shows every pair's difference and p-value."] * (
        hidden and len(findings.systems) > 2
    )
    marks = [f"* {_meaning_of_bold(findings)}"] * _has_bold(findings)
    return [*tables, Table([], [], notes=[*marks, method(findings), *hint, *signatures])]


def for_paper(
    findings: Findings, *, all_pairs: bool = False, difference: float | None = None
) -> list[Table]:
    tables = [leaderboard(findings)]
    for key in findings.metrics:
        if all_pairs and findings.pairs[key]:
            tables.append(_pairs(findings, key, difference))
        tables += (_slices(findings, key, name) for name in findings.slices)
    return tables


def as_data(findings: Findings, *, difference: float | None = None) -> Table:
    """A row for each slice, metric and pair; for a lone system, its scores."""
    if not any(findings.pairs.values()):
        return leaderboard(findings)
    parts = [("", "", findings)] + [
        (name, label, part) for name, own in findings.slices.items() for label, part in own.items()
    ]
    header = ["by", "slice", "metric", "first", "second", "segments", "difference", "p_value"]
    header += [
        "adjusted_p_value",
        "verdict",
        "detectable_difference",
        "segments_needed",
        "signature",
    ]
    rows: list[list[Cell]] = [
        [
            *(name, label, key, p.first, p.second, p.segments, _difference(p), p.p_value),
            *(
                p.adjusted_p_value,
                p.verdict,
                p.detectable_difference,
                p.segments_needed(difference),
            ),
            findings.metrics[key].signature,
        ]
        for name, label, part in parts
        for key, pairs in part.pairs.items()
        for p in pairs
    ]
    first = 0 if findings.slices else 2
    return Table([Column(name) for name in header[first:]], [row[first:] for row in rows])


def leaderboard(findings: Findings) -> Table:
    """Every metric's score and interval, with the systems in the order of the first metric."""
    figures = {key: _figures(findings, key) for key in findings.metrics}
    rows: list[list[Cell]] = [
        [system, *(own[system] for own in figures.values())]
        for system in next(iter(figures.values()))
    ]
    columns = [metric_column(key, metric) for key, metric in findings.metrics.items()]
    bold = [f"Bold: {_meaning_of_bold(findings)}"] * _has_bold(findings)
    return Table([Column("system"), *columns], rows, notes=[*bold, method(findings)])


def method(findings: Findings) -> str:
    settings = findings.settings
    text = (
        f"95% bootstrap intervals over {span(findings.units, findings.unit)} "
        f"({settings.samples:,} rounds, seed {settings.seed})."
    )
    pairs = [pair for own in findings.pairs.values() for pair in own if not pair.undefined]
    if not any(s.interval for standings in findings.standings.values() for s in standings):
        return "Intervals and tests are undefined."
    if not pairs:
        return text
    sizes = {s.system: s.segments for s in next(iter(findings.standings.values()))}
    if any(pair.segments < max(sizes[pair.first], sizes[pair.second]) for pair in pairs):
        text += " The systems cover different segments; each test is on those that its pair shares."
    tests = f"Two-sided {_TESTS[settings.test]} at {settings.alpha:g}"
    return f"{text} {tests}, {_CORRECTIONS[settings.correction]}."


def verdicts(findings: Findings, key: str, difference: float | None = None) -> Iterator[str]:
    """What one metric shows, in plain words."""
    pairs = [pair for pair in findings.pairs[key] if not pair.undefined]
    if not pairs:
        if findings.pairs[key]:
            yield f"No verdict. {findings.pairs[key][0].undefined}"
        return
    if (baseline := findings.settings.baseline) is not None:
        for winner, text in (
            (0, "Better than"),
            (1, "Worse than"),
            (2, "Not clearly different from"),
        ):
            if names := [p.first for p in pairs if p.winner == (p.first, p.second, None)[winner]]:
                yield f"{text} {baseline}: {listed(names, 8)}."
    else:
        top = [standing.system for standing in findings.standings[key] if standing.cluster == 1]
        if not top:
            yield (
                "There are no clusters: the systems cover such different segments that their "
                "scores do not rank them. Read the pairs."
            )
        elif len(top) == len(findings.systems):
            yield "No system is clearly better than another."
        elif len(top) > 1:
            yield f"No clear winner among the best: {listed(top, 8)}."
        else:
            wins = sum(pair.winner == top[0] for pair in pairs)
            others = len(findings.systems) - 1
            whom = "every other system" if wins == others else f"{wins} of the other {others}"
            yield f"{top[0]} is better than {whom}."
    if detectable := [pair for pair in pairs if pair.detectable_difference]:
        least = median(pair.detectable_difference or 0 for pair in detectable)
        rough = float(f"{least:.2g}")  # so that 200 is not written as 2e+02
        yield f"This test set can detect a difference of about {rough:g} (80% power, one pair)."
        if difference is not None:
            needed = round(median(pair.segments_needed(difference) or 0 for pair in detectable))
            yield f"A difference of {difference:g} would take about {counted(needed, 'segment')}."


def _has_bold(findings: Findings) -> bool:
    return any(f.bold for key in findings.metrics for f in _figures(findings, key).values())


def _meaning_of_bold(findings: Findings) -> str:
    if findings.settings.baseline is not None:
        return f"significantly better than {findings.settings.baseline}."
    return "the top cluster, within which no two systems differ significantly."


def _figures(findings: Findings, key: str) -> dict[str, Figure]:
    baseline = findings.settings.baseline
    ahead = {pair.winner for pair in findings.pairs[key]} - {baseline} if baseline else set()

    def figure(standing: Standing) -> Figure:
        return Figure(
            standing.score, standing.interval, standing.cluster == 1 or standing.system in ahead
        )

    return {standing.system: figure(standing) for standing in findings.standings[key]}


def _column(findings: Findings, key: str, name: str) -> Column:
    return replace(metric_column(key, findings.metrics[key]), name=name, signature=None)


def _ranking(findings: Findings, key: str, difference: float | None) -> Table:
    figures, standings = _figures(findings, key), findings.standings[key]
    columns = [Column("system"), _column(findings, key, "score [95% interval]")]
    rows: list[list[Cell]] = [[standing.system, figures[standing.system]] for standing in standings]
    if standings[0].cluster is not None:
        columns += [Column("cluster"), Column("beats"), Column("loses to")]
        for row, standing in zip(rows, standings, strict=True):
            own = [
                p
                for p in findings.pairs[key]
                if p.winner and standing.system in (p.first, p.second)
            ]
            wins = sum(pair.winner == standing.system for pair in own)
            row += [standing.cluster, wins, len(own) - wins]
    return Table(columns, rows, title=key, notes=list(verdicts(findings, key, difference)))


def _difference(pair: Pair) -> Cell:
    return None if pair.difference is None else Figure(pair.difference, pair.interval)


def _in_rank_order(findings: Findings, key: str) -> Sequence[Pair]:
    rank = {standing.system: i for i, standing in enumerate(findings.standings[key])}
    pairs = findings.pairs[key]
    if findings.settings.baseline is None:
        pairs = [p if rank[p.first] < rank[p.second] else swapped(p) for p in pairs]
    return sorted(pairs, key=lambda pair: (rank[pair.first], rank[pair.second]))


def _pairs(findings: Findings, key: str, difference: float | None) -> Table:
    # Enough places that the least p-value does not print as 0.
    places = len(str(findings.settings.samples - 1))
    columns = [Column("system"), Column("against")]
    columns += [replace(_column(findings, key, "difference [95% interval]"), better=None)]
    columns += [Column("p", places), Column("adjusted p", places), Column("verdict")]
    rows: list[list[Cell]] = [
        [p.first, p.second, _difference(p), p.p_value, p.adjusted_p_value, p.verdict]
        + [p.segments_needed(difference)] * (difference is not None)
        for p in _in_rank_order(findings, key)
    ]
    columns += [Column("segments needed")] * (difference is not None)
    return Table(columns, rows, title=f"{key}, pair by pair")


def _slices(findings: Findings, key: str, name: str) -> Table:
    parts = findings.slices[name]
    figures = [_figures(part, key) for part in parts.values()]
    rows: list[list[Cell]] = [
        [
            s.system,
            *(
                replace(own[s.system], interval=None) if s.system in own else None
                for own in figures
            ),
        ]
        for s in findings.standings[key]
    ]
    sizes: list[Cell] = [max(s.segments for s in part.standings[key]) for part in parts.values()]
    columns = [replace(_column(findings, key, label), better=None) for label in parts]
    return Table(
        [Column("system"), *columns],
        [*rows, ["(segments)", *sizes]],
        title=f"{key} by {name}",
        notes=[
            "Each slice is tested on its own, so among many slices some differences are chance."
        ],
    )
