"""What every layout says in each row: the item, the rater, the texts, and how it was judged."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath
from typing import Any, Final

from textgauge.errors import InputError, counted, listed, quoted
from textgauge.io import values, vocabulary
from textgauge.io.json_records import json_values
from textgauge.io.ratings import MISSING
from textgauge.io.rows import plain
from textgauge.io.tables import read_table
from textgauge.study.files.columns import KINDS, Columns
from textgauge.study.judgements import Conduct, Exclusion, Item, Judgement, Question, Ratings
from textgauge.validation import as_numbers

_MARKED: Final = ("true", "yes", "1")
_UNMARKED: Final = (*MISSING, "false", "no", "0")


class Rows:
    """Collects the judgements that a layout finds in the rows, and then builds `Ratings`."""

    def __init__(self, columns: Columns) -> None:
        self.columns, self.records = columns, columns.records
        self.warnings = self.records.warnings
        self.questions: dict[str, Question] = {}
        self.judgements: list[Judgement] = []
        roles = columns.roles
        stem = PurePath(self.records.name).name.partition(".")[0] or "system"
        self.systems = columns.labels(roles.get("system")) if "system" in roles else None
        self.lone_system = stem
        self.texts = columns.cells(roles.get("output"))
        self.sources = columns.cells(roles.get("source"))
        self.documents = columns.labels(roles.get("document"))
        self.raters = columns.cells(roles.get("rater"))
        self.items = self._items()
        self._about = self._circumstances()
        self._excluded, self._skipped = self._exclusions()
        #: By item and system: its rows, and its text if the layout found one.
        self._outputs: dict[tuple[str, str], dict[int, str | None]] = {}
        self.shared = self._shared()

    def _items(self) -> list[str]:
        columns, name = self.columns, self.records.name
        if field := columns.roles.get("item"):
            ids = columns.required(field)
            placed = list(zip(self.documents, ids, strict=True))
            if all(self.documents) and len(set(placed)) > len(set(ids)):
                return [f"{document}/{key}" for document, key in placed]  # they start again in each
            return ids
        seen: dict[object, int] = {}
        for role in ("source", "document", "references", "output"):
            if all(keys := columns.labels(field := columns.roles.get(role))):
                self.warnings.append(
                    f"{name} has no 'id' field, so rows with the same {quoted(field)} were taken "
                    "to be about one item. --field item=NAME names the field that says so."
                )
                return [str(seen.setdefault(key, len(seen) + 1)) for key in keys]
        self.warnings.append(
            f"{name} has no 'id' field, so the rows of each system and rater were taken to list "
            "the items in one order. --field item=NAME names the field that identifies them."
        )
        owners = (columns.labels(columns.roles.get(r)) for r in ("system", "rater", "question"))
        found = []
        for owner in zip(*owners, strict=True):
            seen[owner] = seen.get(owner, 0) + 1
            found.append(str(seen[owner]))
        return found

    def _circumstances(self) -> list[dict[str, Any]]:
        columns, found = self.columns, []
        timed = columns.roles.get("seconds")
        checked = columns.take("passed") if "kind" in columns.roles else None
        cells = zip(
            columns.labels(columns.roles.get("kind")),
            columns.cells(timed),
            columns.cells(checked),
            columns.labels(columns.take("timestamp")),
            columns.labels(columns.take("comment", "comments")),
            strict=True,
        )
        for i, (kind, seconds, passed, time, comment) in enumerate(cells):
            if plain(kind) not in KINDS:
                raise InputError(
                    f"{self.records.place(i)}: {quoted(kind)} is no kind of judgement. Write "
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

    def _exclusions(self) -> tuple[dict[str, str], set[int]]:
        """The raters whose every row is marked `excluded`, and the other rows that are."""
        marks = self.columns.labels(self.columns.take("excluded"))
        marked = {i for i, mark in enumerate(marks) if mark.casefold() not in _UNMARKED}
        kept = {None, *(self.rater(i) for i in range(len(marks)) if marked and i not in marked)}
        if skipped := {i for i in marked if self.rater(i) in kept}:
            self.warnings.append(
                f"{self.records.name}: {counted(len(skipped), 'row')} marked as excluded, such as "
                f"{self.records.unit} {self.records.lines[min(skipped)]}, did not count."
            )
        reasons = {str(self.rater(i)): marks[i] for i in sorted(marked - skipped)}
        return {r: "" if why.casefold() in _MARKED else why for r, why in reasons.items()}, skipped

    def _shared(self) -> dict[str, Sequence[Any]]:
        """The columns that describe an item. One that cannot be read stays an ordinary field."""
        records, usual = self.records, vocabulary.ROLES

        def tables(_: object, field: str) -> list[Any]:
            cells = enumerate(records.column(field))
            return [read_table(cell, records.place(i)) if cell else () for i, cell in cells]

        def weights(_: object, field: str) -> list[Any]:
            return list(values.number_lists(records, field, as_numbers))

        readers: dict[str, Callable[..., Sequence[Any]]] = {
            "references": values.text_lists,
            "table": tables,
            "context": values.text_lists,
            "units": values.text_lists,
            "unit_weights": weights,
        }
        found: dict[str, Sequence[Any]] = {}
        for role, read in readers.items():
            field = self.columns.roles.get(role) or self.columns.take(*usual.get(role, ()))
            if field:
                self.columns.used.discard(field)
                with suppress(InputError):
                    found[role] = [tuple(v for v in own if v != "") for own in read(records, field)]
                    self.columns.used.add(field)
        return found

    def nested(self, cell: Any, row: int) -> Any:
        """A list or an object, even if a cell holds it as JSON."""
        if isinstance(cell, str) and cell.lstrip().startswith(("[", "{")):
            if "'" in cell and '"' not in cell:  # as pandas writes it
                cell = cell.replace("'", '"')
            if '"' not in cell:
                cell = cell.replace("None", "null").replace("nan", "null")
            return next(json_values(cell, self.records.place(row)))[1]
        return cell

    def system(self, row: int) -> tuple[str, ...]:
        if self.systems is None:
            return (self.lone_system,)
        if not self.systems[row] and self._about[row]["kind"] != "attention":
            raise InputError(f"{self.records.place(row)}: the system is empty. Name one.")
        return (self.systems[row],) if self.systems[row] else ()

    def rater(self, row: int) -> str | None:
        return values.label(self.raters[row]) or None

    def add(
        self,
        row: int,
        question: Question,
        systems: tuple[str, ...],
        rater: str | None,
        **answer: Any,
    ) -> None:
        if row in self._skipped:
            return
        known = self.questions.setdefault(question.name, question)
        if known is not question and known != question:
            raise InputError(
                f"{self.records.place(row)}: {quoted(question.name)} has another protocol or scale "
                "than in earlier rows, so their answers do not compare. Name the two differently."
            )
        about = self._about[row]
        self.judgements.append(
            Judgement(
                item=self.items[row],
                systems=systems,
                question=question.name,
                rater=rater,
                **about,
                **answer,
            )
        )
        if about["kind"] in ("ordinary", "repeat"):
            text = self.texts[row] if len(systems) == 1 else None
            for system in systems:
                self._outputs.setdefault((self.items[row], system), {}).setdefault(row, text)

    def show(self, row: int, outputs: Iterable[tuple[str, Any]]) -> None:
        """Note the texts of systems that were judged in this row."""
        for system, text in outputs:
            if row in self._outputs.get((self.items[row], system), ()):
                self._outputs[self.items[row], system][row] = text

    def ratings(self) -> Ratings:
        free = [f for f in self.records.fields if f not in self.columns.used and plain(f)]
        # Those that group the items stay, so that --by and --item still find them in an export.
        free += [f for f in [self.columns.roles.get("document")] if f and plain(f).endswith("id")]
        first: dict[str, int] = {}
        outputs: dict[str, dict[str, str]] = {}
        fields: dict[str, dict[str, Mapping[str, Any]]] = {}
        unlike = []
        for (item, system), rows in self._outputs.items():
            row, head = next(iter(rows)), first.setdefault(item, next(iter(rows)))
            if texts := [text for text in rows.values() if isinstance(text, str)]:
                outputs.setdefault(item, {})[system] = max(texts, key=bool)
                if len({"".join(text.split()) for text in texts if text}) > 1:
                    unlike.append(f"{system} in item {quoted(item)}")
            cells = [self.records.rows[i] for i in rows]
            own = {
                field: cells[0][field]
                for field in free
                if field in cells[0] and all(c.get(field) == cells[0][field] for c in cells[1:])
            }
            own |= {k: _as_json(v[row]) for k, v in self.shared.items() if v[row] != v[head]}
            if self.sources[row] != self.sources[head]:
                own["source"] = self.sources[row]
            if own:
                fields.setdefault(item, {})[system] = own
        if unlike:
            self.warnings.append(
                f"{self.records.name}: the rows of {counted(len(unlike), 'output')} hold different "
                f"texts ({listed(unlike, 3)}), but were taken to rate the same one. --field "
                "item=NAME names another field for the item."
            )
        items = {
            item: Item(
                id=item,
                outputs=outputs.get(item, {}),
                source=self.sources[row] if isinstance(self.sources[row], str) else None,
                document=self.documents[row] or None,
                fields=fields.get(item, {}),
                **{role: column[row] for role, column in self.shared.items()},
            )
            for item, row in first.items()
        }
        if plain(self.columns.roles.get("item", "")).startswith("line"):
            items = {k: replace(v, line=int(k)) if k.isdecimal() else v for k, v in items.items()}
        study = self.columns.labels(self.columns.roles.get("study"))[0]
        return Ratings(
            name=self.records.name,
            questions=self.questions,
            items=items,
            judgements=tuple(self.judgements),
            exclusions=tuple(Exclusion(rater=r, reason=why) for r, why in self._excluded.items()),
            conduct=Conduct(study_id=study),
            warnings=tuple(self.warnings),
        )


def _as_json(value: object) -> Any:
    return json.loads(json.dumps(value))
