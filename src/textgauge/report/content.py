"""What a report says, as plain data. The page and the figures are both drawn from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from textgauge.explanation import Explanation, Marked
from textgauge.report.items import Items
from textgauge.results import Column, Figure, Table

Outcome = Literal["better", "worse", "unclear"]


@dataclass(frozen=True)
class Entry:
    """One system's place on one metric. Its figure is bold if it is among the best."""

    system: str
    figure: Figure
    cluster: int | None
    segments: int


@dataclass(frozen=True)
class Contest:
    """One tested pair, from the side of the first system."""

    difference: float
    adjusted_p_value: float
    outcome: Outcome


@dataclass(frozen=True)
class Slice:
    label: str
    #: How many segments the systems have in it, in words.
    extent: str
    #: By system; one that has no segment here is absent.
    figures: Mapping[str, Figure]


@dataclass(frozen=True)
class Board:
    """The comparison of the systems on one metric."""

    metric: Column
    #: Best first.
    entries: Sequence[Entry]
    verdicts: Sequence[str]
    #: By both orders of each tested pair.
    contests: Mapping[tuple[str, str], Contest]
    pairs: Table | None
    #: By what the segments were sliced by.
    slices: Mapping[str, Sequence[Slice]]


@dataclass(frozen=True)
class Scatter:
    """A metric's scores (x) against people's ratings (y), of systems or of single outputs."""

    metric: str
    rating: str
    level: Literal["system", "segment"]
    x: Sequence[float]
    y: Sequence[float]
    #: The system of each point, at the level of systems.
    labels: Sequence[str]
    caption: str


@dataclass(frozen=True)
class Agreement:
    """How well the metrics follow one dimension of the ratings."""

    rating: str
    table: Table
    method: str
    scatters: Sequence[Scatter]


@dataclass(frozen=True)
class People:
    """The results of a human evaluation."""

    #: One for each rating.
    rankings: Sequence[Table]
    #: Agreement between raters, and their records.
    others: Sequence[Table]
    method: str
    #: A paragraph for a paper.
    description: str
    #: They have been announced.
    warnings: Sequence[str]


@dataclass(frozen=True)
class Given:
    """What a system was given for a segment, and what it is held against."""

    source: str | None
    context: tuple[str, ...]
    table: tuple[tuple[str, ...], ...]
    references: tuple[str, ...]
    tags: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Output:
    given: Given
    text: str
    #: In the order of the metrics.
    scores: Sequence[float]
    #: The mean of each dimension that was rated.
    ratings: Mapping[str, float]
    explanation: Explanation | None
    #: By metric, what it lists about this output.
    items: Mapping[str, Sequence[Items]]


@dataclass(frozen=True)
class Segment:
    name: str
    #: By system; one that lacks this segment is absent.
    outputs: Mapping[str, Output]


@dataclass(frozen=True)
class Sample:
    seed: int
    #: Indices of the segments, in the order in which they were drawn.
    drawn: Sequence[int]


@dataclass(frozen=True)
class Fault:
    system: str
    segment: str
    #: With the words that seem invented marked.
    output: Marked
    #: Each record of the table, and whether it seems left out.
    records: Sequence[tuple[tuple[str, ...], bool]]


@dataclass(frozen=True)
class Faults:
    hallucinations: Sequence[Fault]
    omissions: Sequence[Fault]
    #: How many of each system's outputs have each fault.
    tallies: Table


@dataclass(frozen=True)
class Content:
    title: str
    extent: str
    warnings: Sequence[str]
    #: Every metric's score and interval, as a paper would give them.
    leaderboard: Table
    method: str
    #: What the mark on a score means; empty if nothing was tested.
    meaning_of_mark: str
    boards: Sequence[Board]
    agreements: Sequence[Agreement]
    faults: Faults | None
    segments: Sequence[Segment]
    #: The metrics that list their findings for only some of the outputs.
    listed_by: Sequence[str]
    sample: Sample
    #: The metric whose explanation marks the words, if any does.
    marked_by: str | None
    people: People | None = None

    @property
    def metrics(self) -> list[Column]:
        return [board.metric for board in self.boards]

    @property
    def marks_records(self) -> bool:
        found = (out.explanation for own in self.segments for out in own.outputs.values())
        return any(one and one.records for one in found)
