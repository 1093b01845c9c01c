"""The six intraclass correlations of Shrout and Fleiss (1979), with their F intervals."""

from typing import Final, Literal, get_args

import numpy as np

from textgauge.stats.agreement.anova import Effect, one_way, two_way
from textgauge.stats.agreement.records import Agreement, Ratings, rescaled

IccForm = Literal["1,1", "2,1", "3,1", "1,k", "2,k", "3,k"]
ICC_FORMS: Final[tuple[IccForm, ...]] = get_args(IccForm)

# Of mean squares, on values within [-1, 1].
_ROUNDING = 1e-14


def icc(ratings: Ratings, form: IccForm = "2,1") -> Agreement:
    """The share of a rating's variance that the item accounts for.

    Model 1 ignores who rated; 2 counts a rater's leniency as disagreement; 3 forgives it. The
    forms in k are for the mean of an item's ratings, with k their harmonic mean number.
    """
    ratings = ratings.pairable
    if flaw := ratings.flaw():
        return flaw
    values, count = rescaled(ratings.values), len(ratings.sizes)
    raters = None
    if form[0] == "1":
        items, noise = one_way(ratings.items, values)
    elif effects := two_way(ratings.items, ratings.raters, values):
        items, raters, noise = effects
    else:
        return ratings.undefined("too few raters share items to tell leniency from noise")
    if form[0] == "3":
        raters = None
    leniency = raters.variance(noise) if raters else 0
    error = max(noise.square + leniency, 0)
    averaged = count / float(np.sum(1 / ratings.sizes)) if form[2] == "k" else 1

    def share(square: float, ratings_averaged: float) -> float:
        signal = (square - noise.square) / items.size
        whole = signal + error / ratings_averaged
        return signal / whole if whole > _ROUNDING * (square + error) else -np.inf

    if error < _ROUNDING and items.square >= _ROUNDING:
        return Agreement(1.0, None, count, "the raters never disagree, so there is no spread")
    value = share(items.square, averaged)
    if np.isinf(value) or items.square < _ROUNDING:
        return ratings.undefined(
            "the items differ far less than their raters' noise, or not at all"
        )
    from scipy.special import fdtri

    freedom = _freedom(max(share(items.square, 1), 0), items, raters, noise)
    low, high = (
        share(items.square / float(fdtri(items.freedom, freedom, tail)), averaged)
        for tail in (0.975, 0.025)
    )
    if np.isinf(low):
        return Agreement(value, None, count, "so few ratings set no lower limit")
    return Agreement(value, (low, high), count)


def _freedom(single: float, items: Effect, raters: Effect | None, noise: Effect) -> float:
    """Of the F ratio's denominator: Satterthwaite's, where leniency is part of it."""
    if raters is None or single == 0:
        return noise.freedom
    odds = items.size * single / (1 - single)
    first = odds / raters.size * raters.square
    second = (1 + odds * (1 - 1 / raters.size)) * noise.square
    return (first + second) ** 2 / (first**2 / raters.freedom + second**2 / noise.freedom)
