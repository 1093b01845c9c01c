"""Self-BLEU (Zhu et al. 2018), exact and without comparing every pair of outputs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from textgauge.corpus import Corpus, Texts, Trait
from textgauge.errors import InputError
from textgauge.metrics.base import Array, Details, ratio
from textgauge.metrics.options import internal, option
from textgauge.metrics.overlap.bleu import HIGHEST_ORDER, Bleu
from textgauge.metrics.words import WordMetric
from textgauge.text.numbered import Indices, Ngrams, NumberedTexts, tokens_of


@dataclass(frozen=True, kw_only=True)
class SelfBleu(WordMetric):
    """Mean sentence BLEU of each output, with all the system's other outputs as its references.

    A row is (score, 1). An empty output scores 0 and is no reference for the others.
    """

    higher_is_better = False
    requires = ()
    not_additive = (
        "each output is scored against all the others, so the score depends on the corpus's size "
        "and a resampled segment would match its own copy"
    )

    order: int = option(4, "The longest n-grams.", bounds=(1, HIGHEST_ORDER), aliases=["n"])
    smooth: Literal["exp", "none", "floor", "add-k"] = option(
        "exp", "What stands in for an order with no match.", aliases=["smooth_method"]
    )
    #: Once fitted: by system, the score of each output. Equal outputs have equal scores.
    fitted: Mapping[str, Mapping[str, float]] | None = internal(None, compare=False)

    def fit(self, corpus: Corpus, threads: int) -> Self:
        fitted = {
            name: dict(zip(texts, self._scores(texts).tolist(), strict=True))
            for name, texts in corpus.systems.items()
        }
        return replace(self, fitted=fitted)

    def statistics(self, corpus: Corpus, threads: int) -> Array:
        if self.fitted is None:
            return self.fit(corpus, threads).statistics(corpus, threads)
        try:
            scores = np.array(
                [[self.fitted[name][text] for text in own] for name, own in corpus.systems.items()]
            )
        except KeyError:  # within a blend that is a reward or a utility
            raise InputError(
                f"{self.name} scores an output against the rest of its system's, so it cannot "
                "score one alone. Train the blend without it."
            ) from None
        return np.stack([scores, np.ones_like(scores)], axis=-1)

    def from_totals(self, totals: Array) -> Array:
        return ratio(totals[..., 0], totals[..., 1])

    def summarize(self, rows: Array, hypotheses: Texts) -> tuple[float, Details]:
        # The rows of part of a corpus would hold matches with outputs outside that part.
        return float(self._scores(hypotheses).mean()), {"outputs": len(hypotheses)}

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        yield from super().warnings(corpus, statistics)
        for name, texts in corpus.systems.items():
            empty = len(texts.having(Trait.BLANK))
            if len(texts) - empty < 2:
                yield (
                    f"{self.name}: {name} has no two outputs to compare, so the score is "
                    "undefined and is given as 0. Score all of a system's outputs together."
                )
            elif empty:
                yield (
                    f"{self.name}: an empty output gets the best score, 0, so {name} seems more "
                    "varied than it is. Report how many are empty."
                )

    def _scores(self, texts: Texts) -> Array:
        scores = np.zeros(len(texts))
        present = np.delete(np.arange(len(texts)), texts.having(Trait.BLANK))
        if len(present) < 2:
            return scores
        numbered = NumberedTexts.of(tokens_of([texts[i] for i in present], self.tokenizer()))
        lengths = numbered.lengths
        matches = [_matches(ngrams, len(lengths)) for ngrams in numbered.ngrams(self.order)]
        totals = [np.maximum(lengths - n, 0) for n in range(self.order)]
        rows = np.column_stack([lengths, _closest_other(lengths), *matches, *totals])
        scores[present] = Bleu(order=self.order, smooth=self.smooth).from_rows(rows.astype(float))
        return scores


def _matches(ngrams: Ngrams, texts: int) -> Indices:
    """For each text: its n-grams, each clipped to its highest count in any other text.

    Only the text that has the most of an n-gram can be clipped, and then by the runner-up.
    """
    owners, ids, counts = ngrams.counted()
    highest, second, leader = np.zeros((3, ngrams.size), np.int64)
    np.maximum.at(highest, ids, counts)
    leading = np.flatnonzero(counts == highest[ids])
    np.maximum.at(leader, ids[leading], leading)
    counts[leader] = 0
    np.maximum.at(second, ids, counts)
    counts[leader] = second
    return np.bincount(owners, counts, texts).astype(np.int64)


def _closest_other(lengths: Indices) -> Indices:
    """For each of two or more lengths, the closest of the others; of two, the shorter."""
    order = np.argsort(lengths)
    ranked = lengths[order]
    far = 2 * ranked[-1] + 1
    below, above = np.append(-far, ranked[:-1]), np.append(ranked[1:], far)
    closest = np.empty_like(lengths)
    closest[order] = np.where(ranked - below <= above - ranked, below, above)
    return closest
