"""Excel workbooks."""

import datetime
import warnings
import zipfile
from collections.abc import Callable
from contextlib import redirect_stdout
from io import BytesIO, StringIO
from typing import Any, Final

from defusedxml.ElementTree import iterparse

from textgauge.errors import InputError, listed, quoted
from textgauge.io.content import check_size
from textgauge.io.grid import Row, filled, find_header, grid_records, recognised
from textgauge.io.rows import Records

#: The most cells in a workbook, counting the empty ones to the left of a filled one.
MOST_CELLS: Final = 20_000_000

_ERRORS = {"#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!"}


def workbook_records(
    content: bytes, name: str, expected: Callable[[str], bool], sheet: str | None
) -> Records:
    """The named sheet, or else the first whose header names the most fields that are expected."""
    try:
        with zipfile.ZipFile(BytesIO(content)) as archive:
            check_size(sum(member.file_size for member in archive.infolist()), name)
            # Entities are declared before the root, and openpyxl refuses them only in some parts.
            for member in archive.namelist():
                if member.endswith((".xml", ".rels")):
                    with archive.open(member) as part:
                        next(iterparse(part, events=("start",)))
        # openpyxl warns of faults in styles, which are not read, and prints others.
        with warnings.catch_warnings(action="ignore"), redirect_stdout(StringIO()):
            sheets = _sheets(content, name)
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise InputError(
            f"{name} is not a readable xlsx workbook ({quoted(str(error), 100)}). "
            "Save it again, without a password."
        ) from error
    if not sheets:
        raise InputError(f"{name} is empty, so there are no segments to score.")
    titles = listed([quoted(title) for title in sheets])
    headers = {title: find_header(rows, expected) for title, rows in sheets.items()}
    if sheet is None:
        chosen = max(sheets, key=lambda t: recognised(sheets[t][headers[t]][1], expected))
    elif (chosen := next((t for t in sheets if t.casefold() == sheet.casefold()), "")) == "":
        raise InputError(f"{name} has no sheet {quoted(sheet)} with cells in it, only {titles}.")
    records = grid_records(sheets[chosen], headers[chosen], name, "row")
    if sheet is None and len(sheets) > 1:
        records.warnings.append(
            f"{name} has the sheets {titles}. Only {quoted(chosen)} was read; --sheet picks one."
        )
    if faulty := [line for line, cells in sheets[chosen] if not _ERRORS.isdisjoint(cells)]:
        records.warnings.append(
            f"{name} has spreadsheet errors such as #NAME? in place of text, in row "
            f"{listed(faulty)}. They were read as they stand."
        )
    return records


def _sheets(content: bytes, name: str) -> dict[str, list[Row]]:
    import openpyxl
    from openpyxl.utils.escape import unescape

    book: Any = openpyxl.load_workbook(BytesIO(content), read_only=True, data_only=True)
    sheets, cells = {}, 0
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs state them wrongly
        rows = []
        for number, values in enumerate(sheet.iter_rows(values_only=True), start=1):
            if (cells := cells + len(values) + 1) > MOST_CELLS:
                raise InputError(
                    f"{name} has more than the limit of {MOST_CELLS:,} cells. Save it as CSV."
                )
            rows.append((number, [unescape(_text(v)) if v is not None else "" for v in values]))
        while rows and not filled(rows[-1][1]):
            rows.pop()
        if rows:
            width = min(max(len(row) for _, row in rows), MOST_CELLS // len(rows))
            sheets[sheet.title] = [(n, row + [""] * (width - len(row))) for n, row in rows]
    return sheets


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)
