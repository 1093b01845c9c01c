"""The contents of a study file, and the rules that they must meet."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Final, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from textgauge.errors import quoted
from textgauge.study.judgements import COMPARATIVE, ServedProtocol

#: The version of the study file.
FORMAT: Final = 1

Shown = Literal["source", "table", "context", "references"]
Damage = Literal["unrelated", "drop", "shuffle", "repeat"]

#: Those answered by one of a question's labels, which count from 1.
LABELLED: Final = ("likert", "typicality")
#: Those in which errors are marked.
MARKED: Final = ("mqm", "esa")
#: The fewest outputs that a comparison needs.
SMALLEST_SET: Final = {"pairwise": 2, "best_worst": 3, "ranking": 2}
_SEVERITIES: Final = ("neutral", "minor", "major", "critical")

_Text = Annotated[str, Field(pattern=r"\S")]
_Share = Annotated[float, Field(ge=0, le=0.5)]
_Count = Annotated[int, Field(ge=1, le=10**9)]


class _Part(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, allow_inf_nan=False)


class Question(_Part):
    name: _Text
    text: _Text
    #: From worst to best: the points of a scale, or the words along a slider.
    labels: list[str] = Field(default=[], max_length=10)
    higher_is_better: bool = True
    severities: list[_Text] = Field(default=[], max_length=9)
    categories: list[_Text] = []


class Item(_Part):
    id: _Text
    line: _Count | None = None
    document: str | None = None
    source: str | None = None
    table: list[Annotated[list[str], Field(min_length=2, max_length=3)]] = []
    context: list[str] = []
    references: list[str] = []
    units: list[str] = []
    unit_weights: list[Annotated[float, Field(ge=0)]] = []
    outputs: dict[_Text, str] = Field(min_length=1)


class Comparison(_Part):
    size: int = Field(default=2, ge=2, le=8)
    sets_per_item: int = Field(default=1, ge=1, le=1000)
    ties: bool = True


class Assignment(_Part):
    raters_per_item: _Count = 3
    links: int = Field(default=3, ge=0, le=10_000)
    per_rater: int = Field(default=0, ge=0, le=10**9)
    hold_minutes: float = Field(default=30, gt=0)


class Checks(_Part):
    attention: _Share = 0
    degraded: _Share = 0
    repeats: _Share = 0
    attention_text: str = ""
    damage: list[Damage] = Field(default=["drop", "repeat"], min_length=1)


class Crowd(_Part):
    shared_link: bool = False
    completion_code: str = ""
    completion_url: str = Field(default="", pattern=r"^(https://\S+)?$")


class Methods(_Part):
    recruitment: str = ""
    payment: str = ""
    sampled_from: _Count | None = None


class Study(_Part):
    format: int = Field(ge=1, le=FORMAT)
    title: _Text
    protocol: ServedProtocol
    language: str = ""
    seed: int = 0
    show: list[Shown] = []
    instructions: str = ""
    questions: list[Question] = Field(min_length=1)
    comparison: Comparison = Comparison()
    assignment: Assignment = Assignment()
    checks: Checks = Checks()
    crowd: Crowd = Crowd()
    methods: Methods = Methods()
    items: list[Item] = Field(min_length=1)

    @property
    def compares(self) -> bool:
        return self.protocol in COMPARATIVE

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        _distinct((question.name for question in self.questions), "questions are called")
        _distinct((item.id for item in self.items), "items have the id")
        if self.protocol in (*MARKED, "pyramid") and len(self.questions) > 1:
            raise ValueError(f"A study of {self.protocol} has one question")
        for question in self.questions:
            self._check_question(question)
        for item in self.items:
            self._check_item(item)
        for part in self.show:
            if not any(getattr(item, part) for item in self.items):
                raise ValueError(f"`show` names {part}, which no item has")
        if self.protocol == "pairwise" and self.comparison.size != 2:
            raise ValueError("The size of a pairwise comparison is 2; for more, use ranking")
        if self.protocol == "best_worst" and self.comparison.size < 3:
            raise ValueError("The size of a best_worst comparison is at least 3")
        if not self.assignment.links and not self.crowd.shared_link:
            raise ValueError("Nobody could rate: set `links` above 0, or `shared_link` to true")
        if self.checks.attention:
            self._check_attention()
        return self

    def _check_question(self, question: Question) -> None:
        name = f"The question {quoted(question.name)}"
        if self.protocol in LABELLED and len(question.labels) < 2:
            raise ValueError(f"{name} needs `labels`: one for each point of its scale, 2 to 10")
        if not question.higher_is_better and self.protocol not in ("likert", "direct"):
            raise ValueError(f"{name} cannot set `higher_is_better`, which is for likert or direct")
        if self.protocol in MARKED:
            _distinct(question.severities, "severities are called")
            if not question.severities or set(question.severities) - set(_SEVERITIES):
                raise ValueError(f"{name} needs `severities`, from {', '.join(_SEVERITIES)}")

    def _check_item(self, item: Item) -> None:
        name = f"The item {quoted(item.id)}"
        if len(item.outputs) < (least := SMALLEST_SET.get(self.protocol, 1)):
            raise ValueError(f"{name} needs at least {least} outputs for {self.protocol}")
        if self.protocol == "pyramid" and not item.units:
            raise ValueError(f"{name} needs `units` for pyramid")
        if item.unit_weights and len(item.unit_weights) != len(item.units):
            raise ValueError(f"{name} needs as many `unit_weights` as `units`, or none")

    def _check_attention(self) -> None:
        text = self.checks.attention_text
        if not text.strip():
            raise ValueError("Attention checks need an `attention_text`")
        if self.protocol in (*LABELLED, "direct") and "{answer}" not in text:
            raise ValueError("`attention_text` needs {answer} where the answer to give is to stand")


def _distinct(names: Iterable[str], phrase: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"{count} {phrase} {quoted(name)}")
