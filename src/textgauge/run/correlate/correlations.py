"""The result of `Run.correlate`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from textgauge.errors import InputError, listed, nearest, quoted
from textgauge.report.display import Displayable
from textgauge.results import JSON_FORMAT, Table
from textgauge.run.correlate import views
from textgauge.run.correlate.measures import Points
from textgauge.run.correlate.records import Correlation, Findings, Level, MetricPair, Point


class Correlations(Displayable):
    """A `Correlation` for each group, rating, level and metric, and the tests between metrics."""

    def __init__(
        self,
        findings: Findings,
        warnings: list[str],
        points: Mapping[tuple[str, str, Level, str | None], Points],
        systems: Sequence[str],
        segments: Sequence[str],
    ) -> None:
        self._findings, self._points = findings, points
        self._systems, self._segments = systems, segments
        self.warnings = warnings
        #: The names of the metrics and outside scores, and of the ratings.
        self.metrics = list(findings.signatures)
        self.ratings = list(dict.fromkeys(c.rating for c in findings.correlations))
        self.pairs: list[MetricPair] = findings.pairs

    def __iter__(self) -> Iterator[Correlation]:
        return iter(self._findings.correlations)

    def get(
        self,
        metric: str,
        rating: str | None = None,
        level: Level = "segment",
        group: str | None = None,
    ) -> Correlation:
        """One entry. `rating` may be left out if there is only one."""
        if rating is None and len(self.ratings) == 1:
            rating = self.ratings[0]
        found = list(self)
        asked = {"metric": metric, "rating": rating, "level": level, "group": group}
        for name, value in asked.items():
            known = list(dict.fromkeys(str(getattr(c, name)) for c in found))
            spelled = [own for own in known if own.lower() == str(value).lower()]
            if not spelled:
                raise InputError(
                    f"There is no {name} {quoted(value)}, only {listed(known, 20)}."
                    + nearest(str(value), known)
                )
            own = str(value) if str(value) in spelled else spelled[0]
            found = [c for c in found if str(getattr(c, name)) == own]
        return found[0]

    def points(
        self,
        metric: str,
        rating: str | None = None,
        level: Level = "segment",
        group: str | None = None,
    ) -> list[Point]:
        """The raw scores and ratings behind an entry, for a scatter plot."""
        entry = self.get(metric, rating, level, group)
        own = self._points.get((entry.metric, entry.rating, entry.level, entry.group))
        if own is None:
            return []
        systems = [self._systems[i] for i in own.systems]
        segments: list[str | None] = [None] * len(systems)
        if own.segments is not None:
            segments = [self._segments[j] for j in own.segments]
        return list(map(Point, systems, segments, own.scores.tolist(), own.ratings.tolist()))

    def to_dict(self) -> dict[str, Any]:
        """What `textgauge correlate --format json` prints."""
        findings = self._findings
        return {
            "format": JSON_FORMAT,
            "warnings": list(self.warnings),
            "settings": asdict(findings.settings),
            "metrics": {
                name: {"signature": signature, "higher_is_better": name not in findings.lower}
                for name, signature in findings.signatures.items()
            },
            "correlations": [asdict(entry) for entry in self],
            "pairs": [asdict(pair) | {"verdict": pair.verdict} for pair in self.pairs],
        }

    def _screen_tables(self) -> Sequence[Table]:
        return views.for_screen(self._findings)

    def _paper_tables(self) -> Sequence[Table]:
        return views.for_paper(self._findings)

    def _data_table(self) -> Table:
        return views.as_data(self._findings)


def findings_of(correlations: Correlations) -> Findings:
    return correlations._findings
