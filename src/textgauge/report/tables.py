"""Tables as terminal text, CSV, Markdown, LaTeX and HTML.

A table may have millions of spooled rows, so each form that goes to a file is made line by line.
"""

import csv
import io
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from textgauge.report import escaping
from textgauge.results import Cell, Column, Figure, Table
from textgauge.spool import blocks_of, like

_ARROWS = {"higher": " ↑", "lower": " ↓", None: ""}
_LATEX_ARROWS = {"higher": r" $\uparrow$", "lower": r" $\downarrow$", None: ""}


def as_text(tables: Sequence[Table], *, styled: bool = False) -> str:
    return "".join(text_lines(tables, styled=styled))


def as_csv(tables: Sequence[Table]) -> str:
    return "".join(csv_lines(tables))


def as_markdown(tables: Sequence[Table]) -> str:
    return "".join(markdown_lines(tables))


def as_latex(tables: Sequence[Table]) -> str:
    return "".join(latex_lines(tables))


def text_lines(tables: Sequence[Table], *, styled: bool = False) -> Iterator[str]:
    """Aligned columns. Nothing is ever cut to fit, so a number cannot lose digits."""
    return _spaced(_text_block(table, styled) for table in tables)


def _spaced(blocks: Iterable[Iterable[str]]) -> Iterator[str]:
    """The lines with their ends, and a blank one between blocks."""
    for number, block in enumerate(blocks):
        yield "\n" * bool(number)
        lines = iter(block)
        yield from (line + "\n" for line in chain([next(lines, "")], lines))


def _text_block(table: Table, styled: bool) -> Iterator[str]:
    def style(text: str, code: int) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if styled else text

    def line(texts: Sequence[str], bold: Iterable[bool]) -> str:
        padded = []
        for text, width, is_number, is_bold in zip(texts, widths, numeric, bold, strict=True):
            gap, text = " " * (width - _width(text)), style(text, 1) if is_bold else text
            padded.append(gap + text if is_number else text + gap)
        return "  ".join(padded).rstrip()

    header = [escaping.printable(c.name) + _ARROWS[c.better] for c in table.columns]
    shown = _cells(table, escaping.printable, "* {}".format, "{} [{}, {}]", paper=False)
    body, numeric, widths = like(table.rows, shown), _numeric(table), list(map(_width, header))
    for block in blocks_of(body):
        for k, column in enumerate(zip(*block, strict=True)):
            widths[k] = max(widths[k], *map(_width, column))

    if table.title:
        yield style(escaping.printable(table.title), 1)
    if header:
        yield line(header, [True] * len(header))
        yield style("  ".join("─" * width for width in widths), 2)
        for texts, cells in zip(body, table.rows, strict=True):
            yield line(texts, [isinstance(cell, Figure) and cell.bold for cell in cells])
    if (table.title or header) and (table.notes or _signatures(table)):
        yield ""
    yield from map(escaping.printable, table.notes)
    yield from (style(escaping.printable(text), 2) for text in _signatures(table))


def flat_rows(table: Table) -> Iterator[list[str | float | None]]:
    """Header and rows for a spreadsheet: unrounded, with columns for intervals and signatures."""
    ranged = {
        k
        for row in table.rows
        for k, cell in enumerate(row)
        if isinstance(cell, Figure) and cell.interval
    }
    header: list[str | float | None] = []
    for k, column in enumerate(table.columns):
        header += [column.name + end for end in (("", " low", " high") if k in ranged else ("",))]
    yield header + [f"{c.name} signature" for c in table.columns if c.signature]
    signatures = _signatures(table)
    for cells in table.rows:
        row: list[str | float | None] = []
        for k, cell in enumerate(cells):
            row.append(cell.value if isinstance(cell, Figure) else cell)
            if k in ranged:
                row += (isinstance(cell, Figure) and cell.interval) or (None, None)
        yield [*(None if _missing(value) else value for value in row), *signatures]


def csv_lines(tables: Sequence[Table]) -> Iterator[str]:
    """The first table alone, since a CSV file holds one."""
    out = io.StringIO()
    # With its default line ending the writer quotes a lone carriage return too.
    writer = csv.writer(out)
    for row in flat_rows(tables[0]):
        writer.writerow([escaping.spreadsheet(v) if isinstance(v, str) else v for v in row])
        yield out.getvalue().removesuffix("\r\n") + "\n"
        out.seek(0)
        out.truncate()


def markdown_lines(tables: Sequence[Table]) -> Iterator[str]:
    return _spaced(chain.from_iterable(map(_markdown_blocks, tables)))


def _markdown_blocks(table: Table) -> Iterator[Iterable[str]]:
    header = [escaping.markdown(c.name) + _ARROWS[c.better] for c in table.columns]
    rule = ["---:" if numeric else ":---" for numeric in _numeric(table)]
    body = _cells(table, escaping.markdown, "**{}**".format, "{} ({}, {})", paper=True)
    if table.title:
        yield [f"**{escaping.markdown(table.title)}**"]
    yield (f"| {' | '.join(row)} |" for row in chain([header, rule], body))
    if table.notes:
        yield [escaping.markdown(" ".join(table.notes))]
    if signatures := _signatures(table):
        yield [f"- {escaping.markdown(text)}" for text in signatures]


def latex_lines(tables: Sequence[Table]) -> Iterator[str]:
    """Floats for a document that loads booktabs."""
    return chain(["% Needs \\usepackage{booktabs}.\n"], _spaced(map(_latex_block, tables)))


def _latex_block(table: Table) -> Iterable[str]:
    header = [escaping.latex(c.name) + _LATEX_ARROWS[c.better] for c in table.columns]
    interval = r"{} {{\scriptsize [{}, {}]}}"
    body = _cells(table, escaping.latex, r"\textbf{{{}}}".format, interval, paper=True)
    caption = [escaping.latex(f"{table.title}.")] if table.title else []
    caption += map(escaping.latex, table.notes)
    if signatures := _signatures(table):
        breakable = (escaping.latex(text).replace(",", r",\allowbreak{}") for text in signatures)
        caption.append("; ".join(rf"\texttt{{{text}}}" for text in breakable) + ".")
    alignment = "".join("r" if numeric else "l" for numeric in _numeric(table))
    return chain(
        [r"\begin{table}", r"\centering", rf"\begin{{tabular}}{{{alignment}}}", r"\toprule"],
        [" & ".join(header) + r" \\", r"\midrule"],
        (" & ".join(row) + r" \\" for row in body),
        [r"\bottomrule", r"\end{tabular}"],
        [rf"\caption{{{' '.join(caption)}}}"] if caption else [],
        [r"\end{table}"],
    )


def as_html(tables: Sequence[Table], warnings: Sequence[str]) -> str:
    """A fragment for a notebook, which supplies the styles."""
    parts = [f"<p><strong>Warning:</strong> {escaping.html(text)}</p>" for text in warnings]
    for table in tables:
        header = [escaping.html(c.name) + _ARROWS[c.better] for c in table.columns]
        body = _cells(
            table, escaping.html, "<b>{}</b>".format, "{} <small>[{}, {}]</small>", paper=False
        )
        if header:
            parts.append(f"<table><caption>{escaping.html(table.title)}</caption>")
            parts.append(f"<thead><tr><th>{'</th><th>'.join(header)}</th></tr></thead><tbody>")
            parts += (f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in body)
            parts.append("</tbody></table>")
        parts += (f"<div>{escaping.html(note)}</div>" for note in table.notes)
        parts += (f"<div><code>{escaping.html(text)}</code></div>" for text in _signatures(table))
    # Those classes keep Jupyter's MathJax away from users' dollar signs.
    return '<div class="tex2jax_ignore mathjax_ignore">' + "\n".join(parts) + "</div>"


def _width(text: str) -> int:
    if text.rstrip("↑↓").isascii():
        return len(text)
    from rich.cells import cell_len  # slow to import, and seldom needed

    return cell_len(text)


def _missing(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def _numeric(table: Table) -> list[bool]:
    return [
        any(not isinstance(row[k], str | None) for row in table.rows)
        for k in range(len(table.columns))
    ]


def _signatures(table: Table) -> list[str]:
    return [column.signature for column in table.columns if column.signature]


def _cells(
    table: Table,
    escape: Callable[[str], str],
    embolden: Callable[[str], str],
    with_interval: str,
    *,
    paper: bool,
) -> Iterator[list[str]]:
    def show(cell: Cell, column: Column) -> str:
        if isinstance(cell, Figure):
            text = show(cell.value, column)
            text = embolden(text) if cell.bold else text
            if cell.interval is None:
                return text
            return with_interval.format(text, *(show(end, column) for end in cell.interval))
        if _missing(cell):
            return "n/a"
        if isinstance(cell, float):
            short = column.paper_digits if paper else None
            return f"{cell:.{column.digits if short is None else short}f}"
        return escape(cell) if isinstance(cell, str) else str(cell)

    return ([show(*pair) for pair in zip(row, table.columns, strict=True)] for row in table.rows)
