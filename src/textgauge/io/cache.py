"""Where derived files are kept between runs. Any of them may be deleted at any time."""

import mmap
import os
import struct
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from textgauge.errors import InputError
from textgauge.io.files import replacing

# This format's name and version, a checksum of the rest, and the number of parts. Then come each
# part's size, and the parts, each padded so that it can be read as an array in place.
_HEADER: Final = struct.Struct("<8sII")
_FORMAT: Final = b"tgcache1"
_ALIGNMENT: Final = 8

#: How a file's name begins until the file is whole. A kill can leave one behind.
SCRATCH: Final = r"(\.[0-9a-f]{12}\.)?"

Parts = Sequence[bytes | memoryview]


def cache_folder() -> Path:
    """TEXTGAUGE_CACHE, or else the platform's user cache folder. It need not exist yet."""
    if chosen := os.environ.get("TEXTGAUGE_CACHE"):
        return Path(chosen).expanduser()
    from platformdirs import user_cache_path

    return user_cache_path("textgauge", appauthor=False)


@dataclass(frozen=True)
class Cached:
    parts: list[memoryview]
    #: Why it could not be kept for the next run, if it could not.
    unsaved: str | None = None


def cached(name: str, build: Callable[[], Parts]) -> Cached:
    """The byte strings kept under `name`, memory-mapped; built if they are absent or damaged.

    The name must change with whatever `build` would return. Processes that build at the same time
    each replace the file whole, so none can read half of it.
    """
    path = cache_folder() / name
    if (found := read_entry(path)) is not None:
        return Cached(found)
    parts = [memoryview(part).cast("B") for part in build()]
    if failure := write_entry(path, parts):
        return Cached(parts, failure)
    return Cached(read_entry(path) or parts)


def write_entry(path: Path, parts: Parts) -> str | None:
    """Returns the reason why it could not be written, if it could not."""
    pieces: list[bytes | memoryview] = [struct.pack(f"<{len(parts)}Q", *map(len, parts))]
    for part in parts:
        pieces += [part, bytes(-len(part) % _ALIGNMENT)]
    checksum = len(parts)
    for piece in pieces:
        checksum = zlib.crc32(piece, checksum)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as scratch, scratch.open("wb") as file:
            file.writelines([_HEADER.pack(_FORMAT, checksum, len(parts)), *pieces])
    except (OSError, InputError) as error:
        cause = error.__cause__ or error
        return str(getattr(cause, "strerror", None) or cause)
    return None


def is_entry(path: Path) -> bool:
    """Whether this file begins as those do that are written here, however short it was cut."""
    try:
        with path.open("rb") as file:
            return _FORMAT.startswith(file.read(len(_FORMAT)))
    except OSError:
        return False


def read_entry(path: Path) -> list[memoryview] | None:
    """None if it is absent or damaged."""
    try:
        with path.open("rb") as file:
            content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        name, checksum, count = _HEADER.unpack_from(content)
        body = content[_HEADER.size :]
        if name != _FORMAT or zlib.crc32(body, count) != checksum:
            return None
        sizes = struct.unpack_from(f"<{count}Q", body)
    except (OSError, ValueError, struct.error):
        return None
    parts, start = [], 8 * count
    for size in sizes:
        parts.append(body[start : start + size])
        start += size + -size % _ALIGNMENT
    return parts
