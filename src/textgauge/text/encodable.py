"""Text as the libraries that work in UTF-8 can take it."""

import re
from typing import Final

REPLACEMENT: Final = "\ufffd"

_SURROGATE: Final = re.compile("[\ud800-\udfff]")


def encodable(text: str) -> str:
    """Each lone surrogate as U+FFFD, which keeps every offset."""
    return _SURROGATE.sub(REPLACEMENT, text)
