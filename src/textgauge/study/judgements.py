"""The record of what people said. A study's database and files made elsewhere both become this.

It is plain data: whoever builds it has checked it, and every analysis only reads it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Final, Literal

from textgauge.corpus import Table

#: How a question is answered, and so which fields of a `Judgement` hold the answer.
ServedProtocol = Literal[
    "likert",  # value
    "direct",  # value, from 0 to 100
    "pairwise",  # ranks
    "best_worst",  # ranks
    "ranking",  # ranks
    "mqm",  # spans
    "esa",  # spans, and a value from 0 to 100
    "pyramid",  # present
    "typicality",  # value
]
#: A file made elsewhere may also have a number: a value on a scale that it does not state.
Protocol = Literal[ServedProtocol, "number"]
#: Those that show several outputs together, and whose answer is an order.
COMPARATIVE: Final = ("pairwise", "best_worst", "ranking")
#: Those whose number is worked out from the answer, so that its range and direction are known.
DERIVED: Final = (*COMPARATIVE, "mqm", "pyramid")

#: Why an output was shown. Only ordinary judgements count towards a system's score.
Kind = Literal[
    "ordinary",
    "attention",  # has a right answer; see `Judgement.passed`
    "degraded",  # a damaged copy of an output that the same rater also judges whole
    "repeat",  # what the same rater has judged before, again
]


@dataclass(frozen=True, kw_only=True)
class Question:
    """One thing that raters were asked. Its name is the name of the rating."""

    name: str
    protocol: Protocol = "number"
    wording: str = ""
    #: The ends of the scale, if it has any and they are known.
    low: float | None = None
    high: float | None = None
    #: What the points of the scale were called, from low to high.
    labels: tuple[str, ...] = ()
    higher_is_better: bool = True
    #: For MQM: penalties by `severity` or `severity/category`, where they are not the usual ones.
    weights: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Item:
    """One input, and what each system wrote for it. Whatever is not known is empty."""

    id: str
    #: By system.
    outputs: Mapping[str, str] = field(default_factory=dict)
    source: str | None = None
    references: tuple[str, ...] = ()
    table: Table = ()
    context: tuple[str, ...] = ()
    units: tuple[str, ...] = ()
    #: One a unit, or none if all weigh the same.
    unit_weights: tuple[float, ...] = ()
    document: str | None = None
    #: Its number, from 1, among the segments that the study was sampled from.
    line: int | None = None
    #: By system: the other fields of that output's record, as JSON values, which an export keeps.
    fields: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Span:
    """An error that a rater marked."""

    #: In lower case: minor, major, critical, neutral.
    severity: str
    category: str = ""
    #: Half-open offsets in code points; None for an error with no place, such as an omission.
    start: int | None = None
    end: int | None = None
    #: Whether the offsets are into the source and not the output.
    in_source: bool = False


@dataclass(frozen=True, kw_only=True)
class Judgement:
    """One rater's answer to one question about one output, or about several side by side."""

    #: An `Item.id`. That of an attention check need not be among the items.
    item: str
    #: In the order shown. A degraded control names the system whose output was damaged; an
    #: attention check may name none.
    systems: tuple[str, ...]
    #: A `Question.name`.
    question: str
    #: None where the file does not say who rated.
    rater: str | None = None
    value: float | None = None
    #: One for each of `systems`: lower is better, and equal is a tie. In best-worst the best has
    #: 1, the worst 3, and the rest, whose order is unknown, 2.
    ranks: tuple[int, ...] = ()
    #: Empty if the rater found no error.
    spans: tuple[Span, ...] = ()
    #: For each of the item's units, whether the output holds it; None if that was not asked.
    present: tuple[bool | None, ...] = ()
    kind: Kind = "ordinary"
    #: Whether a check was answered rightly. A degraded control may leave it None, and is then
    #: compared with the same rater's judgement of the whole output.
    passed: bool | None = None
    #: Time on the page. Answers to several questions on one page each carry the whole of it.
    seconds: float | None = None
    #: When it was stored: ISO 8601, in UTC.
    time: str | None = None
    comment: str = ""


@dataclass(frozen=True, kw_only=True)
class Exclusion:
    """A rater whose judgements are kept, but left out of the results."""

    rater: str
    reason: str = ""


@dataclass(frozen=True, kw_only=True)
class Conduct:
    """How a study was run: for a paper's methods, and to tell whether two studies compare.

    Empty means not known. What can be counted in the judgements is not repeated here.
    """

    #: The same in every export of one study, and in no other study. Empty if made elsewhere.
    study_id: str = ""
    title: str = ""
    instructions: str = ""
    #: What raters saw beside the output: any of source, table, context, references.
    shown: tuple[str, ...] | None = None
    #: Who rated and how they were found, in the owner's words or as a platform's name.
    recruitment: str = ""
    payment: str = ""
    language: str = ""
    #: Raters wanted for each output.
    raters_per_item: int | None = None
    #: How many segments the items were drawn from at random, and with what seed.
    sampled_from: int | None = None
    seed: int | None = None
    #: Whether system names were hidden, and order and side random.
    blinded: bool | None = None


@dataclass(frozen=True, kw_only=True)
class Ratings:
    """All that one study found."""

    #: Where it was read from, for messages.
    name: str
    #: By name and by id, in their first order.
    questions: Mapping[str, Question]
    items: Mapping[str, Item]
    #: The latest answer of each rater to each thing shown, excluded raters' among them.
    judgements: tuple[Judgement, ...]
    #: Answers that were later corrected, oldest first. No result uses them.
    history: tuple[Judgement, ...] = ()
    exclusions: tuple[Exclusion, ...] = ()
    conduct: Conduct = Conduct()
    #: What was guessed or skipped on the way in.
    warnings: tuple[str, ...] = ()

    @property
    def systems(self) -> tuple[str, ...]:
        """Those with an ordinary judgement, in the order of the items' outputs."""
        judged = dict.fromkeys(
            system for j in self.judgements if j.kind == "ordinary" for system in j.systems
        )
        known = (system for item in self.items.values() for system in item.outputs)
        return tuple(system for system in dict.fromkeys([*known, *judged]) if system in judged)

    def counted(self, question: str) -> list[Judgement]:
        """The judgements that results rest on: ordinary ones, by raters who are not excluded."""
        excluded = {exclusion.rater for exclusion in self.exclusions}
        return [
            j
            for j in self.judgements
            if j.question == question and j.kind == "ordinary" and j.rater not in excluded
        ]
