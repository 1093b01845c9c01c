"""The record's dataclasses to and from JSON values, with every type checked on the way in.

pydantic would do this, but it comes only with the extra `study`, and ratings are read without that.
"""

import dataclasses
import math
import types
import typing
from collections.abc import Mapping
from functools import cache
from typing import Any, Literal, TypeVar, cast

from textgauge.errors import InputError, listed, nearest, quoted

T = TypeVar("T")

_hints = cache(typing.get_type_hints)
_NOUNS = {str: "a text", int: "a whole number", float: "a finite number", bool: "true or false"}


def as_json(value: Any) -> Any:
    """Fields that have their default are left out."""
    if dataclasses.is_dataclass(value):
        own = (
            (name, getattr(value, name), usual)
            for name, usual in _defaults(cast(type, type(value)))
        )
        return {name: as_json(held) for name, held, usual in own if held != usual}
    if isinstance(value, Mapping):
        return {key: as_json(held) for key, held in value.items()}
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return [as_json(held) for held in value] if isinstance(value, list | tuple) else value


@cache
def _defaults(kind: type) -> list[tuple[str, object]]:
    return [
        (f.name, f.default if f.default_factory is dataclasses.MISSING else f.default_factory())
        for f in dataclasses.fields(kind)
    ]


def from_json(kind: type[T], value: Any, place: str) -> T:
    found: T = _read(kind, value, place)
    return found


def _read(kind: Any, value: Any, place: str) -> Any:
    if kind in _NOUNS:
        return _scalar(kind, value, place)
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if kind is Any or (origin is Literal and value in parts):
        return value
    if origin is Literal:
        raise _unlike(place, value, f"one of {listed(parts, 12)}")
    if origin in (types.UnionType, typing.Union):
        return None if value is None else _read(parts[0], value, place)
    if origin is tuple:
        if not isinstance(value, list):
            raise _unlike(place, value, "a list")
        return tuple(_read(parts[0], held, f"{place}[{k}]") for k, held in enumerate(value))
    if not isinstance(value, dict):
        raise _unlike(place, value, "an object")
    if origin is not None:
        return {key: _read(parts[1], held, f"{place}.{key}") for key, held in value.items()}
    return _instance(kind, value, place)


def _scalar(kind: type, value: Any, place: str) -> Any:
    if kind is float and type(value) in (int, float) and abs(value) < 1e100:
        return float(value)
    if kind is not float and type(value) is kind:
        return value
    raise _unlike(place, value, _NOUNS[kind])


def _instance(kind: type, value: dict[str, Any], place: str) -> Any:
    hints = _hints(kind)
    for key in value:
        if key not in hints:
            raise InputError(f"{place} has an unknown key {quoted(key)}.{nearest(key, hints)}")
    for name, usual in _defaults(kind):
        if usual is dataclasses.MISSING and name not in value:
            raise InputError(f"{place} lacks {quoted(name)}. Add it.")
    return kind(**{key: _read(hints[key], held, f"{place}.{key}") for key, held in value.items()})


def _unlike(place: str, value: object, wanted: str) -> InputError:
    return InputError(f"{place} is {quoted(value)}. Give {wanted}.")
