"""Whether some segments look like a random draw from all. Each function gives a p-value."""

import math

import numpy as np

from textgauge.stats.score_table import Array, Mask


def alike(values: Array, chosen: Mask) -> float:
    """Kolmogorov and Smirnov's test of the chosen against the rest; cautious where values tie."""
    ours, rest = np.sort(values[chosen]), np.sort(values[~chosen])
    shares = [np.searchsorted(side, values, "right") / len(side) for side in (ours, rest)]
    gap = float(np.abs(shares[0] - shares[1]).max())
    return min(1, 2 * math.exp(-2 * gap**2 * len(ours) * len(rest) / len(values)))


def scattered(chosen: Mask) -> float:
    """The chance of so few unbroken stretches, as the first lines or whole documents make."""
    from scipy.special import gammaln

    def log_choose(n: int, k: Array) -> Array:
        return np.asarray(gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1))

    size, count = len(chosen), int(chosen.sum())
    stretches = np.arange(1.0, 1 + count - np.sum(chosen[1:] & chosen[:-1]))
    ways = log_choose(count - 1, stretches - 1) + log_choose(size - count + 1, stretches)
    return float(np.exp(ways - log_choose(size, np.array(count * 1.0))).sum())
