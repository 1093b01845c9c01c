"""Sequences that lie in a temporary file, so that a large input is never held whole.

A file is spooled if it is large, and whatever is derived from a spooled sequence is spooled too.
Small inputs go through the same code as lists.
"""

import marshal
import operator
import threading
import weakref
from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, islice, pairwise
from typing import IO, Any, AnyStr, TypeVar, cast, overload

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")
H = TypeVar("H", bound=Hashable)

#: The most bytes of one file that stay in memory.
IN_MEMORY = 1 << 22

# A block is read whole to get at one item of it.
_BLOCK_BYTES = 1 << 17
_BLOCK_ITEMS = 1024
# Up to here a scratch file stays in memory, so that hundreds of tags open no file each.
_SMALL = 1 << 18
_OPEN_FILES = 10_240  # the most that macOS grants


def scratch_file(owner: object) -> IO[bytes]:
    """A file with no name, which goes when its owner does, or however the process ends."""
    from tempfile import SpooledTemporaryFile

    file = SpooledTemporaryFile(_SMALL)  # noqa: SIM115
    weakref.finalize(owner, _discard, file)
    return file


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # closing writes again what a full disk has refused
        file.close()


def allow_many_files() -> None:
    """Each large column of each system is an open file, and a shell may allow only 256 of those."""
    with suppress(ImportError, ValueError, OSError):  # Windows has no such limit to raise
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < _OPEN_FILES:
            wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


class NoRoomError(OSError):
    """A temporary file could not be written, which is no fault of the input."""


@contextmanager
def writing_scratch() -> Iterator[None]:
    """Says where the disk is full, since the user named no such file."""
    try:
        yield
    except OSError as error:
        from tempfile import gettempdir

        raise NoRoomError(
            f"Cannot write a temporary file in {gettempdir()}: {error.strerror or error}. Large "
            "inputs need room there: free some, or name another folder in TMPDIR."
        ) from error


class Spooled(Sequence[T]):
    """Plain values (strings, numbers, and lists, tuples and dicts of them), fixed once written.

    It is quick to read in order, and slow to read out of order. A slice is a tuple.
    """

    def __init__(self, items: Iterable[T]) -> None:
        self._file, self._lock = scratch_file(self), threading.Lock()
        #: Where each block starts: among the items, and in the file.
        self._starts, self._positions = array("q", [0]), array("q", [0])
        self._latest: tuple[int, tuple[T, ...]] = 0, ()
        source, count = iter(items), 1
        while block := tuple(islice(source, count)):
            size = self._write(block)
            count = max(1, min(2 * count, _BLOCK_ITEMS, count * _BLOCK_BYTES // size))

    def _write(self, block: tuple[T, ...]) -> int:
        """Add a block, and give its size in bytes."""
        content = marshal.dumps(cast(Any, block))
        with writing_scratch():
            self._file.write(content)
            self._file.flush()
        self._starts.append(self._starts[-1] + len(block))
        self._positions.append(self._positions[-1] + len(content))
        return len(content)

    def _block(self, number: int) -> tuple[T, ...]:
        start, stop = self._positions[number : number + 2]
        with self._lock:
            self._file.seek(start)
            content = self._file.read(stop - start)
        block: tuple[T, ...] = marshal.loads(content)
        return block

    def blocks(self) -> Iterator[tuple[T, ...]]:
        return map(self._block, range(len(self._starts) - 1))

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[T]:
        return chain.from_iterable(self.blocks())

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[T, ...]: ...
    def __getitem__(self, index: int | slice) -> T | tuple[T, ...]:
        chosen = range(self._starts[-1])[index]
        if isinstance(chosen, int):
            start, block = self._around(chosen)
            return block[chosen - start]
        if chosen.step != 1:
            return tuple(self[i] for i in chosen)
        items: list[T] = []
        while (at := chosen.start + len(items)) < chosen.stop:
            start, block = self._around(at)
            items += block[at - start : chosen.stop - start]
        return tuple(items)

    def _around(self, index: int) -> tuple[int, tuple[T, ...]]:
        latest = self._latest
        if not 0 <= index - latest[0] < len(latest[1]):
            number = bisect_right(self._starts, index) - 1
            latest = self._latest = self._starts[number], self._block(number)
        return latest

    def __contains__(self, value: Any) -> bool:
        return value in iter(self)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, list | tuple | Spooled):
            return NotImplemented
        return self is other or same(self, other)

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (tuple(self),)  # another process cannot open the file


def like(model: Sequence[object], items: Iterable[T]) -> Sequence[T]:
    """The items, kept as the sequence is that they were made from: spooled, or in a list."""
    return Spooled(items) if isinstance(model, Spooled) else list(items)


def frozen(items: Sequence[T]) -> tuple[T, ...]:
    """A tuple, or the spooled sequence that stands in for one."""
    return cast(tuple[T, ...], items) if isinstance(items, Spooled) else tuple(items)


def gathered(pieces: Iterable[AnyStr]) -> Sequence[AnyStr]:
    """The pieces of a file: a list, or spooled if they come to more than `IN_MEMORY`."""
    source, held, size = iter(pieces), [], 0
    for piece in source:
        held.append(piece)
        if (size := size + len(piece)) > IN_MEMORY:
            return Spooled(chain(held, source))
    return held


def columns_of(rows: Spooled[dict[str, Any]], names: Iterable[str]) -> dict[str, Spooled[Any]]:
    """Each of these fields, with None where a row lacks it, in one pass over the rows."""
    columns = {name: Spooled[Any](()) for name in names}
    for block in rows.blocks():
        for name, column in columns.items():
            column._write(tuple([row.get(name) for row in block]))
    return columns


def blocks_of(items: Sequence[T]) -> Iterable[Sequence[T]]:
    """Runs of the items, each of which is in memory."""
    return items.blocks() if isinstance(items, Spooled) else (items,)


def picked(items: Sequence[T], rows: Sequence[int]) -> Sequence[T]:
    """The items at these places. To change their order takes them all into memory."""
    if isinstance(items, Spooled) and any(a > b for a, b in pairwise(rows)):
        return Spooled(map(list(items).__getitem__, rows))
    return like(items, map(items.__getitem__, rows))


def same(first: Sequence[object], second: Sequence[object]) -> bool:
    return len(first) == len(second) and all(map(operator.eq, first, second))


def repeated(items: Sequence[H]) -> list[H]:
    """The items that occur more than once, in the order in which they first do."""
    suspects: Iterable[H] = items
    if isinstance(items, Spooled):
        hashes = _hashes(items)
        twice = set(hashes[1:][hashes[1:] == hashes[:-1]].tolist())
        suspects = (item for item in items if hash(item) in twice) if twice else ()
    return [item for item, count in Counter(suspects).items() if count > 1]


def variety(items: Sequence[Hashable]) -> int:
    """How many distinct items there are. Spooled ones are told apart by their 64-bit hashes."""
    if not isinstance(items, Spooled):
        return len(set(items))
    return int(np.count_nonzero(np.diff(_hashes(items)))) + bool(items)


def _hashes(items: Sequence[Hashable]) -> NDArray[np.int64]:
    return np.sort(np.fromiter(map(hash, items), np.int64, len(items)))
