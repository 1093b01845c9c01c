"""Cohen's kappa for two raters, and Fleiss' for any number."""

from typing import Literal

import numpy as np

from textgauge.stats.agreement.alpha import nominal_sums
from textgauge.stats.agreement.jackknife import corrected, with_interval
from textgauge.stats.agreement.records import Agreement, Ratings, numbered, rescaled, sums
from textgauge.stats.correlation import Array

Weights = Literal["linear", "quadratic"]


def cohen_kappa(ratings: Ratings, weights: Weights | None = None) -> Agreement:
    """Kappa on the items that both raters rated. Weights follow the ratings' values."""
    ratings = ratings.pairable
    if flaw := ratings.flaw():
        return flaw
    if (raters := int(ratings.raters.max()) + 1) != 2:
        return ratings.undefined(f"Cohen's kappa is for two raters, and there are {raters}")
    pair = np.empty((2, len(ratings.sizes)))
    pair[ratings.raters, ratings.items] = rescaled(ratings.values) if weights else ratings.values
    first, second = pair
    gaps = np.abs(first - second)
    own = gaps**2 if weights == "quadratic" else gaps if weights else np.sign(gaps)
    there, back = _reach(first, second, weights), _reach(second, first, weights)
    observed, expected = float(own.sum()), float(there.sum())
    left_out = corrected((len(own) - 1) * (observed - own), expected - there - back + own, expected)
    return with_interval(1 - len(own) * observed / expected, left_out, 2)


def _reach(values: Array, others: Array, weights: Weights | None) -> Array:
    """The summed distances from each value to all the others."""
    if weights == "quadratic":
        squares: Array = len(others) * ((values - others.mean()) ** 2 + others.var())
        return squares
    ordered = np.sort(others)
    below = np.searchsorted(ordered, values)
    if weights is None:
        return len(others) - (np.searchsorted(ordered, values, "right") - below) * 1.0
    running = np.concatenate([[0], ordered.cumsum()])
    lengths: Array = values * (2 * below - len(others)) + running[-1] - 2 * running[below]
    return lengths


def fleiss_kappa(ratings: Ratings) -> Agreement:
    """Kappa on unordered categories. Each item counts once, however many ratings it has."""
    ratings = ratings.pairable
    if flaw := ratings.flaw():
        return flaw
    sizes, count = ratings.sizes, len(ratings.sizes)
    within, _ = nominal_sums(ratings)
    own = within / (sizes * (sizes - 1))
    classes, shares = numbered(ratings.values), 1 / sizes[ratings.items]
    reach = ratings.by_item(shares * (count - sums(classes, shares)[classes]))
    observed, expected = float(own.sum()), float(reach.sum())
    left_out = corrected(
        (count - 1) * (observed - own), expected - 2 * reach + within / sizes**2, expected
    )
    return with_interval(1 - count * observed / expected, left_out, len(classes) / count)
