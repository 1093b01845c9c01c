"""MQM tables as WMT publishes them: a row for each error, which <v> and </v> enclose."""

import re
from typing import Final

from textgauge.errors import InputError
from textgauge.io.rows import plain
from textgauge.study.files.rows import Rows
from textgauge.study.judgements import Question, Span

_MARKS: Final = re.compile("</?v>")
#: The second is a check that WMT's tool sets for its raters.
_NO_ERROR: Final = ("noerror", "hotwtest", "none")


def read_spans(rows: Rows, name: str) -> None:
    """The rows of one rater about one output are one judgement, and a check is another."""
    columns = rows.columns
    severities = columns.labels(columns.take("severity"))
    categories = columns.labels(columns.take("category", "errortype", "errorcategory"))
    if field := columns.take("target"):
        rows.texts = columns.cells(field)
    marked = list(zip(rows.texts, rows.sources, strict=True))
    rows.texts, rows.sources = (
        [_MARKS.sub("", text) if isinstance(text, str) else None for text in own]
        for own in (rows.texts, rows.sources)
    )
    errors: dict[tuple[object, ...], tuple[int, list[Span]]] = {}
    for i, (severity, category) in enumerate(zip(severities, categories, strict=True)):
        if i in rows.skipped:
            continue
        key = rows.items[i], rows.system(i), rows.rater(i), rows.kind(i)
        _, spans = errors.setdefault(key, (i, []))
        if plain(severity) in _NO_ERROR or plain(category) in _NO_ERROR[:1]:
            continue
        if severity:
            spans.append(_span(severity.casefold(), category, *marked[i]))
        elif category:
            raise InputError(f"{rows.records.place(i)}: the error has no severity. Give it one.")
    question = Question(name=name, protocol="mqm")
    for i, spans in errors.values():
        rows.add(i, question, rows.system(i), rows.rater(i), spans=tuple(spans))


def _span(severity: str, category: str, target: object, source: object) -> Span:
    for text, in_source in ((target, False), (source, True)):
        if isinstance(text, str) and (start := text.find("<v>")) >= 0:
            end = len(_MARKS.sub("", text.rpartition("</v>")[0] or text))
            return Span(
                severity=severity, category=category, start=start, end=end, in_source=in_source
            )
    return Span(severity=severity, category=category)
