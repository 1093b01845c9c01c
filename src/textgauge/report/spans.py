"""Marked text for a terminal, a notebook and the page."""

from collections.abc import Iterator
from typing import Final

from textgauge.explanation import Kind, Marked, Span
from textgauge.report import escaping

_MEANINGS: Final[dict[Kind, str]] = {
    "match": "matched",
    "partial": "matched in part",
    "unsupported": "unsupported",
    "missing": "missing from the output",
}
_SIGNS: Final = {"match": "=", "partial": "~", "unsupported": "!", "missing": "-"}
# Each differs in more than its hue.
_CODES: Final = {"match": "32", "partial": "33;3", "unsupported": "31;7", "missing": "35;4"}
_STYLES: Final = {
    "match": "background:#2da44e33",
    "partial": "background:#d4a72c44;font-style:italic",
    "unsupported": "background:#e5534b55;font-weight:bold",
    "missing": "background:#a371f744;text-decoration:underline",
}
_BRACKETS: Final = str.maketrans({special: "\\" + special for special in "[]\\"})


def as_text(marked: Marked, *, styled: bool = False) -> str:
    r"""In colour, or with brackets. The text's own brackets then follow a backslash.

    >>> print(as_text(Marked("a [b]", (Span(0, 1, "match"), Span(2, 5, "unsupported")))))
    [=a] [!\[b\]]
    """
    parts = []
    for text, span in pieces(_by_kind(marked)):
        text = escaping.printable(text if styled else text.translate(_BRACKETS))
        if span and styled:
            text = f"\x1b[{_CODES[span.kind]}m{text}\x1b[0m"
        elif span:
            text = f"[{_SIGNS[span.kind]}{text}]"
        parts.append(text)
    return "".join(parts)


def as_html(marked: Marked) -> str:
    return "".join(
        f'<span style="{_STYLES[span.kind]}" title="{escaping.html(span.note or span.kind)}">'
        f"{escaping.html(text)}</span>"
        if span
        else escaping.html(text)
        for text, span in pieces(marked)
    )


def legend() -> Marked:
    text, spans = "Marks:", []
    for kind, meaning in _MEANINGS.items():
        text += f" {meaning}"
        spans.append(Span(len(text) - len(meaning), len(text), kind))
    return Marked(text, tuple(spans))


def _by_kind(marked: Marked) -> Marked:
    """Where notes are not shown, neighbours of one kind read better as one span."""
    spans: list[Span] = []
    for span in marked.spans:
        last = spans[-1] if spans else None
        if last and last.kind == span.kind and not marked.text[last.end : span.start].strip():
            spans[-1] = Span(last.start, span.end, span.kind)
        else:
            spans.append(span)
    return Marked(marked.text, tuple(spans))


def pieces(marked: Marked) -> Iterator[tuple[str, Span | None]]:
    """The whole text in order, each stretch with its span if it has one."""
    text, done = marked.text, 0
    for span in marked.spans:
        yield text[done : span.start], None
        yield text[span.start : span.end], span
        done = span.end
    yield text[done:], None
