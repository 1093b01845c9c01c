"""The base of metrics that count how many of the outputs' n-grams differ."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from textgauge.metrics.base import Array
from textgauge.metrics.options import option
from textgauge.metrics.overlap.bleu import HIGHEST_ORDER
from textgauge.metrics.words import WordMetric
from textgauge.text.numbered import Ngrams, NumberedTexts, tokens_of


def order_option(default: int) -> int:
    """The field `order`, for a subclass that has another default."""
    return option(default, "The words in an n-gram.", bounds=(1, HIGHEST_ORDER), aliases=["n"])


@dataclass(frozen=True, kw_only=True)
class Variety(WordMetric):
    requires = ()

    order: int = order_option(2)

    def ngrams(self, texts: Sequence[str]) -> Ngrams:
        numbered = NumberedTexts.of(tokens_of(texts, self.tokenizer()))
        return deque(numbered.ngrams(self.order), maxlen=1).pop()

    def counts(self, texts: Sequence[str]) -> Array:
        """For each text: how many different n-grams it has, and how many in all."""
        ngrams = self.ngrams(texts)
        different = np.bincount(ngrams.counted()[0], minlength=len(texts))
        total = np.bincount(ngrams.texts, minlength=len(texts))
        return np.stack([different, total], axis=-1).astype(float)
