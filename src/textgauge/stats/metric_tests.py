"""Whether one of two metrics, `first` and `second`, agrees better with the same ratings `y`."""

import numpy as np

from textgauge.stats.correlation import Array, Coefficient, by_row, standardized
from textgauge.stats.grouping import BLOCK, Groups, defined_mean
from textgauge.stats.resampling import bootstrap_p_value

_ROUNDING = 1e-12
_LEAST_P = 1e-300


def williams(first: Array, second: Array, y: Array) -> float:
    """The one-sided p-value for two Pearson coefficients, of more than 3 independent points."""
    from scipy.special import stdtr

    n = len(y)
    r1, r2, r12 = by_row(["pearson"], np.array([first, second, first]), np.array([y, y, second]))[0]
    if abs(r1 - r2) < _ROUNDING or r12 > 1 - _ROUNDING:
        return 0.5
    determinant = max(0, 1 - r1**2 - r2**2 - r12**2 + 2 * r1 * r2 * r12)
    variance = 2 * determinant * (n - 1) / (n - 3) + ((r1 + r2) / 2) ** 2 * (1 - r12) ** 3
    if variance < _ROUNDING**2:  # one metric is the other reversed
        return np.nan
    t = abs(r1 - r2) * np.sqrt((n - 1) * (1 + r12) / variance)
    return max(float(stdtr(n - 3, -t)), _LEAST_P)


def paired_bootstrap(first: float, second: float, differences: Array, units: int) -> float:
    """The two-sided p-value of two coefficients, from their difference in each round.

    Beyond the most extreme round, Student's t takes over from counting. Otherwise the number of
    rounds would set a floor under p, and no difference could pass a correction for many pairs.
    """
    from scipy.special import stdtr

    gap = first - second
    if abs(gap) < _ROUNDING:
        return 1.0
    counted = bootstrap_p_value(first, second, differences, units)
    if not (np.abs(differences - gap) < abs(gap)).all() or differences.std() < _ROUNDING:
        return counted
    t = abs(gap) / differences.std() * np.sqrt((units - 1) / units)
    return min(counted, max(2 * float(stdtr(units - 1, -t)), _LEAST_P))


def permutation(
    name: Coefficient, first: Array, second: Array, y: Array, groups: Groups, rounds: int, seed: int
) -> float:
    """The one-sided p-value of PERM-BOTH (Deutsch et al. 2021), for the observed direction.

    The metrics' z-scores swap at each point with probability 1/2. The observed assignment counts
    as a round, so p is never 0.
    """
    a, b = standardized(first), standardized(second)

    def gaps(swapped: Array) -> Array:
        ours, theirs = np.where(swapped, b, a), np.where(swapped, a, b)
        sides = [defined_mean(groups.within([name], x, y)[0]) for x in (ours, theirs)]
        return sides[0] - sides[1]

    observed = gaps(np.zeros((1, len(y))))[0]
    generator, step, extreme = np.random.default_rng([seed, 4]), max(1, BLOCK // len(y)), 0
    for done in range(0, rounds, step):
        swapped = generator.random((min(step, rounds - done), len(y))).round()
        # Written so that an undefined gap counts as extreme, and can only raise p.
        extreme += int((~(np.sign(observed) * gaps(swapped) < abs(observed) - _ROUNDING)).sum())
    return (extreme + 1) / (rounds + 1)
