"""Tells a saved run from other files, without loading what it takes to read one."""

from pathlib import Path
from typing import Final

#: The first member of the archive.
MANIFEST: Final = "textgauge-run.json"


def is_run(path: str) -> bool:
    """True of a damaged run too, so that it is refused as one and not read as text."""
    try:
        if not Path(path).is_file():  # a pipe must not be read twice
            return False
        with Path(path).open("rb") as file:
            head = file.read(64)
    except (OSError, ValueError):
        return False
    return path.endswith(".tg") or (head.startswith(b"PK") and MANIFEST.encode() in head)
