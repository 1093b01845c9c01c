"""A digest of all that a fitted metric or a chunk holds, the same in every process."""

import dataclasses
import hashlib
import pickle
import sys
from collections.abc import Iterator, Mapping
from enum import Enum
from types import FunctionType
from typing import Any, Final

import numpy as np

_PLAIN: Final = (str, bytes, bool, int, float, type(None), np.generic)


class _Opaque(Exception):
    """What a value does cannot be told from what it holds."""


def fingerprint(value: object) -> str | None:
    """None if it holds code from elsewhere, which may change unseen, or what pickle cannot send.

    >>> fingerprint({"a": 1, "b": 2}) == fingerprint({"b": 2, "a": 1}) != fingerprint({"a": 1})
    True
    >>> fingerprint([lambda text: text])
    """
    whole = hashlib.sha256()
    try:
        for word in _words(value):
            whole.update(word.encode() + b"\n")
    except (_Opaque, TypeError, RecursionError):
        return None
    return whole.hexdigest()


def _words(value: Any) -> Iterator[str]:
    if isinstance(value, _PLAIN):
        yield ascii(value)
    elif isinstance(value, type | FunctionType):
        yield _code_name(value)
    elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
        yield f"{value.dtype} {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}"
    else:
        yield from _words(type(value))
        yield from _contents(value)
        yield "end"


def _contents(value: Any) -> Iterator[str]:
    if isinstance(value, Enum):
        yield value.name
    elif isinstance(value, tuple | list):
        for item in value:
            yield from _words(item)
    elif isinstance(value, set | frozenset):
        yield from sorted("\n".join(_words(item)) for item in value)
    elif isinstance(value, Mapping):
        items = ("\n".join(_words(item)) for item in value.items())
        # Counts are gathered from sets, whose order differs between processes and means nothing.
        are_counts = all(isinstance(item, int | float) for item in value.values())
        yield from sorted(items) if are_counts else items
    elif dataclasses.is_dataclass(value) and type(value).__reduce__ is object.__reduce__:
        # Not its attributes, among which are properties that may or may not have been read.
        yield from _words([getattr(value, field.name) for field in dataclasses.fields(value)])
    elif isinstance(parts := value.__reduce_ex__(pickle.DEFAULT_PROTOCOL), str):
        # Only a name, as of a compiled function, or one that `functools.cache` has wrapped.
        yield _code_name(value)
    else:
        yield from _words(parts)


def _code_name(code: Any) -> str:
    package = str(getattr(code, "__module__", None)).partition(".")[0]
    is_known = package == "textgauge" or package in sys.stdlib_module_names
    if not is_known or "<" in code.__qualname__:
        raise _Opaque
    return f"{code.__module__}:{code.__qualname__}"
