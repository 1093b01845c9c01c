"""A file's bytes and text: standard input, gzip, encodings and the limits on size."""

import codecs
import json
import os
import re
import sys
import zlib
from contextlib import nullcontext
from io import BytesIO
from pathlib import Path
from typing import Final

from textgauge.errors import InputError, quoted
from textgauge.io.files import AnyPath, unreadable

STANDARD_INPUT: Final = "-"
#: The most bytes that one file may hold, or unpack to.
LARGEST_FILE: Final = 2**30
#: The most levels of nesting in JSON or XML.
DEEPEST: Final = 100

_BLOCK = 2**22
#: Windows' Latin-1 for each byte that `surrogateescape` set aside.
_LATIN = {0xDC00 + b: bytes([b]).decode("cp1252", "ignore") or chr(b) for b in range(128, 256)}


def shown(path: AnyPath) -> str:
    """A path as messages give it."""
    return "standard input" if path == STANDARD_INPUT else os.fspath(path)


def read_content(path: AnyPath) -> bytes:
    """The bytes of a file, or of standard input for `-`, unpacked if they are gzipped."""
    try:
        piped = path == STANDARD_INPUT
        with nullcontext(sys.stdin.buffer) if piped else Path(path).open("rb") as stream:
            blocks: list[bytes] = []
            while block := stream.read(_BLOCK):
                blocks.append(block)
                check_size((len(blocks) - 1) * _BLOCK + len(block), shown(path))
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise unreadable(shown(path), error) from error
    content = b"".join(blocks)
    return _unpacked(content, shown(path)) if content.startswith(b"\x1f\x8b") else content


def read_text(path: AnyPath) -> str:
    """A file that an option names: UTF-8 unless it has a mark, with line feeds as line ends."""
    return re.sub("\r\n?", "\n", decode(read_content(path), shown(path), "utf-8", []))


def _unpacked(content: bytes, name: str) -> bytes:
    import gzip

    try:
        with gzip.GzipFile(fileobj=BytesIO(content)) as stream:
            # Measured before it is kept, so that a refused file never fills the memory.
            size = stream.seek(LARGEST_FILE + 1)
            check_size(size, name)
            stream.seek(0)
            return stream.read(size)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(
            f"{name} is a damaged or incomplete gzip file ({error}). Compress it again."
        ) from error


def check_size(size: int, name: str) -> None:
    if size > LARGEST_FILE:
        raise InputError(
            f"{name} holds more than the limit of {LARGEST_FILE:,} bytes for one file, once "
            "decompressed. Split it."
        )


def too_deep(place: str) -> InputError:
    return InputError(f"{place}: nested deeper than the limit of {DEEPEST} levels. Flatten it.")


def decode(content: bytes, name: str, encoding: str | None, warnings: list[str]) -> str:
    """Text in the encoding of its byte order mark, or else in `encoding`, or else in UTF-8.

    Without a mark or `encoding`, bytes that are not UTF-8 are read as Latin-1, with a warning.
    """
    marked = content.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    stated = json.detect_encoding(content) if marked else encoding
    try:
        text = content.decode(stated or "utf-8")
    except LookupError as error:
        raise InputError(
            f"{quoted(encoding)} is not a text encoding. Give a name such as utf-8 or gb18030."
        ) from error
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(error.encoding, "replace").count("\n") + 1
        found = f"{name}, line {line}: the byte 0x{error.object[error.start]:02x} is not valid"
        if stated:
            raise InputError(f"{found} {stated}. Save the file as UTF-8.") from error
        if b"\0" in content:
            raise _not_text(name) from error
        text = content.decode("utf-8", "surrogateescape").translate(_LATIN)
        warnings.append(
            f"{found} UTF-8. Such bytes were read as Latin-1 (Windows-1252); if the file has "
            "another encoding, name it with --encoding."
        )
    if text.count("\0") * 4 > len(text):
        raise _not_text(name)
    # Files that were joined with `cat` keep their marks at the start of later lines.
    return re.sub("(?m)^\ufeff+", "", text) if "\ufeff" in text else text


def _not_text(name: str) -> InputError:
    return InputError(
        f"{name} holds NUL bytes, so it is probably UTF-16 without a byte order mark, or not text. "
        "Save it as UTF-8, or give --encoding utf-16-le."
    )
