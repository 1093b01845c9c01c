"""Explanations for a terminal, a notebook and a spreadsheet."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, Final

from textgauge.errors import counted
from textgauge.explanation import Marked
from textgauge.report import escaping, items, spans, tables
from textgauge.results import Cell, Column, Table
from textgauge.run.explain.records import Case, Difference, Findings
from textgauge.run.scores import metric_column

_TITLES: Final = {
    "chosen": "The segment",
    "score": "The worst scores",
    "hallucinations": "The worst hallucinations",
    "omissions": "The worst omissions",
    "difference": "The segments with most effect on the difference",
}
# Shown by the marks, or in lines of their own.
_NOT_FIGURES: Final = ("reference", "references", "steps", "alignment", "presence", "weights")


def as_text(findings: Findings, *, styled: bool = False) -> str:
    def bold(text: str) -> str:
        return f"\x1b[1m{escaping.printable(text)}\x1b[0m" if styled else escaping.printable(text)

    def show(value: str | Marked) -> str:
        if isinstance(value, str):
            return escaping.printable(value)
        return spans.as_text(value, styled=styled)

    blocks = [tables.as_text([table], styled=styled).rstrip() for table in summaries(findings)]
    for title, cases in _sections(findings):
        blocks.append(f"{bold(title)}\n{'─' * len(title)}")
        for case in cases:
            lines = (f"  {label:<12} {show(value)}".rstrip() for label, value in _lines(case))
            blocks.append("\n".join([bold(_heading(findings, case)), *lines]))
    last = show(spans.legend()) if findings.cases else "No segment stands out."
    blocks.append(f"{last}\n{show(findings.metric.signature)}")
    return "\n\n".join(blocks) + "\n"


def as_html(findings: Findings, warnings: Sequence[str]) -> str:
    parts = [tables.as_html(summaries(findings), warnings)]
    for title, cases in _sections(findings):
        parts.append(f"<h4>{title}</h4>")
        for case in cases:
            parts.append(f"<p><b>{escaping.html(_heading(findings, case))}</b></p><table>")
            for label, value in _lines(case):
                cell = escaping.html(value) if isinstance(value, str) else spans.as_html(value)
                cell = f'<pre style="margin:0">{cell}</pre>' if label in ("tree", "") else cell
                parts.append(f'<tr><th>{label}</th><td style="text-align:left">{cell}</td></tr>')
            parts.append("</table>")
    parts.append(f"<p>{spans.as_html(spans.legend())}</p>")
    parts.append(f"<div><code>{escaping.html(findings.metric.signature)}</code></div>")
    return '<div class="tex2jax_ignore mathjax_ignore">' + "\n".join(parts) + "</div>"


def summaries(findings: Findings) -> list[Table]:
    if findings.difference:
        return _difference_tables(findings, findings.difference)
    if not findings.tallies:
        return []
    rows: list[list[Cell]] = [
        [t.system, t.segments, t.hallucinations, t.omissions] for t in findings.tallies
    ]
    columns = [Column(name) for name in ("system", "outputs", "hallucinate", "omit")]
    note = "These are guesses from words alone. Read the outputs before you quote a count."
    return [Table(columns, rows, "Outputs that seem to depart from their table", [note])]


def case_table(findings: Findings) -> Table:
    """A row for each output, with its text in plain marks."""
    columns = [*map(Column, ("reason", "system", "segment", "id"))]
    columns.append(metric_column(findings.key, findings.metric))
    columns += [Column("effect", 4)] if findings.difference else []
    columns += [Column("invented"), Column("omitted")] if findings.tallies else []
    rows = []
    for case in findings.cases:
        row: list[Cell] = [case.reason, case.system, case.segment, case.id, case.score]
        row += [case.effect] if findings.difference else []
        if case.faults:
            row += [", ".join(case.faults.invented), _records(case.faults.omitted)]
        references = (spans.as_text(text) for _, text in _references(case))
        rows.append([*row, spans.as_text(case.explanation.hypothesis), " | ".join(references)])
    columns += [Column("output"), Column("references")]
    return Table(columns, rows, notes=[spans.as_text(spans.legend())])


def _difference_tables(findings: Findings, gap: Difference) -> list[Table]:
    columns = [Column("system"), metric_column(findings.key, findings.metric), Column("better on")]
    rows: list[list[Cell]] = [
        [gap.first, gap.first_score, gap.first_wins],
        [gap.second, gap.second_score, gap.second_wins],
    ]
    note = (
        f"The difference is {gap.first_score - gap.second_score:+.{columns[1].digits}f} on "
        f"{counted(gap.segments, 'segment')}. `compare` says whether it is real."
    )
    found = [Table(columns, rows, f"{gap.first} against {gap.second}", [note])]
    columns = list(map(Column, ("n-gram", gap.first, gap.second, "difference")))
    for kind, ngrams in groupby(gap.ngrams, lambda ngram: ngram.kind):
        title = "Matched in a reference" if kind == "matched" else "Produced without support"
        rows = [[n.ngram, n.first, n.second, n.first - n.second] for n in ngrams]
        found.append(Table(columns, rows, title))
    return found


def _sections(findings: Findings) -> Iterator[tuple[str, Iterable[Case]]]:
    return groupby(findings.cases, lambda case: _TITLES[case.reason])


def _heading(findings: Findings, case: Case) -> str:
    # An id that spells out the table, as E2E's do, would only repeat it.
    name = f" ({case.id})" if case.id and len(case.id) <= 40 else ""
    digits = metric_column(findings.key, findings.metric).paper_digits
    text = f"{case.system}, segment {case.segment}{name}: {findings.key} {case.score:.{digits}f}"
    if findings.difference and case.system == findings.difference.first:
        text += f"; effect on the corpus score {case.effect:+.4f}"
    return text


def _lines(case: Case) -> Iterator[tuple[str, str | Marked]]:
    found, details = case.explanation, case.explanation.details
    if found.records:
        yield "table", _records(use.record for use in found.records)
    yield "output", found.hypothesis if found.hypothesis.text.strip() else "(empty)"
    if case.faults:
        if case.faults.invented:
            yield "invented", ", ".join(case.faults.invented)
        if case.faults.omitted:
            yield "omitted", _records(case.faults.omitted)
    elif "faults" not in details and (partly := [u for u in found.records if u.coverage < 1]):
        yield (
            "not covered",
            "; ".join(f"{_records([u.record])} {1 - u.coverage:.0%}" for u in partly),
        )
    yield from ((f"reference {k + 1}", text) for k, text in _references(case))
    if steps := details.get("steps"):
        yield "edits", "; ".join(f"{step['edit']} {_sides(step)}" for step in steps)
    if loose := [link for link in details.get("alignment", ()) if link["stage"] != "exact"]:
        yield "aligned", "; ".join(f"{_sides(link)} ({link['stage']})" for link in loose)
    for label, texts, short in items.items_of(found):
        for i, line in enumerate(["; ".join(texts)] if short else texts):
            yield "" if i and label == "tree" else label, line
    figures = [
        f"{name.replace('_', ' ')} {_figure(value)}"
        for name, value in details.items()
        if name not in _NOT_FIGURES + items.KEYS and value != []
    ]
    if figures:
        yield "parts", "; ".join(figures)


def _references(case: Case) -> list[tuple[int, Marked]]:
    """Those with marks, or else the first."""
    references = list(enumerate(case.explanation.references))
    return [(k, text) for k, text in references if text.spans] or references[:1]


def _records(records: Iterable[Sequence[str]]) -> str:
    return "; ".join(" | ".join(record) for record in records)


def _sides(pair: Mapping[str, Any]) -> str:
    return " → ".join(f"'{pair[side]}'" for side in ("hypothesis", "reference") if pair[side])


def _figure(value: object) -> str:
    if isinstance(value, list):
        return " / ".join(map(_figure, value))
    return (
        f"{round(value, 3 if abs(value) < 10 else 1):g}" if isinstance(value, float) else str(value)
    )
