"""One system's results."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from textgauge.errors import nearest
from textgauge.metrics.base import Array, Details, Metric


@dataclass(frozen=True, eq=False, repr=False)
class Score:
    """One metric's result for one system."""

    #: The corpus score.
    score: float
    #: The parts of the score, such as precision and recall.
    details: Details
    #: The metric that gave it.
    metric: Metric
    #: The segments x k statistics behind it.
    statistics: Array

    @property
    def signature(self) -> str:
        """The settings behind the score. It is accepted wherever a metric's name is."""
        return self.metric.signature

    @cached_property
    def segments(self) -> list[float]:
        """Each segment's score, in the metric's usual sentence-level form."""
        scores: list[float] = self.metric.from_rows(self.statistics).tolist()
        return scores

    def to_dict(self, *, segments: bool = False) -> dict[str, Any]:
        result = {"score": self.score, "signature": self.signature, "details": self.details}
        return result | {"segments": self.segments} if segments else result

    def __float__(self) -> float:
        return self.score

    def __repr__(self) -> str:
        return f"Score({self.score:.4f}, {self.signature!r})"


class Scores(Mapping[str, Score]):
    """One system's scores by metric name, in any letter case."""

    def __init__(self, scores: Mapping[str, Score], warnings: list[str]) -> None:
        self._scores = dict(scores)
        #: Whatever was cut, skipped, guessed or undefined.
        self.warnings = warnings

    def __getitem__(self, name: str) -> Score:
        if name in self._scores:
            return self._scores[name]
        for key, score in self._scores.items():
            if str(name).lower() == key.lower() or name == score.signature:
                return score
        raise KeyError(
            f"There is no score called {name!r}, only {', '.join(self)}.{nearest(str(name), self)}"
        )

    def __iter__(self) -> Iterator[str]:
        return iter(self._scores)

    def __len__(self) -> int:
        return len(self._scores)

    def to_dict(self, *, segments: bool = False) -> dict[str, Any]:
        return {name: score.to_dict(segments=segments) for name, score in self.items()}

    def __repr__(self) -> str:
        return f"Scores({', '.join(f'{name}={s.score:.4f}' for name, s in self.items())})"
