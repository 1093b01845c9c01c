"""The base of metrics that compare a hypothesis with each reference on its own."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from textgauge.corpus import Corpus, References
from textgauge.metrics.base import Array, Metric


@dataclass(frozen=True, kw_only=True)
class PairedMetric(Metric):
    """A segment's statistics come from those of its pairs: by default, from the best one."""

    @abstractmethod
    def pair_statistics(self, corpus: Corpus, threads: int) -> Array:
        """A systems x references x k array, with the references of all segments in a row."""

    def pair_rows(self, pairs: Array) -> Array:
        """The statistics that each pair would have as a segment, if they are not the pair's own."""
        return pairs

    def combine(self, pairs: Array, references: References) -> Array:
        """Each segment's statistics from its pairs'."""
        rows = self.pair_rows(pairs)
        return best_rows(rows, self.from_rows(rows), references)

    def statistics(self, corpus: Corpus, threads: int) -> Array:
        assert corpus.references is not None
        pairs = self.pair_statistics(corpus, threads)
        if len(corpus.references.texts) == len(corpus):
            return self.pair_rows(pairs)
        return self.combine(pairs, corpus.references)

    def statistics_by_pair(self, corpus: Corpus, threads: int) -> Array:
        return self.pair_rows(self.pair_statistics(corpus, threads))


def best_rows(rows: Array, merit: Array, references: References) -> Array:
    """For each system and segment, the row of the first reference with the highest merit."""
    starts = references.offsets[:-1]
    highest = np.repeat(np.maximum.reduceat(merit, starts, axis=1), references.counts, axis=1)
    count = merit.shape[1]
    chosen = np.minimum.reduceat(
        np.where(merit == highest, np.arange(count), count), starts, axis=1
    )
    return rows[np.arange(len(rows))[:, None], chosen]


def summed_rows(rows: Array, references: References) -> Array:
    """For each system and segment, the sum of its references' rows."""
    return np.add.reduceat(rows, references.offsets[:-1], axis=1)
