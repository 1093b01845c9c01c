"""From a text to the numbers of its words or characters. Stored models rely on these rules."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Final, NamedTuple

import regex

_SPACELESS: Final = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER: Final = rf"[\w--[{_SPACELESS}]]"
# Raw text must come out like a treebank's: "isn't" and "is n't" are the same two words.
_WORD: Final = regex.compile(
    rf"(?:n['’]t|['’](?:s|re|ve|ll|d|m))\b|{_LETTER}+?(?=n['’]t\b)|{_LETTER}+|``|''|\S\p{{M}}*",
    regex.V1 | regex.IGNORECASE,
)
# The same rule for most English texts, many times as fast.
_PLAIN_WORD: Final = re.compile(
    r"(?:n't|'(?:s|re|ve|ll|d|m))\b|\w+?(?=n't\b)|\w+|``|''|\S", re.IGNORECASE
)
_PLAIN_QUOTES: Final = {"``": '"', "''": '"', "`": "'"}
_QUOTES: Final = str.maketrans("’‘`“”", "'''\"\"")


class Encoded(NamedTuple):
    numbers: list[int]
    cut: bool
    #: Whether over half of it is outside the vocabulary.
    unknown: bool


class Words:
    """Words count from 1; 0 is padding or an unknown word."""

    unit = "words"
    unknown = 0

    def __init__(self, vocabulary: Sequence[str], lowercase: bool, length: int) -> None:
        self.vocabulary, self.lowercase, self.length = vocabulary, lowercase, length
        self.numbers = {word: i for i, word in enumerate(vocabulary, start=self.unknown + 1)}

    def split(self, text: str) -> Iterator[str]:
        """Its symbols, as the vocabulary spells them.

        >>> list(Words((), True, 9).split("It isn’t “fun”!"))
        ['it', 'is', "n't", '"', 'fun', '"', '!']
        """
        if text.isascii() and text.isprintable():
            words = _PLAIN_WORD.findall(text.lower() if self.lowercase else text)
            return (_PLAIN_QUOTES.get(word, word) for word in words)
        return (self.spelling(found[0]).replace("''", '"') for found in _WORD.finditer(text))

    def spans(self, text: str) -> list[tuple[int, int]]:
        return [found.span() for found in islice(_WORD.finditer(text), self.length)]

    def spelling(self, text: str) -> str:
        if not text.isascii() or "`" in text:
            text = unicodedata.normalize("NFKC", text).translate(_QUOTES)
        return text.lower() if self.lowercase else text

    def encode(self, text: str) -> Encoded:
        """An empty text is read as one unknown symbol."""
        symbols = list(islice(self.split(text), self.length + 1))
        numbers = [self.numbers.get(symbol, self.unknown) for symbol in symbols[: self.length]]
        unknown = 2 * numbers.count(self.unknown) > len(numbers)
        return Encoded(numbers or [self.unknown], len(symbols) > self.length, unknown)


class Characters(Words):
    """Characters count from 2; 0 is padding and 1 an unknown character."""

    unit = "characters"
    unknown = 1

    def split(self, text: str) -> Iterator[str]:
        return iter(" ".join(self.spelling(text).split()))
