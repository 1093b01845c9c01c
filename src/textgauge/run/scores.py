"""One system's results."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

from textgauge.errors import nearest
from textgauge.metrics.base import Array, Details, Metric
from textgauge.report.display import Displayable
from textgauge.results import Column, Table
from textgauge.spill import row_blocks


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
    _interval: Callable[[], tuple[float, float] | None]
    #: A saved run's segment scores, whatever a later version of the metric would make of the rows.
    _reported: Array | None = None

    @property
    def signature(self) -> str:
        """The settings behind the score. It is accepted wherever a metric's name is."""
        return self.metric.signature

    @cached_property
    def segments(self) -> list[float]:
        """Each segment's score, in the metric's usual sentence-level form."""
        return list(each_segment(self))

    @cached_property
    def interval(self) -> tuple[float, float] | None:
        """The 95% bootstrap interval that `compare` gives by default; None if it is undefined."""
        return self._interval()

    def to_dict(self, *, segments: bool = False) -> dict[str, Any]:
        result = {"score": self.score, "signature": self.signature, "details": self.details}
        return result | {"segments": self.segments} if segments else result

    def __float__(self) -> float:
        return self.score

    def __repr__(self) -> str:
        return f"Score({self.score:.4f}, {self.signature!r})"


def segment_blocks(score: Score) -> Iterator[Array]:
    if score._reported is not None:
        return row_blocks(score._reported)
    return map(score.metric.from_rows, row_blocks(score.statistics))


def each_segment(score: Score) -> Iterator[float]:
    """`Score.segments`, without holding them all."""
    return chain.from_iterable(block.tolist() for block in segment_blocks(score))


class Scores(Mapping[str, Score], Displayable):
    """One system's scores by metric name, in any letter case."""

    def __init__(self, scores: Mapping[str, Score], warnings: list[str]) -> None:
        self._scores = dict(scores)
        self.warnings = warnings

    def __getitem__(self, name: str) -> Score:
        return self._scores[metric_key(name, {key: s.metric for key, s in self._scores.items()})]

    def __iter__(self) -> Iterator[str]:
        return iter(self._scores)

    def __len__(self) -> int:
        return len(self._scores)

    def to_dict(self, *, segments: bool = False) -> dict[str, Any]:
        return {name: score.to_dict(segments=segments) for name, score in self.items()}

    def _screen_tables(self) -> Sequence[Table]:
        columns = [metric_column(key, score.metric) for key, score in self.items()]
        return [Table(columns, [[score.score for score in self.values()]])]

    def __repr__(self) -> str:
        return f"Scores({', '.join(f'{name}={s.score:.4f}' for name, s in self.items())})"


def metric_key(name: str, metrics: Mapping[str, Metric]) -> str:
    """The key that a name in any letter case, or a signature, stands for."""
    if name in metrics:
        return name
    for key, metric in metrics.items():
        if str(name).lower() == key.lower() or name == metric.signature:
            return key
    hint = nearest(str(name), metrics)
    raise KeyError(f"There is no score called {name!r}, only {', '.join(metrics)}.{hint}")


def metric_column(key: str, metric: Metric) -> Column:
    digits = (3, 2) if metric.percent else (4, 4)
    return Column(key, *digits, "higher" if metric.higher_is_better else "lower", metric.signature)
