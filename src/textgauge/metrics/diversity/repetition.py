"""Repetition within an output: seq-rep-n (Welleck et al. 2020)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from textgauge.corpus import Corpus
from textgauge.errors import listed
from textgauge.explanation import Explanation
from textgauge.metrics.base import Array, Details, ratio
from textgauge.metrics.diversity.variety import Variety, order_option


@dataclass(frozen=True, kw_only=True)
class Repetition(Variety):
    """The share of an output's n-grams that repeat an earlier one of its own.

    A row is (that share, 1, repeats, n-grams), so a corpus score is the plain mean of its
    segments'. An output without any n-gram scores 0.
    """

    higher_is_better = False

    order: int = order_option(4)

    def statistics(self, corpus: Corpus, threads: int) -> Array:
        counts = np.stack([self.counts(texts) for texts in corpus.systems.values()])
        ngrams = counts[..., 1]
        repeats = ngrams - counts[..., 0]
        return np.stack([ratio(repeats, ngrams), np.ones_like(ngrams), repeats, ngrams], axis=-1)

    def from_totals(self, totals: Array) -> Array:
        return 100 * ratio(totals[..., 0], totals[..., 1])

    def details(self, totals: Array) -> Details:
        return {"repeats": int(totals[2]), "ngrams": int(totals[3])}

    def explain(self, corpus: Corpus, threads: int) -> list[Explanation]:
        from textgauge.metrics.explaining.repetition import explain_repetition

        return explain_repetition(self, corpus, threads)

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        yield from super().warnings(corpus, statistics)
        short = (statistics[..., 3] == 0).sum(axis=1).tolist()
        counts = [f"{n} of {name}" for name, n in zip(corpus.systems, short, strict=True) if n]
        if counts:
            yield (
                f"{self.name}: outputs too short for a {self.order}-gram get the best score, 0, "
                f"and lower the mean: {listed(counts)}."
                + (" A lower order covers more of them." if self.order > 1 else "")
            )
