"""The result of `Run.find_settings`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Final

from textgauge.errors import counted
from textgauge.report.display import Displayable
from textgauge.results import JSON_FORMAT, Cell, Column, Purpose, Table
from textgauge.run.expected.target import Target

_SHOWN: Final = 10
_DOUBTFUL: Final = 0.05


@dataclass(frozen=True)
class Candidate:
    """One way to score the system."""

    spec: str
    signature: str
    #: What was done that a spec cannot say, such as using only the first reference.
    procedure: tuple[str, ...]
    #: Every departure from the metric as it was asked for. The fewer, the plainer.
    changes: tuple[str, ...]
    #: On textgauge's scale.
    score: float
    #: What `score` is multiplied by to be on the scale of the expected number.
    factor: float
    #: For a match, the share of nearby numbers that a variant at least as plain would match.
    chance: float | None = None

    @property
    def value(self) -> float:
        return self.score * self.factor


class SettingsSearch(Displayable):
    """The variants that give a published number, plainest first; or else the nearest ones."""

    def __init__(
        self,
        target: Target,
        system: str,
        matches: list[Candidate],
        nearest: list[Candidate],
        tried: int,
        warnings: list[str],
    ) -> None:
        self._target = target
        self.system = system
        self.matches = matches
        #: Empty if there is a match.
        self.nearest = nearest
        #: How many variants were scored, not counting scales.
        self.tried = tried
        self.warnings = warnings

    @property
    def verdict(self) -> str:
        """What the search shows, and how far it can be trusted."""
        number, tried = self._target.text, counted(self.tried, "variant")
        if not self.matches:
            return (
                f"No match for {number} among {tried}. Being near is no evidence: the outputs, the "
                "references or the test set may differ from the paper's."
            )
        first, *others = self.matches
        text = f"{first.spec}{''.join(f', {step}' for step in first.procedure)}"
        text = f"{number} is matched by {text}, out of {tried} tried."
        if others:
            equals = sum(len(other.changes) == len(first.changes) for other in others)
            plain = f"{equals} just as plain" if equals else "all less plain"
            text += (
                f" It is also matched by {counted(len(others), 'other')} ({plain}); the number "
                "alone cannot tell them apart."
            )
        if first.chance is not None and first.chance >= _DOUBTFUL:
            text += (
                f" This could be chance: variants as plain match {first.chance:.0%} of the numbers "
                "nearby. Confirm it with more digits or with another system's score."
            )
        return text

    def to_dict(self) -> dict[str, Any]:
        """What `textgauge explain --expected NUMBER --format json` prints."""

        def plain(found: Candidate) -> dict[str, Any]:
            lists = {"procedure": list(found.procedure), "changes": list(found.changes)}
            return asdict(found) | lists | {"value": found.value}

        return {
            "format": JSON_FORMAT,
            "warnings": list(self.warnings),
            "system": self.system,
            "expected": self._target.text,
            "tried": self.tried,
            "verdict": self.verdict,
            "matches": list(map(plain, self.matches)),
            "nearest": list(map(plain, self.nearest)),
        }

    def _screen_tables(self) -> Sequence[Table]:
        found = self.matches or self.nearest
        notes = self.verdict.replace(". ", ".\n").splitlines()
        if len(found) > _SHOWN:
            notes.append(f"The first {_SHOWN} are shown; JSON and CSV hold all.")
        if self.matches:
            notes.append("chance: the share of nearby numbers that a variant as plain would match.")
        notes.append(
            "To rerun one, give its spec to `textgauge score -m`, and follow its procedure."
        )
        return [self._table(found[:_SHOWN], notes)]

    def _data_table(self) -> Table:
        return self._table(self.matches or self.nearest, ())

    def _table(self, found: Sequence[Candidate], notes: Sequence[str]) -> Table:
        digits = self._target.decimals + 2
        last = Column("chance %", 2) if self.matches else Column("off by", digits)
        columns = [Column("spec"), Column("procedure"), Column("scale"), Column("value", digits)]
        rows: list[list[Cell]] = [
            [
                each.spec,
                "; ".join(each.procedure) or "usual",
                "as scored" if each.factor == 1 else f"score x {each.factor:g}",
                each.value,
                len(each.changes),
                each.value - self._target.value if each.chance is None else 100 * each.chance,
            ]
            for each in found
        ]
        relation = "Matches for" if self.matches else "Nearest to"
        title = f"{relation} {self._target.text} ({self.system})"
        return Table([*columns, Column("changes"), last], rows, title, notes)


def tables_of(search: SettingsSearch, purpose: Purpose) -> Sequence[Table]:
    return [search._data_table()] if purpose == "data" else search._screen_tables()
