"""What a cell of ratings holds: a number in any notation, a gap, or the entries of several raters.

Every reader of ratings goes through here, so that a cell means the same to every command.
"""

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, starmap
from typing import Any, ClassVar, Final

from textgauge.errors import InputError, listed, quoted
from textgauge.io import values
from textgauge.io.json_records import json_values
from textgauge.io.numbers import GAPS, is_number
from textgauge.io.rows import Records, plain
from textgauge.spool import like

#: Words for someone who rates, as a pattern.
PERSON: Final = "rater|annotator|worker|judge|evaluator|participant|coder|reviewer|assessor|user"
#: Fields of nested ratings, and the prefix of their names. The last two are SummEval's.
NESTED: Final = {"ratings": "", "expertannotations": "", "turkerannotations": "crowd_"}
TRUTHS: Final = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
MISSING: Final = (*GAPS, "#n/a", "<na>", "-")
_WITH_COMMA: Final = re.compile(r"-?\d+,\d+")
_THOUSANDS: Final = re.compile(r"-?[1-9]\d{0,2},\d{3}")
#: A point of a scale with its caption: 5 - Very good, 1 (Poor), Excellent (5).
_CAPTIONED: Final = re.compile(r"(-?\d+)\s*[-–—=:.()]\s*[^\W\d]\D*|[^\W\d]\D*\((-?\d+)\)")


class ByRater(tuple[tuple[Any, Any], ...]):
    """Each rater's name and entry. Unlike a dict's keys, a name may be missing or come twice."""


class Cells:
    """Reads the cells of one file. `points` are words that stand for 1, 2, 3 and so on."""

    #: Where a user lists such words.
    points_flag: ClassVar[str] = "`textgauge study import --labels`"

    def __init__(self, records: Records, points: Sequence[str] = ()) -> None:
        self.records, self._words = records, points
        self._points = {word.casefold(): k for k, word in enumerate(points, start=1)}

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
        elif _WITH_COMMA.fullmatch(digits):
            if _THOUSANDS.fullmatch(digits) and not self._has_decimal_commas:
                raise InputError(
                    f"{self.records.place(row)}: {quoted(cell)} in {quoted(name)} may have a "
                    "decimal comma or one for thousands. Write a point for it, or take it out."
                )
            digits = digits.replace(",", ".")
        with suppress(ValueError):
            if self.admits(digits, number := float(digits)):
                return number
        known = f"among {listed(self._words, 12)}" if self._points else "a finite number"
        raise InputError(
            f"{self.records.place(row)}: {quoted(cell)} in {quoted(name)} is not {known}. Mend it "
            "or leave a gap. If ratings are words, list them from worst to best with "
            f"{self.points_flag}."
        )

    def admits(self, digits: str, number: float) -> bool:
        """Whether what Python takes for a number is one here."""
        return math.isfinite(number)

    @cached_property
    def _has_decimal_commas(self) -> bool:
        """Whether some cell's comma can be nothing else."""
        cells = (values.label(cell) for row in self.records.rows for cell in row.values())
        return not all(map(_THOUSANDS.fullmatch, filter(_WITH_COMMA.fullmatch, cells)))

    def holds_ratings(self, name: str) -> bool:
        cells = (c for cell in self.records.column(name) for c in raters_in(cell))
        words = [text for c in cells if (text := values.label(c).casefold()) not in MISSING]
        worded = (w in self._points or w in TRUTHS or _CAPTIONED.fullmatch(w) for w in words)
        counts = (bool(own) or word.isdecimal() for word, own in zip(words, worded, strict=True))
        return 2 * sum(counts) > len(words) or is_numeric(self.records, name)

    def check_one_scale(self, name: str, words: Mapping[str, int]) -> None:
        """Among the points of a scale, `no` is no 0, and among its words `none` is no gap.

        `words` are the entries of one rating in lower case, each with a row that has it.
        """
        numbers = {self.number(word, row, name) for word, row in words.items()}
        worded = not self._points.keys().isdisjoint(words)
        for word, row in words.items():
            stray = (word in TRUTHS and numbers - {0, 1, None}) or (
                worded and word in (*TRUTHS, "none")
            )
            if stray and word not in self._points:
                raise InputError(
                    f"{self.records.place(row)}: {quoted(word)} is not on the scale of the other "
                    f"ratings of {quoted(name)}. Mend it, leave a gap, or give its place with "
                    f"{self.points_flag}."
                )

    def nested(self, cell: Any, row: int) -> Any:
        """A list or an object, even if a cell holds it as JSON."""
        if isinstance(cell, str) and cell.lstrip().startswith(("[", "{")):
            if "'" in cell and '"' not in cell:  # as pandas writes it
                cell = cell.replace("'", '"')
            if '"' not in cell:
                cell = cell.replace("None", "null").replace("nan", "null")
            return next(json_values(cell, self.records.place(row)))[1]
        return cell

    def numbers(self, field: str) -> dict[str, Sequence[tuple[float, ...]]]:
        """By name, each row's numbers, whoever gave them."""
        # For each name, a row with a truth in words, and one with a number that no truth can be.
        telling: dict[str, dict[bool, tuple[str, int]]] = {}

        def read(row: int, cell: Any) -> dict[str, tuple[float, ...]]:
            found: dict[str, list[float]] = {}
            for name, own in by_name(self.nested(cell, row), field).items():
                for entry in _flat(own):
                    if (number := self.number(entry, row, name)) is None:
                        continue
                    found.setdefault(name, []).append(number)
                    word = entry.strip().casefold() if isinstance(entry, str) else ""
                    if word in TRUTHS or number not in (0, 1):
                        seen = telling.setdefault(name, {})
                        if (word in TRUTHS) not in seen:
                            seen[word in TRUTHS] = word or str(number), row
            return {name: tuple(own) for name, own in found.items()}

        rows = like(self.records.rows, starmap(read, enumerate(self.records.column(field))))
        for name, seen in telling.items():
            self.check_one_scale(name, dict(seen.values()))
        names = dict.fromkeys(chain.from_iterable(rows))
        return {name: like(rows, (row.get(name, ()) for row in rows)) for name in names}


def by_name(cell: Any, default: str) -> dict[str, Any]:
    """From an object of ratings, or a list with one such object for each rater."""
    if not isinstance(cell, list):
        return cell if isinstance(cell, dict) else {default: cell}
    raters = [own if isinstance(own, dict) else {default: own} for own in cell]
    names = dict.fromkeys(name for own in raters for name in own)
    who = next((n for n in names if re.fullmatch(f"({PERSON})(id)?", plain(n))), None)
    if who not in (None, default) and len(names) > 1:
        rest = (name for name in names if name != who)
        return {n: ByRater((own.get(who), own.get(n)) for own in raters) for n in rest}
    return {name: [own.get(name) for own in raters] for name in names}


def _flat(held: Any) -> Iterator[Any]:
    """The entries of one rating. A rater may have given several."""
    if isinstance(held, ByRater | dict):
        held = [entry for _, entry in (held.items() if isinstance(held, dict) else held)]
    for own in held if isinstance(held, list) else [held]:
        yield from own if isinstance(own, list) else [own]


def is_nested(cell: Any) -> bool:
    """Whether it is an object, or a list of them, even if written out."""
    first = cell[0] if isinstance(cell, list) and cell else cell
    return isinstance(first, dict) or (isinstance(first, str) and first.startswith(("{", "[{")))


def raters_in(cell: Any) -> list[Any]:
    """The entries of a list, even one written out as "[4, 5]"; any other value stands alone."""
    if isinstance(cell, str) and cell.startswith("[") and cell.endswith("]"):
        return [entry.strip() for entry in cell[1:-1].split(",")]
    return cell if isinstance(cell, list) else [cell]


def is_numeric(records: Records, field: str) -> bool:
    """Whether a field is meant to hold numbers, so that any other value in it is a fault."""
    cells = [cell for value in records.column(field) for cell in raters_in(value)]
    cells = [cell for cell in cells if values.label(cell).lower() not in GAPS]
    numbers = sum(is_number(c) or bool(_WITH_COMMA.fullmatch(str(c))) for c in cells)
    return bool(cells) and 2 * numbers >= len(cells)


def unescape(records: Records) -> None:
    """Take off the apostrophe that keeps a spreadsheet from running a text as a formula."""
    for row in records.rows if records.tabular else ():
        for field, cell in row.items():
            if cell and cell[0] == "'" and re.match(r"'(\s*[=+\-@]|[\t\r])", cell):
                row[field] = cell[1:]
