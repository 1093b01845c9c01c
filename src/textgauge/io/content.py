"""A file's bytes and text: standard input, gzip, encodings and the limits on size."""

import codecs
import json
import os
import re
import stat
import sys
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from itertools import chain
from pathlib import Path
from typing import AnyStr, Final

from textgauge.errors import InputError, quoted
from textgauge.io.files import AnyPath, unreadable
from textgauge.io.resources import place
from textgauge.spool import IN_MEMORY, gathered, like, writing_scratch

STANDARD_INPUT: Final = "-"
#: The most bytes in a pipe, or in a file that is read whole.
LARGEST_FILE: Final = 2**30
#: The most levels of nesting in JSON or XML.
DEEPEST: Final = 100
#: Text shrinks to about a third. Whatever shrinks this many times is there to fill a disk.
MOST_UNPACKING: Final = 50

_BLOCK = 2**20
#: Windows' Latin-1 for each byte that `surrogateescape` set aside.
_LATIN = {0xDC00 + b: bytes([b]).decode("cp1252", "ignore") or chr(b) for b in range(128, 256)}


def shown(path: AnyPath) -> str:
    """A path as messages give it."""
    return "standard input" if path == STANDARD_INPUT else os.fspath(path)


def read_content(path: AnyPath) -> bytes:
    """The bytes of a file, or of standard input for `-`, unpacked if they are gzipped."""
    return b"".join(_blocks(path, whole=True))


def read_blocks(path: AnyPath, *, spooled: bool = False) -> Sequence[bytes]:
    """The same in blocks; with `spooled`, on disk if they are many. The file is read only once."""
    blocks = _blocks(path, whole=False)
    return gathered(blocks) if spooled else list(blocks)


def _blocks(path: AnyPath, *, whole: bool) -> Iterator[bytes]:
    blocks = _stored(path, whole=whole)
    first = next(blocks, b"")
    if first.startswith(b"\x1f\x8b"):
        return _unpacked(chain([first], blocks), shown(path), whole=whole)
    return chain([first], blocks)


def _stored(path: AnyPath, *, whole: bool) -> Iterator[bytes]:
    name, size, piped = shown(path), 0, path == STANDARD_INPUT
    try:
        with nullcontext(sys.stdin.buffer) if piped else Path(path).open("rb") as stream:
            version = None if piped else _version(stream.fileno())
            while block := stream.read(_BLOCK):
                size += len(block)
                if whole or version is None:  # a pipe may never end
                    check_size(size, name)
                if version is not None and version != _version(stream.fileno()):
                    break
                yield block
            if version is not None and version != _version(stream.fileno()):
                raise InputError(
                    f"{name} changed while it was being read. Wait until it is complete."
                )
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise unreadable(name, error) from error


def _version(descriptor: int) -> tuple[int, int] | None:
    """What writing to a file changes. None for a pipe or a device."""
    found = os.fstat(descriptor)
    return (found.st_size, found.st_mtime_ns) if stat.S_ISREG(found.st_mode) else None


def read_text(path: AnyPath) -> str:
    """A file that an option names: UTF-8 unless it has a mark, with line feeds as line ends."""
    return re.sub("\r\n?", "\n", decode(read_content(place(path)), shown(path), "utf-8", []))


def _unpacked(blocks: Iterable[bytes], name: str, *, whole: bool) -> Iterator[bytes]:
    import gzip
    from tempfile import SpooledTemporaryFile

    # Closing a file on a full disk fails too, so the whole of its life is covered.
    with writing_scratch(), SpooledTemporaryFile(IN_MEMORY) as packed:
        for block in blocks:
            packed.write(block)
        most = max(LARGEST_FILE, 0 if whole else MOST_UNPACKING * packed.tell())
        packed.seek(0)
        try:
            with gzip.GzipFile(fileobj=packed, mode="rb") as stream:
                # Measured before it is kept, so that a refused file fills no memory and no disk.
                if (size := stream.seek(most + 1)) > most:
                    check_size(size, name)
                stream.seek(0)
                yield from iter(lambda: stream.read(_BLOCK), b"")
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(
                f"{name} is a damaged or incomplete gzip file ({error}). Compress it again."
            ) from error


def head(pieces: Iterable[AnyStr], size: int) -> AnyStr:
    """The start of a file that is in pieces, of which there is at least one."""
    source = iter(pieces)
    start = next(source)[:size]
    while len(start) < size and (piece := next(source, None)) is not None:
        start += piece[: size - len(start)]
    return start


def joined(pieces: Sequence[AnyStr], name: str) -> AnyStr:
    """For a format that can only be read whole."""
    check_size(sum(map(len, pieces)), name)
    return pieces[0][:0].join(pieces)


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
    return "".join(decode_blocks([content], name, encoding, warnings))


def decode_blocks(
    blocks: Sequence[bytes], name: str, encoding: str | None, warnings: list[str]
) -> Sequence[str]:
    """The same as pieces of the text, which may end anywhere."""
    start = head(blocks, 4)
    stated = json.detect_encoding(start) if _has_mark(start) else encoding
    try:
        return like(blocks, _cleaned(_decoded(blocks, stated or "utf-8", "strict"), name))
    except LookupError as error:
        raise InputError(
            f"{quoted(encoding)} is not a text encoding. Give a name such as utf-8 or gb18030."
        ) from error
    except _InvalidByte as error:
        found = f"{name}, {error}"
        if stated:
            raise InputError(f"{found} {stated}. Save the file as UTF-8.") from error
        if any(b"\0" in block for block in blocks):
            raise _not_text(name) from error
    warnings.append(
        f"{found} UTF-8. Such bytes were read as Latin-1 (Windows-1252); if the file has "
        "another encoding, name it with --encoding."
    )
    pieces = (piece.translate(_LATIN) for piece in _decoded(blocks, "utf-8", "surrogateescape"))
    return like(blocks, _cleaned(pieces, name))


class _InvalidByte(Exception):
    """Says where it is."""


def _decoded(blocks: Sequence[bytes], encoding: str, errors: str) -> Iterator[str]:
    with suppress(UnicodeError):
        b" ".decode(encoding)  # a decoder would also take a codec of bytes, such as hex
    if codecs.lookup(encoding).name in ("utf-16", "utf-32") and not _has_mark(head(blocks, 4)):
        encoding = f"{codecs.lookup(encoding).name}-le"  # in pieces, these demand a mark
    decoder, line = codecs.getincrementaldecoder(encoding)(errors), 1
    for number, block in enumerate(blocks, start=1):
        state = decoder.getstate()
        try:
            piece = decoder.decode(block, final=number == len(blocks))
        except UnicodeDecodeError as error:
            sound = block[: max(0, len(block) - len(error.object) + error.start)]
            decoder.setstate(state)
            line += decoder.decode(sound).count("\n")
            byte = error.object[error.start]
            raise _InvalidByte(f"line {line}: the byte 0x{byte:02x} is not valid") from error
        line += piece.count("\n") if number < len(blocks) else 0
        yield piece


def _has_mark(start: bytes) -> bool:
    return start.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def _cleaned(pieces: Iterable[str], name: str) -> Iterator[str]:
    """Files that were joined with `cat` keep their marks at the start of later lines."""
    last, characters, nuls = "\n", 0, 0
    for piece in pieces:
        characters, nuls = characters + len(piece), nuls + piece.count("\0")
        kept = re.sub("\n\ufeff+", "\n", last + piece)[1:] if "\ufeff" in piece else piece
        last = kept[-1:] or last
        yield kept
    if nuls * 4 > characters:
        raise _not_text(name)


def _not_text(name: str) -> InputError:
    return InputError(
        f"{name} holds NUL bytes, so it is probably UTF-16 without a byte order mark, or not text. "
        "Save it as UTF-8, or give --encoding utf-16-le."
    )
