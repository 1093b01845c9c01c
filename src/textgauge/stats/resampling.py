"""The bootstrap and the randomisation test, over additive statistics.

A resample is a weighted sum of rows, so a block of rounds is one matrix product for all systems
and metrics at once. The draws depend only on the seed and the number of units.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textgauge.spill import column_sums, release, row_blocks
from textgauge.stats.weighted_sums import BLOCK, weighted_sums

Array = NDArray[np.float64]
#: Told how much more is done, of rounds x units in all.
_Advance = Callable[[int], None]

# Two differences this close, relative to the scores, are one difference summed in two orders.
_TIE = 1e-11


@dataclass(frozen=True)
class Sample:
    """One measure of several systems on the same units, which are segments or documents."""

    #: A units x k array for each system.
    rows: Sequence[Array] | Array
    #: From summed rows to a score: (..., k) to (...).
    score: Callable[[Array], Array]

    @property
    def units(self) -> int:
        return len(self.rows[0])

    @cached_property
    def totals(self) -> Array:
        """systems x k"""
        return np.stack([column_sums(rows) for rows in self.rows])

    def observed(self) -> Array:
        return self.score(self.totals)

    def are_identical(self, first: int, second: int) -> bool:
        return all(map(np.array_equal, row_blocks(self.rows[first]), row_blocks(self.rows[second])))

    def grouped(self, labels: Sequence[object]) -> "Sample":
        """The sample whose units are the groups of rows with the same label."""
        numbers: dict[object, int] = {}
        group = np.array([numbers.setdefault(label, len(numbers)) for label in labels])
        order = np.argsort(group, kind="stable")
        starts = np.searchsorted(group[order], np.arange(len(numbers)))
        summed = []
        for rows in self.rows:
            summed.append(np.add.reduceat(rows[order], starts))
            release(rows)
        return Sample(summed, self.score)


def bootstrap(
    samples: Sequence[Sample], rounds: int, seed: int, advance: _Advance = lambda done: None
) -> list[Array]:
    """For each sample, a systems x rounds array of scores on units drawn with replacement."""
    units = samples[0].units
    generator = np.random.default_rng([seed, 0])

    # How many of each round's draws are still to fall, in the tiles from this one on.
    left = np.full(rounds, units)

    def counts(these: range, tile: range) -> NDArray[Any]:
        size, width = len(these), len(tile)
        if width == units:
            drawn = generator.integers(units, size=(size, units))
            drawn += np.arange(size)[:, None] * units
            return np.bincount(drawn.ravel(), minlength=size * units).reshape(size, -1)
        pending = left[these.start : these.stop]
        shares = generator.binomial(pending, width / (units - tile.start))
        pending -= shares
        return _scattered(shares, width, generator)

    scores, done = [np.empty((len(sample.rows), rounds)) for sample in samples], 0
    for sums in weighted_sums([sample.rows for sample in samples], rounds, counts, advance):
        these = slice(done, done := done + sums[0].shape[1])
        for own, sample, totals in zip(scores, samples, sums, strict=True):
            own[:, these] = sample.score(totals)
    return scores


def _scattered(
    draws: NDArray[np.int64], width: int, generator: np.random.Generator
) -> NDArray[np.float32]:
    """For each number of draws, how many of them fall on each of `width` units."""
    total = draws.sum()
    if width.bit_count() == 1:  # then bare bits are uniform, and cost a quarter as much
        places = generator.bit_generator.random_raw(-(-total // 4)).view(np.uint16)[:total]
        places &= width - 1
    else:
        places = generator.integers(width, size=total, dtype=np.uint16)
    counts, one = np.zeros((len(draws), width), np.float32), np.float32(1)
    for own, part in zip(counts, np.split(places, draws.cumsum()[:-1]), strict=True):
        np.add.at(own, part, one)
    return counts


def randomization(
    samples: Sequence[Sample],
    pairs: Sequence[tuple[int, int]],
    rounds: int,
    seed: int,
    advance: _Advance = lambda done: None,
) -> Array:
    """Two-sided p-values, as samples x pairs: each unit's two outputs swap with probability 1/2.

    A difference equal to the observed one counts against it, and the observed assignment counts as
    a round, so p is never 0 and is 1 for identical systems. With so few units that `rounds` covers
    every assignment, all are tried and p is exact.
    """
    units = samples[0].units
    exact = units < rounds.bit_length()
    generator = np.random.default_rng([seed, 1])

    def swaps(these: range, tile: range) -> NDArray[Any]:
        if exact:  # every assignment but the observed one
            return np.arange(these.start + 1, these.stop + 1)[:, None] >> np.arange(units) & 1
        # Whole words, so that the draws do not depend on where a block ends.
        packed = generator.bit_generator.random_raw((len(these), -(-len(tile) // 64)))
        return np.unpackbits(packed.view(np.uint8), axis=1, count=len(tile))

    rounds = 2**units - 1 if exact else rounds
    first, second = np.array(pairs).T
    totals = [sample.totals[:, None] for sample in samples]
    observed = [sample.score(total) for sample, total in zip(samples, totals, strict=True)]
    extreme = np.zeros((len(samples), len(pairs)))
    for sums in weighted_sums([sample.rows for sample in samples], rounds, swaps, advance):
        for i, (sample, swapped) in enumerate(zip(samples, sums, strict=True)):
            kept = totals[i] - swapped
            step = max(1, BLOCK // swapped[0].size)
            for part in (slice(k, k + step) for k in range(0, len(pairs), step)):
                a, b = first[part], second[part]
                gap = sample.score(kept[a] + swapped[b]) - sample.score(kept[b] + swapped[a])
                extreme[i, part] += _as_extreme(gap, observed[i][a], observed[i][b])
    return (extreme + 1) / (rounds + 1)


def bootstrap_p_value(first: float, second: float, differences: Array, units: int) -> float:
    """Two-sided: how often a resampled difference lies as far from the observed one as 0 does.

    It has the same correction for small samples as `interval`, and is never below `least_p_value`.
    """
    from scipy.special import ndtri, stdtr

    strays = differences - (first - second)
    extreme = _as_extreme(strays, np.array(first), np.array(second))
    deviate = ndtri((extreme + 1) / (len(differences) + 1) / 2)
    if extreme == 0:  # beyond every round: the farthest of them sets the scale
        deviate *= abs(first - second) / max(np.abs(strays).max(), _TIE * abs(first - second))
    corrected = 2 * float(stdtr(units - 1, deviate * np.sqrt((units - 1) / units)))
    return min(1.0, max(corrected, least_p_value(units, len(differences))))


def least_p_value(units: int, rounds: int) -> float:
    """What the rounds can resolve, or the chance that every unit favours the same system."""
    return max(1 / (rounds + 1), 2 * 0.5**units)


def is_constant(resampled: Array, scale: float) -> bool:
    """Whether the rounds differ by no more than rounding in scores of this size."""
    return bool(np.ptp(resampled) <= _TIE * abs(scale))


def interval(resampled: Array, units: int, confidence: float = 0.95) -> tuple[float, float]:
    """The expanded percentile interval (Hesterberg 2015).

    Plain percentiles cover too seldom with few units. These are taken further out, by as much as
    Student's t exceeds the normal; with hundreds of units the two agree.
    """
    from scipy.special import ndtr, stdtrit

    tail = ndtr(stdtrit(units - 1, (1 - confidence) / 2) * np.sqrt(units / (units - 1)))
    low, high = np.quantile(resampled, [tail, 1 - tail])
    return float(low), float(high)


def _as_extreme(gaps: Array, first: Array, second: Array) -> NDArray[np.intp]:
    slack = _TIE * np.maximum(np.abs(first), np.abs(second))
    # Written so that an undefined gap counts as extreme, and can only raise p.
    count: NDArray[np.intp] = (~(np.abs(gaps) < np.abs(first - second) - slack)).sum(axis=-1)
    return count
