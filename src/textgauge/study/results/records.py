"""The results of a study, as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from textgauge.errors import InputError, listed, quoted
from textgauge.stats.agreement import LEVELS, Agreement, Level
from textgauge.stats.multiple import Correction
from textgauge.study.judgements import Question, Ratings
from textgauge.study.quality import RaterQuality

Interval = tuple[float, float] | None
#: The field of a `Standing` that systems are ranked and tested by.
Basis = Literal["mean", "z", "strength"]
Unit = Literal["document", "item"]


@dataclass(frozen=True)
class Settings:
    #: Of measurement, for Krippendorff's alpha.
    level: Level = "interval"
    #: Whether to rank by each rater's z-scores.
    standardize: bool = False
    correction: Correction = "holm"
    alpha: float = 0.05
    #: Documents are the units only where there are ten or more.
    unit: Unit = "document"
    #: Whether intervals and tests allow for the items alone.
    ignore_raters: bool = False

    def __post_init__(self) -> None:
        choices = {"level": LEVELS, "correction": get_args(Correction), "unit": get_args(Unit)}
        for name, known in choices.items():
            if (given := getattr(self, name)) not in known:
                raise InputError(f"{name} is {quoted(given)}. Give one of {listed(known)}.")
        if not isinstance(self.alpha, float) or not 0 < self.alpha < 1:
            raise InputError(f"alpha is {quoted(self.alpha)}. Give a number between 0 and 1.")


@dataclass(frozen=True, kw_only=True)
class Standing:
    """One system on one rating. Intervals are 95%, and None where they are undefined."""

    system: str
    #: Over its outputs, of the mean over their raters. For comparisons it is the share of wins.
    mean: float
    interval: Interval
    median: float
    #: The same of the raters' z-scores; None unless every rater is known.
    z: float | None = None
    z_interval: Interval = None
    #: Bradley-Terry's, in log-odds; None unless outputs were compared.
    strength: float | None = None
    strength_interval: Interval = None
    #: From 1; None where the systems could not be tested.
    cluster: int | None = None
    outputs: int
    ratings: int
    #: For content units: the mean score when each unit goes by the majority of its raters.
    majority: float | None = None
    #: For error spans: the mean number in an output, by severity.
    errors: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Difference:
    """The first system less the second, in what they are ranked by."""

    first: str
    second: str
    difference: float
    interval: Interval
    p_value: float | None
    adjusted_p_value: float | None
    #: The better system, if the adjusted p-value is below alpha.
    winner: str | None


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """What one question showed."""

    question: Question
    basis: Basis
    unit: Unit
    #: Those who are known, and counted.
    raters: int
    #: Best first.
    standings: Sequence[Standing]
    #: The better-placed system comes first in each.
    pairs: Sequence[Difference]
    #: By the coefficient's key in the JSON. Those that do not apply are absent.
    agreement: Mapping[str, Agreement]
    #: Whether some values lie far outside the rest.
    unbounded: bool


@dataclass(frozen=True)
class Findings:
    ratings: Ratings
    settings: Settings
    outcomes: Mapping[str, Outcome]
    raters: Sequence[RaterQuality]
    #: By rater, then by rating: the mean and standard deviation behind the z-scores.
    habits: Mapping[str, Mapping[str, tuple[float, float | None]]]
