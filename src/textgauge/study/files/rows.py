"""Collects the judgements that a layout finds, with what their rows say under every layout."""

from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import Any, cast

from textgauge.errors import InputError, counted, quoted
from textgauge.io import values
from textgauge.io.rating_fields import KINDS, exclusion_marks
from textgauge.io.rows import plain
from textgauge.study.files.columns import Columns
from textgauge.study.files.items import Outputs, build_items, descriptions, item_ids
from textgauge.study.judgements import Conduct, Exclusion, Judgement, Kind, Question, Ratings


class Rows:
    """A layout calls `add` for each judgement, and `ratings` then gives them all."""

    def __init__(self, columns: Columns) -> None:
        self.columns, self.records = columns, columns.records
        self.questions: dict[str, Question] = {}
        self.judgements: list[Judgement] = []
        roles = columns.roles
        self.systems = columns.in_role("system") if "system" in roles else None
        self._lone_system = PurePath(self.records.name).name.partition(".")[0] or "system"
        self.texts = columns.cells(roles.get("output"))
        self.sources = columns.cells(roles.get("source"))
        self._raters = columns.cells(roles.get("rater"))
        self.items = item_ids(columns)
        self._about = _circumstances(columns)
        self._marks = exclusion_marks(columns.labels(columns.take("excluded")))
        #: A layout that makes one judgement of several rows must leave the `skipped` ones out.
        self._excluded, self.skipped = self._exclusions()
        self._outputs: Outputs = {}
        self.described = descriptions(columns)

    def _exclusions(self) -> tuple[dict[str, str], set[int]]:
        """The raters whose every row is marked `excluded`, and the other rows that are."""
        rows = range(len(self.items) if self._marks else 0)
        kept = {None, *(self.rater(i) for i in rows if i not in self._marks)}
        skipped = {i for i in self._marks if self.rater(i) in kept}
        reasons = {str(self.rater(i)): why for i, why in self._marks.items() if i not in skipped}
        return reasons, skipped

    def warn(self, message: str) -> None:
        if message not in self.records.warnings:
            self.records.warnings.append(message)

    def system(self, row: int) -> tuple[str, ...]:
        if self.systems is None:
            return (self._lone_system,)
        if not self.systems[row] and self.kind(row) != "attention":
            raise InputError(f"{self.records.place(row)}: the system is empty. Name one.")
        return (self.systems[row],) if self.systems[row] else ()

    def kind(self, row: int) -> Kind:
        return cast(Kind, self._about[row]["kind"])

    def rater(self, row: int) -> str | None:
        return values.label(self._raters[row]) or None

    def raters_of(self, row: int, question: str, size: int) -> Sequence[str | None]:
        """Who gave a row's list of `size` answers. The row may name more or fewer raters."""
        named = self.columns.nested(self._raters[row], row)
        named = named.get(question) if isinstance(named, dict) else named
        if named in (None, "", []):
            by_place = self.columns.reading.same_raters
            return [f"rater{k + 1}" if by_place else None for k in range(size)]
        return [
            values.label(own) or None for own in (named if isinstance(named, list) else [named])
        ]

    def add(
        self,
        row: int,
        question: Question,
        systems: tuple[str, ...],
        rater: str | None,
        **answer: Any,
    ) -> None:
        # A row may name several raters, or other ones than its answers have.
        if row in self._marks and rater not in self._excluded:
            self.skipped.add(row)
        if row in self.skipped:
            return
        known = self.questions.setdefault(question.name, question)
        if known is not question and known != question:
            raise InputError(
                f"{self.records.place(row)}: {quoted(question.name)} has another protocol or scale "
                "than in earlier rows, so their answers do not compare. Name the two differently."
            )
        self.judgements.append(
            Judgement(
                item=self.items[row],
                systems=systems,
                question=question.name,
                rater=rater,
                **self._about[row],
                **answer,
            )
        )
        if self.kind(row) in ("ordinary", "repeat"):
            text = self.texts[row] if len(systems) == 1 else None
            for system in systems:
                self._outputs.setdefault((self.items[row], system), {}).setdefault(row, text)

    def show(self, row: int, outputs: Iterable[tuple[str, Any]]) -> None:
        """Note the texts of systems that were judged in this row."""
        for system, text in outputs:
            if row in self._outputs.get((self.items[row], system), ()):
                self._outputs[self.items[row], system][row] = text

    def ratings(self) -> Ratings:
        if self.skipped:
            self.warn(
                f"{self.records.name}: {counted(len(self.skipped), 'row')} marked as excluded, "
                f"such as {self.records.unit} {self.records.lines[min(self.skipped)]}, did not "
                "count."
            )
        items = build_items(self.columns, self._outputs, self.sources, self.described)
        raters = {judgement.rater for judgement in self.judgements}
        exclusions = (Exclusion(rater=rater, reason=why) for rater, why in self._excluded.items())
        return Ratings(
            name=self.records.name,
            questions=self.questions,
            items=items,
            judgements=tuple(self.judgements),
            exclusions=tuple(own for own in exclusions if own.rater in raters),
            conduct=Conduct(study_id=self.columns.in_role("study")[0]),
            warnings=tuple(self.records.warnings),
        )


def _circumstances(columns: Columns) -> list[dict[str, Any]]:
    """For each row, the fields of a `Judgement` that say why and when it was made."""
    timed = columns.roles.get("seconds")
    checked = columns.take("passed") if "kind" in columns.roles else None
    cells = zip(
        columns.in_role("kind"),
        columns.cells(timed),
        columns.cells(checked),
        columns.labels(columns.take("timestamp")),
        columns.labels(columns.take("comment", "comments")),
        strict=True,
    )
    found = []
    for i, (kind, seconds, passed, time, comment) in enumerate(cells):
        if plain(kind) not in KINDS:
            raise InputError(
                f"{columns.records.place(i)}: {quoted(kind)} is no kind of judgement. Write "
                "ordinary, attention, degraded or repeat, or give --field kind=."
            )
        passed = columns.number(passed, i, checked) if checked else None
        found.append(
            {
                "kind": KINDS[plain(kind)],
                "seconds": columns.number(seconds, i, timed) if timed else None,
                "passed": None if passed is None else bool(passed),
                "time": time or None,
                "comment": comment,
            }
        )
    return found
