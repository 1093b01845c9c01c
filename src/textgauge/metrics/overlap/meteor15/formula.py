"""From Meteor's counts to its score, with the parameters of the English ranking task.

A row has, for the hypothesis and then the reference, and for content and then function words: how
many there are, and how many were matched in each stage. Its last column is the number of chunks,
which is 0 where one chunk covers both texts.
"""

from typing import Final, NamedTuple

import numpy as np

from textgauge.metrics.base import Array, ratio

STAGE_WEIGHTS: Final = {"exact": 1.0, "stem": 0.6, "synonym": 0.8, "paraphrase": 0.6}
_ALPHA: Final = 0.85
_BETA: Final = 0.2
_GAMMA: Final = 0.6
_DELTA: Final = 0.75


class Parts(NamedTuple):
    """Each from 0 to 1."""

    precision: Array
    recall: Array
    fmean: Array
    penalty: Array

    @property
    def score(self) -> Array:
        return self.fmean * (1 - self.penalty)


def parts_of(rows: Array) -> Parts:
    # The arithmetic is in Meteor's order, because its rounding decides between references that tie.
    counts = rows[..., :-1].reshape(*rows.shape[:-1], 2, 2, 1 + len(STAGE_WEIGHTS))
    matched = np.zeros(counts.shape[:-2])
    for kind, kind_weight in enumerate((_DELTA, 1 - _DELTA)):
        for stage, stage_weight in enumerate(STAGE_WEIGHTS.values(), 1):
            matched += counts[..., kind, stage] * stage_weight * kind_weight
    shares = ratio(matched, _DELTA * counts[..., 0, 0] + (1 - _DELTA) * counts[..., 1, 0])
    precision, recall = shares[..., 0], shares[..., 1]
    with np.errstate(divide="ignore"):
        fmean = 1 / ((1 - _ALPHA) / precision + _ALPHA / recall)
    fragmentation = ratio(rows[..., -1], counts[..., 1:].sum(axis=(-3, -2, -1)) / 2)
    return Parts(precision, recall, fmean, _GAMMA * fragmentation**_BETA)
