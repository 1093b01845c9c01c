"""From rows of cells to records: the header, a title above it, and empty rows."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice, zip_longest

from textgauge.errors import InputError, counted, listed, quoted
from textgauge.io.numbers import is_numeral
from textgauge.io.rows import Records, plain
from textgauge.io.vocabulary import is_usual, names_text
from textgauge.spool import like

#: A line or row number, and the cells there.
Row = tuple[int, list[str]]

#: How many rows are searched for the header.
HEAD = 50


def filled(cells: Sequence[str]) -> int:
    return sum(map(bool, map(str.strip, cells)))


def recognised(cells: Sequence[str], expected: Callable[[str], bool]) -> int:
    return sum(len(cell) < 100 and expected(plain(cell)) for cell in cells)


def find_header(rows: Sequence[Row], expected: Callable[[str], bool]) -> int:
    """The index of the header: the first row that names fields, or else the first of full width."""
    head = [cells for _, cells in rows[:HEAD]]
    widths = [filled(cells) for cells in head]
    usual = max(Counter(filter(None, widths)).items(), key=lambda n: n[::-1], default=(0, 0))[0]
    named = [recognised(cells, expected) for cells in head]
    for i, width in enumerate(widths):
        above = max(widths[:i], default=0)
        if named[i] > 1 or (named[i] and width >= min(usual, 2) and (width > above or above == 1)):
            return i
    least = min(usual, 2)
    first = next((i for i, width in enumerate(widths) if width), 0)
    full = next((i for i, n in enumerate(widths) if n >= least and len(head[i]) >= usual), first)
    return first if any(map(is_numeral, head[full])) else full  # a row with numbers is data


def overflowing(rows: Sequence[Row], header: int) -> Row | None:
    """The first row with a cell beyond the header's last name."""
    names = rows[header][1]
    width = max((i + 1 for i, name in enumerate(names) if name.strip()), default=0)
    return next((row for row in islice(rows, header, None) if filled(row[1][width:])), None)


def grid_records(rows: Sequence[Row], header: int, name: str, unit: str) -> Records:
    warnings = []
    if title := [" ".join(cells).strip() for _, cells in rows[:header] if filled(cells)]:
        warnings.append(
            f"{name}: the header is on {unit} {rows[header][0]}. What stands above it was skipped "
            f"({quoted(title[0], 40)})."
        )
    names = rows[header][1]
    end = len(rows)
    while end > header + 1 and not filled(last := rows[end - 1][1]):
        if last and filled(names) <= 1:
            break
        end -= 1
    below = islice(rows, header + 1, end)
    body = like(rows, (row for row in below if filled(row[1])) if filled(names) > 1 else below)
    if filled(names) > 1:
        skipped = [line for line, cells in body if _repeats(cells, names)]
        if len(body) > 1 and body[0][0] not in skipped and _is_second_header(names, body):
            (line, cells), body = body[0], like(body, islice(body, 1, None))
            warnings.append(
                f"{name}: {unit} {line} was skipped as a second header "
                f"({quoted(' '.join(cells).strip(), 40)}). The first names the fields."
            )
        reason = "repeating the header"
    else:  # with one column, an empty cell is an empty text and only a row without one is empty
        skipped = [line for line, cells in body if not cells]
        reason = "being blank"
    if skipped:
        warnings.append(
            f"{name}: {counted(len(skipped), unit)} skipped for {reason} ({listed(skipped)})."
        )
        gone = set(skipped)
        body = like(body, (row for row in body if row[0] not in gone))
    if not body or not filled(names):
        raise InputError(
            f"{name} has no rows below its header ({quoted(' '.join(names))}), so there are no "
            "segments. A file of plain lines needs the ending .txt."
        )
    fields = _field_names(names, max(len(cells) for _, cells in body))
    used = {i for i in range(len(fields)) if i < len(names) and names[i].strip()}
    if unnamed := [i for i in range(len(fields)) if i not in used]:
        used |= {i for _, cells in body for i in unnamed if i < len(cells) and cells[i]}
    records = ({fields[i]: cell for i, cell in enumerate(cells) if i in used} for _, cells in body)
    lines = like(body, (n for n, _ in body))
    return Records(name, like(body, records), lines, unit, tabular=True, warnings=warnings)


def _repeats(cells: list[str], names: list[str]) -> bool:
    pairs = zip_longest(cells, names, fillvalue="")
    return all(len(cell) <= len(own) + 9 and plain(cell) == plain(own) for cell, own in pairs)


def _is_second_header(names: list[str], body: Sequence[Row]) -> bool:
    """Whether the first row holds known names, or labels unlike the cells below them."""
    rows = (cells for _, cells in body[:HEAD])
    columns = [c for c in zip_longest(names, *rows, fillvalue="") if filled(c[1:])]
    first = [column[1] for column in columns]
    if any(is_numeral(cell) or len(cell) > 30 or len(cell.split()) > 3 for cell in first):
        return False
    # A column of tags may well hold words such as `summary`.
    known = recognised([c[1] for c in columns if not recognised(c[2:], is_usual)], is_usual)
    if known == filled(first) > 1:
        return True
    texts = [column[2:] for column in columns if names_text(plain(column[0]))]
    if not texts or any(2 * sum(len(c.split()) > 4 for c in own) <= len(own) for own in texts):
        return False
    # A short first segment is no header without a further sign.
    return bool(known) or any(
        cell and ((not name.strip() and i > 0) or (cell.isalpha() and all(map(is_numeral, below))))
        for i, (name, cell, *below) in enumerate(columns)
        if len(below) > 2 and all(below)
    )


def _field_names(cells: list[str], width: int) -> list[str]:
    """A name for every column: `column 3` for a blank one, and `ref.1` for the second `ref`."""
    names, seen = [], Counter[str]()
    for i, cell in enumerate(cells + [""] * (width - len(cells))):
        name = cell.strip().strip("'\"") or f"column {i + 1}"
        names.append(f"{name}.{seen[name]}" if seen[name] else name)
        seen[name] += 1
    return names
