"""BLEU (Papineni et al. 2002), equal to sacreBLEU's."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from textgauge import _native
from textgauge.corpus import Corpus
from textgauge.errors import InputError, listed
from textgauge.explanation import Explanation
from textgauge.metrics.base import Array, Details, ratio
from textgauge.metrics.options import option
from textgauge.metrics.overlap.ngram_overlap import ngram_overlap
from textgauge.metrics.words import WordMetric

HIGHEST_ORDER = 100
_SMOOTH_VALUES = {"floor": 0.1, "add-k": 1.0}
_NAMED_ORDERS = {f"bleu{order}": order for order in range(1, 5)}
# What coco-caption adds above and below the line, in each precision and in the ratio of lengths.
_COCO_NUMERATOR, _COCO_DENOMINATOR = 1e-15, 1e-9


@dataclass(frozen=True, kw_only=True)
class Bleu(WordMetric):
    """Geometric mean of clipped n-gram precisions, times a brevity penalty.

    A row is (length, closest reference length, matches of each order, n-grams of each order).
    Without a single match the score is 0, or with smooth=coco all but 0.
    """

    aggregates = True

    order: int | None = option(
        None,
        "The longest n-grams: 4, or as many as there are weights.",
        bounds=(1, HIGHEST_ORDER),
        aliases=["max_ngram_order", "max_order"],
    )
    weights: tuple[float, ...] | None = option(
        None, "A weight for each order, adding up to 1. Equal by default.", bounds=(0, 1)
    )
    smooth: Literal["exp", "none", "floor", "add-k", "coco"] = option(
        "exp", "What stands in for an order with no match.", aliases=["smooth_method"]
    )
    smooth_value: float | None = option(
        None, "The floor (0.1 by default) or the k of add-k (1).", bounds=(0, 1e6)
    )
    effective_order: bool | None = option(
        None,
        "Leave out orders that the output is too short for. By default only segment scores do, "
        "unless smooth=coco.",
        aliases=["use_effective_order"],
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.order is None:
            self._set(order=4 if self.weights is None else len(self.weights))
        if _NAMED_ORDERS.get(self.name, self.order) != self.order:
            raise InputError(
                f"{self.name} has order={_NAMED_ORDERS[self.name]} by its name. For another, "
                f"use bleu:order={self.order}."
            )
        if self.weights is not None:
            if len(self.weights) != self.order or len(self.weights) > HIGHEST_ORDER:
                raise InputError(
                    f"{self.name} has {len(self.weights)} weights for order={self.order}. Give one "
                    f"for each order, up to {HIGHEST_ORDER}."
                )
            # 0.33/0.33/0.33 is common enough in published scripts to be taken as it stands.
            if not math.isclose(sum(self.weights), 1, abs_tol=0.011):
                raise InputError(
                    f"The weights of {self.name} add up to {sum(self.weights):g}. "
                    "Scale them to add up to 1."
                )
        if self.smooth_value is None:
            self._set(smooth_value=_SMOOTH_VALUES.get(self.smooth))
        elif self.smooth not in _SMOOTH_VALUES:
            raise InputError(
                f"smooth_value has no effect on {self.name} with smooth={self.smooth}. "
                "Add smooth=floor or smooth=add-k, or leave it out."
            )
        elif self.smooth == "floor" and self.smooth_value > 1:
            raise InputError(
                f"With smooth_value={self.smooth_value:g}, {self.name} would count no match as "
                "more than one. Give a floor from 0 to 1."
            )

    @classmethod
    def defaults(cls, name: str, language: str | None) -> Mapping[str, object]:
        order = {"order": _NAMED_ORDERS[name]} if name in _NAMED_ORDERS else {}
        return {**super().defaults(name, language), **order}

    def statistics(self, corpus: Corpus, threads: int) -> Array:
        assert self.order is not None
        return _native.bleu_counts(self.tokenizer().batch(corpus, threads), self.order)

    def statistics_by_pair(self, corpus: Corpus, threads: int) -> Array:
        assert self.order is not None
        return _rows(ngram_overlap(self.tokenizer().batch(corpus, threads), 1, self.order))

    def aggregate_scores(self, corpus: Corpus, weights: Array, threads: int) -> Array:
        assert self.order is not None
        batch = self.tokenizer().batch(corpus, threads)
        return self.from_rows(_rows(_native.mean_ngram_overlap(batch, 1, self.order, weights)))

    def from_totals(self, totals: Array) -> Array:
        return self._score(totals, effective=self.effective_order is True)

    def from_rows(self, rows: Array) -> Array:
        if self.effective_order is None:
            return self._score(rows, effective=self.smooth != "coco")
        return self._score(rows, effective=self.effective_order)

    def details(self, totals: Array) -> Details:
        """Given rows in place of totals, each value is a list with an item for each row."""
        matches, ngrams = np.split(totals[..., 2:], 2, axis=-1)
        return {
            "precisions": (100 * self._precisions(totals)[0]).tolist(),
            "brevity_penalty": self._brevity_penalty(totals).tolist(),
            "hypothesis_length": totals[..., 0].astype(int).tolist(),
            "reference_length": totals[..., 1].astype(int).tolist(),
            "matches": matches.astype(int).tolist(),
            "ngrams": ngrams.astype(int).tolist(),
        }

    def explain(self, corpus: Corpus, threads: int) -> list[Explanation]:
        from textgauge.metrics.explaining.ngrams import explain_bleu

        return explain_bleu(self, corpus, threads)

    def segment_warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        yield from super().warnings(corpus, statistics)
        assert corpus.references is not None
        if not statistics[..., 1].all():
            lengthless = np.flatnonzero((statistics[..., 1] == 0).any(axis=0))
            if faulty := [i for i in lengthless.tolist() if corpus.references[i][0].strip()]:
                yield (
                    f"{self.name}: a reference has no tokens in {corpus.cite(faulty)}, and its "
                    "length of 0 cancels the brevity penalty there. Take it out."
                )

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        yield from self.segment_warnings(corpus, statistics)
        if self.effective_order or self.smooth == "add-k":
            return
        assert self.order is not None
        for name, rows in zip(corpus.systems, statistics, strict=True):
            if rows[:, -1].any():
                continue
            counts = rows[:, -self.order :].sum(axis=0)
            missing = [
                f"{n + 1}-grams" for n in np.flatnonzero((counts == 0) & (self._weights > 0))
            ]
            if counts[0] and missing:
                score = "close to 0" if self.smooth == "coco" else "0"
                yield (
                    f"{self.name}: the outputs of {name} are so short that there are no "
                    f"{listed(missing)}, which makes the score {score}. Set effective_order=true "
                    "to leave those orders out."
                )

    @property
    def _weights(self) -> Array:
        assert self.order is not None
        return np.array(self.weights or [1 / self.order] * self.order)

    def _precisions(self, totals: Array) -> tuple[Array, Array]:
        """The smoothed precision of each order, and its smoothed number of n-grams."""
        matches, ngrams = np.split(totals[..., 2:], 2, axis=-1)
        if self.smooth == "coco":
            return (matches + _COCO_NUMERATOR) / (ngrams + _COCO_DENOMINATOR), ngrams
        any_match = matches[..., :1] > 0
        if self.smooth == "add-k":
            added = np.where(np.arange(matches.shape[-1]) > 0, self.smooth_value or 0.0, 0.0)
            matches, ngrams = matches + added, ngrams + added
        elif self.smooth == "floor":
            matches = np.where(matches == 0, self.smooth_value or 0.0, matches)
        elif self.smooth == "exp" and not matches.all():
            matches = np.where(matches == 0, 0.5 ** np.cumsum(matches == 0, axis=-1), matches)
        return ratio(matches * any_match, ngrams), ngrams

    def _brevity_penalty(self, totals: Array) -> Array:
        length, reference = totals[..., 0], totals[..., 1]
        if self.smooth == "coco":
            length, reference = length + _COCO_NUMERATOR, reference + _COCO_DENOMINATOR
        return np.where(length < reference, np.exp(1 - ratio(reference, length, np.inf)), 1.0)

    def _score(self, totals: Array, *, effective: bool) -> Array:
        precisions, ngrams = self._precisions(totals)
        weights = self._weights
        if effective:
            kept = weights * (ngrams > 0)
            weights = ratio(kept * weights.sum(), kept.sum(axis=-1, keepdims=True))
        logs = np.log(np.where(precisions > 0, precisions, 1.0))
        zero = ((precisions == 0) & (weights > 0)).any(axis=-1) | ~weights.any(axis=-1)
        mean = np.exp((weights * logs).sum(axis=-1))
        return np.where(zero, 0.0, 100 * self._brevity_penalty(totals) * mean)


def _rows(overlap: Array) -> Array:
    return np.dstack([overlap[..., :2], overlap[..., 2::3], overlap[..., 0::3]])
