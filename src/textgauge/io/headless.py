"""Files of numbers that have no header."""

from textgauge.errors import InputError, listed, quoted
from textgauge.io.content import decode
from textgauge.io.numbers import GAPS, is_number
from textgauge.io.rating_fields import SEGMENT, SYSTEM
from textgauge.io.rows import Records


def headless_records(
    content: bytes, name: str, default: str, encoding: str | None, *, rankings: bool
) -> Records | None:
    """A number on each line, in the field `default`; None if the file is anything else.

    With `rankings`, also rows of numbers with a system's name, as WMT's are.
    """
    warnings: list[str] = []
    text = decode(content, name, encoding, warnings)
    lines = text.removesuffix("\n").split("\n")
    if text.lstrip().startswith(("{", "[")):
        return None
    separator = next((mark for mark in "\t;," if mark in lines[0]), None)
    rows = [[cell.strip() for cell in line.split(separator)] for line in lines]
    words = [k for k, cell in enumerate(rows[0]) if not is_number(cell)]
    first = next((row for row in rows if row), [])
    if len(first) == 1 and (is_number(first[0]) or first[0].lower() in GAPS):
        cells = [{default: line.strip()} for line in lines]
        return Records(name, cells, range(1, len(lines) + 1), tabular=True, warnings=warnings)
    if not rankings or len(words) != 1 or len(rows[0]) < 2:
        return None
    if rows[0][words[0]].lower() in (*SYSTEM, *SEGMENT):
        return None
    header = ["system" if k in words else f"column{k + 1}" for k in range(len(rows[0]))]
    filled = {n: row for n, row in enumerate(rows, start=1) if any(row)}
    for n, row in filled.items():
        if len(row) != len(header):
            raise InputError(
                f"{name}, line {n}: {len(row)} cells, where the first line has {len(header)}. "
                "Give every row the same columns."
            )
    warnings.append(
        f"{name} has no header. Its columns were named {listed([quoted(h) for h in header], 12)}; "
        "choose among them by those names, or add a header."
    )
    cells = [dict(zip(header, row, strict=True)) for row in filled.values()]
    return Records(name, cells, list(filled), tabular=True, warnings=warnings)
