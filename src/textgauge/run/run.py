"""The results of several systems."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from textgauge.errors import InputError
from textgauge.io.files import AnyPath
from textgauge.report.display import Displayable, frame_of
from textgauge.results import JSON_FORMAT, Cell, Column, Table
from textgauge.run.sampling import SAMPLES, SEED
from textgauge.run.scored import Scored, system_named
from textgauge.run.scores import Scores, each_segment, metric_column
from textgauge.spool import Spooled

if TYPE_CHECKING:
    from textgauge.run.compare.comparison import Comparison
    from textgauge.run.correlate.correlations import Correlations
    from textgauge.run.expected.result import SettingsSearch
    from textgauge.run.explain.explained import Explained

_MOST_ROWS_HELD = 50_000


class Run(Mapping[str, Scores], Displayable):
    """Each system's `Scores` by name, in the order of the inputs.

    The analyses are imported on first use, so that plain scoring starts quickly.
    """

    def __init__(self, scored: Scored) -> None:
        self._scored = scored
        self.warnings = scored.warnings
        self._systems = {name: Scores(own, self.warnings) for name, own in scored.scores.items()}

    def __getitem__(self, system: str) -> Scores:
        try:
            return self._systems[system_named(system, self._systems)]
        except InputError as error:
            raise KeyError(str(error)) from None

    def __iter__(self) -> Iterator[str]:
        return iter(self._systems)

    def __len__(self) -> int:
        return len(self._systems)

    def compare(
        self,
        *,
        test: Literal["randomization", "bootstrap"] = "randomization",
        baseline: str | None = None,
        correction: Literal["holm", "fdr", "none"] = "holm",
        alpha: float = 0.05,
        unit: Literal["document", "segment"] = "document",
        by: str | Sequence[str] = (),
        samples: int = SAMPLES,
        seed: int = SEED,
    ) -> "Comparison":
        """Test every pair of systems, or each against a `baseline`, on every metric.

        Documents are resampled whole where there are document ids, unless `unit` is "segment".
        `by` names tags, or "length", for which the comparison is repeated slice by slice.
        """
        from textgauge.run.compare.procedure import compare
        from textgauge.run.compare.records import Settings

        settings = Settings(test, baseline, correction, alpha, unit, samples, seed)
        return compare(self._scored, settings, [by] if isinstance(by, str) else by or ())

    def find_settings(
        self, expected: str | float, *, system: str | None = None, threads: int | None = None
    ) -> "SettingsSearch":
        """Search the common variants of this run's metrics for those that give a published number.

        Give it as a string to keep its trailing zeros: it is matched to its last digit.
        """
        from textgauge.run.expected.search import search
        from textgauge.run.expected.target import Target

        return search(self._scored, Target.read(expected), system, threads)

    def explain(
        self,
        metric: str | None = None,
        *,
        system: str | None = None,
        against: str | None = None,
        segment: int | str | None = None,
        worst: int | None = None,
        rank: Literal["score", "hallucinations", "omissions"] | None = None,
        threads: int | None = None,
    ) -> "Explained":
        """Which words earned a metric's score: by default parent's, or else the first metric's.

        It shows one `segment` (a number from 1, or an id), or the `worst` few outputs of one
        `system` or of all. With `against`, it shows what accounts for the gap between two systems.
        """
        from textgauge.run.explain.procedure import Request, explain

        return explain(
            self._scored, Request(metric, system, against, segment, worst, rank, threads)
        )

    def correlate(
        self,
        ratings: AnyPath | Mapping[str, Any] | Sequence[str] | None = None,
        *,
        outside: AnyPath | Mapping[str, Any] | Sequence[str] | None = None,
        by: str | None = None,
        item: str | None = None,
        raters: Literal["mean", "median", "each"] = "mean",
        system_score: Literal["corpus", "mean"] = "corpus",
        coefficient: Literal["pearson", "spearman", "kendall", "kendall_c"] = "pearson",
        test: Literal["auto", "bootstrap", "williams", "permutation"] = "auto",
        unit: Literal["document", "item"] = "document",
        darr: float | None = None,
        accuracies: bool = False,
        lower: str | Sequence[str] = (),
        exclude: str | Sequence[str] = (),
        samples: int = 1000,
        seed: int = SEED,
    ) -> "Correlations":
        """How well each metric agrees with people's ratings, by segment, item and system.

        `ratings` is `{name: {system: [a rating, a list of them or None for each segment]}}`, a
        file, or names among the run's own ratings; by default all of those. `outside` gives other
        tools' scores in the same ways. The rest are the flags of `textgauge correlate`.
        """
        from textgauge.run.correlate.procedure import correlate, names_of, source_or_names
        from textgauge.run.correlate.records import Settings

        settings = Settings(
            by=by,
            item=item,
            raters=raters,
            system_score=system_score,
            coefficient=coefficient,
            test=test,
            unit=unit,
            darr=darr,
            accuracies=accuracies,
            lower=names_of(lower, "lower"),
            exclude=names_of(exclude, "exclude"),
            samples=samples,
            seed=seed,
        )
        source, names = source_or_names(ratings, "ratings")
        scores, score_names = source_or_names(outside, "outside")
        return correlate(
            self._scored,
            settings,
            ratings=source,
            rating_names=names,
            outside=scores,
            outside_names=score_names,
        )

    def report(
        self,
        path: AnyPath = "report.html",
        *,
        title: str = "Evaluation report",
        plots: AnyPath | None = None,
        export_sample: AnyPath | None = None,
        sample_size: int = 50,
        highlight: str | None = None,
        item: str | None = None,
        raters: Literal["mean", "median", "each"] = "mean",
        lower: str | Sequence[str] = (),
        exclude: str | Sequence[str] = (),
        by: str | Sequence[str] | None = None,
        test: Literal["randomization", "bootstrap"] = "randomization",
        baseline: str | None = None,
        correction: Literal["holm", "fdr", "none"] = "holm",
        alpha: float = 0.05,
        unit: Literal["document", "segment"] = "document",
        samples: int = SAMPLES,
        seed: int = SEED,
    ) -> Path:
        """Write one offline HTML file, and give its path. `by` and later are as in `compare`.

        `plots` is a folder for the figures, and `export_sample` a .jsonl or .csv file for the
        random sample of `sample_size` segments. `highlight` names the metric that marks words.
        `item`, `raters`, `lower` and `exclude` are as in `correlate`, for the agreement alone.
        """
        from textgauge.report.writing import Targets
        from textgauge.run.compare.records import Settings
        from textgauge.run.correlate import procedure, records
        from textgauge.run.reporting.build import Choices, make_report

        settings = Settings(test, baseline, correction, alpha, unit, samples, seed)
        lower, exclude = procedure.names_of(lower, "lower"), procedure.names_of(exclude, "exclude")
        correlation = records.Settings(item=item, raters=raters, lower=lower, exclude=exclude)
        by = None if by is None else procedure.names_of(by, "by")
        choices = Choices(title, by, highlight, sample_size, correlation)
        make_report(self._scored, settings, choices, Targets(path, plots, export_sample))
        return Path(path)

    def save(self, path: AnyPath) -> None:
        """Write the texts, statistics, signatures and warnings to one file, for `tg.load`."""
        from textgauge.run.storage import save

        save(self._scored, path)

    def to_dict(self, *, segments: bool = False) -> dict[str, Any]:
        """What `textgauge score --format json` prints."""
        return as_json(self._scored, list if segments else None)

    def to_pandas(self, *, segments: bool = False) -> Any:
        """A DataFrame with a row for each system, or for each system and segment."""
        return frame_of(segment_table(self._scored) if segments else self._data_table())

    def _screen_tables(self) -> Sequence[Table]:
        return [summary_table(self._scored)]


def contents(run: Run) -> Scored:
    return run._scored


def as_json(scored: Scored, column: Callable[[Iterable[Any]], object] | None) -> dict[str, Any]:
    """`column` makes a list of each segment's score or id. Without it they are left out."""
    systems = []
    for name, own in scored.scores.items():
        scores = {key: score.to_dict() for key, score in own.items()}
        entry: dict[str, Any] = {"name": name, "scores": scores}
        if column is not None:
            for key, score in own.items():
                scores[key]["segments"] = column(each_segment(score))
            if ids := scored.corpus_of[name].ids:
                entry["ids"] = column(ids)
        systems.append(entry)
    return {"format": JSON_FORMAT, "warnings": list(scored.warnings), "systems": systems}


def summary_table(scored: Scored) -> Table:
    """A row for each system and a column for each metric."""
    columns = [metric_column(key, metric) for key, metric in scored.metrics.items()]
    rows: list[list[Cell]] = [
        [name, *(score.score for score in own.values())] for name, own in scored.scores.items()
    ]
    return Table([Column("system"), *columns], rows, notes=[scored.extent])


def segment_table(scored: Scored) -> Table:
    """A row for each system and segment."""

    def rows() -> Iterator[list[Cell]]:
        for name, own in scored.scores.items():
            corpus = scored.corpus_of[name]
            labels: Sequence[Cell] = corpus.ids or range(1, len(corpus) + 1)
            values = zip(labels, *map(each_segment, own.values()), strict=True)
            yield from ([name, *row] for row in values)

    count = sum(map(len, scored.corpus_of.values()))
    columns = [metric_column(key, metric) for key, metric in scored.metrics.items()]
    kept = Spooled(rows()) if count > _MOST_ROWS_HELD else list(rows())
    return Table([Column("system"), Column("segment"), *columns], kept)
