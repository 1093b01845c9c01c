"""NIST (Doddington 2002), as mteval-v13a computes it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from textgauge import _native
from textgauge.corpus import Corpus
from textgauge.explanation import Explanation
from textgauge.metrics.base import Array, Details, ratio
from textgauge.metrics.fitted import FittedMetric, counts_option
from textgauge.metrics.fitted_counts import Counts, table_of
from textgauge.metrics.options import option

# Outputs of two thirds of the reference length keep half their score.
_BETA = math.log(0.5) / math.log(2 / 3) ** 2


@dataclass(frozen=True, kw_only=True)
class Nist(FittedMetric):
    """Information in the matched n-grams, for each n-gram of the output, times a length penalty.

    A row is (1, references, their words, matched information of each order, n-grams of each
    order). An n-gram's information comes from the references of all segments.
    """

    family = "nist"
    scale = (0, math.inf)
    percent = False

    order: int = option(5, "The longest n-grams.", bounds=(1, 9), aliases=["n", "max_order"])
    counts: str | None = counts_option(
        "A file of n-gram counts, from `fit`. By default they come from the references."
    )

    def settings(self) -> dict[str, str]:
        return super().settings() | {"order": str(self.order)}

    def count(self, corpus: Corpus) -> Counts:
        table, words = self._count_ngrams(corpus, self.order, once_a_segment=False)
        return Counts(self.family, self.settings(), words, table)

    def statistics(self, corpus: Corpus, threads: int) -> Array:
        return self._rows(corpus, threads, each_alone=False)

    def statistics_by_pair(self, corpus: Corpus, threads: int) -> Array:
        return self._rows(corpus, threads, each_alone=True)

    def from_totals(self, totals: Array) -> Array:
        score: Array = self._information(totals).sum(axis=-1) * self._penalty(totals)
        return score

    def details(self, totals: Array) -> Details:
        return {
            "information": self._information(totals).tolist(),
            "length_penalty": float(self._penalty(totals)),
            "hypothesis_length": int(totals[3 + self.order]),
            "reference_length": float(_reference_length(totals)),
        }

    def explain(self, corpus: Corpus, threads: int) -> list[Explanation]:
        from textgauge.metrics.explaining.ngrams import explain_nist

        return explain_nist(self, corpus, threads)

    def segment_warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        return super().warnings(corpus, statistics)

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        yield from super().warnings(corpus, statistics)
        if len(corpus) == 1 and self.counts is None:
            yield (
                f"{self.name}: the weights come from the references of one segment, so the score "
                "is far below that of the same output in a test set. Score the whole set at once, "
                f"or give {self.name}:counts=FILE."
            )

    def _rows(self, corpus: Corpus, threads: int, *, each_alone: bool) -> Array:
        counts = self.fitted
        assert counts is not None
        return _native.nist_information(
            self._layout(corpus), table_of(counts), counts.total, self.order, each_alone, threads
        )

    def _information(self, totals: Array) -> Array:
        return ratio(totals[..., 3 : 3 + self.order], totals[..., 3 + self.order :])

    def _penalty(self, totals: Array) -> Array:
        share = np.minimum(ratio(totals[..., 3 + self.order], _reference_length(totals), 1.0), 1)
        return np.where(share > 0, np.exp(_BETA * np.log(np.where(share > 0, share, 1)) ** 2), 0.0)


def _reference_length(totals: Array) -> Array:
    """All reference words, divided by the mean number of references a segment."""
    return ratio(totals[..., 2] * totals[..., 0], totals[..., 1])
