"""WMT's statistics on pairs. Higher is better on both sides, the metric's `x` and people's `y`."""

from collections.abc import Iterator

import numpy as np

from textgauge.stats.correlation import Array, Indices
from textgauge.stats.grouping import BLOCK, Groups

_BINS = 1 << 16
# Sums this close are one sum added up in two orders.
_ROUNDING = 1e-12


def darr_counts(x: Array, y: Array, groups: Groups, threshold: float) -> tuple[Array, Array]:
    """Each group's concordant and discordant pairs, of those that `y` sets `threshold` apart.

    A tie in `x` is discordant.
    """
    concordant, discordant = np.zeros(len(groups)), np.zeros(len(groups))
    for own, a, b in _differences(x, y, groups):
        counts, agrees = (np.abs(b) >= threshold) & (b != 0), np.sign(a) == np.sign(b)
        concordant[own] += (counts & agrees).sum(axis=1)
        discordant[own] += (counts & ~agrees).sum(axis=1)
    return concordant, discordant


def calibrated_accuracy(x: Array, y: Array, groups: Groups) -> tuple[float, float]:
    """The best mean accuracy of the groups if `x` ties within some epsilon, and the least such one.

    It is exact over all pairs (Deutsch et al. 2023) without holding them: a first pass bins them by
    distance, and a second looks into the bins that may hold the best epsilon.

    >>> calibrated_accuracy(np.array([1.0, 2, 9]), np.array([5.0, 5, 7]), Groups.single(3))
    (1.0, 1.0)
    """
    reach = float(np.ptp(x)) or 1.0

    def bins(distances: Array) -> Indices:
        return (distances / reach * (_BINS - 1)).astype(np.intp)

    gains, losses, start = np.zeros(_BINS), np.zeros(_BINS), 0.0
    for distances, changes in _changes(x, y, groups):
        start += np.abs(changes[(distances == 0) | (changes < 0)]).sum()
        own = bins(distances)
        gains += np.bincount(own, np.where(distances > 0, changes.clip(min=0), 0), _BINS)
        losses += np.bincount(own, changes.clip(max=0), _BINS)
    after = np.cumsum(gains + losses)
    before = after - gains - losses
    hopeful = (gains > 0) & (before + gains >= max(after.max(), 0) - _ROUNDING)

    epsilons, steps = np.zeros(0), np.zeros(0)
    for distances, changes in _changes(x, y, groups) if hopeful.any() else ():
        kept = hopeful[bins(distances)] & (distances > 0)
        epsilons, places = np.unique(np.append(epsilons, distances[kept]), return_inverse=True)
        steps = np.bincount(places, np.append(steps, changes[kept])).astype(float)
    own, running = bins(epsilons), np.cumsum(steps)
    gained = np.append(0, before[own] + running - (running - steps)[np.searchsorted(own, own)])
    best = int(np.argmax(gained >= gained.max() - _ROUNDING))
    return min(1.0, float(start + gained[best])), float(np.append(0, epsilons)[best])


def soft_pairwise_accuracy(x: Array, y: Array, rounds: int, seed: int) -> float:
    """1 less the mean distance between the two sides' p-values (Thompson et al. 2024).

    Both are systems x segments, with NaN in the gaps. Each pair of systems is tested on the
    segments that it shares. NaN if no pair shares any.
    """
    present = ~np.isnan(x + y)
    first, second = np.triu_indices(len(x), 1)
    sharing = (present @ present.T)[first, second]
    first, second = first[sharing], second[sharing]
    if not first.size:
        return np.nan
    step, distance = max(1, BLOCK // x.shape[1]), 0.0
    for part in (slice(k, k + step) for k in range(0, len(first), step)):
        a, b = first[part], second[part]
        gaps = np.where(present[a] & present[b], [x[a] - x[b], y[a] - y[b]], 0)
        slack = _ROUNDING * np.abs(gaps).sum(axis=2, keepdims=True)
        generator, extreme = np.random.default_rng([seed, 3]), np.zeros((2, len(a)))
        block = max(1, BLOCK // max(gaps.shape))
        for done in range(0, rounds, block):
            flipped = generator.random((min(block, rounds - done), x.shape[1])) < 0.5
            # Flipping signs leaves the sum at least as large if what was flipped is not positive.
            extreme += (gaps @ flipped.T.astype(float) <= slack).sum(axis=2)
        distance += np.abs(extreme[0] - extreme[1]).sum() / rounds
    return float(1 - distance / len(first))


def _differences(x: Array, y: Array, groups: Groups) -> Iterator[tuple[Indices, Array, Array]]:
    """Every pair within a group once: some groups, and a row of differences for each."""
    for own, points in groups.blocks:
        a, b = x[points], y[points]
        for gap in range(1, points.shape[1]):
            yield own, a[:, gap:] - a[:, :-gap], b[:, gap:] - b[:, :-gap]


def _changes(x: Array, y: Array, groups: Groups) -> Iterator[Array]:
    """In blocks, the pairs that can be right: their distance in `x`, and what a tie would gain."""
    counted, held, size = (groups.sizes > 1).sum(), [], 0
    for own, a, b in _differences(x, y, groups):
        points = int(groups.sizes[own[0]])
        weight = 2 / (points * (points - 1) * counted)
        kept = (b == 0) | (np.sign(a) == np.sign(b))
        held.append(np.array([np.abs(a[kept]), np.where(b[kept] == 0, weight, -weight)]))
        if (size := size + a.size) > BLOCK:
            yield np.concatenate(held, axis=1)
            held, size = [], 0
    if held:
        yield np.concatenate(held, axis=1)
