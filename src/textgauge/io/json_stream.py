"""Reads JSON a value at a time, from text that comes in pieces."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from textgauge.errors import InputError, quoted
from textgauge.io.content import DEEPEST, check_size, too_deep

_SPACE = re.compile(r"\s*")
_OPENING = re.compile(r'\[*"?')
# A value or a fault this near the end of what has been read may be a token that was cut in two.
_MARGIN = 20


class JsonStream:
    """A place in the text, which holds only as much of it as the next value needs."""

    def __init__(self, pieces: Iterable[str], name: str) -> None:
        self._pieces, self._name = iter(pieces), name
        self._decoder = json.JSONDecoder(object_pairs_hook=_without_repeats, strict=False)
        self._text, self._at = "", 0
        #: The line that the next value starts on, once `ahead` has found it.
        self.line = 1
        self._column = 0  # at which the text that is held starts

    def ahead(self) -> str:
        """The next character after any white space; nothing at the end."""
        while True:
            self._advance(_SPACE.match(self._text, self._at).end())  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._extend():
                return self._text[self._at : self._at + 1]

    def value(self) -> Any:
        self.ahead()
        while True:
            try:
                value, end = self._decoder.raw_decode(self._text, self._at)
            except RecursionError as error:
                raise too_deep(f"{self._name}, line {self.line}") from error
            except json.JSONDecodeError as error:
                cut = error.pos + _MARGIN > len(self._text) or error.msg.startswith("Unterminated")
                if cut and self._extend():
                    continue
                raise self._invalid(error.msg.removesuffix(" at"), error.pos) from error
            except ValueError as error:
                raise InputError(f"{self._name}, line {self.line}: {error}.") from error
            if end + _MARGIN <= len(self._text) or not self._extend():
                break
        brackets = self._text.count("[", self._at, end) + self._text.count("{", self._at, end)
        if brackets > DEEPEST and _is_too_deep(value):
            raise too_deep(f"{self._name}, line {self.line}")
        self._advance(end)
        return value

    def items(self) -> Iterator[Any]:
        """The items of the list that comes next."""
        tried = None
        for _ in self._members("[", "]"):
            self.ahead()
            is_new, tried = self._text is not tried, self._text
            yield from (is_new and self._run_of_items()) or [self.value()]

    def _run_of_items(self) -> list[Any]:
        """Most of the items that are held, at once, up to what seems to start another.

        A wrong guess leaves a string or a bracket open, and then this gives nothing.
        """
        opening = _OPENING.match(self._text, self._at)[0]  # type: ignore[index]
        cut = max(self._at, self._text.rfind(f", {opening}", self._at))
        try:
            items, end = self._decoder.raw_decode(f"[{self._text[self._at : cut]}]")
        except (ValueError, RecursionError):
            return []
        self._advance(self._at + end - len("[]"))
        return list(items)

    def keys(self) -> Iterator[Any]:
        """The keys of the object that comes next. The caller reads the value after each."""
        for _ in self._members("{", "}"):
            key = self.value()
            self._expect(":")
            yield key

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        self._expect(opening)
        if self.ahead() != closing:
            yield
            while self.ahead() == ",":
                self._at += 1
                yield
        self._expect(closing)

    def _expect(self, mark: str) -> None:
        if self.ahead() != mark:
            raise self._invalid(f"Expecting {mark!r}", self._at)
        self._at += 1

    def _advance(self, to: int) -> None:
        self.line += self._text.count("\n", self._at, to)
        self._at = to

    def _extend(self) -> bool:
        """Read several times as much as is held, so that a long value is parsed few times over."""
        held = [self._text[self._at :]]
        wanted = 3 * len(held[0])
        while wanted >= 0 and (piece := next(self._pieces, None)) is not None:
            check_size(len(held[0]), self._name)
            held.append(piece)
            wanted -= len(piece)
        if len(held) > 1:
            self._column = self._column_of(self._at)
            self._text, self._at = "".join(held), 0
        return len(held) > 1

    def _column_of(self, position: int) -> int:
        start = self._text.rfind("\n", 0, position) + 1
        return position - start if start else position + self._column

    def _invalid(self, fault: str, position: int) -> InputError:
        line = self.line + self._text.count("\n", self._at, position)
        begun = f" in the value that starts on line {self.line}" if line != self.line else ""
        return InputError(
            f"{self._name}, line {line}, column {self._column_of(position) + 1}: not valid JSON"
            f"{begun} ({fault}: {quoted(self._text[position : position + _MARGIN])}). "
            "Mend it; a file of plain lines needs the ending .txt."
        )


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        for key, value in pairs:
            if members[key] is not value and members[key] != value:
                raise ValueError(f"an object has the key {quoted(key)} twice. Keep one")
    return members


def _is_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, list | dict) else []
    for _ in range(DEEPEST):
        level = [
            item
            for nest in level
            for item in (nest.values() if isinstance(nest, dict) else nest)
            if isinstance(item, list | dict)
        ]
    return bool(level)
