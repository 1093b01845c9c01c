"""CIDEr-D and CIDEr (Vedantam et al. 2015), equal to coco-caption's."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from textgauge import _native
from textgauge.corpus import Corpus, References
from textgauge.errors import InputError
from textgauge.explanation import Explanation
from textgauge.metrics.base import Array, ratio
from textgauge.metrics.fitted import FittedMetric, counts_option
from textgauge.metrics.fitted_counts import Counts, table_of
from textgauge.metrics.options import option
from textgauge.metrics.paired import PairedMetric, summed_rows
from textgauge.metrics.words import tokenize_option
from textgauge.text.tokenizer import Splitter

_ORDER = 4
_PERFECT = 1000  # coco-caption's 10, times 100


@dataclass(frozen=True, kw_only=True)
class Cider(FittedMetric, PairedMetric):
    """Mean cosine with the references, over n-grams weighted by how few segments have them.

    A row is (mean similarity to the references, 1). The weights come from the references of all
    segments, so a segment's score depends on the others unless `counts` names a file.
    """

    family = "cider"
    scale = (0, _PERFECT)
    aggregates = True

    variant: Literal["d", "plain"] = option(
        "d", "CIDEr-D clips repeated n-grams and penalises a gap in length; plain CIDEr does not."
    )
    tokenize: str | Splitter = tokenize_option("ptb")
    counts: str | None = counts_option(
        "A file of document frequencies, from `fit`. By default they come from the references.",
        "df",
        "document_frequencies",
    )

    def count(self, corpus: Corpus) -> Counts:
        table, _ = self._count_ngrams(corpus, _ORDER, once_a_segment=True)
        return Counts(self.family, self.settings(), len(corpus), table)

    def fit(self, corpus: Corpus, threads: int) -> Self:
        metric = super().fit(corpus, threads)
        counts = metric.fitted
        assert counts is not None
        if counts.total == 1:
            found = "there is only one segment"
        elif table_of(counts).least() == counts.total:
            found = f"all {counts.total} segments have the same references"
        else:
            return metric
        raise InputError(
            f"CIDEr needs several different segments or supplied document frequencies, and "
            f"{f'in {self.counts} ' if self.counts else ''}{found}, which makes every weight and "
            f"every score 0. Score the whole test set at once, or give {self.name}:counts=FILE, "
            "a file that `textgauge fit` or tg.fit made from a larger corpus."
        )

    def pair_statistics(self, corpus: Corpus, threads: int) -> Array:
        similarities = _native.cider_similarities(*self._arguments(corpus), threads)
        return np.stack([similarities, np.ones_like(similarities)], axis=-1)

    def combine(self, pairs: Array, references: References) -> Array:
        return summed_rows(pairs, references) / references.counts[:, None]

    def aggregate_scores(self, corpus: Corpus, weights: Array, threads: int) -> Array:
        return _PERFECT * _native.mean_cider_similarities(
            *self._arguments(corpus), weights, threads
        )

    def from_totals(self, totals: Array) -> Array:
        return _PERFECT * ratio(totals[..., 0], totals[..., 1])

    def explain(self, corpus: Corpus, threads: int) -> list[Explanation]:
        from textgauge.metrics.explaining.ngrams import explain_cider

        return explain_cider(self, corpus, threads)

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        yield from super().warnings(corpus, statistics)
        assert self.fitted is not None
        if not table_of(self.fitted).least():
            yield f"{self.name}: the tokeniser finds no word in any reference, so the score is 0."

    def _arguments(self, corpus: Corpus) -> tuple[_native.Layout, _native.CountTable, int, bool]:
        """The first of both compiled loops."""
        assert self.fitted is not None
        return self._layout(corpus), table_of(self.fitted), self.fitted.total, self.variant == "d"
