"""Results as plain data, ready for any output format."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final, Literal

#: The version of every command's JSON output. Keys may be added without raising it.
JSON_FORMAT: Final = 1


@dataclass(frozen=True)
class Figure:
    """A number with what a table shows beside it."""

    value: float
    interval: tuple[float, float] | None = None
    bold: bool = False


#: None and NaN are shown as missing.
Cell = str | int | float | Figure | None


@dataclass(frozen=True)
class Column:
    name: str
    #: Decimal places on the screen. CSV and JSON are never rounded.
    digits: int = 3
    #: Decimal places in Markdown and LaTeX, if fewer.
    paper_digits: int | None = None
    better: Literal["higher", "lower"] | None = None
    signature: str | None = None


@dataclass(frozen=True)
class Table:
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    title: str = ""
    #: Sentences that belong under the table, or in its caption.
    notes: Sequence[str] = ()
