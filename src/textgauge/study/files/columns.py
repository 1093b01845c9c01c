"""Which field of a file of ratings holds what."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Final

from textgauge.errors import InputError, quoted
from textgauge.io import values
from textgauge.io.rating_cells import Cells, is_nested, is_numeric
from textgauge.io.rating_fields import ROLES, TREATMENTS, is_blank, names_kinds, names_ratings
from textgauge.io.rows import Records, plain

#: What the columns of numbers in a wide table can stand for.
ACROSS: Final = ("ratings", "raters", "systems")
#: The parts of a pattern for the columns' names, and the role of each.
PLACEHOLDERS: Final = {"item": "item", "system": "system", "rater": "rater", "rating": "question"}

_OF_SYSTEMS: Final = re.compile("sys|model|winner|better|chosen|prefer|choice|best")
#: Numbers that HUSE reads beside the ratings. The last of each is in its authors' file.
LOGPROB: Final = ("logprob", "logprobability", "totallogprob", "loglikelihood", "modelprobability")
LENGTH: Final = ("length", "words", "lengthofutterance")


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


class Columns(Cells):
    """A file's records, with the fields that have been given a meaning so far."""

    points_flag = "--labels"

    def __init__(self, records: Records, reading: Reading) -> None:
        super().__init__(records, reading.labels)
        self.reading = reading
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
        if is_blank(self.records, name):
            return False
        if role == "system" and plain(name) in TREATMENTS:
            others = any(_OF_SYSTEMS.search(plain(own)) for own in self.records.fields)
            return not others and self.reading.across != "systems"
        if role == "question":
            return names_ratings(self.records, name) and not self._is_worded_value(name)
        if role == "kind":
            return names_kinds(self.records, name)
        if role == "seconds":
            return is_numeric(self.records, name)
        if role in ("output", "source", "references"):
            return not is_numeric(self.records, name)
        return role != "value" or not any(map(is_nested, self.records.column(name)))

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

    def admits(self, digits: str, number: float) -> bool:
        """Sums of squares must not overflow, and 1_2 is more likely two answers than twelve."""
        return "_" not in digits and abs(number) < 1e100
