"""Tables as terminal text, CSV, Markdown, LaTeX and HTML."""

import csv
import io
import math
from collections.abc import Callable, Sequence

from textgauge.report import escaping
from textgauge.results import Cell, Column, Figure, Table

_ARROWS = {"higher": " ↑", "lower": " ↓", None: ""}
_LATEX_ARROWS = {"higher": r" $\uparrow$", "lower": r" $\downarrow$", None: ""}


def as_text(tables: Sequence[Table], *, styled: bool = False) -> str:
    """Aligned columns. Nothing is ever cut to fit, so a number cannot lose digits."""

    def style(text: str, code: int) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if styled else text

    blocks = []
    for table in tables:
        header = [escaping.printable(c.name) + _ARROWS[c.better] for c in table.columns]
        body = _cells(table, escaping.printable, "* {}".format, "{} [{}, {}]", paper=False)
        widths = [max(map(_width, column)) for column in zip(header, *body, strict=True)]
        numeric = _numeric(table)

        lines = [style(escaping.printable(table.title), 1)] if table.title else []
        for texts, cells in (
            zip([header, *body], [None, *table.rows], strict=True) if header else ()
        ):
            padded = []
            for k, text in enumerate(texts):
                gap = " " * (widths[k] - _width(text))
                cell = cells[k] if cells else None
                if cells is None or (isinstance(cell, Figure) and cell.bold):
                    text = style(text, 1)
                padded.append(gap + text if numeric[k] else text + gap)
            lines.append("  ".join(padded).rstrip())
            if cells is None:
                lines.append(style("  ".join("─" * width for width in widths), 2))
        if table.notes or _signatures(table):
            lines += [""] * bool(lines) + [escaping.printable(line) for line in table.notes]
            lines += (style(escaping.printable(line), 2) for line in _signatures(table))
        blocks.append("\n".join(lines) + "\n")
    return "\n".join(blocks)


def flat_rows(table: Table) -> list[list[str | float | None]]:
    """Header and rows for a spreadsheet: unrounded, with columns for intervals and signatures."""
    ranged = [
        any(isinstance(row[k], Figure) and row[k].interval for row in table.rows)  # type: ignore[union-attr]
        for k in range(len(table.columns))
    ]
    header: list[str | float | None] = []
    for column, has_interval in zip(table.columns, ranged, strict=True):
        header += [column.name + end for end in (("", " low", " high") if has_interval else ("",))]
    rows = [header + [f"{c.name} signature" for c in table.columns if c.signature]]
    for cells in table.rows:
        row: list[str | float | None] = []
        for cell, has_interval in zip(cells, ranged, strict=True):
            row.append(cell.value if isinstance(cell, Figure) else cell)
            if has_interval:
                row += (isinstance(cell, Figure) and cell.interval) or (None, None)
        rows.append([None if _missing(value) else value for value in row] + [*_signatures(table)])
    return rows


def as_csv(tables: Sequence[Table]) -> str:
    """The first table alone, since a CSV file holds one."""
    out = io.StringIO()
    # With its default line ending the writer quotes a lone carriage return too.
    writer = csv.writer(out)
    lines = []
    for row in flat_rows(tables[0]):
        writer.writerow(escaping.spreadsheet(v) if isinstance(v, str) else v for v in row)
        lines.append(out.getvalue().removesuffix("\r\n") + "\n")
        out.seek(0)
        out.truncate()
    return "".join(lines)


def as_markdown(tables: Sequence[Table]) -> str:
    blocks = []
    for table in tables:
        header = [escaping.markdown(c.name) + _ARROWS[c.better] for c in table.columns]
        rule = ["---:" if numeric else ":---" for numeric in _numeric(table)]
        body = _cells(table, escaping.markdown, "**{}**".format, "{} ({}, {})", paper=True)
        if table.title:
            blocks.append(f"**{escaping.markdown(table.title)}**")
        blocks.append("\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *body)))
        if table.notes:
            blocks.append(escaping.markdown(" ".join(table.notes)))
        if signatures := _signatures(table):
            blocks.append("\n".join(f"- {escaping.markdown(text)}" for text in signatures))
    return "\n\n".join(blocks) + "\n"


def as_latex(tables: Sequence[Table]) -> str:
    """Floats for a document that loads booktabs."""
    blocks = []
    for table in tables:
        header = [escaping.latex(c.name) + _LATEX_ARROWS[c.better] for c in table.columns]
        body = _cells(
            table,
            escaping.latex,
            r"\textbf{{{}}}".format,
            r"{} {{\scriptsize [{}, {}]}}",
            paper=True,
        )
        caption = [escaping.latex(f"{table.title}.")] if table.title else []
        caption += map(escaping.latex, table.notes)
        if signatures := _signatures(table):
            breakable = (
                escaping.latex(text).replace(",", r",\allowbreak{}") for text in signatures
            )
            caption.append("; ".join(rf"\texttt{{{text}}}" for text in breakable) + ".")
        alignment = "".join("r" if numeric else "l" for numeric in _numeric(table))
        lines = [
            r"\begin{table}",
            r"\centering",
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            " & ".join(header) + r" \\",
            r"\midrule",
            *(" & ".join(row) + r" \\" for row in body),
            r"\bottomrule",
            r"\end{tabular}",
            *([rf"\caption{{{' '.join(caption)}}}"] if caption else []),
            r"\end{table}",
        ]
        blocks.append("\n".join(lines) + "\n")
    return "% Needs \\usepackage{booktabs}.\n" + "\n".join(blocks)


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
) -> list[list[str]]:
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

    return [[show(*pair) for pair in zip(row, table.columns, strict=True)] for row in table.rows]
