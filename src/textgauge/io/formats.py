"""Which format a file is in. Its name decides, since any text at all may be a system's output."""

import re
from pathlib import PurePath
from typing import Final

from textgauge.errors import InputError
from textgauge.io.files import AnyPath

FORMATS: Final = ("text", "jsonl", "json", "csv", "tsv", "xlsx", "xml", "sgml")

_SUFFIXES = {name: name for name in FORMATS} | {
    "ndjson": "jsonl",
    "tab": "tsv",
    "xlsm": "xlsx",
    "sgm": "sgml",
}
_UNREAD = ("xls", "ods", "numbers", "parquet", "arrow", "pkl", "docx", "pdf", "zip", "bz2", "xz")


def format_of(path: AnyPath) -> str | None:
    """The format that a file's name states, if it states one.

    >>> format_of("out/a.JSONL.gz"), format_of("newstest.de")
    ('jsonl', None)
    """
    suffix = PurePath(PurePath(path).name.lower().removesuffix(".gz")).suffix[1:]
    if suffix in _UNREAD:
        raise InputError(
            f"{path} is a .{suffix} file, which cannot be read. Save it as text, JSON Lines, CSV "
            "or xlsx, gzipped if you like."
        )
    return _SUFFIXES.get(suffix)


def apparent_format(text: str) -> str:
    """The format of a text that is known to hold records."""
    start = text[:4096].lstrip().lower()
    if start.startswith(("{", "[")):
        return "json"
    if re.match("<(src|ref|tst)set", start):
        return "sgml"
    if start.startswith("<"):
        return "xml"
    return "tsv" if "\t" in start else "csv"


def may_be_records(first_line: str) -> bool:
    """A quick test that spares nearly all plain text a closer look."""
    header = r"""["']?\w[\w .-]{0,30}["']?(?:[\t,;]["']?\w[\w .-]{0,30}["']?)+\s*$"""
    return bool(re.match(rf"\s*(?:[{{\[<]|{header})", first_line[:4096]))
