"""Embedding Average, Vector Extrema and Greedy Matching, as nlg-eval defines them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np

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
class EmbeddingAverage(_CosineMetric):
    """The cosine between the mean word vectors of the output and of a reference."""

    def compare(self, hypothesis: Bag, reference: Bag) -> float:
        first, second = (unit(bag.masses @ bag.points) for bag in (hypothesis, reference))
        return float(first @ second)


@dataclass(frozen=True, kw_only=True)
class VectorExtrema(_CosineMetric):
    """The cosine between two texts' most extreme values in each dimension of their word vectors."""

    def compare(self, hypothesis: Bag, reference: Bag) -> float:
        return float(unit(_extrema(hypothesis.points)) @ unit(_extrema(reference.points)))


def _extrema(points: Array) -> Array:
    """A tie goes to the negative value."""
    highest, lowest = points.max(axis=0), points.min(axis=0)
    extrema: Array = np.where(highest > np.abs(lowest), highest, lowest)
    return extrema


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
