"""The results of several systems."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from textgauge.corpus import Corpus
from textgauge.errors import counted, nearest
from textgauge.metrics.base import Metric
from textgauge.report.tables import as_text
from textgauge.results import Cell, Column, Table
from textgauge.run.scores import Scores

JSON_FORMAT = 1


class Run(Mapping[str, Scores]):
    """Each system's `Scores` by name, in the order of the inputs."""

    def __init__(
        self, corpora: Sequence[Corpus], systems: Mapping[str, Scores], warnings: list[str]
    ) -> None:
        # Systems that cover different segments, or have different references, are in different
        # corpora; segment ids align them.
        self._corpora = {name: corpus for corpus in corpora for name in corpus.systems}
        self._systems = dict(systems)
        #: Whatever was cut, skipped, guessed or undefined.
        self.warnings = warnings

    def __getitem__(self, system: str) -> Scores:
        if system not in self._systems:
            raise KeyError(
                f"There is no system called {system!r}, only {', '.join(self)}."
                + nearest(str(system), self)
            )
        return self._systems[system]

    def __iter__(self) -> Iterator[str]:
        return iter(self._systems)

    def __len__(self) -> int:
        return len(self._systems)

    def to_dict(self, *, segments: bool = False) -> dict[str, Any]:
        """What `textgauge score --format json` prints."""
        systems = []
        for name, scores in self.items():
            ids = self._corpora[name].ids if segments else None
            entry = {"name": name, "scores": scores.to_dict(segments=segments)}
            systems.append(entry | {"ids": list(ids)} if ids else entry)
        return {"format": JSON_FORMAT, "warnings": list(self.warnings), "systems": systems}

    def __repr__(self) -> str:
        return as_text([summary_table(self)]).rstrip()


def corpus_of(run: Run, system: str) -> Corpus:
    return run._corpora[system]


def metrics_of(run: Run) -> dict[str, Metric]:
    return {key: score.metric for key, score in next(iter(run.values())).items()}


def metric_column(key: str, metric: Metric) -> Column:
    digits = (3, 2) if metric.percent else (4, 4)
    return Column(key, *digits, "higher" if metric.higher_is_better else "lower", metric.signature)


def summary_table(run: Run) -> Table:
    """A row for each system and a column for each metric."""
    columns = [metric_column(key, metric) for key, metric in metrics_of(run).items()]
    rows: list[list[Cell]] = [
        [name, *(score.score for score in scores.values())] for name, scores in run.items()
    ]
    return Table([Column("system"), *columns], rows, notes=[extent(run)])


def segment_table(run: Run) -> Table:
    """A row for each system and segment."""
    rows: list[list[Cell]] = []
    for name, scores in run.items():
        corpus = corpus_of(run, name)
        labels: Sequence[Cell] = corpus.ids or range(1, len(corpus) + 1)
        values = zip(labels, *(score.segments for score in scores.values()), strict=True)
        rows += ([name, *row] for row in values)
    columns = [metric_column(key, metric) for key, metric in metrics_of(run).items()]
    return Table([Column("system"), Column("segment"), *columns], rows)


def extent(run: Run) -> str:
    """How many segments and references the scores rest on, which a signature does not say."""

    def span(numbers: list[int], noun: str) -> str:
        low, high = min(numbers), max(numbers)
        return counted(low, noun) if low == high else f"{low} to {counted(high, noun)}"

    corpora = list(run._corpora.values())
    text = span([len(corpus) for corpus in corpora], "segment")
    counts = [corpus.references.counts for corpus in corpora if corpus.references]
    if not counts:
        return f"{text}."
    extremes = [int(extreme) for count in counts for extreme in (count.min(), count.max())]
    return f"{text}, {span(extremes, 'reference')} each."
