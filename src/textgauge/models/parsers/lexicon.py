"""What a parser sees of a word: the word itself, its first and last letters, and its shape."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Final

import numpy as np
from numpy.typing import NDArray

FEATURES: Final = 7
#: It keeps the trained table small, and with it each step of the optimiser.
_MOST: Final = 20_000
_SPELLINGS: Final = (
    dict.fromkeys(("``", "''", "“", "”"), '"')
    | dict.fromkeys("`‘’", "'")
    | {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
    | {"\\/": "/", "\\*": "*", "—": "--", "…": "..."}
)
_SPELLING: Final = re.compile("|".join(map(re.escape, _SPELLINGS)))


def plain(word: str) -> str:
    """One spelling for the marks that treebanks and typists write in several ways."""
    return _SPELLING.sub(lambda found: _SPELLINGS[found[0]], unicodedata.normalize("NFC", word))


def features(word: str) -> tuple[str, ...]:
    """
    >>> features("Rained")
    ('w rained', 'p rai', 's d', 's ed', 's ned', 's ined', 'c Xxx')
    """
    word = plain(word)
    lower = re.sub(r"\d", "0", word.lower())
    kinds = (
        "X" if c.isupper() else "x" if c.isalpha() else "0" if c.isdigit() else c for c in word
    )
    shape = re.sub(r"(.)\1\1+", r"\1\1", "".join(kinds))[:8]
    return (f"w {lower}", f"p {lower[:3]}", *(f"s {lower[-n:]}" for n in range(1, 5)), f"c {shape}")


def common_features(words: Iterable[str]) -> list[str]:
    """Those met only once are left out, so that training meets unknown words too."""
    counts = Counter[str]()
    for word, count in Counter(words).items():
        counts.update(dict.fromkeys(features(word), count))
    return [feature for feature, count in counts.most_common(_MOST) if count > 1]


class Lexicon:
    """Numbers for features, and for the words that have a fixed vector. 0 is for the unknown."""

    def __init__(self, known: Sequence[str], with_vectors: Sequence[str]) -> None:
        self._features = {feature: i for i, feature in enumerate(known, start=1)}
        self._vectors = {word: i for i, word in enumerate(with_vectors, start=1)}
        self._numbers = lru_cache(maxsize=1 << 16)(self._look_up)

    def encode(self, sentences: Sequence[Sequence[str]]) -> NDArray[np.int64]:
        """sentences x words x (features, then the vector), padded with 0"""
        found = np.zeros((len(sentences), max(map(len, sentences)), FEATURES + 1), dtype=np.int64)
        for row, words in zip(found, sentences, strict=True):
            row[: len(words)] = [self._numbers(word) for word in words]
        return found

    def _look_up(self, word: str) -> list[int]:
        own = [self._features.get(feature, 0) for feature in features(word)]
        return [*own, self._vectors.get(plain(word).lower(), 0)]
