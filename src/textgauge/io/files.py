"""Bytes in and out, with the operating system's errors turned into clear ones."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from textgauge.errors import InputError
from textgauge.io.resources import named_file

AnyPath = str | os.PathLike[str]


def read_bytes(path: AnyPath) -> bytes:
    """A string is taken for an option's value, and a `Path` for a file that was found from one."""
    try:
        return (named_file(path) if isinstance(path, str) else Path(path)).read_bytes()
    except (OSError, ValueError) as error:
        raise unreadable(path, error) from error


def unreadable(path: AnyPath, error: Exception) -> InputError:
    reason = getattr(error, "strerror", None) or error
    return InputError(f"Cannot read {os.fspath(path)}: {reason}. Check the path.")


def digest(content: bytes) -> str:
    """A short fingerprint, for signatures."""
    import hashlib

    return hashlib.sha256(content).hexdigest()[:12]


def check_writable(path: AnyPath) -> None:
    """For use before long work, whose result `replacing` would otherwise refuse."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise _unwritable(path, "it is a folder or a device, not a file")
    if not target.parent.is_dir():
        raise _unwritable(path, "there is no such folder")
    if not os.access(target.parent, os.W_OK):
        raise _unwritable(path, "its folder is read-only")


def _unwritable(path: AnyPath, reason: object) -> InputError:
    return InputError(f"Cannot write {os.fspath(path)}: {reason}. Choose another place.")


@contextmanager
def replacing(path: AnyPath) -> Iterator[Path]:
    """Yields a scratch file that takes the place of `path` once the block ends without an error."""
    target = Path(path).resolve()
    scratch = target.parent / f".{os.urandom(6).hex()}.{target.name[-100:]}"
    try:
        check_writable(path)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(target)
    except OSError as error:
        raise _unwritable(path, error.strerror or error) from error
    finally:
        if os.path.lexists(scratch):
            scratch.unlink()
