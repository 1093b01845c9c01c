"""The Pareto front of some systems, and an interval for scores that cannot be bootstrapped."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from textgauge.stats.score_table import Array, Mask

_GROUPS = 20


def pareto_front(points: Array) -> Mask:
    """The rows that no other equals or beats in every column and beats in one. Higher is better.

    >>> pareto_front(np.array([[1, 3], [2, 2], [1, 2], [2, 2], [np.nan, 9]])).tolist()
    [True, True, False, True, False]
    """
    others, own = points[None], points[:, None]
    beaten = np.any(np.all(others >= own, axis=2) & np.any(others > own, axis=2), axis=1)
    return np.asarray(~beaten & ~np.isnan(points).any(axis=1))


def jackknife_interval(
    score: Callable[[NDArray[np.intp]], float], size: int, seed: int
) -> tuple[float, float]:
    """A 95% interval for a score of `size` units, from its values with random groups left out.

    `score` takes the units' indices. No unit is ever drawn twice, so it may count repeats.
    """
    from scipy.special import stdtrit

    units, groups = np.arange(size), min(size, _GROUPS)
    group = np.random.default_rng(seed).permutation(size) % groups
    left_out = np.array([score(units[group != number]) for number in range(groups)])
    half = float(stdtrit(groups - 1, 0.975)) * math.sqrt((groups - 1) * left_out.var())
    whole = score(units)
    return whole - half, whole + half
