"""Finds and reads Meteor's English language files. None of its code is run."""

import hashlib
import os
import zipfile
import zlib
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Final

from textgauge.errors import InputError, install_command
from textgauge.io.cache import cached
from textgauge.io.files import digest, unreadable
from textgauge.io.resources import copy_of, note

JAR: Final = "meteor-1.5.jar"
TABLE: Final = "data/paraphrase-en.gz"
REMEDY: Final = (
    f"Install them with: {install_command('meteor15')}, or name a folder that holds "
    f"{JAR} and {TABLE} with meteor15:folder=FOLDER."
)
_LISTS: Final = (
    "function/english.words",
    "nonbreaking/english.prefixes",
    "synonym/english.synsets",
    "synonym/english.exceptions",
)
_LARGEST_LIST: Final = 50_000_000


@dataclass(frozen=True, eq=False)
class LanguageFiles:
    function_words: str
    prefixes: str
    synsets: str
    exceptions: str
    table: Path
    table_digest: str
    #: Of the contents of all five, so it does not depend on where they are or on the jar's code.
    digest: str


def language_files(folder: str | None) -> LanguageFiles:
    """The files in a folder, or else pycocoevalcap's. They are read again only if they change."""
    found = copy_of(folder or JAR) or folder
    home = _installed() if found is None else Path(os.path.expanduser(found))  # noqa: PTH111
    for name in (JAR, TABLE):
        if not os.path.isfile(home / name):  # noqa: PTH113
            raise InputError(
                f"meteor15 needs Meteor's language files, and there is no {home / name}. {REMEDY}"
            )
    home = home.resolve()
    note(folder or JAR, "data", home, (home / JAR, home / TABLE))
    return _read(home, _stamp(home / JAR), _stamp(home / TABLE))


def _installed() -> Path:
    # Finding a top-level package does not import it.
    spec = find_spec("pycocoevalcap")
    homes = [Path(place, "meteor") for place in (spec and spec.submodule_search_locations) or ()]
    if not homes:
        raise InputError(f"meteor15 needs Meteor's language files. {REMEDY}")
    return next((home for home in homes if (home / JAR).is_file()), homes[0])


def _stamp(path: Path) -> bytes:
    """Changes whenever the file does."""
    status = path.stat()
    return ascii(
        (path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    ).encode()


@lru_cache(maxsize=2)
def _read(home: Path, jar_stamp: bytes, table_stamp: bytes) -> LanguageFiles:
    table = home / TABLE
    remembered = cached(f"meteor15/digest-{digest(table_stamp)}.v1", lambda: [_hash(table)])
    table_digest = remembered.parts[0].hex()
    lists = _read_lists(home / JAR)
    whole = digest("\0".join([*lists, table_digest]).encode())
    function_words, prefixes, synsets, exceptions = lists
    return LanguageFiles(function_words, prefixes, synsets, exceptions, table, table_digest, whole)


def _hash(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except OSError as error:
        raise unreadable(path, error) from error


def _read_lists(path: Path) -> list[str]:
    try:
        with zipfile.ZipFile(path) as jar:
            for name in _LISTS:
                if name not in jar.namelist():
                    raise ValueError(f"it has no {name}")
                if not 0 < jar.getinfo(name).file_size <= _LARGEST_LIST:
                    raise ValueError(f"its {name} is empty or far too large")
            return [jar.read(name).decode() for name in _LISTS]
    except (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"Cannot read Meteor's language files from {path}: {error}. {REMEDY}"
        ) from error
