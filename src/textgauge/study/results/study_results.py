"""The result of `study_results`."""

from collections.abc import Sequence
from dataclasses import asdict
from math import isnan
from typing import Any

from textgauge.errors import InputError, listed, nearest, quoted
from textgauge.report.display import Displayable
from textgauge.results import JSON_FORMAT, Table
from textgauge.stats.agreement import Agreement
from textgauge.study.quality import RaterQuality
from textgauge.study.results import views
from textgauge.study.results.agreement import NAMES
from textgauge.study.results.methods import describe
from textgauge.study.results.records import Difference, Findings, Outcome, Standing
from textgauge.study.sheets import numbers_by_output


class StudyResults(Displayable):
    """Agreement, a tested ranking and the raters' records. With one rating, none need be named."""

    def __init__(self, findings: Findings, warnings: list[str]) -> None:
        self._findings = findings
        self.warnings = warnings
        #: The names of the ratings.
        self.ratings: list[str] = list(findings.outcomes)
        #: Excluded raters are among them.
        self.raters: list[RaterQuality] = list(findings.raters)

    def standings(self, rating: str | None = None) -> list[Standing]:
        """The systems, best first."""
        return list(self._outcome(rating).standings)

    def pairs(self, rating: str | None = None) -> list[Difference]:
        """Every two systems, with the better-placed one first."""
        return list(self._outcome(rating).pairs)

    def agreement(self, rating: str | None = None) -> dict[str, Agreement]:
        """`alpha`, and those of the other coefficients that suit the ratings."""
        return dict(self._outcome(rating).agreement)

    @property
    def methods(self) -> str:
        """A paragraph for a paper."""
        return describe(self._findings)

    def by_output(self) -> dict[str, dict[str, dict[str, list[float]]]]:
        """Each counted rater's value, by rating, system and item, as `Run.correlate` takes them."""
        found: dict[str, dict[str, dict[str, list[float]]]] = {name: {} for name in self.ratings}
        for name, own in found.items():
            for (item, system), values in numbers_by_output(self._findings.ratings, name).items():
                own.setdefault(system, {})[item] = values
        return found

    def to_dict(self) -> dict[str, Any]:
        """What `textgauge study results --format json` prints."""
        findings, outcomes = self._findings, self._findings.outcomes
        systems: dict[str, dict[str, Any]] = {name: {} for name in findings.ratings.systems}
        for name, outcome in outcomes.items():
            for standing in outcome.standings:
                own = _plain(standing)
                systems[own.pop("system")][name] = own
        return {
            "format": JSON_FORMAT,
            "warnings": list(self.warnings),
            "settings": asdict(findings.settings),
            "questions": {
                name: _plain(o.question)
                | {"ranked_by": o.basis, "unit": o.unit, "raters": o.raters}
                for name, o in outcomes.items()
            },
            "agreement": {name: self._coefficients(o) for name, o in outcomes.items()},
            "systems": [{"name": name, "ratings": own} for name, own in systems.items() if own],
            "pairs": [
                {"rating": name} | _plain(p) for name, o in outcomes.items() for p in o.pairs
            ],
            "raters": [_plain(q) | {"ratings": self._habits(q.rater)} for q in findings.raters],
            "exclusions": [_plain(exclusion) for exclusion in findings.ratings.exclusions],
            "methods": self.methods,
        }

    def _coefficients(self, outcome: Outcome) -> dict[str, Any]:
        own = {key: outcome.agreement.get(key) for key in NAMES}
        values = {k: None if a is None or isnan(a.value) else a.value for k, a in own.items()}
        return values | {
            "intervals": {
                k: list(a.interval) if a and a.interval else None for k, a in own.items()
            },
            "level": self._findings.settings.level,
            "units": outcome.agreement["alpha"].items,
        }

    def _habits(self, rater: str) -> dict[str, Any]:
        own = self._findings.habits.get(rater, {})
        return {name: {"mean": mean, "sd": deviation} for name, (mean, deviation) in own.items()}

    def _outcome(self, rating: str | None) -> Outcome:
        outcomes = self._findings.outcomes
        name = self.ratings[0] if rating is None and len(outcomes) == 1 else rating
        if name not in self.ratings:
            raise InputError(
                f"rating is {quoted(rating)}.{nearest(str(rating), outcomes)} Name one of "
                f"{listed(self.ratings, 20)}."
            )
        return outcomes[str(name)]

    def _screen_tables(self) -> Sequence[Table]:
        return views.for_screen(self._findings)

    def _paper_tables(self) -> Sequence[Table]:
        return views.for_paper(self._findings)

    def _data_table(self) -> Table:
        return views.as_data(self._findings)[0]


def findings_of(results: StudyResults) -> Findings:
    return results._findings


def _plain(record: Any) -> dict[str, Any]:
    return {k: list(v) if isinstance(v, tuple) else v for k, v in asdict(record).items()}
