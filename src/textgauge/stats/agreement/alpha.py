"""Krippendorff's alpha, without a table of coincidences: time and memory follow the ratings."""

from typing import Final, Literal, get_args

import numpy as np

from textgauge.stats.agreement.jackknife import corrected, with_interval
from textgauge.stats.agreement.records import Agreement, Ratings, centred, numbered, rescaled, sums
from textgauge.stats.correlation import Array

Level = Literal["nominal", "ordinal", "interval", "ratio"]
LEVELS: Final[tuple[Level, ...]] = get_args(Level)

# The trapezoid rule in `_ratio_sums` is exact to rounding with this step and these margins.
_STEP, _BELOW, _ABOVE = 0.25, 18, 4


def krippendorff_alpha(ratings: Ratings, level: Level = "interval") -> Agreement:
    """1 - the disagreement within items / that among all ratings, for any raters and gaps."""
    ratings = ratings.pairable
    if flaw := ratings.flaw():
        return flaw
    values = ratings.values
    if level == "ratio" and values.min() < 0:
        return ratings.undefined("a ratio scale has no negative ratings")
    if level == "ordinal":  # the ordinal distance is the interval distance between mid-ranks
        classes = numbered(values)
        counts = np.bincount(classes)
        values = (counts.cumsum() - counts / 2)[classes]
    if level == "nominal":
        within, reach = nominal_sums(ratings)
    elif level == "ratio":
        within, reach = _ratio_sums(ratings)
    else:
        within, reach = _interval_sums(ratings, rescaled(values))

    count, sizes = len(values), ratings.sizes
    own = within / (sizes - 1)
    observed, expected = float(own.sum()), float(reach.sum())
    value = 1 - (count - 1) * observed / expected
    left_out = corrected(
        (count - sizes - 1) * (observed - own), expected - 2 * reach + within, expected
    )
    if level == "ordinal":
        left_out += _rank_shifts(ratings, values, value)
    return with_interval(value, left_out, count / len(sizes))


def nominal_sums(ratings: Ratings) -> tuple[Array, Array]:
    """For each item, the summed distances from its ratings to its own, and to all ratings."""
    classes = numbered(ratings.values)
    cells = numbered(ratings.items * len(classes) + classes)
    within = ratings.sizes[ratings.items] - np.bincount(cells)[cells]
    reach = len(classes) - np.bincount(classes)[classes]
    return ratings.by_item(within.astype(float)), ratings.by_item(reach.astype(float))


def _interval_sums(ratings: Ratings, strays: Array) -> tuple[Array, Array]:
    within = 2 * ratings.sizes * ratings.by_item(centred(ratings.items, strays) ** 2)
    return within, ratings.by_item(len(strays) * strays**2 + strays @ strays)


def _ratio_sums(ratings: Ratings) -> tuple[Array, Array]:
    """((a - b) / (a + b))^2 is the integral of (ta - tb)^2 exp(-ta) exp(-tb) over log t.

    At each t the sum over pairs is thus a weighted variance, and no pair is visited.
    """
    distinct, classes, counts = np.unique(ratings.values, return_inverse=True, return_counts=True)
    with np.errstate(divide="ignore"):
        logs = np.log(distinct)
    within, reach = np.zeros(len(ratings.sizes)), np.zeros(len(distinct))
    for log_t in np.arange(-logs[-1] - _BELOW, _ABOVE - logs[distinct > 0][0], _STEP):
        scaled = np.exp(np.minimum(logs + log_t, 5))  # beyond that, the weight is nil
        weights = np.exp(-scaled)
        total = counts @ weights
        strays = scaled - (counts * weights) @ scaled / total
        squares = weights * strays**2
        reach += total * squares + weights * (counts @ squares)
        mass, first, second = (
            ratings.by_item(part[classes]) for part in (weights, weights * strays, squares)
        )
        within += 2 * (mass * second - first**2)
    return np.maximum(within, 0), ratings.by_item(reach[classes])


def _rank_shifts(ratings: Ratings, ranks: Array, alpha: float) -> Array:
    """To first order, how alpha moves because leaving an item out lowers the ranks above it."""
    count, sizes = len(ranks), ratings.sizes[ratings.items]
    strays = ranks - ranks.mean()
    within = (count - 1) / count * sizes / (sizes - 1) * centred(ratings.items, ranks)
    gradient = 2 * ((1 - alpha) * strays - within) / (strays @ strays)
    classes = numbered(ranks)
    by_class = sums(classes, gradient)
    above = by_class[::-1].cumsum()[::-1] - by_class / 2
    return -ratings.by_item(above[classes])
