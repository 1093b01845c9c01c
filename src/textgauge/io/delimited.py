"""CSV and TSV, in the dialects that spreadsheets and scripts write."""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice, zip_longest
from typing import Any

from textgauge.errors import InputError, counted, quoted
from textgauge.io.content import LARGEST_FILE
from textgauge.io.grid import (
    HEAD,
    Row,
    filled,
    find_header,
    grid_records,
    is_number,
    overflowing,
    recognised,
)
from textgauge.io.rows import Records, plain
from textgauge.io.vocabulary import ID_LIKE

#: Stands in for a lone CR, at which the csv module would end a row. Decoded text never holds it.
_CR = "\udc0d"
_QUOTINGS: tuple[dict[str, Any], ...] = ({}, {"quotechar": "'"}, {"escapechar": "\\"})


def delimited_records(text: str, name: str, expected: Callable[[str], bool], usual: str) -> Records:
    """`usual` is the delimiter that the file's name suggests."""
    # A header and a row take two lines, so a file without LF can only end them with CR.
    ended = text if "\n" in text.strip() else text.replace("\r", "\n")
    lines = [line.rstrip("\r") for line in ended.split("\n")]
    if re.fullmatch(r"sep=[,;:|\t^~]", lines[0]):  # Excel's way to state the delimiter
        usual, lines[0] = lines[0][-1], ""
    if _is_spaced(lines):
        lines = ["\t".join(line.split()) for line in lines]
    lines = [line.replace("\r", _CR) + "\n" for line in lines]
    warnings: list[str] = []
    limit = csv.field_size_limit(LARGEST_FILE)
    try:
        delimiter = max((usual, *",\t;|"), key=lambda mark: _fit(lines, mark, expected))
        if _has_row_names(lines, delimiter):
            lines[0] = delimiter + lines[0]
            warnings.append(
                "line 1: the header is one cell short, so each row starts with its name."
            )
        rows = _rows(lines, delimiter, name, expected, warnings)
    finally:
        csv.field_size_limit(limit)
    if "\r" in text:
        rows = [(line, [cell.replace(_CR, "\r") for cell in cells]) for line, cells in rows]
    records = grid_records(rows, find_header(rows, expected), name, "line")
    records.warnings += [f"{name}, {warning}" for warning in warnings]
    _unquote(records)
    return records


def _is_spaced(lines: list[str]) -> bool:
    """Whether this is a table of words and numbers between spaces, like WMT's human scores."""
    if re.search("[,;|\t]", lines[0]) or (width := len(lines[0].split())) < 3:
        return False
    rows = (line.split() for line in lines[1:] if line.strip())
    return all(len(cells) == width and any(map(is_number, cells)) for cells in rows)


def _parse(lines: list[str], delimiter: str, **dialect: Any) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t", **dialect)
    start = 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(
            f"line {start}: a quotation mark is not closed, or text follows it ({error}). "
            'Put the whole cell in quotes, and write "" for each " inside it.'
        ) from error


def _fit(lines: list[str], delimiter: str, expected: Callable[[str], bool]) -> tuple[int, int]:
    """How well a delimiter suits a file: the names it finds, then the rows it cuts evenly."""
    rows = list(islice(_parse(lines, delimiter), HEAD))
    header = rows[find_header(rows, expected)][1]
    even = sum(len(cells) == len(header) > 1 for _, cells in rows)
    names = recognised(header, expected)
    return names, even if len(header) > 1 or not names else 0


def _has_row_names(lines: list[str], delimiter: str) -> bool:
    """Whether this is from R's `write.table`, whose header has no cell for the rows' names."""
    rows = (cells for _, cells in _parse(lines, delimiter, escapechar="\\") if cells)
    header, *body = [*islice(rows, HEAD)] or [[]]
    if not body or not lines[0].strip() or any(len(row) != len(header) + 1 for row in body):
        return False
    names = [row[0] for row in body]
    if not all(map(str.isdecimal, names)) or len(set(names)) < len(names):
        return False
    if lines[0][0] == lines[1][0] == '"':
        return True
    counting = names == [str(n + 1) for n in range(len(names))]
    return delimiter == "\t" and counting and plain(header[0]) not in ID_LIKE


def _merged_rows(rows: list[Row], lines: list[str], delimiter: str) -> Iterator[int]:
    """Where a quoted cell spans lines that look like rows. In prose, a space follows a comma."""
    tight = re.compile("\t" if delimiter == "\t" else rf"{re.escape(delimiter)}(?!\s|\d{{3}}\b)")
    for line, cells in rows:
        if any("\n" in cell and tight.search(cell) for cell in cells):
            spanned = lines[line - 1 : line + sum(cell.count("\n") for cell in cells)]
            if all(map(tight.search, spanned)):
                yield line


def _rows(
    lines: list[str],
    delimiter: str,
    name: str,
    expected: Callable[[str], bool],
    warnings: list[str],
) -> list[Row]:
    """The rows under the first way of quoting that makes a table of them."""
    faults = []
    bare = [(n, line[:-1].split("\t") if line != "\n" else []) for n, line in enumerate(lines, 1)]
    if delimiter == "\t" and _is_unquoted(bare, lines, expected, warnings):
        return bare
    for quoting in _QUOTINGS:
        try:
            rows = list(_parse(lines, delimiter, strict=True, **quoting))
        except csv.Error as error:
            faults.append(str(error))
            continue
        header = find_header(rows, expected)
        if (row := overflowing(rows, header)) is None:
            # Single quotes must not win by leaving a faulty double-quoted file in pieces.
            if "quotechar" not in quoting or not any(c[:1] == '"' for _, r in rows for c in r):
                warnings += [
                    f"line {line}: a quotation mark closes on a later line, so those lines were "
                    'read as one row. If each is a row, quote its cells and write "" for each ".'
                    for line in islice(_merged_rows(rows, lines, delimiter), 1)
                ]
                return rows
            continue
        faults.append(
            f"line {row[0]}: {counted(len(row[1]), 'cell')} under a header of "
            f"{len(rows[header][1])} ({quoted(delimiter.join(rows[header][1]))}). Put quotes "
            f"around a text that holds {delimiter!r}; a file of plain lines needs the ending .txt."
        )
    raise InputError(f"{name}, {faults[0]}")


def _is_unquoted(
    bare: list[Row], lines: list[str], expected: Callable[[str], bool], warnings: list[str]
) -> bool:
    """Whether a TSV was joined with tabs and no more, so that its quotation marks are text."""
    body = [row for row in bare[find_header(bare, expected) :] if filled(row[1])]
    width = len(body[0][1]) if body else 0
    if not body or not all(min(2, width) <= len(cells) <= width for _, cells in body):
        return False
    if all(name[:1] == '"' for name in body[0][1] if name) and any('\\"' in own for own in lines):
        return False  # R quotes the header too, and escapes with a backslash
    ragged = any(len(cells) < width for _, cells in body)
    with suppress(csv.Error):
        parsed = list(_parse(lines, "\t", strict=True))
        if spanning := [line for line, cells in parsed if any("\n" in cell for cell in cells)]:
            # A program that quotes writes every row in full.
            full = all(len(c) == width for n, c in parsed if n >= body[0][0] and filled(c))
            if width == 1 or (ragged and (full or not any(_merged_rows(parsed, lines, "\t")))):
                return False
            warnings.append(
                f"line {spanning[0]}: a quotation mark closes on a later line. It was read as "
                "text, since each line is a row. If those lines are one cell, save as CSV."
            )
            return True
        # A program that quotes would have quoted every cell that holds a quotation mark.
        if any('"' in cell and cell[0] != '"' for _, cells in body for cell in cells):
            return True
        return any(map(_quotes_at_will, zip_longest(*(c for _, c in body[1:]), fillvalue="")))
    return True


def _quotes_at_will(column: tuple[str, ...]) -> bool:
    """Whether some texts are in quotes for no reason of CSV's, and others are not."""
    needless = any(re.fullmatch(r'"[^\s,;"][^,;"]*(?<!\s)"', cell) for cell in column)
    return needless and any(" " in cell and cell[0] != '"' for cell in column)


def _unquote(records: Records) -> None:
    """Take off the quotes that stand around every cell of a column."""
    changed = []
    for field in records.fields:
        cells = [cell.strip() for cell in records.column(field) if cell and cell.strip()]
        for mark in "'\"":
            if len(cells) > (mark == '"') and all(c[1:] and c[0] == c[-1] == mark for c in cells):
                changed.append(field)
                for row in records.rows:
                    if field in row:
                        row[field] = row[field].strip()[1:-1].replace(mark * 2, mark)
        if field not in changed:
            _unquote_some(records, field, cells)
    if changed and (len(changed) == 1 or changed != records.fields):
        records.warnings.append(
            f"{records.name}: every cell of {', '.join(map(quoted, changed))} is in quotes. "
            "They were taken off."
        )


def _unquote_some(records: Records, field: str, cells: list[str]) -> None:
    """Single quotes around some cells are the file's own if it doubles every apostrophe."""
    wrapped = [cell for cell in cells if cell[0] == "'" and re.fullmatch("'(?:[^']|'')++'", cell)]
    doubled = any("''" in cell[1:-1] for cell in wrapped)
    some = counted(len(wrapped), "cell")
    found = f"{records.name} has single quotes around {some} of {quoted(field)}"
    if doubled and len(wrapped) == sum("'" in cell for cell in cells):
        for row in records.rows:
            if "'" in row.get(field, ""):
                row[field] = row[field].strip()[1:-1].replace("''", "'")
        records.warnings.append(f"{found}. They were taken off.")
    elif doubled or 10 * len(wrapped) > len(cells):
        records.warnings.append(f"{found}. They were read as text; take them off if they are not.")
