"""Inverse document frequency: the counts behind it, its option and its warning."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Final, Self

import numpy as np

from textgauge.errors import counted
from textgauge.metrics.base import Array
from textgauge.metrics.options import option

#: Fewer texts than this give unsteady weights and baselines.
FEW_TEXTS: Final = 30
_TEXTS_AT_ONCE: Final = 256


def idf_option(default: bool) -> bool:
    """The field `idf`."""
    return option(default, "Weigh each token by its inverse document frequency.")


@dataclass(frozen=True)
class Idf:
    """In how many of some texts each token occurs."""

    texts: int
    frequencies: Mapping[Hashable, int]

    @classmethod
    def count(
        cls, texts: Sequence[str], split: Callable[[Sequence[str]], Iterable[Iterable[Hashable]]]
    ) -> Self:
        frequencies: Counter[Hashable] = Counter()
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            for tokens in split(texts[start : start + _TEXTS_AT_ONCE]):
                frequencies.update(set(tokens))
        return cls(len(texts), frequencies)

    def weights(self, tokens: Iterable[Hashable]) -> Array:
        """BERTScore's and MoverScore's: ln((N + 1) / (df + 1))."""
        seen = self.frequencies.get
        return np.array([math.log((self.texts + 1) / (seen(token, 0) + 1)) for token in tokens])

    def smoothed(self, tokens: Iterable[Hashable]) -> Array:
        """YiSi's and MEANT's: log2(1 + (N + 1) / (df + 1)), which is 1 if no text was counted.

        A word that was never seen is tried in lower case.

        >>> Idf(2, {"a": 2, "b": 1}).smoothed(["A", "c"]).tolist()
        [1.0, 2.0]
        """
        seen = self.frequencies.get
        counts = (seen(t) or seen(t.lower() if isinstance(t, str) else t, 0) for t in tokens)
        return np.array([math.log2(1 + (self.texts + 1) / (count + 1)) for count in counts])


def idf_warnings(name: str, texts: int) -> Iterator[str]:
    if texts < FEW_TEXTS:
        yield (
            f"{name} took its IDF weights from only {counted(texts, 'text')}, too few to tell "
            "common tokens from rare ones. Score the whole test set at once, or use idf=false."
        )
