"""What `explain` finds, as plain data."""

from dataclasses import dataclass
from typing import Literal

from textgauge.explanation import Explanation
from textgauge.metrics.base import Metric

Rank = Literal["score", "hallucinations", "omissions"]


@dataclass(frozen=True)
class Faults:
    """Where an output seems to depart from its table. The two weights only serve to rank."""

    invented: tuple[str, ...]
    omitted: tuple[tuple[str, ...], ...]
    hallucinations: float
    omissions: float


@dataclass(frozen=True)
class Case:
    """One output, explained."""

    #: Why it is shown: a `Rank`, "chosen" or "difference".
    reason: str
    system: str
    #: Its number among the system's segments, from 1.
    segment: int
    id: str | None
    score: float
    explanation: Explanation
    faults: Faults | None = None
    #: In a difference: how far the first system's corpus score is from what it would be with the
    #: second's output for this segment.
    effect: float | None = None


@dataclass(frozen=True)
class Tally:
    """How many of a system's outputs have each kind of fault."""

    system: str
    segments: int
    hallucinations: int
    omissions: int


@dataclass(frozen=True)
class NgramGap:
    """How often each of two systems matched an n-gram, or produced it without support."""

    ngram: str
    kind: Literal["matched", "unsupported"]
    first: int
    second: int


@dataclass(frozen=True)
class Difference:
    """Two systems, on the segments that both have."""

    first: str
    second: str
    segments: int
    first_score: float
    second_score: float
    #: On how many segments each one's output is the better for the corpus score.
    first_wins: int
    second_wins: int
    ngrams: tuple[NgramGap, ...]


@dataclass(frozen=True)
class Findings:
    key: str
    metric: Metric
    cases: tuple[Case, ...]
    tallies: tuple[Tally, ...] = ()
    difference: Difference | None = None
