"""The base of BERTScore and MoverScore: pairs of texts, each a weighted set of token vectors."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Final, Generic, Self, TypeVar

import numpy as np

from textgauge.corpus import Corpus
from textgauge.metrics.base import Array
from textgauge.metrics.embedding.idf import Idf, idf_option, idf_warnings
from textgauge.metrics.encoding import (
    FAULTS,
    cache_option,
    fault_warnings,
    overflow_option,
    token_faults,
)
from textgauge.metrics.neural import NeuralMetric
from textgauge.metrics.options import internal
from textgauge.metrics.pairs import POOLED
from textgauge.models.encoders.encoder import Encoded, Encoder, Overflow

#: A text as a subclass compares it.
Bag = TypeVar("Bag")

_TEXTS_AT_ONCE: Final = 256


@dataclass(frozen=True, kw_only=True)
class ContextualMetric(NeuralMetric, Generic[Bag]):
    """A row is a segment's figures, then a 1, then whether its texts have each fault.

    `fit` gives a copy that holds the encoder and the weights, and only that copy can score.
    """

    idf: bool = idf_option(False)
    overflow: Overflow = overflow_option()
    cache: bool | None = cache_option()
    fitted_encoder: Encoder | None = internal(None)
    reference_idf: Idf | None = internal(None)

    # What a subclass writes.

    @abstractmethod
    def layers(self) -> Sequence[int]:
        """Those of the model that it reads."""

    @abstractmethod
    def bag(self, text: Encoded, idf: Idf | None) -> tuple[Bag, bool]:
        """A text made ready to compare, and whether it was given equal weights for want of any."""

    @abstractmethod
    def compare(self, hypothesis: Bag, reference: Bag) -> Array:
        """The figures of one pair, with the score first."""

    @abstractmethod
    def over_references(self, figures: Array) -> Array:
        """A segment's figures from those of its pairs: references x k to k."""

    def hypothesis_idf(self, system: str) -> Idf | None:
        return self.reference_idf

    # What it gets.

    @property
    def encoder(self) -> Encoder:
        return self.fitted_encoder or Encoder(
            self.checkpoint(),
            self.runtime(),
            self.layers(),
            overflow=self.overflow,
            cache=bool(self.cache),
        )

    @property
    def learns(self) -> bool:
        return self.idf

    def fit(self, corpus: Corpus, threads: int) -> Self:
        references, fitted = corpus.test_set.references, replace(self, fitted_encoder=self.encoder)
        assert references is not None
        return replace(fitted, reference_idf=fitted.count(references.texts)) if self.idf else fitted

    def count(self, texts: Sequence[str]) -> Idf:
        split = self.encoder.split
        return Idf.count(texts, lambda some: (tokens.ids.tolist() for tokens in split(some)))

    def statistics(self, corpus: Corpus, threads: int) -> Array:
        assert corpus.references is not None
        encoded = self.encode(corpus, threads)
        rows: list[list[Array]] = [[] for _ in corpus.systems]
        for i, group in enumerate(corpus.references):
            references, faults = zip(
                *(self._read(text, encoded, self.reference_idf) for text in group), strict=True
            )
            for own, (system, texts) in zip(rows, corpus.systems.items(), strict=True):
                hypothesis, more = self._read(texts[i], encoded, self.hypothesis_idf(system))
                figures = np.array([self.compare(hypothesis, other) for other in references])
                found = np.any([more, *faults], axis=0)
                own.append(np.concatenate([self.over_references(figures), [1], found]))
        return np.array(rows)

    def from_totals(self, totals: Array) -> Array:
        return self.means(totals)[..., 0]

    def means(self, totals: Array) -> Array:
        """The mean figures of summed rows."""
        count = -FAULTS - 2
        return totals[..., :count] / totals[..., count, None]

    def encode(self, corpus: Corpus, threads: int) -> dict[str, Encoded]:
        assert corpus.references is not None
        texts = [t for own in (corpus.references.texts, *corpus.systems.values()) for t in own]
        return dict(zip(texts, self.encoder.encode(texts, threads), strict=True))

    def statistics_by_pair(self, corpus: Corpus, threads: int) -> Array:
        """The references' vectors are held throughout, and the hypotheses' a block at a time."""
        assert corpus.references is not None
        theirs = corpus.references.texts
        held = dict(zip(theirs, self.encoder.encode(theirs, threads), strict=True))
        read = {text: self._read(text, held, self.reference_idf) for text in held}
        groups = [[read[text] for text in group] for group in corpus.references]
        places = [(i, text) for own in corpus.systems.values() for i, text in enumerate(own)]
        rows = []
        for start in range(0, len(places), _TEXTS_AT_ONCE):
            block = places[start : start + _TEXTS_AT_ONCE]
            new = [text for _, text in block if text not in held]
            encoded = held | dict(zip(new, self.encoder.encode(new, threads), strict=True))
            for i, text in block:
                bag, faults = self._read(text, encoded, self.hypothesis_idf(POOLED))
                figures = [self.compare(bag, other) for other, _ in groups[i]]
                found = np.logical_or(faults, [own for _, own in groups[i]])
                rows.append(np.column_stack([figures, np.ones(len(figures)), found]))
        return np.concatenate(rows).reshape(len(corpus.systems), len(theirs), -1)

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        yield from fault_warnings(
            self.name, self.encoder, corpus, statistics[..., -FAULTS - 1 : -1]
        )
        if self.reference_idf:
            yield from idf_warnings(self.name, self.reference_idf.texts)
        if (level := np.flatnonzero(statistics[..., -1].any(axis=0))).size:
            yield (
                f"Every token of a text has an IDF of 0 in {corpus.cite(level)}, so {self.name} "
                "weighed its tokens equally. Use more varied texts, or idf=false."
            )

    def _read(
        self, text: str, encoded: Mapping[str, Encoded], idf: Idf | None
    ) -> tuple[Bag, list[bool]]:
        bag, is_level = self.bag(encoded[text], idf)
        return bag, [*token_faults(text, encoded[text].tokens, self.encoder), is_level]
