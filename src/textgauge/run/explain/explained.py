"""The result of `Run.explain`."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from textgauge.io.files import AnyPath
from textgauge.report.display import Displayable
from textgauge.results import JSON_FORMAT, Table
from textgauge.run.explain import views
from textgauge.run.explain.records import Case, Findings
from textgauge.run.notices import announce

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Explained(Displayable):
    """Some outputs, with the words that earned their scores and those that did not."""

    def __init__(self, findings: Findings, warnings: list[str]) -> None:
        self._findings = findings
        self.warnings = warnings
        self.cases = list(findings.cases)
        #: The gap between two systems, if one was held `against` another.
        self.difference = findings.difference

    def to_dict(self) -> dict[str, Any]:
        """What `textgauge explain --format json` prints."""
        findings = self._findings
        return {
            "format": JSON_FORMAT,
            "warnings": list(self.warnings),
            "metric": findings.key,
            "signature": findings.metric.signature,
            "cases": list(map(_plain, findings.cases)),
            "tallies": list(map(asdict, findings.tallies)),
            "difference": findings.difference and asdict(findings.difference),
        }

    def heatmap(self) -> "Figure":
        """For bertscore: the cosines between the tokens of each output and its best reference."""
        from textgauge.report.heatmap import draw
        from textgauge.run.explain.heatmap import panels_of

        return draw(panels_of(self._findings))

    def save_heatmap(self, path: AnyPath) -> None:
        """Write `heatmap` to a .png, .svg or .pdf file, or its numbers to a .json file."""
        from textgauge.report.heatmap import save
        from textgauge.run.explain.heatmap import panels_of

        self.warnings += announce(save(panels_of(self._findings), path))

    def _screen_tables(self) -> Sequence[Table]:
        return [*views.summaries(self._findings), views.case_table(self._findings)]

    def _data_table(self) -> Table:
        return views.case_table(self._findings)

    def __repr__(self) -> str:
        return views.as_text(self._findings).rstrip()

    def _repr_html_(self) -> str:
        return views.as_html(self._findings, self.warnings)


def findings_of(explained: Explained) -> Findings:
    return explained._findings


def _plain(case: Case) -> dict[str, Any]:
    entry = asdict(case)
    explanation = entry.pop("explanation")
    return {**entry, **explanation}
