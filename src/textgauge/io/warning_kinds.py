"""Warnings that some caller treats apart from the rest, and can tell whatever their wording."""

from collections.abc import Iterable
from typing import Final


class Incomparable(str):
    """The systems differ in their segments or references, which matters only to their scores."""


class UnreadNumbers(str):
    """A field of ratings or scores was left out, which may be why none is found later."""


class Transposed(str):
    """The references seem to be listed by stream, and not by segment."""


class Tokenised(str):
    """The outputs or the references look tokenised, and the others do not."""


#: The kinds that readers give, by their names in a saved run.
_STORED: Final[dict[str, type[str]]] = {
    "incomparable": Incomparable,
    "unread_numbers": UnreadNumbers,
}


def kind_names(warnings: Iterable[str]) -> list[str | None]:
    names = {kind: name for name, kind in _STORED.items()}
    return [names.get(type(warning)) for warning in warnings]


def of_kind(name: str | None, warning: object) -> str:
    """A plain string if no kind has that name."""
    return _STORED.get(name or "", str)(warning)
