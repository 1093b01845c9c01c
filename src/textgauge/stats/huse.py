"""HUSE (Hashimoto, Zhang and Liang 2019): how often a model's texts pass for people's.

Ties are as in the authors' program, and depend on rounding: scale first, subtract afterwards.
"""

from typing import Final

import numpy as np

from textgauge.stats.score_table import Array, Mask

NEIGHBOURS: Final = 16
# Distances held at once.
_BLOCK: Final = 1 << 20


def twice_the_error(features: Array, by_model: Mask) -> float:
    """Of classifying each text by all the others. `features` is texts x features, none constant."""
    scaled = features / _spreads(features)
    right = _votes(scaled, scaled, by_model, leave_out=True) == by_model
    return 2 * (1 - float(right.mean()))


def taken_for_model(points: Array, features: Array, by_model: Mask) -> Mask:
    """How the same classifier would label new points."""
    spreads = _spreads(features)
    return _votes(points / spreads, features / spreads, by_model, leave_out=False)


def _spreads(features: Array) -> Array:
    return np.array([np.ascontiguousarray(column).std() for column in features.T])


def _votes(points: Array, texts: Array, by_model: Mask, *, leave_out: bool) -> Mask:
    """Whatever ties with the farthest neighbour votes too, and a tied vote goes to the people."""
    step, found = max(1, _BLOCK // len(texts)), []
    for start in range(0, len(points), step):
        block = points[start : start + step]
        distances = np.zeros((len(block), len(texts)))
        for ours, theirs in zip(block.T, texts.T, strict=True):
            distances += (ours[:, None] - theirs) ** 2
        if leave_out:
            np.fill_diagonal(distances[:, start:], np.inf)
        near = distances <= np.partition(distances, NEIGHBOURS - 1)[:, NEIGHBOURS - 1, None]
        found.append(2 * (near & by_model).sum(axis=1) > near.sum(axis=1))
    return np.concatenate(found)
