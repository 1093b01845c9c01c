"""The worst hallucinations and omissions, as `explain` ranks them."""

from collections.abc import Sequence
from dataclasses import astuple

import regex

from textgauge.explanation import Marked, Span
from textgauge.report.content import Fault, Faults
from textgauge.results import Column, Table
from textgauge.run.explain.explained import findings_of
from textgauge.run.explain.procedure import Request, explain
from textgauge.run.explain.records import Case
from textgauge.run.scored import Scored

_SHOWN = 5
_SPACED_LETTER = r"[\p{L}--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]"


def faults_of(scored: Scored, key: str, threads: int | None) -> Faults | None:
    """None unless every segment has a table and a reference."""
    if not all(c.tables and c.references and c.references.counts.all() for c in scored.corpora):
        return None
    invented, omitted = (
        findings_of(explain(scored, Request(key, None, None, None, _SHOWN, rank, threads)))
        for rank in ("hallucinations", "omissions")
    )
    header = "system", "outputs", "with a likely hallucination", "with a likely omission"
    return Faults(
        [_fault(scored, case) for case in invented.cases],
        [_fault(scored, case) for case in omitted.cases],
        Table([Column(name) for name in header], [astuple(tally) for tally in invented.tallies]),
    )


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
