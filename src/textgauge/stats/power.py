"""What a test set of some size can detect, from the spread of a resampled difference."""

import math

import numpy as np

from textgauge.stats.resampling import Array

POWER = 0.8


def detectable_difference(differences: Array, units: int, alpha: float) -> float:
    """The true difference that one two-sided test at level `alpha` finds with probability POWER."""
    from scipy.special import stdtrit

    error = float(np.std(differences)) * math.sqrt(units / (units - 1))
    return float(stdtrit(units - 1, 1 - alpha / 2) + stdtrit(units - 1, POWER)) * error


def segments_needed(difference: float, detectable: float, segments: int) -> int:
    """The size at which `difference` becomes detectable: the error falls as its square root.

    >>> segments_needed(0.5, detectable=1.0, segments=2000)
    8000
    """
    return max(2, math.ceil(segments * (detectable / difference) ** 2))
