"""Which field of a file of ratings holds what."""

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Final

from textgauge.errors import InputError, listed, quoted
from textgauge.io import ratings as sheets
from textgauge.io import values, vocabulary
from textgauge.io.numbers import GAPS
from textgauge.io.rows import Records, plain

#: What the columns of numbers in a wide table can stand for.
ACROSS: Final = ("ratings", "raters", "systems")
#: The parts of a pattern for the columns' names, and the role of each.
PLACEHOLDERS: Final = {"item": "item", "system": "system", "rater": "rater", "rating": "question"}

PERSON: Final = "rater|annotator|worker|judge|evaluator|participant|coder|reviewer|assessor|user"
_RATERS: Final = [who + end for who in PERSON.split("|") for end in ("", "id", "name", "s", "ids")]
_ITEMS: Final = "globalsegid sid mrid sentid sentenceid questionid promptid inputid taskid example"
#: These name the system only in a file in which nothing else might.
_TREATMENTS: Final = ("method", "condition")
_OF_SYSTEMS: Final = re.compile("sys|model|winner|better|chosen|prefer|choice|best")
_SECONDS: Final = "seconds duration durationseconds timetaken timespent worktimeinseconds elapsed"

#: For each role that `--field` takes, its usual names; the first that a file has is used.
ROLES: Final[dict[str, Sequence[str]]] = {
    "system": (*sheets.SYSTEM, "submissionid", *_TREATMENTS),
    "item": (*sheets.SEGMENT, *_ITEMS.split()),
    "rater": (
        *_RATERS,
        "prolificpid",
        "subjectid",
        "respondent",
        "respondentid",
        "emailaddress",
    ),
    "question": sheets.NAME,
    "value": (*sheets.VALUE, "judgement", "judgment"),
    "kind": sheets.KIND,
    "seconds": _SECONDS.split(),
    "document": (*vocabulary.ROLES["document"], "contextid", "imageid"),
    "output": (*vocabulary.HYPOTHESIS[0], *vocabulary.HYPOTHESIS[1], *vocabulary.HYPOTHESIS[2]),
    "source": vocabulary.ROLES["source"],
    "references": ("references", "reference", "refs", "ref"),
    "study": ("study", "studyid", "campaign", "campaignid"),
}
#: Numbers that HUSE reads beside the ratings. The last of each is in its authors' file.
LOGPROB: Final = ("logprob", "logprobability", "totallogprob", "loglikelihood", "modelprobability")
LENGTH: Final = ("length", "words", "lengthofutterance")
TRUTHS: Final = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
MISSING: Final = (*GAPS, "#n/a", "<na>", "-")
_ID: Final = re.compile(r".*([\W_](id|ID|Id)|[a-z](Id|ID))|(?i:input)\..*")
_THOUSANDS: Final = re.compile(r"-?[1-9]\d{0,2},\d{3}")
#: A point of a scale with its caption: 5 - Very good, 1 (Poor), Excellent (5).
_CAPTIONED: Final = re.compile(r"(-?\d+)\s*[-–—=:.()]\s*[^\W\d]\D*|[^\W\d]\D*\((-?\d+)\)")


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What a user says about files made elsewhere."""

    #: A field for any of `ROLES`; an empty name turns one off.
    fields: Mapping[str, str] = field(default_factory=dict)
    #: One of `ACROSS`, or a pattern for the names of the columns.
    across: str | None = None
    #: Words that stand for 1, 2, 3 and so on.
    labels: tuple[str, ...] = ()
    #: Whether the nth number of every list is from the same rater.
    same_raters: bool = False
    encoding: str | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        if unknown := [role for role in self.fields if role not in ROLES]:
            raise InputError(f"--field has no role {quoted(unknown[0])}, only {', '.join(ROLES)}.")
        parts = re.findall(r"\{(.*?)\}", self.pattern or "")
        if self.pattern is not None and not 0 < len(parts) == len(PLACEHOLDERS.keys() & parts):
            raise InputError(
                f"--columns is {quoted(self.across)}. Give {', '.join(ACROSS)}, or a pattern such "
                "as 'Q{item}_{system}', with any of {item}, {system}, {rater} and {rating} once."
            )

    @property
    def pattern(self) -> str | None:
        return None if self.across in ACROSS else self.across


def identifies(field: str) -> bool:
    """Whether its numbers are ids, or the inputs of a Mechanical Turk task."""
    name = plain(field)
    return not name or bool(_ID.fullmatch(field) or sheets.BOOKKEEPING.fullmatch(name))


class Columns:
    """A file's records, with the fields that have been given a meaning so far."""

    def __init__(self, records: Records, reading: Reading) -> None:
        self.records, self.reading = records, reading
        self.roles = {
            role: records.require(name, f"--field {role}=")
            for role, name in reading.fields.items()
            if name
        }
        self.used = set(self.roles.values())
        for role, names in ROLES.items():
            usual = (f for f in records.among(names) if f not in self.used and self._suits(role, f))
            if role not in reading.fields and (found := next(usual, None)):
                self.roles[role] = found
                self.used.add(found)
        if "item" in self.roles and "item" not in reading.fields:
            self._prefer_shared_item()
        self._points = {label.casefold(): k for k, label in enumerate(reading.labels, start=1)}
        self._commas: bool | None = None

    def _prefer_shared_item(self) -> None:
        """An `id` may only number the rows, beside a field that rows about one input share."""
        size, first = len(self.records.rows), self.roles["item"]
        if len(set(self.labels(first))) < size or self.records.among(["ratings"]):
            return
        who = self.combined("system", "rater", "question", "kind")
        for name in self.records.among(ROLES["item"]):
            ids = self.labels(name)
            if name in self.used or not all(ids) or len(set(ids)) == size:
                continue
            if len(set(zip(ids, who, strict=True))) > 0.9 * size:  # a few may be repeats
                self.roles["item"] = name
                self.used.add(name)
            else:
                self.records.warnings.append(
                    f"{self.records.name}: each row was taken to be an item, by its "
                    f"{quoted(first)}. If rows that share {quoted(name)} are about one input, give "
                    f"--field item={name}."
                )
            return

    def _suits(self, role: str, name: str) -> bool:
        column = self.records.column(name)
        if all(cell in (None, "") for cell in column):
            return False
        if role == "system" and plain(name) in _TREATMENTS:
            others = any(_OF_SYSTEMS.search(plain(own)) for own in self.records.fields)
            return not others and self.reading.across != "systems"
        if role == "question":
            return sheets.names_ratings(self.records, name) and not self._is_worded_value(name)
        if role == "kind":
            return sheets.names_kinds(self.records, name)
        if role == "seconds":
            return sheets.is_numeric(self.records, name)
        if role in ("output", "source", "references"):
            return not sheets.is_numeric(self.records, name)
        return role != "value" or not any(map(sheets.is_nested, column))

    def _is_worded_value(self, name: str) -> bool:
        """A field called `rating` names the question only beside a `value` or a `score`."""
        return plain(name) == "rating" and not self.records.among(("value", "score"))

    def take(self, *names: str) -> str | None:
        """The first free field with one of these plain names, which is then no longer free."""
        found = next((f for f in self.records.among(names) if f not in self.used), None)
        self.used.update(filter(None, [found]))
        return found

    def cells(self, name: str | None) -> Sequence[Any]:
        return self.records.column(name) if name else [None] * len(self.records.rows)

    def labels(self, name: str | None) -> list[str]:
        """Empty where there is none. pandas writes 7 as 7.0 in a column with gaps."""
        found = map(values.label, self.cells(name))
        return [text[:-2] if re.fullmatch(r"\d+\.0", text) else text for text in found]

    def in_role(self, role: str) -> list[str]:
        """The labels of the field that has this role; all empty if none has."""
        return self.labels(self.roles.get(role))

    def combined(self, *roles: str) -> list[tuple[str, ...]]:
        """Each row's labels in these roles."""
        return list(zip(*map(self.in_role, roles), strict=True))

    def required(self, name: str) -> list[str]:
        values.labels(self.records, name)
        return self.labels(name)

    def number(self, cell: Any, row: int, name: str) -> float | None:
        """None for a gap."""
        if type(cell) in (int, float) and abs(cell) < 1e100:
            return float(cell)
        text = values.label(cell).casefold()
        if text in self._points:
            return self._points[text]
        if text in MISSING or text in TRUTHS:
            return TRUTHS.get(text)
        digits = unicodedata.normalize("NFKC", text).replace("−", "-")
        if captioned := _CAPTIONED.fullmatch(digits):
            digits = captioned[1] or captioned[2]
        elif re.fullmatch(r"-?\d+,\d+", digits):
            if _THOUSANDS.fullmatch(digits) and not self._has_decimal_commas():
                raise InputError(
                    f"{self.records.place(row)}: {quoted(cell)} in {quoted(name)} may have a "
                    "decimal comma or one for thousands. Write a point for it, or take it out."
                )
            digits = digits.replace(",", ".")
        with suppress(ValueError):
            if "_" not in text and math.fabs(number := float(digits)) < 1e100:
                return number
        known = f"among {listed(self.reading.labels, 12)}" if self._points else "a finite number"
        raise InputError(
            f"{self.records.place(row)}: {quoted(cell)} in {quoted(name)} is not {known}. Mend it "
            "or leave a gap. If ratings are words, list them from worst to best with --labels."
        )

    def _has_decimal_commas(self) -> bool:
        """Whether some cell's comma can be nothing else."""
        if self._commas is None:
            cells = (values.label(cell) for row in self.records.rows for cell in row.values())
            commas = (cell for cell in cells if re.fullmatch(r"-?\d+,\d+", cell))
            self._commas = not all(map(_THOUSANDS.fullmatch, commas))
        return self._commas

    def holds_ratings(self, name: str) -> bool:
        cells = (c for cell in self.cells(name) for c in sheets.raters_in(cell))
        words = [text for c in cells if (text := values.label(c).casefold()) not in MISSING]
        worded = (w in self._points or w in TRUTHS or _CAPTIONED.fullmatch(w) for w in words)
        counts = (bool(own) or word.isdecimal() for word, own in zip(words, worded, strict=True))
        return 2 * sum(counts) > len(words) or sheets.is_numeric(self.records, name)
