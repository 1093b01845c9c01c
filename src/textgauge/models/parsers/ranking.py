"""The k best ways to fill a chart's cell, from the k best of its parts (Huang and Chiang 2005)."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.floating]
Numbers = NDArray[np.intp]


def top(scores: Scores, k: int) -> tuple[Scores, Numbers]:
    """The k highest along the last axis, in order, and where they were. -inf fills the list."""
    if k == 1:
        places = scores.argmax(axis=-1, keepdims=True)
        return np.take_along_axis(scores, places, -1), places
    if scores.shape[-1] < k:
        lacking = np.full((*scores.shape[:-1], k - scores.shape[-1]), -np.inf, scores.dtype)
        scores = np.concatenate([scores, lacking], axis=-1)
    places = np.argpartition(-scores, k - 1, axis=-1)[..., :k]
    order = np.argsort(-np.take_along_axis(scores, places, -1), axis=-1, kind="stable")
    places = np.take_along_axis(places, order, -1)
    return np.take_along_axis(scores, places, -1), places


def join(left: Scores, right: Scores) -> tuple[Scores, Numbers]:
    """The k best sums of two arrays of ... x splits x k, over all splits; and codes for `parts`."""
    k = left.shape[-1]
    first, second = _pairs(k)
    sums = np.take(left, first, axis=-1) + np.take(right, second, axis=-1)
    return top(sums.reshape(*sums.shape[:-2], -1), k)


def parts(code: int, k: int) -> tuple[int, int, int]:
    """The split, and the ranks of the left and the right part."""
    first, second = _pairs(k)
    split, pair = divmod(int(code), len(first))
    return split, first[pair], second[pair]


@cache
def _pairs(k: int) -> tuple[list[int], list[int]]:
    """Ranks a and b, from 0, are beaten by (a + 1)(b + 1) - 1 other pairs, so few can matter."""
    pairs = [(a, b) for a in range(k) for b in range(k // (a + 1))]
    return [a for a, _ in pairs], [b for _, b in pairs]
