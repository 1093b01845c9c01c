"""CSV and TSV, in the dialects that spreadsheets and scripts write."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from textgauge.errors import InputError, counted, quoted
from textgauge.io.content import LARGEST_FILE, check_size
from textgauge.io.grid import HEAD, Row, filled, find_header, grid_records, overflowing, recognised
from textgauge.io.numbers import is_numeral
from textgauge.io.quotes import unquoted
from textgauge.io.rows import Records, plain
from textgauge.io.vocabulary import ID_LIKE
from textgauge.spool import like

#: Stands in for a lone CR, at which the csv module would end a row. Decoded text never holds it.
_CR = "\udc0d"
_QUOTINGS: tuple[dict[str, Any], ...] = ({}, {"quotechar": "'"}, {"escapechar": "\\"})


def delimited_records(
    text: Sequence[str], name: str, expected: Callable[[str], bool], usual: str
) -> Records:
    """The text is in pieces. `usual` is the delimiter that the file's name suggests."""
    # A header and a row take two lines, so a file without LF can only end them with CR.
    several = len(list(islice(filter(str.strip, _split(text, name)), 2))) > 1
    ended = text if several else (piece.replace("\r", "\n") for piece in text)
    lines = like(text, (own.rstrip("\r").replace("\r", _CR) + "\n" for own in _split(ended, name)))
    if re.fullmatch(r"sep=[,;:|\t^~]\n", lines[0]):  # Excel's way to state the delimiter
        usual, lines = lines[0][-2], _with_first("\n", lines)
    if _is_spaced(lines):
        lines = like(lines, ("\t".join(_words(line)) + "\n" for line in lines))
    warnings: list[str] = []
    limit = csv.field_size_limit(LARGEST_FILE)
    try:
        delimiter = max((usual, *",\t;|"), key=lambda mark: _fit(lines, mark, expected))
        if _has_row_names(lines, delimiter):
            lines = _with_first(delimiter + lines[0], lines)
            warnings.append(
                "line 1: the header is one cell short, so each row starts with its name."
            )
        rows = _rows(lines, delimiter, name, expected, warnings)
    finally:
        csv.field_size_limit(limit)
    if any(_CR in line for line in lines):
        rows = like(rows, ((n, [cell.replace(_CR, "\r") for cell in cells]) for n, cells in rows))
    records = grid_records(rows, find_header(rows, expected), name, "line")
    records.warnings += [f"{name}, {warning}" for warning in warnings]
    return unquoted(records)


def _split(pieces: Iterable[str], name: str) -> Iterator[str]:
    """What `split` on LF would make of the whole text."""
    begun: list[str] = []
    for piece in pieces:
        *lines, rest = piece.split("\n")
        if lines:
            lines[0], begun = "".join([*begun, lines[0]]), []
        begun.append(rest)
        check_size(sum(map(len, begun)), name)
        yield from lines
    yield "".join(begun)


def _with_first(line: str, lines: Sequence[str]) -> Sequence[str]:
    return like(lines, chain([line], islice(lines, 1, None)))


def _words(line: str) -> list[str]:
    return line.replace(_CR, " ").split()


def _is_spaced(lines: Sequence[str]) -> bool:
    """Whether this is a table of words and numbers between spaces, like WMT's human scores."""
    if re.search("[,;|\t]", lines[0]) or (width := len(_words(lines[0]))) < 3:
        return False
    rows = filter(None, map(_words, islice(lines, 1, None)))
    return all(len(cells) == width and any(map(is_numeral, cells)) for cells in rows)


def _parse(lines: Sequence[str], delimiter: str, **dialect: Any) -> Iterator[Row]:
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


def _fit(lines: Sequence[str], delimiter: str, expected: Callable[[str], bool]) -> tuple[int, int]:
    """How well a delimiter suits a file: the names it finds, then the rows it cuts evenly."""
    rows = list(islice(_parse(lines, delimiter), HEAD))
    header = rows[find_header(rows, expected)][1]
    even = sum(len(cells) == len(header) > 1 for _, cells in rows)
    names = recognised(header, expected)
    return names, even if len(header) > 1 or not names else 0


def _has_row_names(lines: Sequence[str], delimiter: str) -> bool:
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


def _merged_rows(rows: Sequence[Row], lines: Sequence[str], delimiter: str) -> Iterator[int]:
    """Where a quoted cell spans lines that look like rows. In prose, a space follows a comma."""
    tight = re.compile("\t" if delimiter == "\t" else rf"{re.escape(delimiter)}(?!\s|\d{{3}}\b)")
    for line, cells in rows:
        if any("\n" in cell and tight.search(cell) for cell in cells):
            spanned = lines[line - 1 : line + sum(cell.count("\n") for cell in cells)]
            if all(map(tight.search, spanned)):
                yield line


def _rows(
    lines: Sequence[str],
    delimiter: str,
    name: str,
    expected: Callable[[str], bool],
    warnings: list[str],
) -> Sequence[Row]:
    """The rows under the first way of quoting that makes a table of them."""
    faults = []
    if delimiter == "\t":
        cut = (line[:-1].split("\t") if line != "\n" else [] for line in lines)
        if _is_unquoted(bare := like(lines, enumerate(cut, 1)), lines, expected, warnings):
            return bare
    for quoting in _QUOTINGS:
        try:
            rows = like(lines, _parse(lines, delimiter, strict=True, **quoting))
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
    bare: Sequence[Row], lines: Sequence[str], expected: Callable[[str], bool], warnings: list[str]
) -> bool:
    """Whether a TSV was joined with tabs and no more, so that its quotation marks are text."""
    below = islice(bare, find_header(bare, expected), None)
    body = like(bare, (row for row in below if filled(row[1])))
    width = len(body[0][1]) if body else 0
    if not body or not all(min(2, width) <= len(cells) <= width for _, cells in body):
        return False
    if all(name[:1] == '"' for name in body[0][1] if name) and any('\\"' in own for own in lines):
        return False  # R quotes the header too, and escapes with a backslash
    ragged = any(len(cells) < width for _, cells in body)
    with suppress(csv.Error):
        parsed = like(lines, _parse(lines, "\t", strict=True))
        if spanning := next((n for n, cells in parsed if "\n" in "".join(cells)), None):
            # A program that quotes writes every row in full.
            full = all(len(c) == width for n, c in parsed if n >= body[0][0] and filled(c))
            if width == 1 or (ragged and (full or not any(_merged_rows(parsed, lines, "\t")))):
                return False
            warnings.append(
                f"line {spanning}: a quotation mark closes on a later line. It was read as "
                "text, since each line is a row. If those lines are one cell, save as CSV."
            )
            return True
        # A program that quotes would have quoted every cell that holds a quotation mark.
        if any('"' in cell and cell[0] != '"' for _, cells in body for cell in cells):
            return True
        return any(_quotes_at_will(body, column) for column in range(width))
    return True


def _quotes_at_will(rows: Sequence[Row], column: int) -> bool:
    """Whether some texts are in quotes for no reason of CSV's, and others are not."""

    def cells() -> Iterator[str]:
        return (own[column] for _, own in islice(rows, 1, None) if column < len(own))

    needless = any(map(re.compile(r'"[^\s,;"][^,;"]*(?<!\s)"').fullmatch, cells()))
    return needless and any(" " in cell and cell[0] != '"' for cell in cells())
