"""The fixed word vectors of a parser."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from textgauge.errors import InputError
from textgauge.models.classifiers.symbols import Words
from textgauge.models.parsers.lexicon import plain
from textgauge.training.parsers.settings import ParserSettings
from textgauge.training.settings import MANY
from textgauge.training.vocabulary import chosen_vectors, pretrained_vocabulary

#: The most principal components that are kept, and the standard deviation of their numbers.
_DIRECTIONS, _SPREAD = 128, 0.3


@dataclass(frozen=True)
class FixedVectors:
    words: list[str]
    #: A row of zeros, then one for each word.
    table: NDArray[np.float32]
    origin: dict[str, str] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()


def fixed_vectors(words: Iterable[str], settings: ParserSettings) -> FixedVectors:
    """Only the main directions of the vectors are kept, which keeps the folder small."""
    if not (settings.vectors or settings.model):
        return FixedVectors([], np.zeros((1, 0), dtype=np.float32))
    source, origin = chosen_vectors(settings.vectors, settings.model)
    train = sorted({plain(word).lower() for word in set(words)})
    if not source.look_up(train[:: 1 + len(train) // 1000]).any():
        raise InputError(
            f"The vectors of {origin['vectors']} lack the training words. Give vectors in the "
            "language of the treebank, or none."
        )
    splitter = Words((), True, MANY)
    known = pretrained_vocabulary(
        source, splitter, train, set(), settings.extra_words, settings.seed
    )
    table = known.vectors.copy()
    table[1:] -= table[1:].mean(axis=0)
    table /= np.linalg.norm(table, axis=1, keepdims=True).clip(min=1e-9)
    table = table @ np.linalg.eigh(table.T @ table)[1][:, -_DIRECTIONS:]
    table *= _SPREAD / max(table.std(), 1e-9)
    warnings = (*source.warnings, *known.cautions())
    return FixedVectors(known.words, table.astype(np.float32), origin, warnings)
