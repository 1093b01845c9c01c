"""What TER and WER share: edits over reference words."""

import math
from dataclasses import dataclass

import numpy as np

from textgauge.metrics.base import Array, Details, ratio
from textgauge.metrics.paired import PairedMetric


@dataclass(frozen=True, kw_only=True)
class EditRate(PairedMetric):
    """A row is (edits, reference words). With no reference words, any edit makes the rate 100."""

    higher_is_better = False
    scale = (0, math.inf)

    def pair_rows(self, pairs: Array) -> Array:
        return np.dstack([pairs[..., 2], pairs[..., 1]])

    def from_totals(self, totals: Array) -> Array:
        edits, words = totals[..., 0], totals[..., 1]
        return 100 * np.where(edits > 0, ratio(edits, words, 1.0), 0.0)

    def details(self, totals: Array) -> Details:
        return {"edits": int(totals[0]), "reference_length": float(totals[1])}
