"""What `correlate` is asked, and what it finds, as plain data."""

import math
import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Final, Literal, NamedTuple, get_args

from textgauge.errors import InputError, quoted
from textgauge.run.sampling import SEED, one_of, whole_number
from textgauge.stats.correlation import COEFFICIENTS, Coefficient

Level = Literal["segment", "item", "system"]
LEVELS: Final[tuple[Level, ...]] = get_args(Level)
Test = Literal["auto", "bootstrap", "williams", "permutation"]
Raters = Literal["mean", "median", "each"]
SystemScore = Literal["corpus", "mean"]
Unit = Literal["document", "item"]
Interval = tuple[float, float]

ROUNDS: Final = 1000
ALPHA: Final = 0.05


@dataclass(frozen=True, kw_only=True)
class Settings:
    by: str | None = None
    item: str | None = None
    raters: Raters = "mean"
    system_score: SystemScore = "corpus"
    coefficient: Coefficient = "pearson"
    test: Test = "auto"
    unit: Unit = "document"
    darr: float | None = None
    accuracies: bool = False
    lower: Sequence[str] = ()
    exclude: Sequence[str] = ()
    samples: int = ROUNDS
    seed: int = SEED

    def __post_init__(self) -> None:
        one_of("raters", self.raters, get_args(Raters))
        one_of("system_score", self.system_score, get_args(SystemScore))
        one_of("coefficient", self.coefficient, COEFFICIENTS)
        one_of("test", self.test, get_args(Test))
        one_of("unit", self.unit, get_args(Unit))
        whole_number("samples", self.samples, 100, 1_000_000)
        whole_number("seed", self.seed, 0, 2**63 - 1)
        darr: object = self.darr
        if darr is not None and (
            isinstance(darr, bool)
            or not isinstance(darr, numbers.Real)
            or not 0 <= float(darr) < math.inf
        ):
            raise InputError(
                f"darr cannot be {quoted(darr)}. Give the least difference between two ratings "
                "that counts, such as 25 on a scale of 100."
            )
        if darr is not None and self.raters == "each":
            raise InputError("DARR needs one rating for each output. Take the mean or the median.")
        if self.test == "williams" and self.coefficient != "pearson":
            raise InputError("Williams's test is for Pearson's coefficient. Choose another test.")


@dataclass(frozen=True)
class Darr:
    """WMT's Kendall-like tau on the pairs that people told apart."""

    tau: float | None
    concordant: int
    discordant: int
    interval: Interval | None


@dataclass(frozen=True)
class Correlation:
    """One metric against one rating. What is None was not asked for, or is as `reason` says."""

    metric: str
    rating: str
    level: Level
    group: str | None
    #: The points behind it: outputs (or judgements), items with a correlation, or systems.
    n: int = 0
    #: Of the raw scores, so negative for a good metric that is better when lower.
    pearson: float | None = None
    spearman: float | None = None
    kendall: float | None = None
    kendall_c: float | None = None
    #: 95%, of the coefficient that the settings name.
    interval: Interval | None = None
    #: These respect the metric's direction.
    accuracy: float | None = None
    calibrated_accuracy: float | None = None
    epsilon: float | None = None
    soft_accuracy: float | None = None
    darr: Darr | None = None
    #: At segment level: each coefficient within a system, averaged over the systems.
    by_system: Mapping[str, float | None] | None = None
    reason: str | None = None
    #: What was resampled for the interval, at segment and item level.
    unit: Unit | None = None


@dataclass(frozen=True)
class MetricPair:
    """Two metrics on the points that they share. `first` agrees at least as well with people."""

    first: str
    second: str
    rating: str
    level: Level
    group: str | None
    test: str
    #: Between their coefficients, each in its metric's direction.
    difference: float | None = None
    #: Two-sided; WMT reports half of it.
    p_value: float | None = None
    #: Holm's, over the pairs of this rating, level and group.
    adjusted_p_value: float | None = None
    reason: str | None = None

    @property
    def significant(self) -> bool:
        return self.adjusted_p_value is not None and self.adjusted_p_value <= ALPHA

    @property
    def verdict(self) -> str:
        if self.p_value is None:
            return f"{self.first} and {self.second} were not tested: {self.reason}"
        if self.significant:
            return f"{self.first} agrees better with people than {self.second}"
        return f"no clear difference between {self.first} and {self.second}"


class Point(NamedTuple):
    """A point of a scatter plot. `segment` is None at system level."""

    system: str
    segment: str | None
    score: float
    rating: float


@dataclass
class Findings:
    settings: Settings
    #: By metric or outside score. An outside score has no signature.
    signatures: dict[str, str | None]
    #: The metrics, outside scores and ratings that are better when lower.
    lower: list[str]
    correlations: list[Correlation] = field(default_factory=list)
    pairs: list[MetricPair] = field(default_factory=list)
    #: Whether people's side is better/worse pairs, which have only DARR's tau.
    preferences: bool = False
