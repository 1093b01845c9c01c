"""A metric's options: declared as dataclass fields, read from text, and written back as text."""

import dataclasses
import inspect
import math
import numbers
import os
import re
import types
import typing
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, TypeVar, Union, cast

import numpy as np

from textgauge.errors import InputError, nearest, quoted

T = TypeVar("T")

#: How a signature spells a Python function, which it cannot rebuild.
FUNCTION_PREFIX = "function:"

_FLAGS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "0"), False
)


def option(
    default: T,
    help: str,
    *,
    bounds: tuple[float, float] | None = None,
    choices: Iterable[str] = (),
    aliases: Iterable[str] = (),
) -> T:
    """A dataclass field with its description. `aliases` are other tools' names for it."""
    metadata = {"help": help, "bounds": bounds, "choices": (*choices,), "aliases": (*aliases,)}
    return dataclasses.field(default=default, metadata=metadata)


def internal(default: T, *, compare: bool = True) -> T:
    """A dataclass field that is no option, and so is not in the signature."""
    return dataclasses.field(
        default=default, repr=False, compare=compare, metadata={"internal": True}
    )


@dataclass(frozen=True)
class Option:
    name: str
    attribute: str  # differs from the name where that is a Python keyword: lambda_
    default: object
    kinds: frozenset[object]
    help: str = ""
    bounds: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()

    @property
    def accepts(self) -> str:
        """The values that it takes, in words."""
        span = f" from {spell(self.bounds[0])} to {spell(self.bounds[1])}" if self.bounds else ""
        words = {
            bool: "true, false",
            int: f"a whole number{span}",
            float: f"a number{span}",
            tuple: f"numbers{span} with / between them",
            str: "" if self.choices else "text",
        }
        parts = [*self.choices, *(text for kind, text in words.items() if kind in self.kinds)]
        if types.NoneType in self.kinds and self.default is not None:
            parts.append("none")
        return ", ".join(filter(None, parts))

    def read(self, value: object, metric: str) -> object:
        """The value in its declared type, whether it came as that or as text."""
        if isinstance(value, os.PathLike):
            value = os.fspath(value)
        try:
            return self._from_text(value) if isinstance(value, str) else self._from_value(value)
        except (ValueError, TypeError, OverflowError):
            hint = nearest(value, self.choices) if isinstance(value, str) else ""
            raise InputError(
                f"The option {self.name} of {metric} cannot be {quoted(value)}.{hint} "
                f"It takes: {self.accepts}."
            ) from None

    def _from_text(self, text: str) -> object:
        word = text.strip().lower()
        for choice in self.choices:
            if word == choice.lower():
                return choice
        if word == "none" and types.NoneType in self.kinds:
            return None
        if word in _FLAGS and bool in self.kinds:
            return _FLAGS[word]
        if Callable in self.kinds and text.startswith(FUNCTION_PREFIX):
            return text
        if str in self.kinds and not self.choices and text:
            # No shell expands the ~ in model=~/folder, since it stands inside a word.
            return os.path.expanduser(text) if text.startswith("~/") else text  # noqa: PTH111
        if tuple in self.kinds:
            return self._from_value(
                [float(part) for part in re.split(r"[/,;\s]+", word.strip("()[]"))]
            )
        return self._from_value(float(word))

    def _from_value(self, value: Any) -> object:
        if value is None and types.NoneType in self.kinds:
            return None
        if isinstance(value, bool | np.bool_):
            if bool in self.kinds:
                return bool(value)
        elif callable(value):
            if Callable in self.kinds:
                return value
        elif tuple in self.kinds:
            return tuple(self._number(item) for item in value)
        elif float in self.kinds:
            return self._number(value)
        elif int in self.kinds and self._number(value).is_integer():
            return int(value)
        raise ValueError(value)

    def _number(self, value: object) -> float:
        low, high = self.bounds or (-math.inf, math.inf)
        if isinstance(value, numbers.Real) and math.isfinite(value) and low <= float(value) <= high:
            return float(value)
        raise ValueError(value)


def spell(value: object) -> str:
    """A value as `Option.read` takes it back.

    >>> [spell(value) for value in (True, None, 2.0, (0.75, 0.25))]
    ['true', 'none', '2', '0.75/0.25']
    """
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, tuple):
        return "/".join(map(spell, value))
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if callable(value):
        return FUNCTION_PREFIX + getattr(value, "__qualname__", type(value).__qualname__)
    return str(value)


@cache
def options_of(cls: type) -> Mapping[str, Option]:
    """The options of a metric's class by name: its own first, then those that it inherits."""
    hints = typing.get_type_hints(cls)
    order = [name for base in cls.__mro__ for name in inspect.get_annotations(base)]
    fields = [f for f in dataclasses.fields(cast(Any, cls)) if not f.metadata.get("internal")]
    options = {}
    for field in sorted(fields, key=lambda field: order.index(field.name)):
        hint = hints[field.name]
        is_union = typing.get_origin(hint) in (Union, types.UnionType)
        members = typing.get_args(hint) if is_union else (hint,)
        details = {key: field.metadata[key] for key in field.metadata.keys() & vars(Option)}
        for member in members:
            if typing.get_origin(member) is Literal:
                details["choices"] = typing.get_args(member)
        name = field.name.removesuffix("_")
        kinds = frozenset(typing.get_origin(member) or member for member in members)
        options[name] = Option(name, field.name, field.default, kinds, **details)
    return options


def attributes(given: Iterable[tuple[str, object]], name: str, cls: type) -> dict[str, object]:
    """Values by the names of their fields, from any spelling of the options' names."""
    options = options_of(cls)
    known = {
        spelling: declared.attribute
        for declared in options.values()
        for spelling in (declared.name, declared.attribute, *declared.aliases)
    }
    values = {}
    for key, value in given:
        attribute = known.get(key.lower().replace("-", "_"))
        if attribute is None:
            raise InputError(
                f"{name} has no option {quoted(key)}.{nearest(key, options)} "
                f"Its options are {', '.join(options)}."
            )
        if attribute in values:
            raise InputError(f"The option {attribute} of {name} is given twice. Keep one.")
        values[attribute] = value
    return values
