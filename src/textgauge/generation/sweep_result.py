"""What `sweep` gives, and the ways to show it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from textgauge.errors import counted
from textgauge.io.files import AnyPath
from textgauge.report.display import Displayable
from textgauge.results import JSON_FORMAT, Cell, Column, Figure, Table


@dataclass(frozen=True)
class Measured:
    score: float
    #: 95%; None if it is undefined.
    interval: tuple[float, float] | None = None


@dataclass(frozen=True, kw_only=True)
class Trial:
    """One decoder's result."""

    decode: str
    signature: str
    quality: Measured
    diversity: Measured
    repetition: Measured
    #: Holds "diversity" if no decoder beats it on that and quality at once; so too "repetition".
    pareto_front: tuple[str, ...]
    #: The mean length of its outputs.
    tokens: float
    texts: Sequence[str]


@dataclass(frozen=True, eq=False, repr=False)
class Sweep(Displayable):
    decoders: Sequence[Trial]
    #: The metric of quality, of diversity and of repetition.
    _columns: Mapping[str, Column]
    #: The model, its revision, and all else that decided the outputs.
    settings: Mapping[str, Any]
    warnings: list[str]

    def to_dict(self) -> dict[str, Any]:
        """What `textgauge sweep --format json` prints."""
        metrics = {
            role: {"name": column.name, "better": column.better, "signature": column.signature}
            for role, column in self._columns.items()
        }
        decoders = [
            {
                "decode": trial.decode,
                "signature": trial.signature,
                **{role: asdict(getattr(trial, role)) for role in self._columns},
                "pareto_front": list(trial.pareto_front),
                "tokens": trial.tokens,
            }
            for trial in self.decoders
        ]
        about = {"format": JSON_FORMAT, "warnings": self.warnings, **self.settings}
        return about | {"metrics": metrics, "decoders": decoders}

    def plot(self, path: AnyPath) -> None:
        """Draw quality against diversity and against repetition, as .png, .svg or .pdf."""
        from textgauge.report.plots.sweep import Panel, Point, save_sweep

        panels = [
            Panel(
                self._columns[role],
                self._columns["quality"],
                [
                    Point(
                        own.decode,
                        _figure(own, role),
                        _figure(own, "quality"),
                        role in own.pareto_front,
                    )
                    for own in self.decoders
                ],
            )
            for role in ("diversity", "repetition")
        ]
        save_sweep(panels, path)

    def _screen_tables(self) -> Sequence[Table]:
        return tables_of(self)


def tables_of(found: Sweep) -> list[Table]:
    figures = found._columns.values()
    columns = [Column("decoder"), *figures, Column("tokens", 1), Column("Pareto front")]
    rows: list[Sequence[Cell]] = [
        (
            own.decode,
            *(_figure(own, role) for role in found._columns),
            own.tokens,
            ", ".join(own.pareto_front),
        )
        for own in found.decoders
    ]
    notes = [
        f"95% intervals over {counted(len(found.decoders[0].texts), 'input')}. On a front, no "
        f"other decoder is better in both that and {found._columns['quality'].name}."
    ]
    return [Table(columns, rows, notes=notes)]


def _figure(trial: Trial, role: str) -> Figure:
    measure = getattr(trial, role)
    return Figure(measure.score, measure.interval)
