"""The files and models that options name: which were used, and where a worker has its copies.

Whatever opens a file or a folder by an option's value calls `note`, and opens `place(name)`. Names
then stay the same on every machine, in messages and within trained models alike.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

#: `hub` is a model in Hugging Face's cache, and `model` any other model or parser.
Kind = Literal["data", "model", "hub"]


@dataclass(frozen=True)
class Resource:
    name: str
    kind: Kind
    path: Path
    #: The files that are read: `path` itself, or some of those under it.
    files: frozenset[Path]


_NOTED: ContextVar[dict[str, Resource] | None] = ContextVar("noted", default=None)
_COPIES: ContextVar[Mapping[str, str] | None] = ContextVar("copies", default=None)


def note(name: str, kind: Kind, path: Path, files: Iterable[Path]) -> None:
    if (noted := _NOTED.get()) is not None:
        earlier = noted[name].files if name in noted else frozenset()
        noted[name] = Resource(name, kind, path, earlier.union(files))


def named_file(name: str) -> Path:
    """Where to open a file that an option names, which is noted too."""
    path = Path(place(name))
    note(name, "data", path.absolute(), [path.absolute()])
    return path


@contextmanager
def noting() -> Iterator[Mapping[str, Resource]]:
    """Yields, by name, the resources that are used before the block ends."""
    noted: dict[str, Resource] = {}
    token = _NOTED.set(noted)
    try:
        yield noted
    finally:
        _NOTED.reset(token)


def copy_of(name: str | os.PathLike[str]) -> str | None:
    """None except on a worker, for a name that its job uses."""
    return (_COPIES.get() or {}).get(os.fspath(name))


def place(name: str | os.PathLike[str]) -> str:
    return copy_of(name) or os.fspath(name)


@contextmanager
def using(copies: Mapping[str, str]) -> Iterator[None]:
    """Until the block ends, these names stand for these paths."""
    token = _COPIES.set(copies)
    try:
        yield
    finally:
        _COPIES.reset(token)
