"""Finds tokens again in the text that they came from, whatever the tokeniser did to them.

A token gets a place only on one of two grounds. Either the tokens account, in order, for every
letter and digit of the text; or the token is a whole word whose place is the same when the tokens
are sought from the left and from the right.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from typing import Final

#: Half-open offsets, or None for a token that cannot be placed with certainty.
Place = tuple[int, int] | None

# What the built-in tokenisers rewrite. Text and tokens are both brought to the form on the right.
# fmt: off
_SPELLINGS: Final = {
    "<skipped>": "", "&amp;lt;": "<", "&amp;gt;": ">", "&amp;": "&", "&lt;": "<", "&gt;": ">",
    "&quot;": '"', "&apos;": "'", "&nbsp;": " ", "&mdash;": "-", "&ndash;": "-",
    "-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "-lcb-": "{", "-rcb-": "}",
    "£": "#", "¢": "cents", "⁄": "/", "–": "-", "—": "-", "''": '"', "``": '"',
    **dict.fromkeys("€¤₠\x80", "$"), **dict.fromkeys("“”", '"'), **dict.fromkeys("`‘’", "'"),
}
# fmt: on
_REWRITTEN: Final = re.compile("|".join(map(re.escape, _SPELLINGS)) + "|[^\0-\x7f]", re.I | re.A)
_BEYOND_ASCII: Final = re.compile("[^\0-\x7f]")
_WORD: Final = re.compile(r"\w+|\S")


def locate(text: str, tokens: Sequence[str]) -> list[Place]:
    """Each token's place in the text. The tokens must not be stems.

    >>> locate("İt &amp; (x)", ["i̇t", "&", "-lrb-", "x"])
    [(0, 2), (3, 8), (9, 10), (10, 11)]
    """
    lowered = text.lower()
    if len(lowered) == len(text):
        for plain in (text, lowered):
            if (places := _verbatim(plain, tokens)) is not None:
                return places
    for pattern in (_BEYOND_ASCII, _REWRITTEN):
        folded, starts, ends = _fold(text, pattern)
        words = [_fold(token, pattern)[0] for token in tokens]
        if (places := _accounting(folded, words, str.isalnum)) is not None:
            return [place and (starts[place[0]], ends[place[1] - 1]) for place in places]
    if all(map(str.isascii, tokens)):
        # Every other letter may have been dropped. İ is lower-cased to an i and a mark.
        plain = text.replace("İ", "i").lower()
        places = _accounting(plain, [t.lower() for t in tokens], _is_ascii_alphanumeric)
        if places is not None:
            return places
    return [place and (starts[place[0]], ends[place[1] - 1]) for place in _certain(folded, words)]


def _verbatim(text: str, tokens: Sequence[str]) -> list[Place] | None:
    """The usual case, quickly: the tokens stand in the text as they are."""
    places: list[Place] = []
    find, end = text.find, 0
    for token in tokens:
        start = find(token, end)
        if start < 0 or not token:
            return None
        if start > end and text[end:start] != " " and any(map(str.isalnum, text[end:start])):
            return None
        end = start + len(token)
        places.append((start, end))
    return None if any(map(str.isalnum, text[end:])) else places


def _fold(text: str, pattern: re.Pattern[str]) -> tuple[str, list[int], list[int]]:
    """The text without case or normal form, and where each of its characters came from."""
    parts: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    done = 0
    for found in pattern.finditer(text):
        start, end = found.span()
        piece = _SPELLINGS.get(found[0].lower()) if pattern is _REWRITTEN else None
        if piece is None:
            piece = unicodedata.normalize("NFKD", found[0]).casefold().replace("⁄", "/")
        parts += text[done:start].lower(), piece
        starts += [*range(done, start), *[start] * len(piece)]
        ends += [*range(done + 1, start + 1), *[end] * len(piece)]
        done = end
    starts += range(done, len(text))
    ends += range(done + 1, len(text) + 1)
    return "".join(parts) + text[done:].lower(), starts, ends


def _accounting(
    text: str, tokens: Sequence[str], matters: Callable[[str], bool]
) -> list[Place] | None:
    """The places, if the tokens spell out the text but for characters that do not matter."""
    places: list[Place] = []
    at = 0
    for token in tokens:
        start = None
        # SentencePiece writes a space as ▁.
        for character in token if text.startswith("▁", at) else token.replace("▁", ""):
            if character.isspace():
                continue
            while at < len(text) and text[at] != character and not matters(text[at]):
                at += 1
            if text[at : at + 1] != character:
                return None
            start = at if start is None else start
            at += 1
        places.append(None if start is None else (start, at))
    return None if any(map(matters, text[at:])) else places


def _certain(text: str, tokens: Sequence[str]) -> list[Place]:
    """The places of those whole words whose order leaves no choice."""
    seen: dict[str, list[int]] = {}
    for word in _WORD.finditer(text):
        seen.setdefault(word[0], []).append(word.start())
    leftmost, at = [], 0
    for token in tokens:
        starts = seen.get(token, [])
        k = bisect_left(starts, at)
        leftmost.append(starts[k] if k < len(starts) else None)
        at = starts[k] + 1 if k < len(starts) else at
    places: list[Place] = []
    at = len(text)
    for token, left in zip(reversed(tokens), reversed(leftmost), strict=True):
        starts = seen.get(token, [])
        k = bisect_right(starts, at) - 1
        places.append((starts[k], starts[k] + len(token)) if k >= 0 and starts[k] == left else None)
        at = starts[k] - 1 if k >= 0 else at
    return places[::-1]


def _is_ascii_alphanumeric(character: str) -> bool:
    return character.isascii() and character.isalnum()
