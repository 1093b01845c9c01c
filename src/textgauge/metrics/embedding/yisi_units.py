"""What YiSi compares, and how: words by their letters or vectors, or an encoder's pieces."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Final

import numpy as np
from numpy.typing import NDArray

from textgauge.metrics.base import Array
from textgauge.metrics.embedding import phrases
from textgauge.metrics.encoding import FAULTS, token_faults
from textgauge.metrics.explaining.offsets import locate
from textgauge.models.encoders.encoder import Encoder
from textgauge.models.word_vectors import WordVectors
from textgauge.text.tokenizer import Tokenizer

_NO_FAULTS: Final = (False,) * FAULTS


@dataclass(frozen=True, eq=False)
class Phrase:
    units: Sequence[Hashable]
    #: Units x dimensions, each of length 1, or 0 if the unit has no vector.
    vectors: Array = field(default_factory=lambda: np.zeros((0, 0)))
    #: For each word that was looked up, whether it has a vector.
    known: NDArray[np.bool_] = field(default_factory=lambda: np.zeros(0, dtype=np.bool_))
    faults: Sequence[bool] = _NO_FAULTS


@dataclass(frozen=True)
class Units(ABC):
    tokenizer: Tokenizer

    def split(self, texts: Sequence[str]) -> Sequence[Sequence[Hashable]]:
        """The units alone, which is all that their weights need."""
        return self.tokenizer.split(texts)

    @abstractmethod
    def read(self, texts: Sequence[str], threads: int, *, as_reference: bool) -> list[Phrase]: ...

    @abstractmethod
    def similarities(self, hypothesis: Phrase, reference: Phrase) -> Array:
        """From 0 to 1, indexed [hypothesis, reference]."""

    def words(self, text: str) -> tuple[list[str], list[int | None]]:
        """A text's words, and for each unit the word that it belongs to."""
        words = self.tokenizer(text)
        return words, list(range(len(words)))


def _words(phrase: Phrase) -> list[str]:
    return list(map(str, phrase.units))


class Letters(Units):
    def read(self, texts: Sequence[str], threads: int, *, as_reference: bool) -> list[Phrase]:
        return list(map(Phrase, self.split(texts)))

    def similarities(self, hypothesis: Phrase, reference: Phrase) -> Array:
        return phrases.substring_similarities(_words(hypothesis), _words(reference))


@dataclass(frozen=True)
class StaticWords(Units):
    vectors: WordVectors
    #: Those of the sources, which stand in for the references; None within one language.
    source_vectors: WordVectors | None

    def read(self, texts: Sequence[str], threads: int, *, as_reference: bool) -> list[Phrase]:
        split = self.tokenizer.split(texts)
        words = list(dict.fromkeys(word for tokens in split for word in tokens))
        numbers = {word: number for number, word in enumerate(words)}
        source = self.source_vectors if as_reference else None
        table = phrases.directions(source or self.vectors, words)
        found = (table[[numbers[word] for word in tokens]] for tokens in split)
        return [Phrase(t, rows, np.any(rows, axis=1)) for t, rows in zip(split, found, strict=True)]

    def similarities(self, hypothesis: Phrase, reference: Phrase) -> Array:
        first, second = _words(hypothesis), _words(reference)
        if self.source_vectors is None:
            least = phrases.same_words(first, second)
        else:
            # A string may mean different things in two languages, so its vectors decide.
            lacking = ~np.outer(hypothesis.known, reference.known)
            least = lacking * phrases.same_words(first, second, fold=str)
        return np.clip(hypothesis.vectors @ reference.vectors.T, least, 1)


@dataclass(frozen=True)
class Pieces(Units):
    encoder: Encoder

    def split(self, texts: Sequence[str]) -> Sequence[Sequence[Hashable]]:
        return [tokens.ids[tokens.own].tolist() for tokens in self.encoder.split(texts)]

    def read(self, texts: Sequence[str], threads: int, *, as_reference: bool) -> list[Phrase]:
        return [
            Phrase(
                found.tokens.ids[found.tokens.own].tolist(),
                phrases.unit(found.vectors[found.tokens.own].astype(np.float64)),
                faults=token_faults(text, found.tokens, self.encoder),
            )
            for text, found in zip(texts, self.encoder.encode(texts, threads), strict=True)
        ]

    def similarities(self, hypothesis: Phrase, reference: Phrase) -> Array:
        cosines: Array = hypothesis.vectors @ reference.vectors.T
        return cosines.clip(0, 1)

    def words(self, text: str) -> tuple[list[str], list[int | None]]:
        words, (tokens,) = self.tokenizer(text), self.encoder.split([text])
        owners: dict[int, int] = {}
        for number, place in enumerate(locate(text, words)):
            owners.update(dict.fromkeys(range(*place or (0, 0)), number))
        spans = tokens.spans[tokens.own].tolist()
        return words, [owners.get(end - 1) if end > start else None for start, end in spans]
