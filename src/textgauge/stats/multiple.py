"""What follows from many tests at once: adjusted p-values and rank clusters."""

from collections.abc import Callable, Sequence
from typing import Literal, TypeVar

import numpy as np

T = TypeVar("T")
Correction = Literal["holm", "fdr", "none"]


def adjusted(p_values: Sequence[float], correction: Correction) -> list[float]:
    """Holm's step-down values, or Benjamini and Hochberg's for the false discovery rate.

    >>> adjusted([0.01, 0.04, 0.03], "holm"), adjusted([0.01, 0.04, 0.03], "fdr")
    ([0.03, 0.06, 0.06], [0.03, 0.04, 0.04])
    """
    order = np.argsort(p_values, kind="stable")
    ascending, ranks = np.asarray(p_values, dtype=float)[order], np.arange(1, len(order) + 1)
    if correction == "holm":
        ascending = np.maximum.accumulate(ascending * ranks[::-1])
    elif correction == "fdr":
        ascending = np.minimum.accumulate((ascending * (len(order) / ranks))[::-1])[::-1]
    result: list[float] = np.minimum(ascending, 1)[np.argsort(order)].tolist()
    return result


def rank_clusters(best_first: Sequence[T], differ: Callable[[T, T], bool]) -> list[list[T]]:
    """Going down the ranking, a new cluster starts at the first that differs from any in the last.

    No two in a cluster differ. Neighbours on either side of a boundary need not differ either.

    >>> rank_clusters([9, 8, 7, 3], lambda a, b: a - b > 1)
    [[9, 8], [7], [3]]
    """
    clusters: list[list[T]] = []
    for item in best_first:
        if not clusters or any(differ(member, item) for member in clusters[-1]):
            clusters.append([])
        clusters[-1].append(item)
    return clusters
