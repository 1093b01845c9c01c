"""Tells the files that only `study` can read rightly, without loading what it takes to read one."""

import gzip
import re
import zlib
from pathlib import Path
from typing import Final

from textgauge.io.files import AnyPath
from textgauge.io.vocabulary import JUDGEMENT_TABLE
from textgauge.study.store.location import is_study

#: The first key of the document, whose value is the version of the format.
ARCHIVE_KEY: Final = "textgauge_ratings"
_GLANCE: Final = 4096
_OF_MQM: Final = {"category", "severity", "rater", "target"}
_OF_MTURK: Final = {"hitid", "workerid", "assignmentstatus"}


def is_archive(path: AnyPath) -> bool:
    return f'"{ARCHIVE_KEY}":'.encode() in _ends(path)


def holds_judgements(path: AnyPath) -> bool:
    """Whether its entries include checks, excluded raters or single errors besides ratings."""
    if is_study(path) or is_archive(path):
        return True
    header = _ends(path).partition(b"\n")[0].decode("utf-8-sig", "replace").lower()
    fields = {field.strip('" \r') for field in re.split("[,;\t]", header)}
    return any(fields >= own for own in (JUDGEMENT_TABLE, _OF_MQM, _OF_MTURK))


def _ends(path: AnyPath) -> bytes:
    """Its start, and its end too, where an editor that sorts the keys puts the format."""
    try:
        if not Path(path).is_file():  # a pipe must not be read twice
            return b""
        with Path(path).open("rb") as file:
            ends = file.read(_GLANCE)
            file.seek(max(0, file.seek(0, 2) - _GLANCE))
            ends += file.read()
        if ends.startswith(b"\x1f\x8b"):
            with gzip.open(path) as packed:
                ends = packed.read(_GLANCE)
    except (OSError, ValueError, EOFError, zlib.error):
        return b""
    return ends.replace(b"\0", b"")
