"""How warnings reach the user."""

import logging
from collections.abc import Iterable


def announce(warnings: Iterable[str]) -> list[str]:
    """Log each distinct warning, which by Python's default prints it on standard error."""
    distinct = list(dict.fromkeys(warnings))
    for warning in distinct:
        logging.getLogger("textgauge").warning("%s", warning)
    return distinct
