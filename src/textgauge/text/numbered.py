"""Texts as arrays of word numbers, for metrics that look beyond one segment's tokens."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import Self

import numpy as np
from numpy.typing import NDArray

from textgauge.text.tokenizer import Tokenizer

Indices = NDArray[np.int64]

_BLOCK = 64


def tokens_of(texts: Sequence[str], tokenizer: Tokenizer) -> Iterator[list[str]]:
    """The tokens of each text, without holding them all as strings at once."""
    for start in range(0, len(texts), _BLOCK):
        yield from tokenizer.split(texts[start : start + _BLOCK])


@dataclass(frozen=True, eq=False)
class Ngrams:
    """Every occurrence of an n-gram of one order, in the order of the texts."""

    #: The text that it stands in.
    texts: Indices
    #: Its number: equal n-grams, and no others, have the same one.
    ids: Indices
    #: Every number is below this.
    size: int

    def counted(self) -> tuple[Indices, Indices, Indices]:
        """The text, number and count of each distinct n-gram of each text, sorted by text."""
        size = max(self.size, 1)
        keys, counts = np.unique(self.texts * size + self.ids, return_counts=True)
        return keys // size, keys % size, counts


@dataclass(frozen=True, eq=False)
class NumberedTexts:
    """Text `i` is `ids[offsets[i]:offsets[i + 1]]`. Words are numbered as they first appear."""

    words: list[str]
    ids: Indices
    offsets: Indices

    @classmethod
    def of(cls, texts: Iterable[Sequence[str]]) -> Self:
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        offsets = [0]

        def measured(tokens: Sequence[str]) -> Sequence[str]:
            offsets.append(offsets[-1] + len(tokens))
            return tokens

        tokens = chain.from_iterable(map(measured, texts))
        ids = np.fromiter(map(numbers.__getitem__, tokens), np.int64)
        return cls(list(numbers), ids, np.array(offsets, np.int64))

    @property
    def lengths(self) -> Indices:
        return np.diff(self.offsets)

    def ngrams(self, highest: int, groups: Indices | None = None) -> Iterator[Ngrams]:
        """The n-grams of each order from 1. Texts of different `groups` share no number.

        >>> numbered = NumberedTexts.of([["a", "b", "a", "b"], ["b", "a"]])
        >>> [found.ids.tolist() for found in numbered.ngrams(2)]
        [[0, 1, 0, 1, 1, 0], [0, 1, 0, 1]]
        """
        texts = np.repeat(np.arange(len(self.lengths)), self.lengths)
        starts = np.arange(len(self.ids))
        ids = np.zeros_like(self.ids) if groups is None else groups[texts]
        for last in range(highest):
            fits = starts + last < self.offsets[texts + 1]
            texts, starts = texts[fits], starts[fits]
            # An n-gram is the number of its beginning and of its last word, so no two collide.
            keys = ids[fits] * len(self.words) + self.ids[starts + last]
            distinct, ids = np.unique(keys, return_inverse=True)
            yield Ngrams(texts, ids, len(distinct))
