"""How warnings reach the user."""

import logging
from collections.abc import Iterable

from textgauge.report.escaping import printable


def announce(warnings: Iterable[str]) -> list[str]:
    """Log each distinct warning, which by Python's default prints it on standard error.

    What it returns goes into results, and so is plain strings, of no kind.
    """
    distinct = list(dict.fromkeys(map(str, warnings)))
    for warning in distinct:
        logging.getLogger("textgauge").warning("%s", printable(warning))
    return distinct
