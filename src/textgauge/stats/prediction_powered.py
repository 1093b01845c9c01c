"""The mean rating of all segments, from ratings of a random few and metrics' scores of all.

Each rated segment in turn is held out. The others tune a prediction from the metrics, which is
averaged over the unrated segments and corrected by its error on the one held out. Given the others,
that one is a random draw from the rest, so the estimate is exactly unbiased at any sample size.
"""

import math
from dataclasses import dataclass
from typing import Final

import numpy as np

from textgauge.stats.ridge import held_out_slopes
from textgauge.stats.score_table import Array, Mask

#: With fewer ratings than this the metrics are not used, nor is a correlation trusted.
FEWEST_TO_TUNE: Final = 10
_ROUNDING: Final = 1e-12


@dataclass(frozen=True)
class Inference:
    """An estimate and its sampling distribution."""

    value: float
    #: The standard error; NaN where the ratings cannot show it.
    error: float
    freedom: int
    #: How far skew moves the interval's end on its side: by lean x t^2 standard errors.
    lean: float = 0

    @property
    def interval(self) -> tuple[float, float] | None:
        """Student's 95% interval, lengthened on the side of the long tail."""
        from scipy.special import stdtrit

        if math.isnan(self.error):
            return None
        t = float(stdtrit(self.freedom, 0.975))
        below, above = t + max(-self.lean, 0) * t**2, t + max(self.lean, 0) * t**2
        return self.value - below * self.error, self.value + above * self.error

    @property
    def p_value(self) -> float:
        """Two-sided, against 0; under 0.05 just where the interval leaves 0 out."""
        from scipy.special import stdtr

        if not self.error > 0:
            return math.nan
        distance = abs(self.value) / self.error
        lean = max(-self.lean if self.value > 0 else self.lean, 0)
        t = 2 * distance / (1 + math.sqrt(1 + 4 * lean * distance))
        return 2 * float(stdtr(self.freedom, -t))


@dataclass(frozen=True, eq=False)
class Series:
    """One system's segments."""

    #: NaN where there is no rating.
    ratings: Array
    #: segments x metrics, all finite. With no column, the ratings stand alone.
    scores: Array

    @property
    def rated(self) -> Mask:
        return ~np.isnan(self.ratings)

    def alone(self) -> "Series":
        return Series(self.ratings, self.scores[:, :0])

    def corrected(self) -> Array:
        """Each rating less the metrics' account of how it departs from the unrated segments."""
        rated = self.rated
        ratings, scores, others = self.ratings[rated], self.scores[rated], self.scores[~rated]
        if len(ratings) < FEWEST_TO_TUNE or not others.size or np.ptp(ratings) == 0:
            return ratings
        departures = [_departures(*pair) for pair in zip(scores.T, others.T, strict=True)]
        result: Array = ratings - np.sum(held_out_slopes(scores, ratings).T * departures, axis=0)
        return result


def mean(series: Series, *, beyond: bool = False) -> Inference:
    """The mean rating of these segments, or with `beyond`, of all inputs like them."""
    ratings, corrected = series.ratings[series.rated], series.corrected()
    count, size = len(ratings), len(series.ratings)
    if count == size and not beyond:
        return Inference(float(ratings.mean()), 0, max(count - 1, 1))
    value = _value(ratings, corrected, size)
    if count < 2 or np.ptp(ratings) <= _ROUNDING * np.abs(ratings).max():
        return Inference(value, math.nan, 0)
    variance = corrected.var(ddof=1) * (1 / count - 1 / size) + beyond * ratings.var(ddof=1) / size
    lean = _lean(corrected, 0 if beyond else count / size)
    return Inference(value, math.sqrt(variance), count - 1, lean)


def difference(first: Series, second: Series, *, beyond: bool = False) -> Inference:
    """The first mean less the second, on the same segments.

    Where the same ones are rated, the metrics are tuned anew, on the differences themselves.
    """
    if np.array_equal(first.rated, second.rated):
        return mean(
            Series(first.ratings - second.ratings, first.scores - second.scores), beyond=beyond
        )
    a, b = mean(first, beyond=beyond), mean(second, beyond=beyond)
    if math.isnan(a.error + b.error):
        return Inference(a.value - b.value, math.nan, 0)
    both, size = first.rated & second.rated, len(first.ratings)
    ours, theirs = first.corrected(), second.corrected()
    overlap = int(both.sum()) / (len(ours) * len(theirs)) - 1 / size
    covariance = _covariance(ours, theirs, both[first.rated], both[second.rated], overlap)
    if beyond:
        raw = first.ratings[first.rated], second.ratings[second.rated]
        covariance += _covariance(*raw, both[first.rated], both[second.rated], 1 / size)
    parts = np.zeros(size)
    parts[first.rated] += (ours - ours.mean()) / len(ours)
    parts[second.rated] -= (theirs - theirs.mean()) / len(theirs)
    variance = a.error**2 + b.error**2 - 2 * covariance
    return Inference(
        a.value - b.value,
        math.sqrt(variance) if variance > 0 else math.nan,
        min(a.freedom, b.freedom),
        _lean(parts[first.rated | second.rated], 0),
    )


def worth(series: Series) -> float:
    """How many ratings alone would be as precise."""
    ratings, size = series.ratings[series.rated], len(series.ratings)
    if np.ptp(ratings) == 0:
        return len(ratings)
    left = float(series.corrected().var() / ratings.var())
    return 1 / (left * (1 / len(ratings) - 1 / size) + 1 / size)


def _value(ratings: Array, corrected: Array, size: int) -> float:
    """The rated segments count as they are, and the corrected ratings stand for the rest."""
    return float(ratings.sum() + (size - len(ratings)) * corrected.mean()) / size


def _departures(scores: Array, unrated: Array) -> Array:
    """Each score less the unrated ones' mean, all cut to the range of the other rated scores.

    Nothing is extrapolated, so one wild score cannot carry the estimate away.
    """
    order = np.argsort(scores, kind="stable")
    lowest, low, high, highest = scores[order[[0, 1, -2, -1]]]
    departures: Array = scores - unrated.clip(lowest, highest).mean()
    departures[order[0]] = low - unrated.clip(low, highest).mean()
    departures[order[-1]] = high - unrated.clip(lowest, high).mean()
    return departures


def _lean(values: Array, fraction: float) -> float:
    """The first Edgeworth term of Student's t, for a sample of this fraction of a population."""
    strays = values - values.mean()
    if not (spread := float(np.sqrt(strays @ strays))):
        return 0
    skew, rest = float(np.sum((strays / spread) ** 3)), math.sqrt(1 - fraction)
    return skew * (rest / 2 - (1 - 2 * fraction) / (6 * rest) * (1 - 1 / 1.96**2))


def _covariance(first: Array, second: Array, ours: Mask, theirs: Mask, weight: float) -> float:
    """`weight` x their covariance; with too few shared segments, whichever widens the interval."""
    x, y = first[ours], second[theirs]
    known = len(x) >= FEWEST_TO_TUNE and np.ptp(x) > 0 and np.ptp(y) > 0
    correlation = float(np.corrcoef(x, y)[0, 1]) if known else float(weight < 0)
    return weight * correlation * float(first.std(ddof=1) * second.std(ddof=1))
