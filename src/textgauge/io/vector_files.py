"""A file of word vectors, parsed once and memory-mapped from the cache afterwards."""

import hashlib
import json
import stat
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import astuple
from functools import lru_cache
from pathlib import Path
from typing import Final

import numpy as np
from numpy.typing import NDArray

from textgauge.errors import InputError, counted, quoted
from textgauge.io.cache import Cached, Parts, cached
from textgauge.io.fasttext import MAGIC, Subwords, read_model
from textgauge.io.files import unreadable
from textgauge.io.resources import named_file, place
from textgauge.io.vector_formats import Row, read_rows, unpacked

_VERSION: Final = 2
_SMALL: Final = 1 << 20  # bytes that are digested afresh each time, whatever the clock says


class VectorFile:
    """Words are found through their sorted checksums, so opening a file builds no dictionary."""

    def __init__(self, path: str, stored: Cached) -> None:
        notes, mean, matrix, checksums, rows, offsets, self._spellings = stored.parts
        faults, subwords = json.loads(bytes(notes))
        self._subwords = Subwords(*subwords)
        #: The mean of the vocabulary's vectors.
        self.mean = np.frombuffer(mean, "<f8")
        self._matrix = np.frombuffer(matrix, "<f4").reshape(-1, len(self.mean))
        self._checksums = np.frombuffer(checksums, "<u4")
        self._rows = np.frombuffer(rows, "<i8")
        self._offsets = np.frombuffer(offsets, "<i8")
        self.warnings = [f"{path} {fault}" for fault in faults]
        if stored.unsaved:
            self.warnings.append(
                f"{path} could not be cached ({stored.unsaved}), so every run will parse it. Set "
                "TEXTGAUGE_CACHE to a folder with room."
            )

    def look_up(self, words: Sequence[str]) -> NDArray[np.float64]:
        """A row for each word: zeros for one that the file lacks."""
        spelled = [word.encode("utf-8", "surrogatepass") for word in words]
        checksums = np.array([zlib.crc32(word) for word in spelled], dtype="<u4")
        starts = np.searchsorted(self._checksums, checksums, "left")
        stops = np.searchsorted(self._checksums, checksums, "right")
        vectors = np.zeros((len(words), len(self.mean)))
        for i, word in enumerate(words):
            rows = [r for r in self._rows[starts[i] : stops[i]] if self._spelling(r) == spelled[i]]
            rows += [len(self._rows) + bucket for bucket in self._subwords.buckets_of(word)]
            if rows:
                vectors[i] = self._matrix[rows].sum(axis=0, dtype=np.float64) / len(rows)
        return vectors

    def first_words(self, count: int) -> list[str]:
        rows = range(min(count, len(self._rows)))
        return [bytes(self._spelling(row)).decode(errors="replace") for row in rows]

    def _spelling(self, row: int) -> memoryview:
        return self._spellings[self._offsets[row] : self._offsets[row + 1]]


def file_digest(path: str) -> str:
    """A fingerprint of the content. A large file is read once a process, unless it changes."""
    return _full_digest(path)[:12]


def open_vectors(path: str) -> VectorFile:
    return _open(path, _full_digest(path))


def _full_digest(path: str) -> str:
    try:
        found = named_file(path).stat()
    except (OSError, ValueError) as error:
        raise unreadable(path, error) from error
    if not stat.S_ISREG(found.st_mode):
        raise InputError(f"{path} is a folder or a pipe. Give a file of word vectors.")
    stamp = found.st_dev, found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
    return (_hash if found.st_size > _SMALL else _hash.__wrapped__)(path, stamp)


@lru_cache(maxsize=16)
def _hash(path: str, stamp: tuple[int, ...]) -> str:
    try:
        with Path(place(path)).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise unreadable(path, error) from error


@lru_cache(maxsize=4)
def _open(path: str, digest: str) -> VectorFile:
    return VectorFile(path, cached(f"vectors-{_VERSION}-{digest}", lambda: _parts(path)))


def _parts(path: str) -> Parts:
    repeated: list[bytes] = []
    with unpacked(place(path)) as file:
        is_model = file.read(len(MAGIC)) == MAGIC
        file.seek(0)
        if is_model:
            words, values, width, subwords = read_model(file, path)
        else:
            words, values, repeated = _first_of_each(read_rows(file, path))
            width, subwords = len(values) // 4 // len(words), Subwords()
    undecodable = [word for word in words if word.decode(errors="replace").encode() != word]
    faults = [
        f"has {counted(len(found), 'row')} whose word {fault}, such as "
        f"{quoted(found[0].decode(errors='replace'))}. {outcome}."
        for found, fault, outcome in (
            (repeated, "came before", "The first vector of each word is used"),
            (undecodable, "is not in UTF-8", "No text can match those; save the file as UTF-8"),
        )
        if found
    ]
    matrix = np.frombuffer(values, "<f4").reshape(-1, width)
    checksums = np.fromiter(map(zlib.crc32, words), "<u4", len(words))
    rows = np.argsort(checksums)
    return [
        json.dumps([faults, astuple(subwords)]).encode(),
        matrix[: len(words)].mean(axis=0, dtype=np.float64).astype("<f8").tobytes(),
        memoryview(values),
        checksums[rows].tobytes(),
        rows.astype("<i8").tobytes(),
        np.cumsum([0, *map(len, words)]).astype("<i8").tobytes(),
        b"".join(words),
    ]


def _first_of_each(rows: Iterable[Row]) -> tuple[list[bytes], bytearray, list[bytes]]:
    """The distinct words, their vectors end to end, and the words that came again."""
    words: dict[bytes, None] = {}
    values, repeated = bytearray(), []
    for word, vector in rows:
        if word in words:
            repeated.append(word)
        else:
            words[word] = None
            values += vector.data.cast("B")
    return list(words), values, repeated
