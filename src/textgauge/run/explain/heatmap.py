"""The token similarities behind some explained outputs."""

from typing import Final

from textgauge.errors import InputError
from textgauge.metrics.embedding.bertscore import BertScore
from textgauge.report.heatmap import Panel
from textgauge.run.explain.records import Findings

_MOST_PANELS: Final = 10


def panels_of(findings: Findings) -> list[Panel]:
    metric, cases = findings.metric, findings.cases
    if not isinstance(metric, BertScore):
        raise InputError(
            f"A heat map shows bertscore's token similarities, and this explains {findings.key}. "
            "Use -m bertscore, or explain('bertscore') in Python."
        )
    if not 0 < len(cases) <= _MOST_PANELS:
        raise InputError(
            f"A heat map shows from 1 to {_MOST_PANELS} outputs, and {len(cases)} were chosen. "
            "Name one with --system and --segment, or system= and segment= in Python."
        )
    panels = []
    for case in cases:
        found = case.explanation
        k = found.details.get("reference", 0)
        title = f"{case.system}, segment {case.segment}, reference {k + 1}: {case.score:.3f}"
        panels.append((title, metric.similarity(found.hypothesis.text, found.references[k].text)))
    return panels
