"""Distinct-n (Li et al. 2016)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from textgauge.corpus import Corpus, Texts
from textgauge.errors import listed
from textgauge.metrics.base import Array, Details, ratio
from textgauge.metrics.diversity.variety import Variety

# How many times as many n-grams one system may have as another, without a warning.
_UNEVEN = 1.1


@dataclass(frozen=True, kw_only=True)
class Distinct(Variety):
    """Different n-grams for every 100 n-grams, over all of a system's outputs.

    A row is (different n-grams, n-grams) within one output, and gives only that segment's score.
    Without any n-gram the score is 0.
    """

    not_additive = (
        "an n-gram counts once in the whole corpus, so the score depends on the corpus's size "
        "and a resampled segment would count as a repeat"
    )

    def statistics(self, corpus: Corpus, threads: int) -> Array:
        return np.stack([self.counts(texts) for texts in corpus.systems.values()])

    def from_totals(self, totals: Array) -> Array:
        return 100 * ratio(totals[..., 0], totals[..., 1])

    def summarize(self, rows: Array, hypotheses: Texts) -> tuple[float, Details]:
        ngrams = self.ngrams(hypotheses)
        score = self.from_totals(np.array([ngrams.size, len(ngrams.ids)], float))
        return float(score), {"distinct": ngrams.size, "ngrams": len(ngrams.ids)}

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        yield from super().warnings(corpus, statistics)
        totals = dict(zip(corpus.systems, statistics[..., 1].sum(axis=1), strict=True))
        if lacking := [name for name, total in totals.items() if not total]:
            yield (
                f"{self.name}: the outputs of {listed(lacking)} have no {self.order}-grams, so "
                "the score is undefined and is given as 0. Set a lower order."
            )
        if len(corpus) == 1:
            yield (
                f"{self.name}: with a single segment it shows only repeats within that output. "
                "Score all of a system's outputs together."
            )
        sizes = sorted((int(total), name) for name, total in totals.items() if total)
        if sizes and sizes[-1][0] > _UNEVEN * sizes[0][0]:
            (fewest, short), (most, long) = sizes[0], sizes[-1]
            yield (
                f"{self.name} falls as the amount of text grows, and {long} has {most} "
                f"{self.order}-grams where {short} has {fewest}. Compare only systems that write "
                "about as much, or report the lengths too."
            )
