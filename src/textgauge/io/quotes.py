"""Quotes around cells that a parser of CSV leaves on."""

import re
from collections.abc import Iterator
from dataclasses import replace

from textgauge.errors import counted, quoted
from textgauge.io.rows import Records
from textgauge.spool import like


def unquoted(records: Records) -> Records:
    """Take off the quotes that stand around every cell of a column."""
    marks, changed = {}, []
    for field in records.fields:
        if mark := next((own for own in "'\"" if _surrounds_all(own, records, field)), None):
            marks[field] = mark
            changed.append(field)
        elif _quotes_some(records, field):
            marks[field] = "'"
    if changed and (len(changed) == 1 or changed != records.fields):
        records.warnings.append(
            f"{records.name}: every cell of {', '.join(map(quoted, changed))} is in quotes. "
            "They were taken off."
        )
    if not marks:
        return records

    def bare(field: str, cell: str) -> str:
        mark = marks.get(field)
        if mark is None or (field not in changed and mark not in cell):
            return cell
        return cell.strip()[1:-1].replace(mark * 2, mark)

    rows = ({field: bare(field, cell) for field, cell in row.items()} for row in records.rows)
    return replace(records, rows=like(records.rows, rows))


def _cells(records: Records, field: str) -> Iterator[str]:
    return filter(None, map(str.strip, filter(None, records.column(field))))


def _surrounds_all(mark: str, records: Records, field: str) -> bool:
    around = all(cell[1:] and cell[0] == cell[-1] == mark for cell in _cells(records, field))
    return around and sum(1 for _ in _cells(records, field)) > (mark == '"')


def _quotes_some(records: Records, field: str) -> bool:
    """Single quotes around some cells are the file's own if it doubles every apostrophe."""
    cells, marked, wrapped, doubled = 0, 0, 0, False
    for cell in _cells(records, field):
        cells, marked = cells + 1, marked + ("'" in cell)
        if cell[0] == "'" and re.fullmatch("'(?:[^']|'')++'", cell):
            wrapped, doubled = wrapped + 1, doubled or "''" in cell[1:-1]
    found = f"{records.name} has single quotes around {counted(wrapped, 'cell')} of {quoted(field)}"
    if doubled and wrapped == marked:
        records.warnings.append(f"{found}. They were taken off.")
        return True
    if doubled or 10 * wrapped > cells:
        records.warnings.append(f"{found}. They were read as text; take them off if they are not.")
    return False
