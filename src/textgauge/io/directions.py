"""The ratings that JSON records mark as better when lower, which a corpus does not keep."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Final

from textgauge.errors import InputError
from textgauge.io.content import read_content
from textgauge.io.files import AnyPath
from textgauge.io.records import read_records

FIELD: Final = "lower_is_better"


def marked_lower(paths: Sequence[AnyPath], among: Sequence[str] = ()) -> list[str]:
    """Of the names `among`, if there are any."""
    names: set[str] = set()
    for path in map(Path, paths):
        if path.is_file() and {".json", ".jsonl"} & set(map(str.lower, path.suffixes)):
            with suppress(InputError):  # the reader of the rows reports it
                # Few files have the field, and parsing is slow. UTF-16 has NULs between letters.
                if FIELD.encode() not in read_content(path).replace(b"\0", b""):
                    continue
                marks = (row.get(FIELD) for row in read_records(path).rows)
                names |= {str(name) for own in marks if isinstance(own, list) for name in own}
    wanted = {name.casefold() for name in among or names}
    return sorted(name for name in names if name.casefold() in wanted)
