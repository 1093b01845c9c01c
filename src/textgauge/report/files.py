"""Tables as files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Final

from textgauge.errors import InputError
from textgauge.io.files import AnyPath, replacing
from textgauge.report import escaping, tables
from textgauge.results import Purpose, Table

_WRITERS: Final = {
    ".csv": tables.csv_lines,
    ".md": tables.markdown_lines,
    ".tex": tables.latex_lines,
}
#: The most rows in a sheet of a workbook, below its header.
MOST_SHEET_ROWS: Final = 2**20 - 1
#: The suffixes that can be written, and what each kind of file is for.
PURPOSES: Final[dict[str, Purpose]] = {
    ".csv": "data",
    ".xlsx": "data",
    ".md": "paper",
    ".tex": "paper",
}


def save_tables(content: Sequence[Table], path: AnyPath) -> None:
    """Write tables in the format of the path's suffix, one of `PURPOSES`."""
    suffix = Path(path).suffix.lower()
    check_rows(max((len(table.rows) for table in content), default=0), path)
    with replacing(path) as scratch:
        if suffix == ".xlsx":
            _write_workbook(content, scratch)
        else:
            with scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
                file.writelines(_WRITERS[suffix](content))


def check_rows(rows: int, path: AnyPath) -> None:
    """Refuse a table that a spreadsheet would cut short."""
    if Path(path).suffix.lower() == ".xlsx" and rows > MOST_SHEET_ROWS:
        raise InputError(
            f"{path} would have {rows:,} rows, over the limit of {MOST_SHEET_ROWS:,} for a sheet. "
            "Export to a .csv file."
        )


def _write_workbook(content: Sequence[Table], path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    for number, table in enumerate(content, start=1):
        sheet = book.create_sheet(f"Table {number}")
        for row in tables.flat_rows(table):
            cells: list[object] = []
            for value in row:
                if isinstance(value, str):
                    cell = WriteOnlyCell(sheet, escaping.printable(value))
                    cell.data_type = "s"  # or a leading = would make it a formula
                    cells.append(cell)
                else:
                    cells.append(value)
            sheet.append(cells)
    book.save(path)
