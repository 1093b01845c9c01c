"""Tables as files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Final

from textgauge.io.files import AnyPath, replacing
from textgauge.report import escaping, tables
from textgauge.results import Purpose, Table

_WRITERS: Final = {".csv": tables.as_csv, ".md": tables.as_markdown, ".tex": tables.as_latex}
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
    with replacing(path) as scratch:
        if suffix == ".xlsx":
            _write_workbook(content, scratch)
        else:
            scratch.write_bytes(_WRITERS[suffix](content).encode("utf-8", "backslashreplace"))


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
