"""Sequence rewriting: the output of the most similar training input, as a text to edit."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Final

import numpy as np

from textgauge.models.seq2seq.tokens import Source

_KEEP: Final = "[[prototype]]"
#: The role of a prototype's word that came from its own input, and is not in the present one.
_STALE: Final = "[[stale]]"


@dataclass(frozen=True)
class Prototypes:
    """Inputs are compared by the cosine of their TF-IDF vectors of words in their roles."""

    sources: Sequence[Source]
    #: One for each source.
    outputs: Sequence[Sequence[str]]

    def extend(self, source: Source) -> Source:
        """The source, and after it its prototype."""
        if (nearest := self.nearest(source)) is None:
            return source
        stale = set(self.sources[nearest].words) - set(source.words)
        words = (_KEEP, *self.outputs[nearest])
        roles = (_STALE if word in stale else _KEEP for word in words)
        return Source((*source.words, *words), (*source.roles, *roles))

    def nearest(self, source: Source) -> int | None:
        """Never the same input, in any order: a model that saw its answer would only copy it."""
        columns, rarity, vectors = self._index
        known = sorted(columns[one] for one in _features(source) if one in columns)
        similarity = vectors[:, known] @ rarity[known]
        similarity[self._alike.get(_features(source), [])] = -np.inf
        return int(similarity.argmax()) if similarity.max() > -np.inf else None

    @cached_property
    def _alike(self) -> dict[frozenset[tuple[str, str]], list[int]]:
        found: dict[frozenset[tuple[str, str]], list[int]] = {}
        for row, source in enumerate(self.sources):
            found.setdefault(_features(source), []).append(row)
        return found

    @cached_property
    def _index(self) -> tuple[dict[tuple[str, str], int], Any, Any]:
        from scipy.sparse import csc_array

        columns: dict[tuple[str, str], int] = {}
        rows, places = np.array(list(self._entries(columns))).T
        rarity = np.log1p(len(self.sources) / np.bincount(places))
        norms = np.sqrt(np.bincount(rows, rarity[places] ** 2))
        return columns, rarity, csc_array((rarity[places] / norms[rows], (rows, places)))

    def _entries(self, columns: dict[tuple[str, str], int]) -> Iterator[tuple[int, int]]:
        for row, source in enumerate(self.sources):
            for feature in sorted(_features(source)):
                yield row, columns.setdefault(feature, len(columns))


def most_typical(outputs: Sequence[Sequence[str]]) -> Sequence[str]:
    """The output whose words overlap most with the others'.

    >>> most_typical([["it", "rained"], ["rain", "fell"], ["it", "rained", "and", "fell"]])
    ['it', 'rained', 'and', 'fell']
    """
    counts = Counter(word for output in outputs for word in set(output))
    mean = counts.total() / len(outputs)

    def overlap(words: Iterable[str]) -> float:
        own = set(words)
        return sum(counts[word] - 1 for word in own) / (len(own) + mean)

    return max(outputs, key=overlap)


def _features(source: Source) -> frozenset[tuple[str, str]]:
    return frozenset(zip(source.roles, source.words, strict=True))
