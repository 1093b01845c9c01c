"""Picks the quicker of the two compiled ways to match n-grams."""

from typing import Final

import numpy as np

from textgauge import _native
from textgauge.metrics.base import Array

#: With this many texts on both sides of a segment, numbering its n-grams once pays for itself.
_MANY: Final = 12


def ngram_overlap(batch: _native.Batch, lowest: int, highest: int) -> Array:
    """systems x references x (hypothesis n-grams, reference n-grams, matches) for each order."""
    if batch.systems < _MANY or batch.references < _MANY * batch.segments:
        return _native.ngram_overlap(batch, lowest, highest)
    return np.moveaxis(_native.ngram_grid(batch, lowest, highest), 0, -1)
