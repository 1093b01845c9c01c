"""The ratings that records mark as better when lower."""

from typing import Final

from textgauge.errors import InputError, quoted
from textgauge.io.rating_cells import Cells
from textgauge.io.rows import Records, plain
from textgauge.io.values import label

FIELD: Final = "lower_is_better"


def marked_lower(records: Records) -> tuple[str, ...]:
    found, cells = set[str](), Cells(records)
    for field in records.among([plain(FIELD)])[:1]:
        for i, cell in enumerate(records.column(field)):
            try:
                names = cells.nested(cell, i)
            except InputError as error:
                records.warnings.append(f"{quoted(field)} gave no direction from here on: {error}")
                break
            found.update(map(label, names if isinstance(names, list) else ()))
    return tuple(sorted(found))
