"""Keeps token vectors: the latest in memory, and on request all of them on disk."""

import sqlite3
import threading
import zlib
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Final

import numpy as np

from textgauge.io.cache import cache_folder
from textgauge.models.encoders.network import Vectors

_FILE: Final = "encodings-1.sqlite"  # the number is the format's version
_PATIENCE: Final = 60  # seconds to wait for another process


class Recent:
    """The vectors that were used last, up to a number of bytes."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._size = 0
        self._kept: OrderedDict[bytes, Vectors] = OrderedDict()
        self._lock = threading.Lock()

    def read(self, keys: Iterable[bytes]) -> dict[bytes, Vectors]:
        with self._lock:
            found = {key: self._kept[key] for key in keys if key in self._kept}
            for key in found:
                self._kept.move_to_end(key)
        return found

    def write(self, entries: Mapping[bytes, Vectors]) -> None:
        with self._lock:
            for key, vectors in entries.items():
                if key not in self._kept:
                    vectors.flags.writeable = False
                    self._kept[key] = vectors
                    self._size += vectors.nbytes
            while self._size > self.capacity:
                self._size -= self._kept.popitem(last=False)[1].nbytes

    def clear(self) -> None:
        with self._lock:
            self._kept.clear()
            self._size = 0


class OnDisk:
    """A database that processes may share. If it fails, the vectors are computed instead."""

    def __init__(self) -> None:
        self.path = cache_folder() / _FILE
        #: Why it could not be used, if it could not.
        self.failure: str | None = None

    def read(self, keys: Iterable[bytes]) -> dict[bytes, Vectors]:
        found: dict[bytes, Vectors] = {}
        with self._forgiving(), closing(self._connect()) as database:
            query = "SELECT tokens, checksum, content FROM vectors WHERE key = ?"
            for key in keys:
                for tokens, checksum, content in database.execute(query, (key,)).fetchall():
                    if checksum == _checksum(key, tokens, content):
                        found[key] = np.frombuffer(content, dtype="<f4").reshape(tokens, -1)
        return found

    def write(self, entries: Mapping[bytes, Vectors]) -> None:
        contents = ((key, len(v), v.astype("<f4").tobytes()) for key, v in entries.items())
        rows = ((key, n, _checksum(key, n, content), content) for key, n, content in contents)
        with self._forgiving(), closing(self._connect()) as database, database:
            database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?)", rows)

    def _connect(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(self.path, timeout=_PATIENCE, isolation_level="IMMEDIATE")
        try:
            database.execute(
                "CREATE TABLE IF NOT EXISTS vectors "
                "(key BLOB PRIMARY KEY, tokens INTEGER, checksum INTEGER, content BLOB)"
            )
        except sqlite3.Error:
            database.close()
            raise
        return database

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            self.failure = str(getattr(error, "strerror", None) or error)


def _checksum(key: bytes, tokens: int, content: bytes) -> int:
    return zlib.crc32(content, zlib.crc32(key + str(tokens).encode()))
