"""Parses files of word vectors: word2vec's text and binary forms, GloVe, and fastText's .vec."""

import codecs
import gzip
import re
import zlib
from collections.abc import Iterator
from io import BufferedIOBase
from itertools import chain
from pathlib import Path
from typing import Final

import numpy as np
from numpy.typing import NDArray

from textgauge.errors import InputError, counted, quoted
from textgauge.io.files import unreadable

#: A word in the file's own bytes, and its vector.
Row = tuple[bytes, NDArray[np.float32]]

_HEADER: Final = re.compile(rb"\s*(\d{1,12})\s+(\d{1,12})\s*")
_CONTROL: Final = re.compile(rb"[\0-\x08\x0e-\x1f]")
_BLOCK: Final = 1 << 20
_LONGEST_WORD: Final = 10_000
_LAYOUT: Final = "Each line must hold a word and then its numbers, with spaces between them."
_AGAIN: Final = "The file is cut short or damaged: download or write it again."
_AS_TEXT: Final = "export it with gensim's save_word2vec_format"

# By their first bytes: what they are, and the remedy.
_OTHER_FORMATS: Final = {
    (b"\xba\x16\x4f\x2f",): ("a fastText model", f"Give the .vec file beside it, or {_AS_TEXT}"),
    (b"PK\x03\x04",): ("a zip archive", "Unpack it, and give one of its files"),
    (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"): ("a pickle", f"Load it and {_AS_TEXT}"),
    (b"\x93NUMPY",): ("an array without words", "Give a word2vec, GloVe or .vec file"),
    (b"BZh91AY", b"\xfd7zXZ"): ("compressed, but not by gzip", "Unpack it"),
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): ("not in UTF-8", "Save it as UTF-8"),
    (b"version https://git-lfs",): ("a Git LFS pointer", "Fetch its content with git lfs pull"),
}


def read_rows(path: str) -> Iterator[Row]:
    """The rows in order, all finite and of one width. The content tells the format."""
    try:
        with Path(path).open("rb") as plain:
            packed = plain.peek(2).startswith(b"\x1f\x8b")
            yield from _rows(gzip.GzipFile(fileobj=plain) if packed else plain, path)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"Cannot unpack {path} ({error}). {_AGAIN}") from error
    except OSError as error:
        raise unreadable(path, error) from error


def _rows(file: BufferedIOBase, path: str) -> Iterator[Row]:
    start = file.read(_BLOCK)
    for marks, (kind, remedy) in _OTHER_FORMATS.items():
        if start.startswith(marks):
            raise InputError(f"{path} is {kind}, so its vectors cannot be read. {remedy}.")
    first, _, body = start.removeprefix(codecs.BOM_UTF8).lstrip().partition(b"\n")
    header = _HEADER.fullmatch(first)
    promised, width = map(int, header.groups()) if header else (None, len(first.split()) - 1)
    if first and width < 1:
        raise InputError(f"{path} starts with {_shown(first)}, which is no vector. {_LAYOUT}")
    file.seek(0)
    lines = (
        (number, line)
        for number, line in enumerate(
            chain([file.readline().removeprefix(codecs.BOM_UTF8)], file), 1
        )
        if line.strip()
    )
    if header:
        next(lines)
    if header and _is_binary(body, width):
        rows = _binary_rows(file, width, path)
    else:
        rows = (_text_row(line, width, f"{path}, line {number}") for number, line in lines)
    count = 0
    for row in rows:
        count += 1
        yield row
    if promised not in (None, count):
        raise InputError(
            f"{path} holds {counted(count, 'vector')}, but its first line promises {promised}. "
            f"{_AGAIN} If you took rows out or added some, correct that line."
        )
    if not count:
        raise InputError(f"{path} holds no vectors. {_LAYOUT}")


def _is_binary(body: bytes, width: int) -> bool:
    """Text with a bad first row must not pass for binary, or its error would make no sense."""
    values = body.lstrip().partition(b"\n")[0].split()[1:]
    if len(values) >= min(width, 2) and all(map(_is_number, values)):
        return False
    sample = body[: 4 * width + 1000]
    try:
        codecs.getincrementaldecoder("utf-8")().decode(sample)
    except UnicodeDecodeError:
        return True
    return _CONTROL.search(sample) is not None


def _is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _shown(field: bytes) -> str:
    return quoted(field[:200].decode(errors="replace"))


def _text_row(line: bytes, width: int, place: str) -> Row:
    fields = line.split()
    name, values = fields[:-width], fields[-width:]
    # GloVe has a few words with spaces in them, but a number there is one value too many.
    if not name or (len(name) > 1 and _is_number(name[-1])):
        raise InputError(
            f"{place}: {_shown(fields[0])} has {counted(len(fields) - 1, 'value')}, but the "
            f"file's first line makes it {width}. {_LAYOUT}"
        )
    try:
        with np.errstate(over="ignore"):
            vector = np.array(list(map(float, values)), dtype="<f4")
    except ValueError:
        bad = next(value for value in values if not _is_number(value))
        raise InputError(f"{place}: {_shown(bad)} is not a number. {_LAYOUT}") from None
    return _finite(b" ".join(name), vector, place)


def _binary_rows(file: BufferedIOBase, width: int, path: str) -> Iterator[Row]:
    size, block, at, number = 4 * width, b"", 0, 0
    while True:
        while len(block) - at < size + _LONGEST_WORD and (more := file.read(_BLOCK)):
            block, at = block[at:] + more, 0
        number += 1
        place = f"{path}, binary vector {number}"
        # The original program ends each vector with a newline, and some others do not.
        at += block.startswith(b"\n", at)
        space = block.find(b" ", at, at + _LONGEST_WORD)
        if space < 0 or space + 1 + size > len(block):
            if block[at:].strip():
                raise InputError(f"{place}: there is no word with {width} values. {_AGAIN}")
            return
        yield _finite(block[at:space], np.frombuffer(block, "<f4", width, space + 1), place)
        at = space + 1 + size


def _finite(word: bytes, vector: NDArray[np.float32], place: str) -> Row:
    if not np.isfinite(vector).all():
        raise InputError(
            f"{place}: {_shown(word)} has a value that is not finite, or too large for 32 bits. "
            "Mend or remove that row."
        )
    return word, vector
