"""Texts and tables as tokens, and tokens as ordinary text again. Stored models rely on both."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Final, NamedTuple

import regex

from textgauge.corpus import Table
from textgauge.errors import InputError
from textgauge.io.tables import read_table
from textgauge.text.categories import UNSPACED

Input = str | Table

#: The most tokens of an input or an output. Attention grows with the product of the two.
LONGEST: Final = 1024

_TOKEN: Final = regex.compile(rf"(?V1)(?P<word>[\w--{UNSPACED}]+)|(?P<one>{UNSPACED}\p{{M}}*)|\S")
_UNSPACED: Final = regex.compile(UNSPACED)
#: An underscore says that no space stands on that side. It is a word character, so never a sign.
_SIGN: Final = regex.compile(rf"(?V1)(_?)([\W--{UNSPACED}])(_?)")


class Source(NamedTuple):
    """What the encoder reads."""

    words: tuple[str, ...]
    #: For each word, the marker of the part that it stands in. A marker has itself.
    roles: tuple[str, ...]


def split(text: str) -> list[str]:
    """Words, signs, and the characters of scripts without spaces. Only signs record their spacing,
    so a word is the same token wherever it stands, and can be copied.

    >>> split("It's £20-25.")
    ['It', "_'_", 's', '£_', '20', '_-_', '25', '_.']
    """
    tokens: list[str] = []
    for chunk in text.split():
        found = list(_TOKEN.finditer(chunk))
        own = [match[0] for match in found]
        for i, match in enumerate(found):
            if match.lastgroup is None:
                before_word = i + 1 < len(found) and found[i + 1].lastgroup is not None
                own[i] = "_" * (i > 0) + own[i] + "_" * before_word
        if tokens and own and _touch(tokens[-1], own[0]):
            tokens.append(" ")
        tokens += own
    return tokens


def join(tokens: Sequence[str]) -> str:
    """The text that `split` took apart, with single spaces.

    >>> join(split("It's £20-25 (or so).")), join(split("我用GPU 训练。"))
    ("It's £20-25 (or so).", '我用GPU 训练。')
    """
    text = "".join(
        " " * (not _touch(before, token)) + (sign[2] if (sign := _SIGN.fullmatch(token)) else token)
        for before, token in pairwise(["", *tokens])
    )
    return " ".join(text.split())


def _touch(first: str, second: str) -> bool:
    left, right = _SIGN.fullmatch(first), _SIGN.fullmatch(second)
    if left or right:
        return bool((left and left[3]) or (right and right[1]))
    return bool(_UNSPACED.match(first) or _UNSPACED.match(second))


def as_input(given: Input) -> Input:
    """The table that a text spells in any notation, or else the text. Prose can spell one too."""
    try:
        return (read_table(given, "") or given) if isinstance(given, str) else given
    except InputError:
        return given


def kind_of(given: Input) -> str:
    return "text" if isinstance(given, str) else "table"


def linearise(given: Input) -> Source:
    """Each value follows a marker of its attribute, in the order given.

    >>> linearise((("name", "The Mill"), ("area", "riverside"))).words
    ('[name]', 'The', 'Mill', '[area]', 'riverside', '[]')
    >>> linearise((("Ada_King", "born in", "London"),)).words
    ('[subject]', 'Ada', 'King', '[born in]', 'London', '[]')
    """
    parts: list[tuple[str, ...]] = []
    for record in (("text", given),) if isinstance(given, str) else given:
        if len(record) == 2:
            parts.append(record)
        else:  # WebNLG writes the spaces of a name as underscores
            subject, relation, value = (member.replace("_", " ") for member in record)
            parts += [("subject", subject), (relation, value)]
    words: list[str] = []
    roles: list[str] = []
    for name, value in [*parts, ("", "")]:
        own = [f"[{' '.join(name.split())}]", *split(value)]
        words += own
        roles += own[:1] * len(own)
    return Source(tuple(words), tuple(roles))


def is_marker(token: str) -> bool:
    """No token of a text both opens and closes a bracket."""
    return token.startswith("[") and token.endswith("]")
