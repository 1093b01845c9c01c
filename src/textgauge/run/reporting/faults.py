"""The worst hallucinations and omissions, as `explain` ranks them."""

from collections.abc import Sequence

import regex

from textgauge.explanation import Marked, Span
from textgauge.report.content import Fault, Faults
from textgauge.results import Column, Table
from textgauge.run.explain.explained import findings_of
from textgauge.run.explain.procedure import Request, explain
from textgauge.run.explain.records import Case, Rank
from textgauge.run.scored import Scored

_SHOWN = 5
_KINDS: tuple[Rank, ...] = ("hallucinations", "omissions")
_SPACED_LETTER = r"[\p{L}--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]"


def faults_of(scored: Scored, key: str, threads: int | None) -> Faults | None:
    """None unless every segment has a table and a reference."""
    if not all(c.tables and c.references and c.references.counts.all() for c in scored.corpora):
        return None
    # For a metric that reads tables, one pass without a rank finds both kinds.
    ranks: Sequence[Rank | None] = (None,) if "tables" in scored.metrics[key].requires else _KINDS
    found = [
        findings_of(explain(scored, Request(key, None, None, None, _SHOWN, rank, threads)))
        for rank in ranks
    ]
    invented, omitted = (
        [_fault(scored, case) for own in found for case in own.cases if case.reason == kind]
        for kind in _KINDS
    )
    header = "system", "outputs", "with a likely hallucination", "with a likely omission"
    rows = [(t.system, t.segments, t.hallucinations, t.omissions) for t in found[0].tallies]
    return Faults(invented, omitted, Table([Column(name) for name in header], rows))


def _fault(scored: Scored, case: Case) -> Fault:
    tables = scored.corpus_of[case.system].tables
    assert tables is not None
    assert case.faults is not None
    return Fault(
        case.system,
        case.id or str(case.segment),
        _marking(case.explanation.hypothesis.text, case.faults.invented),
        [(record, record in case.faults.omitted) for record in tables[case.segment - 1]],
    )


def _marking(text: str, words: Sequence[str]) -> Marked:
    """The text with these words marked, but not where they are part of a longer word or number."""
    if not words:
        return Marked(text)
    edge = rf"(?!(?<={_SPACED_LETTER}){_SPACED_LETTER}|(?<=\d)\d)"
    found = regex.finditer(rf"(?V1){edge}\L<words>{edge}", text, words=words)
    return Marked(text, tuple(Span(*each.span(), "unsupported") for each in found))
