"""How warnings reach the user."""

import logging
from collections.abc import Iterable

from textgauge.report.escaping import printable


def announce(warnings: Iterable[str]) -> list[str]:
    """Log each distinct warning, which by Python's default prints it on standard error."""
    distinct = list(dict.fromkeys(warnings))
    for warning in distinct:
        logging.getLogger("textgauge").warning("%s", printable(warning))
    return distinct
