"""The settings of a comparison, and its findings as plain data."""

import math
import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from textgauge.errors import InputError, quoted
from textgauge.metrics.base import Metric
from textgauge.run.sampling import Unit, one_of, whole_number
from textgauge.stats import power
from textgauge.stats.multiple import Correction

Test = Literal["randomization", "bootstrap"]


@dataclass(frozen=True)
class Settings:
    test: Test
    baseline: str | None
    correction: Correction
    alpha: float
    unit: Unit
    samples: int
    seed: int

    def __post_init__(self) -> None:
        one_of("test", self.test, get_args(Test))
        one_of("correction", self.correction, get_args(Correction))
        one_of("unit", self.unit, get_args(Unit))
        if not isinstance(self.alpha, numbers.Real) or not 1e-7 <= self.alpha < 1:
            raise InputError(f"alpha cannot be {quoted(self.alpha)}. Give a level such as 0.05.")
        object.__setattr__(self, "samples", whole_number("samples", self.samples, 10, 10**7))
        object.__setattr__(self, "seed", whole_number("seed", self.seed, 0, 2**64 - 1))


@dataclass(frozen=True)
class Standing:
    """Where one system stands on one metric."""

    system: str
    score: float
    #: 95%; None if it is undefined.
    interval: tuple[float, float] | None
    #: From 1 for the best. None if the tests are undefined, or were against a baseline.
    cluster: int | None
    segments: int


@dataclass(frozen=True)
class Pair:
    """Two systems on one metric, on the segments that both have. An undefined figure is None."""

    first: str
    second: str
    metric: str
    segments: int
    #: The first's score less the second's.
    difference: float | None = None
    #: 95%, of the difference.
    interval: tuple[float, float] | None = None
    #: Two-sided, and not corrected for the other pairs.
    p_value: float | None = None
    adjusted_p_value: float | None = None
    #: The better system, if the adjusted p-value is at most alpha.
    winner: str | None = None
    #: The true difference that a single test on this many segments finds four times in five.
    detectable_difference: float | None = None
    #: Why there is no test, if there is none.
    undefined: str | None = None
    #: Whether the metric sees no difference in any segment.
    identical: bool = False

    @property
    def significant(self) -> bool:
        return self.winner is not None

    @property
    def verdict(self) -> str:
        if self.undefined:
            return "undefined"
        if self.winner is not None:
            return f"{self.winner} is better"
        return "identical" if self.identical else "no clear difference"

    def segments_needed(self, difference: float | None = None) -> int | None:
        """How many segments it takes to detect a true difference: by default, the observed one."""
        if difference is None:
            difference = self.difference
        elif not isinstance(difference, numbers.Real) or not 1e-9 < difference < math.inf:
            raise InputError(
                f"The difference to detect cannot be {quoted(difference)}. Give a number of "
                "points above 0, such as 0.5."
            )
        if not difference or not self.detectable_difference:
            return None
        return power.segments_needed(difference, self.detectable_difference, self.segments)


def swapped(pair: Pair) -> Pair:
    return replace(
        pair,
        first=pair.second,
        second=pair.first,
        difference=None if pair.difference is None else 0 - pair.difference,
        interval=pair.interval and (0 - pair.interval[1], 0 - pair.interval[0]),
    )


@dataclass(frozen=True)
class Findings:
    """One comparison, of a whole run or of a slice."""

    settings: Settings
    metrics: Mapping[str, Metric]
    #: In the order of the inputs.
    systems: Sequence[str]
    #: By metric, best first.
    standings: Mapping[str, Sequence[Standing]]
    #: By metric.
    pairs: Mapping[str, Sequence[Pair]]
    #: What was resampled, and how many of them each group of systems has.
    unit: Unit
    units: Sequence[int]
    #: By the name of a tag, then by its value.
    slices: Mapping[str, Mapping[str, "Findings"]] = field(default_factory=dict)
