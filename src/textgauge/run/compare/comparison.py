"""The result of `Run.compare`."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from textgauge.errors import InputError
from textgauge.report.display import Displayable
from textgauge.results import JSON_FORMAT, Table
from textgauge.run.compare import views
from textgauge.run.compare.records import Findings, Pair, Standing, swapped
from textgauge.run.scored import metric_named, system_named


class Comparison(Displayable):
    """Intervals, paired tests and rank clusters. Each metric is corrected on its own."""

    def __init__(self, findings: Findings, warnings: list[str]) -> None:
        self._findings = findings
        self.warnings = warnings
        #: By each name given as `by`, then by the slice's label.
        self.slices = {
            name: {label: Comparison(part, warnings) for label, part in parts.items()}
            for name, parts in findings.slices.items()
        }

    def standings(self, metric: str) -> list[Standing]:
        """The systems, best first."""
        return list(self._findings.standings[metric_named(metric, self._findings.metrics)])

    def pairs(self, metric: str) -> list[Pair]:
        """Every pair that was compared."""
        return list(self._findings.pairs[metric_named(metric, self._findings.metrics)])

    def pair(self, first: str, second: str, metric: str) -> Pair:
        """One pair, in either order."""
        names = {system_named(name, self._findings.systems) for name in (first, second)}
        for pair in self.pairs(metric):
            if {pair.first, pair.second} == names:
                return pair if pair.first == first else swapped(pair)
        baseline = self._findings.settings.baseline
        remedy = f", one of them the baseline {baseline}" if baseline else ""
        raise InputError(f"{first} was not compared with {second}. Name two systems{remedy}.")

    def to_dict(self, *, difference: float | None = None) -> dict[str, Any]:
        """What `textgauge compare --format json` prints. `difference` is for `segments_needed`."""
        findings = self._findings
        return {
            "format": JSON_FORMAT,
            "warnings": list(self.warnings),
            "settings": asdict(findings.settings) | {"unit": findings.unit},
            **_plain(findings, difference),
            "slices": [
                {"by": name, "slice": label, **_plain(part, difference)}
                for name, parts in findings.slices.items()
                for label, part in parts.items()
            ],
        }

    def _screen_tables(self) -> Sequence[Table]:
        return views.for_screen(self._findings)

    def _paper_tables(self) -> Sequence[Table]:
        return views.for_paper(self._findings)

    def _data_table(self) -> Table:
        return views.as_data(self._findings)


def findings_of(comparison: Comparison) -> Findings:
    return comparison._findings


def _plain(findings: Findings, difference: float | None) -> dict[str, Any]:
    scores: dict[str, dict[str, Any]] = {system: {} for system in findings.systems}
    for key, standings in findings.standings.items():
        for standing in standings:
            scores[standing.system][key] = {
                "score": standing.score,
                "signature": findings.metrics[key].signature,
                "interval": standing.interval and list(standing.interval),
                "cluster": standing.cluster,
                "segments": standing.segments,
            }
    pairs = [
        asdict(pair)
        | {"interval": pair.interval and list(pair.interval), "verdict": pair.verdict}
        | {"segments_needed": pair.segments_needed(difference)}
        for own in findings.pairs.values()
        for pair in own
    ]
    return {"systems": [{"name": s, "scores": own} for s, own in scores.items()], "pairs": pairs}
