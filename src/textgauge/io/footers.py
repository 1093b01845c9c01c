"""Rows at the end of a table that sum up the others."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Final

from textgauge.errors import quoted
from textgauge.io import values, vocabulary
from textgauge.io.numbers import is_numeral
from textgauge.io.rows import Records, plain
from textgauge.spool import like

#: Names of columns and rows that are worked out from the others.
SUMMARIES: Final = (
    *("mean", "average", "avg", "median", "total", "sum", "grandtotal"),
    *("sd", "std", "stdev", "stddev", "variance", "count", "diff", "difference"),
)


def without_summaries(records: Records, ids: Sequence[str], *, of_numbers: bool = False) -> Records:
    """A spreadsheet may end in rows of means or totals, which say so in an id or their first cell.

    With `of_numbers`, such a row holds no other text.
    """

    def label(row: int) -> str:
        cells = (*map(records.rows[row].get, ids), *records.rows[row].values())
        return next(filter(None, map(values.label, cells)), "")

    def sums_up(row: int) -> bool:
        cells = map(values.label, records.rows[row].values())
        texts = [cell for cell in cells if cell and not is_numeral(cell.removesuffix("%"))]
        return plain(label(row)) in SUMMARIES and not (of_numbers and len(texts) > 1)

    end = len(records.rows)
    while end > 1 and sums_up(end - 1):
        end -= 1
    # A word that opens earlier rows too is the name of a system or of a rating.
    if end == len(records.rows) or label(end) in map(label, range(end)):
        return records
    warning = (
        f"{records.place(end)}: from {quoted(label(end))} on, the rows were taken to sum up the "
        "others, and did not count."
    )
    rows = like(records.rows, islice(records.rows, end))
    lines = like(records.rows, islice(records.lines, end))
    return replace(records, rows=rows, lines=lines, warnings=[*records.warnings, warning])


def without_footer(records: Records) -> Records:
    """For a table of texts, where `Total` may also be a segment: beside its reference, or alone."""
    if not records.tabular or len(records.fields) < 2:
        return records
    return without_summaries(records, records.among(vocabulary.ID_LIKE)[:1], of_numbers=True)
