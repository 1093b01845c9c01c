"""chrF and chrF++ (Popović 2015, 2017), equal to sacreBLEU's."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from textgauge import _native
from textgauge._native import Scheme
from textgauge.corpus import Corpus
from textgauge.errors import InputError
from textgauge.explanation import Explanation
from textgauge.metrics.base import Array, Details, ratio
from textgauge.metrics.options import option
from textgauge.metrics.overlap.ngram_overlap import ngram_overlap
from textgauge.metrics.paired import PairedMetric
from textgauge.metrics.words import is_left_unsplit, lowercase_option
from textgauge.text.tokenizer import Tokenizer

EPSILON = 1e-16


@dataclass(frozen=True, kw_only=True)
class Chrf(PairedMetric):
    """F-score of character n-grams, joined by word n-grams in chrf++.

    A row has (hypothesis n-grams, reference n-grams, matches) for each order, characters first,
    against the reference that scores best. An empty text scores 0.
    """

    aggregates = True

    char_order: int = option(6, "The longest character n-grams.", bounds=(0, 100))
    word_order: int = option(0, "The longest word n-grams.", bounds=(0, 100))
    beta: float = option(2.0, "How many times recall outweighs precision.", bounds=(0, 1e6))
    lowercase: bool = lowercase_option(False)
    whitespace: bool = option(False, "Keep white space in the character n-grams.")
    eps_smoothing: bool = option(
        False, "Average the orders' F-scores, empty orders included, as chrF++.py and NLTK do."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.char_order == self.word_order == 0:
            raise InputError(f"{self.name} has nothing to count. Raise char_order or word_order.")

    @classmethod
    def defaults(cls, name: str, language: str | None) -> Mapping[str, object]:
        return {"word_order": name.count("+")}

    def pair_statistics(self, corpus: Corpus, threads: int) -> Array:
        return self._counts(corpus, threads, ngram_overlap)

    def aggregate_scores(self, corpus: Corpus, weights: Array, threads: int) -> Array:
        def overlap(batch: _native.Batch, lowest: int, highest: int) -> Array:
            return _native.mean_ngram_overlap(batch, lowest, highest, weights)

        return self.from_rows(self._counts(corpus, threads, overlap))

    def from_totals(self, totals: Array) -> Array:
        # The order of operations is sacreBLEU's, because rounding decides between references
        # whose scores are equal, and their statistics may differ.
        if not self.eps_smoothing:
            return 100 * self._f_score(*_mean_precision_and_recall(totals), 0.0)
        total = np.zeros(totals.shape[:-1])
        for hypothesis, reference, matches in _orders(totals):
            precision = ratio(matches, hypothesis, EPSILON)
            total += self._f_score(precision, ratio(matches, reference, EPSILON), EPSILON)
        return 100 * total / (self.char_order + self.word_order)

    def details(self, totals: Array) -> Details:
        precision, recall = _mean_precision_and_recall(totals)
        return {
            "precision": 100 * float(precision),
            "recall": 100 * float(recall),
            "f": float(self.from_totals(totals)),
        }

    def explain(self, corpus: Corpus, threads: int) -> list[Explanation]:
        from textgauge.metrics.explaining.chrf import explain_chrf

        return explain_chrf(self, corpus, threads)

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        if self.word_order and is_left_unsplit(Tokenizer(Scheme.CHRF_WORDS), corpus):
            yield (
                f"{self.name}: the text is written without spaces between words, so its word "
                "n-grams are whole clauses. Use chrf, which counts characters alone."
            )

    def _counts(
        self, corpus: Corpus, threads: int, overlap: Callable[[_native.Batch, int, int], Array]
    ) -> Array:
        characters = Scheme.CHARACTERS_AND_SPACES if self.whitespace else Scheme.CHARACTERS
        parts = []
        for scheme, order in ((characters, self.char_order), (Scheme.CHRF_WORDS, self.word_order)):
            if order:
                counts = overlap(Tokenizer(scheme, self.lowercase).batch(corpus, threads), 1, order)
                # An order that the reference is too short for does not count against precision.
                system, short = np.nonzero(counts[..., -2] == 0)
                counts[system, short, 0::3] *= counts[system, short, 1::3] > 0
                parts.append(counts)
        return parts[0] if len(parts) == 1 else np.dstack(parts)

    def _f_score(self, precision: Array, recall: Array, otherwise: float) -> Array:
        weight = self.beta**2
        return ratio((1 + weight) * precision * recall, weight * precision + recall, otherwise)


def _orders(totals: Array) -> Iterator[tuple[Array, Array, Array]]:
    for start in range(0, totals.shape[-1], 3):
        yield totals[..., start], totals[..., start + 1], totals[..., start + 2]


def _mean_precision_and_recall(totals: Array) -> tuple[Array, Array]:
    """Means over the orders that both sides have."""
    precision, recall, orders = (np.zeros(totals.shape[:-1]) for _ in range(3))
    for hypothesis, reference, matches in _orders(totals):
        precision += ratio(matches, hypothesis)
        recall += ratio(matches, reference)
        orders += (hypothesis > 0) & (reference > 0)
    return ratio(precision, orders), ratio(recall, orders)
