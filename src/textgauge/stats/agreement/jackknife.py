"""The interval of a coefficient, from its values with each item left out in turn."""

import math

import numpy as np

from textgauge.stats.agreement.records import Agreement
from textgauge.stats.correlation import Array

_ROUNDING = 1e-12


def corrected(observed: Array, expected: Array, whole: float) -> Array:
    """1 - observed / expected, and NaN where nothing is left of the `whole` expected sum."""
    return 1 - observed / np.where(expected > _ROUNDING * whole, expected, np.nan)


def with_interval(value: float, left_out: Array, raters: float) -> Agreement:
    """Student's interval with the jackknife's error, on Fisher's scale for so many raters an item.

    That scale stretches the coefficient's range, -1 / (raters - 1) to 1, over the whole line.
    """
    from scipy.special import expit, stdtrit

    items = len(left_out)
    if value > 1 - _ROUNDING:
        return Agreement(1.0, None, items, "the raters never disagree, so there is no spread")
    if items < 3:
        return Agreement(value, None, items, "an interval needs three items with two ratings")
    if np.isnan(left_out).any():
        return Agreement(value, None, items, "the ratings vary on one item alone")
    error = math.sqrt((items - 1) * float(left_out.var()))
    if error < _ROUNDING:
        return Agreement(value, None, items, "every item agrees to the same degree")
    half, floor = float(stdtrit(items - 1, 0.975)) * error, -1 / (raters - 1)
    if value - floor < error:  # the scale is unusable so near its end, which gaps can even pass
        return Agreement(value, (min(value, max(value - half, -1)), min(value + half, 1)), items)
    centre = math.log((value - floor) / (1 - value))
    stretched = half * (1 - floor) / ((value - floor) * (1 - value))
    low, high = floor + (1 - floor) * expit([centre - stretched, centre + stretched])
    return Agreement(value, (float(low), float(high)), items)
