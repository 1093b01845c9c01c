"""The words that a model will know, and the vectors that they start from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import numpy as np
from numpy.typing import NDArray

from textgauge.errors import InputError
from textgauge.io.vector_files import file_digest, open_vectors
from textgauge.models.checkpoints import locate
from textgauge.models.classifiers.symbols import Words
from textgauge.models.word_vectors import DEFAULT_MODEL, WordVectors, vectors_of

#: Words without a vector start uniform within this of zero.
_RANGE: Final = 0.25


@dataclass(frozen=True)
class Vocabulary:
    #: The training words come first, then the development words, then the rest.
    words: list[str]
    #: A row of zeros, then one for each word.
    vectors: NDArray[np.float32]
    #: How many of the rows training reads.
    used: int
    #: The share of the training words that had a vector.
    coverage: float

    def cautions(self) -> list[str]:
        """Of pretrained vectors."""
        said = f"Only {self.coverage:.0%} of the training words have a vector. Check --vectors."
        return [said] if self.coverage < 0.5 else []

    def completed(self, trained: NDArray[np.float32]) -> NDArray[np.float32]:
        """A table of the `used` rows, with the others after them."""
        return np.concatenate([trained, self.vectors[self.used :]])


def chosen_vectors(path: str | None, model: str | None) -> tuple[WordVectors, dict[str, str]]:
    """A file's vectors, or else a model's embeddings, and what the card says of them."""
    if path:
        origin = {"vectors": Path(path).name, "vectors_revision": file_digest(path)}
        return open_vectors(path), origin
    checkpoint = locate(model or DEFAULT_MODEL)
    origin = {"vectors": checkpoint.name, "vectors_revision": checkpoint.revision}
    return vectors_of(checkpoint), origin


def random_vocabulary(train: Sequence[str], dimensions: int, seed: int) -> Vocabulary:
    return Vocabulary(list(train), _uniform(len(train), dimensions, seed), len(train) + 1, 0.0)


def pretrained_vocabulary(
    source: WordVectors, splitter: Words, train: Sequence[str], dev: set[str], extra: int, seed: int
) -> Vocabulary:
    """The training words and the source's first `extra`, which new texts may hold.

    Kim chose the range of the random vectors to match word2vec's variance. Other vectors are far
    smaller or larger, so all are scaled to that variance.
    """
    split = (list(splitter.split(word)) for word in source.first_words(extra))
    others = dict.fromkeys(parts[0] for parts in split if len(parts) == 1).keys() - set(train)
    words = [*train, *sorted(others & dev), *sorted(others - dev)]
    found = _in_any_case(source, words)
    known = np.asarray(found.any(axis=1))
    if not known[: len(train)].any():
        raise InputError(
            "The word vectors have none of the training words. Give --vectors in the language of "
            "the texts, or --variant random."
        )
    found *= _RANGE / np.sqrt(3 * np.mean(np.square(found[: len(train)][known[: len(train)]])))
    vectors = np.concatenate([np.zeros_like(found[:1]), found])
    lacking = np.flatnonzero(~known[: len(train)]) + 1
    vectors[lacking] = _uniform(len(lacking), found.shape[1], seed)[1:]
    used = 1 + len(train) + len(others & dev)
    return Vocabulary(words, vectors, used, float(known[: len(train)].mean()))


def distinct_symbols(splitter: Words, texts: Iterable[str]) -> list[str]:
    return sorted({symbol for text in texts for symbol in splitter.split(text)})


def _in_any_case(source: WordVectors, words: Sequence[str]) -> NDArray[np.float32]:
    found = source.look_up(words).astype(np.float32)
    for spell in (str.lower, str.capitalize, str.upper):
        lacking = np.flatnonzero(~found.any(axis=1))
        found[lacking] = source.look_up([spell(words[i]) for i in lacking.tolist()])
    return found


def _uniform(count: int, dimensions: int, seed: int) -> NDArray[np.float32]:
    vectors = np.random.default_rng([seed, 3]).uniform(-_RANGE, _RANGE, (count + 1, dimensions))
    vectors[0] = 0
    return vectors.astype(np.float32)
