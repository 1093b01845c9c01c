"""Embedding Average, Vector Extrema and Greedy Matching, as nlg-eval defines them."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np

from textgauge.corpus import Corpus
from textgauge.metrics.base import Array
from textgauge.metrics.embedding.bags import Bag, BagMetric, Table
from textgauge.metrics.embedding.phrases import unit

_ROWS_AT_ONCE: Final = 256  # bounds the memory that long texts take


@dataclass(frozen=True, kw_only=True)
class _CosineMetric(BagMetric):
    scale = (-1, 1)
    fate = "counts as the mean of all the vectors, so that they all look alike"
    quadratic = False

    def bags(self, texts: Sequence[str]) -> list[Bag]:
        split = self.tokenizer().split(texts)
        table = Table(self, split)
        bags = []
        for tokens in split:
            words, points, counts = table.counted(tokens)
            points[~table.known(words)] = table.mean
            bags.append(Bag(tokens, tokens, table.known(tokens), words, points, counts))
        return bags


@dataclass(frozen=True, kw_only=True)
class _OneVectorMetric(_CosineMetric):
    """The cosine of one vector for each text. It is linear, so aggregation is exact."""

    aggregates = True

    @abstractmethod
    def direction(self, bag: Bag) -> Array:
        """The unit vector of a text that is not empty."""

    def compare(self, hypothesis: Bag, reference: Bag) -> float:
        return float(self.direction(hypothesis) @ self.direction(reference))

    def aggregate_scores(self, corpus: Corpus, weights: Array, threads: int) -> Array:
        assert corpus.references is not None
        bags = self._bags_of(corpus).items()
        vectors = {text: self.direction(bag) for text, bag in bags if bag.masses.size}
        scores = np.full((len(corpus.systems), len(corpus)), self.worst, dtype=np.float64)
        shares = np.split(weights, corpus.references.offsets[1:-1])
        for i, group in enumerate(corpus.references):
            pairs = list(zip(group, shares[i], strict=True))
            mean = sum(share * vectors[text] for text, share in pairs if text in vectors)
            empty = sum(share for text, share in pairs if text not in vectors)
            for k, texts in enumerate(corpus.systems.values()):
                if texts[i] in vectors:
                    scores[k, i] = np.sum(vectors[texts[i]] * mean) + empty * self.worst
        return scores


@dataclass(frozen=True, kw_only=True)
class EmbeddingAverage(_OneVectorMetric):
    """The cosine between the mean word vectors of the output and of a reference."""

    def direction(self, bag: Bag) -> Array:
        return unit(bag.masses @ bag.points)


@dataclass(frozen=True, kw_only=True)
class VectorExtrema(_OneVectorMetric):
    """The cosine between two texts' most extreme values in each dimension of their word vectors."""

    def direction(self, bag: Bag) -> Array:
        highest, lowest = bag.points.max(axis=0), bag.points.min(axis=0)
        # A tie goes to the negative.
        return unit(np.where(highest > np.abs(lowest), highest, lowest))


@dataclass(frozen=True, kw_only=True)
class GreedyMatching(_CosineMetric):
    """The mean cosine of each word with its nearest word in the other text, taken both ways."""

    def compare(self, hypothesis: Bag, reference: Bag) -> float:
        rows, columns = unit(hypothesis.points), unit(reference.points).T
        forward, backward = np.empty(len(rows)), np.full(len(reference.points), -1.0)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            cosines = rows[start : start + _ROWS_AT_ONCE] @ columns
            forward[start : start + _ROWS_AT_ONCE] = cosines.max(axis=1)
            np.maximum(backward, cosines.max(axis=0), out=backward)
        precision = forward @ hypothesis.masses / hypothesis.masses.sum()
        recall = backward @ reference.masses / reference.masses.sum()
        return float(precision + recall) / 2
