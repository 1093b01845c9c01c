"""Tells a ratings file from other JSON, without loading what it takes to read one."""

import gzip
import zlib
from pathlib import Path
from typing import Final

from textgauge.io.files import AnyPath

#: The first key of the document, whose value is the version of the format.
ARCHIVE_KEY: Final = "textgauge_ratings"
_GLANCE: Final = 4096


def is_archive(path: AnyPath) -> bool:
    """An editor that sorts the keys puts that one last."""
    try:
        if not Path(path).is_file():  # a pipe must not be read twice
            return False
        with Path(path).open("rb") as file:
            ends = file.read(_GLANCE)
            file.seek(max(0, file.seek(0, 2) - _GLANCE))
            ends += file.read()
        if ends.startswith(b"\x1f\x8b"):
            with gzip.open(path) as packed:
                ends = packed.read(_GLANCE)
    except (OSError, ValueError, EOFError, zlib.error):
        return False
    return f'"{ARCHIVE_KEY}":'.encode() in ends.replace(b"\0", b"")
