"""What a run holds. The analyses read this; `Run` is its public face."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

from textgauge.corpus import Corpus
from textgauge.engine.pooling import pooled
from textgauge.errors import InputError, counted, listed, nearest, quoted
from textgauge.metrics.base import Array, Details, Metric
from textgauge.run.intervals import Intervals
from textgauge.run.scores import Score, metric_key

#: A corpus score, its details, and the statistics of each segment.
Found = tuple[float, Details, Array]


@dataclass(frozen=True, eq=False)
class Scored:
    #: Systems that cover different segments, or have different references, are in different
    #: corpora; segment ids align them.
    corpora: Sequence[Corpus]
    metrics: Mapping[str, Metric]
    #: By system, in the order of the inputs, then by metric.
    scores: Mapping[str, Mapping[str, Score]]
    warnings: list[str]

    @classmethod
    def of(
        cls,
        corpora: Sequence[Corpus],
        metrics: Mapping[str, Metric],
        found: Mapping[str, Mapping[str, Found]],
        warnings: list[str],
        reported: Mapping[tuple[str, str], Array] | None = None,
    ) -> Self:
        """`reported` holds the segment scores of a saved run, by system and metric."""
        scores: dict[str, dict[str, Score]] = {}
        for corpus in corpora:
            statistics = {s: {key: found[s][key][2] for key in metrics} for s in corpus.systems}
            intervals = Intervals(corpus, metrics, statistics)
            for system in corpus.systems:
                scores[system] = {}
                for key, metric in metrics.items():
                    value, details, rows = found[system][key]
                    interval = partial(intervals.of, system, key)
                    segments = reported[system, key] if reported else None
                    scores[system][key] = Score(value, details, metric, rows, interval, segments)
        return cls(corpora, metrics, scores, warnings)

    @cached_property
    def corpus_of(self) -> Mapping[str, Corpus]:
        return {system: corpus for corpus in self.corpora for system in corpus.systems}

    @cached_property
    def pooled_corpus_of(self) -> Mapping[str, Corpus]:
        """As the metrics were fitted on it."""
        return {system: corpus for corpus in pooled(self.corpora) for system in corpus.systems}

    def found(self, system: str) -> dict[str, Found]:
        return {key: (s.score, s.details, s.statistics) for key, s in self.scores[system].items()}

    @property
    def extent(self) -> str:
        """How many segments and references the scores rest on, which a signature does not say."""
        text = span([len(corpus) for corpus in self.corpora], "segment")
        counts = [corpus.references.counts for corpus in self.corpora if corpus.references]
        if not counts:
            return f"{text}."
        extremes = [int(extreme) for count in counts for extreme in (count.min(), count.max())]
        return f"{text}, {span(extremes, 'reference')} each."


def system_named(name: object, systems: Collection[str]) -> str:
    if not isinstance(name, str) or name not in systems:
        raise InputError(
            f"There is no system called {quoted(name)}.{nearest(str(name), systems)} "
            f"The systems are {listed(list(systems), 30)}."
        )
    return name


def metric_named(name: str, metrics: Mapping[str, Metric]) -> str:
    try:
        return metric_key(name, metrics)
    except KeyError as error:
        raise InputError(error.args[0]) from None


def merit(metric: Metric, score: float) -> float:
    """A key that sorts the worst first. NaN counts as that, or it would disorder the others."""
    if math.isnan(score):
        return -math.inf
    return score if metric.higher_is_better else -score


def segment_names(corpus: Corpus) -> Sequence[str]:
    """Its ids, or else the line numbers from 1."""
    return corpus.ids or [str(line) for line in range(1, len(corpus) + 1)]


def span(numbers: Sequence[int], noun: str) -> str:
    low, high = min(numbers), max(numbers)
    return counted(low, noun) if low == high else f"{low} to {counted(high, noun)}"
