"""Cells as numbers."""

import math
import re
from typing import Any, Final

#: What stands for no number, in lower case.
GAPS: Final = ("", "na", "n/a", "nan", "null", "none")


def number_in(cell: Any) -> float:
    """NaN if it holds none.

    >>> number_in(" 4.5"), number_in("good")
    (4.5, nan)
    """
    try:
        return float(cell)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def is_number(cell: Any) -> bool:
    return not math.isnan(number_in(cell))


def is_numeral(cell: str) -> bool:
    """Whether it is written in figures, which may have a decimal comma, unlike a name or a text."""
    return bool(re.fullmatch(r"[-+]?\d*[.,]?\d{1,30}(e[-+]?\d+)?", cell.strip()[:100]))
