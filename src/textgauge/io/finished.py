"""Finished chunks of long jobs, kept in the cache so that the same job goes on where it stopped."""

import hashlib
import json
import logging
import math
import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Final

from textgauge._version import __version__
from textgauge.errors import InputError, quoted
from textgauge.io.cache import SCRATCH, Parts, cache_folder, is_entry, read_entry, write_entry
from textgauge.io.environment import library_versions, source_digest

FOLDER: Final = "chunks"
KEY: Final = "[0-9a-f]{64}"

_DEFAULT_LIMIT: Final = 1000  # megabytes
_BLOCK: Final = 4096  # what even the smallest file takes of a disk
_CLOCK_SLACK: Final = 5  # seconds by which a file's time may lag behind the clock
_LOOK_EVERY: Final = 60  # seconds; a loop of small jobs would otherwise list the folder for each

_LOOKED: Final[dict[Path, float]] = {}


def resume_limit() -> int:
    """How many bytes the chunks of earlier jobs may take. 0 means that none are read or kept."""
    given = os.environ.get("TEXTGAUGE_RESUME_MB", "").strip() or str(_DEFAULT_LIMIT)
    if not given.isdecimal():
        raise InputError(
            f"TEXTGAUGE_RESUME_MB is {quoted(given)}. Give a whole number of megabytes, or 0 to "
            "keep no finished chunks."
        )
    return int(given) * 1_000_000


class FinishedChunks:
    """One job's results, each under a digest of the job's recipe and of the chunk's content.

    The recipe is all that the results depend on besides the content; both are JSON. Nothing here
    fails: what is damaged counts as absent, and what cannot be written leaves a warning.
    """

    def __init__(self, kind: str, recipe: object) -> None:
        self._folder = cache_folder() / FOLDER / kind
        code = __version__, source_digest(), library_versions()
        self._recipe = json.dumps([code, recipe]).encode()
        self._limit = resume_limit()
        self._opened = time.time() - _CLOCK_SLACK
        self._written: set[str] = set()
        self._has_resumed = self._has_announced = False
        self.warnings: list[str] = []

    def key(self, content: object) -> str:
        return hashlib.sha256(self._recipe + json.dumps(content).encode()).hexdigest()

    def read(self, key: str) -> list[bytes] | None:
        path = self._folder / key
        found = read_entry(path) if self._limit else None
        if not found or found[0] != key.encode():
            return None
        with suppress(OSError):
            os.utime(path)  # what was used last is dropped last
        self._has_resumed |= key not in self._written
        return [bytes(part) for part in found[1:]]

    def write(self, key: str, parts: Parts) -> None:
        if not self._limit:
            return
        if not self._written:
            _make_room(self._folder.parent, self._limit, self._opened)
        self._written.add(key)
        failure = write_entry(self._folder / key, [key.encode(), *parts])
        if failure and not self.warnings:
            # The warning comes with the result, which may be hours away.
            logging.getLogger("textgauge").info("The cache cannot be written (%s).", failure)
            self.warnings.append(
                f"Finished work could not be kept in {cache_folder()} ({failure}), so a run that "
                "is stopped does it again. Set TEXTGAUGE_CACHE to a folder with room."
            )

    def result(self, content: object, work: Callable[[], Any], job: str) -> Any:
        """The kept result for this content, or else that of `work`, as JSON gives it back."""
        key = self.key(content)
        if (found := self.read(key)) is not None:
            self.announce(job)
            return json.loads(found[0])
        encoded = json.dumps(work()).encode()
        self.write(key, [encoded])
        return json.loads(encoded)

    def announce(self, job: str) -> None:
        """Say, once, that an earlier run's work is used: no warning, as the result is the same."""
        if self._has_resumed and not self._has_announced:
            self._has_announced = True
            logging.getLogger("textgauge").info(
                "%s resumes from finished chunks in %s.", job, cache_folder()
            )


def _make_room(folder: Path, limit: int, spared_since: float) -> None:
    """A running job's chunks are spared, so that a job larger than the limit can still resume."""
    if time.monotonic() - _LOOKED.get(folder, -math.inf) < _LOOK_EVERY:
        return
    _LOOKED[folder], entries = time.monotonic(), []
    for path in folder.glob("*/*"):
        with suppress(OSError):
            status = path.stat()
            entries.append((status.st_mtime, max(status.st_size, _BLOCK), path))
    excess = sum(size for _, size, _ in entries) - limit
    for used, size, path in sorted(entries):
        if excess <= 0 or used >= spared_since:
            return
        if re.fullmatch(SCRATCH + KEY, path.name) and is_entry(path):
            with suppress(OSError):
                path.unlink()
        excess -= size
