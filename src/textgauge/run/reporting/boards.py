"""A comparison, as the report shows it."""

from dataclasses import replace

from textgauge.report.content import Board, Contest, Entry, Outcome, Slice
from textgauge.results import Figure
from textgauge.run.compare import views
from textgauge.run.compare.records import Findings, Pair, swapped
from textgauge.run.compare.slices import LENGTH, tag_names
from textgauge.run.scored import Scored, span
from textgauge.run.scores import metric_column

_FEW_VALUES = 10


def natural_slices(scored: Scored) -> list[str]:
    """Length, where it is known and varies, and the tags that have a few values."""

    def values(name: str) -> set[str]:
        return {value for corpus in scored.corpora for value in corpus.tags.get(name, ("",))}

    segments = max(len(corpus) for corpus in scored.corpora)
    most = min(_FEW_VALUES, segments // 2)
    tags = [name for name in tag_names(scored) if 1 < len(values(name)) <= most]
    measurable = all(corpus.references or corpus.sources for corpus in scored.corpora)
    by_length = measurable and segments >= 8 and LENGTH not in tag_names(scored)
    return [LENGTH] * by_length + tags


def board_of(findings: Findings, key: str) -> Board:
    figures = _figures(findings, key)
    tested = [pair for pair in findings.pairs[key] if pair.adjusted_p_value is not None]
    tables = views.for_paper(_only(findings, key), all_pairs=True)
    return Board(
        metric_column(key, findings.metrics[key]),
        [
            Entry(s.system, figures[s.system], s.cluster, s.segments)
            for s in findings.standings[key]
        ],
        list(views.verdicts(findings, key)),
        {(p.first, p.second): _contest(p) for pair in tested for p in (pair, swapped(pair))},
        tables[1] if tested else None,
        {
            name: [
                Slice(label, _extent(part, key), _figures(part, key))
                for label, part in parts.items()
            ]
            for name, parts in findings.slices.items()
        },
    )


def _extent(findings: Findings, key: str) -> str:
    return span([standing.segments for standing in findings.standings[key]], "segment")


def _only(findings: Findings, key: str) -> Findings:
    return replace(findings, metrics={key: findings.metrics[key]}, slices={})


def _figures(findings: Findings, key: str) -> dict[str, Figure]:
    rows = views.leaderboard(_only(findings, key)).rows
    return {str(system): figure for system, figure in rows if isinstance(figure, Figure)}


def _contest(pair: Pair) -> Contest:
    assert pair.difference is not None
    assert pair.adjusted_p_value is not None
    outcomes: dict[str | None, Outcome] = {pair.first: "better", pair.second: "worse"}
    return Contest(pair.difference, pair.adjusted_p_value, outcomes.get(pair.winner, "unclear"))
