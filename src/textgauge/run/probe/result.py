"""The result of `probe`."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Final

from textgauge.errors import InputError, counted, quoted
from textgauge.metrics.base import Metric
from textgauge.report.display import Displayable
from textgauge.results import JSON_FORMAT, Cell, Column, Figure, Purpose, Table
from textgauge.run.probe.trials import KINDS, Design
from textgauge.run.scored import metric_named

_DESIGNS: Final = {
    "held-out": (
        "The sound text is a held-out reference; the damaged one is a spoilt copy of a reference "
        "that both are scored against.",
    ),
    "rewording": (
        "Most segments have one reference, so there is no real paraphrase to compare with.",
        "The sound text is the reference with one contraction or synonym exchanged, where it has "
        "any. That is an easy test: go by the cost.",
    ),
}
_LEGEND: Final = (
    "preferred %: how often the damaged text beats the sound one, with a 95% interval. Ties are "
    "apart, and n/a segments count for nothing.",
    "unnoticed: damaged texts that score no worse than the undamaged one.",
    "cost %: the score that the damage loses, where 100 is what an unrelated text loses.",
)


@dataclass(frozen=True)
class Example:
    """A damaged text that scored better than a sound one."""

    segment: str
    reference: str
    sound: str
    damaged: str
    sound_score: float
    damaged_score: float


@dataclass(frozen=True)
class Finding:
    """How one metric met one kind of damage."""

    metric: str
    damage: str
    #: Segments with both a sound and a damaged text.
    compared: int
    #: Of those, how many score better damaged, and how many the same.
    preferred: int
    tied: int
    not_applicable: int
    #: preferred / compared, and its 95% interval; None if nothing was compared.
    rate: float | None
    interval: tuple[float, float] | None
    #: Segments with a damaged text, whether or not there is a sound one.
    damaged: int
    #: Of those, how many score no worse than before the damage.
    unnoticed: int
    #: The score lost, as a share of what unrelated texts lose; None if those lose nothing.
    cost: float | None
    examples: tuple[Example, ...]


class Probe(Displayable):
    """A `Finding` for each metric and kind of damage."""

    def __init__(
        self,
        findings: list[Finding],
        metrics: Mapping[str, Metric],
        design: Design,
        segments: int,
        seed: int,
        warnings: list[str],
    ) -> None:
        self._metrics = metrics
        self.findings = findings
        #: What the sound text is: "held-out" or "rewording".
        self.design = design
        self.segments = segments
        self.seed = seed
        self.warnings = warnings

    def finding(self, metric: str, damage: str) -> Finding:
        key = metric_named(metric, self._metrics)
        if damage not in KINDS:
            raise InputError(
                f"There is no damage called {quoted(damage)}, only {', '.join(KINDS)}."
            )
        return next(f for f in self.findings if (f.metric, f.damage) == (key, damage))

    def to_dict(self) -> dict[str, Any]:
        """What `textgauge probe --format json` prints."""
        findings = [
            asdict(found)
            | {"interval": found.interval and list(found.interval)}
            | {"examples": list(map(asdict, found.examples))}
            | {"signature": self._metrics[found.metric].signature}
            for found in self.findings
        ]
        return {
            "format": JSON_FORMAT,
            "warnings": list(self.warnings),
            "design": self.design,
            "segments": self.segments,
            "seed": self.seed,
            "findings": findings,
        }

    def _screen_tables(self) -> Sequence[Table]:
        lines = []
        for kind in KINDS:
            shown = [found for found in self.findings if found.damage == kind and found.examples]
            if shown:
                worst = max(shown, key=lambda found: found.rate or 0)
                case = worst.examples[0]
                lines += [
                    f"{kind}, under {worst.metric} (segment {case.segment})",
                    f"  reference         {case.reference}",
                    f"  damaged  {case.damaged_score:7.2f}  {case.damaged}",
                    f"  sound    {case.sound_score:7.2f}  {case.sound}",
                ]
        return [*self._paper_tables(), *([Table([], [], "Examples", lines)] if lines else [])]

    def _paper_tables(self) -> Sequence[Table]:
        title = (
            f"Damaged against sound texts ({counted(self.segments, 'segment')}, seed {self.seed})"
        )
        signatures = [metric.signature for metric in self._metrics.values()]
        notes = [*_DESIGNS[self.design], *_LEGEND, *signatures]
        return [Table(_COLUMNS, list(map(_row, self.findings)), title, notes)]

    def _data_table(self) -> Table:
        rows = [[*_row(f), self.design, self._metrics[f.metric].signature] for f in self.findings]
        return Table([*_COLUMNS, Column("design"), Column("signature")], rows)


_COLUMNS: Final = (
    *map(Column, ("metric", "damage")),
    Column("preferred %", 1),
    *map(Column, ("preferred", "tied", "compared", "n/a", "unnoticed", "damaged")),
    Column("cost %", 1),
)


def _row(found: Finding) -> list[Cell]:
    rate = None
    if found.rate is not None and found.interval is not None:
        rate = Figure(100 * found.rate, (100 * found.interval[0], 100 * found.interval[1]))
    counts = found.preferred, found.tied, found.compared, found.not_applicable
    cost = None if found.cost is None else 100 * found.cost
    return [found.metric, found.damage, rate, *counts, found.unnoticed, found.damaged, cost]


def tables_of(probe: Probe, purpose: Purpose) -> Sequence[Table]:
    if purpose == "data":
        return [probe._data_table()]
    return probe._screen_tables() if purpose == "screen" else probe._paper_tables()
