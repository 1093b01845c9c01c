"""The rows of a file of records, whatever its format."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any

from textgauge.errors import InputError, listed, nearest, quoted
from textgauge.spool import Spooled, columns_of, like

#: The one field of a row that its file gives as a bare text or list.
BARE = "text"

_FIELDS_A_PASS = 128


def plain(name: str) -> str:
    """A field's name without letter case, spaces or punctuation.

    >>> plain(" Image_ID"), plain("'Ref 1'")
    ('imageid', 'ref1')
    """
    return "".join(filter(str.isalnum, name)).casefold()


@dataclass(eq=False)
class Records:
    """`rows[i]` maps field names to values. Cells of CSV, TSV and xlsx are always strings."""

    name: str
    rows: Sequence[dict[str, Any]]
    #: Where each row starts, counted in `unit`: lines, rows of a sheet, or records of a document.
    lines: Sequence[int]
    unit: str = "line"
    #: The field that the format itself identifies a segment by.
    key: str | None = None
    #: Whether the rows are cells under a header.
    tabular: bool = False
    warnings: list[str] = field(default_factory=list)

    @cached_property
    def fields(self) -> list[str]:
        return list(dict.fromkeys(chain.from_iterable(self.rows)))

    def place(self, row: int) -> str:
        return f"{self.name}, {self.unit} {self.lines[row]}"

    def column(self, name: str) -> Sequence[Any]:
        """A field's values, with None where a row lacks it. Dots lead into nested objects."""
        if name not in self.fields:
            values: Sequence[Any] = self.rows
            for step in name.split("."):
                values = like(
                    values, (v.get(step) if isinstance(v, dict) else None for v in values)
                )
            return values
        if not isinstance(self.rows, Spooled):
            return [row.get(name) for row in self.rows]
        if name not in self._spooled:
            # A pass for each field would take time with the square of their number.
            start = self.fields.index(name) // _FIELDS_A_PASS * _FIELDS_A_PASS
            self._spooled.update(columns_of(self.rows, self.fields[start : start + _FIELDS_A_PASS]))
        return self._spooled[name]

    @cached_property
    def _spooled(self) -> dict[str, Sequence[Any]]:
        """Columns that took a pass over the disk to find."""
        return {}

    def find(self, name: str) -> str | None:
        """The field of this name, in any letter case and with any punctuation."""
        if name in self.fields or ("." in name and any(self.column(name))):
            return name
        found = self.among([plain(name)]) if plain(name) else []
        if len(found) > 1:
            raise InputError(
                f"{self.name} has the fields {listed([quoted(own) for own in found])}. "
                f"Spell {quoted(name)} like the one you mean."
            )
        return found[0] if found else None

    def require(self, name: str, flag: str) -> str:
        if (found := self.find(name)) is None:
            raise InputError(
                f"{self.name} has no field {quoted(name)} for {flag}. {self.contents()}"
                + nearest(name, self.fields)
            )
        return found

    def among(self, names: Iterable[str]) -> list[str]:
        """The fields that have these plain names, in the order of the names."""
        own = {field: plain(field) for field in self.fields}
        return [field for name in names for field in own if own[field] == name]

    def contents(self) -> str:
        """A sentence that lists the fields."""
        lead = "Its header has" if self.tabular else "Its fields are"
        return f"{lead} {listed([quoted(name, 30) for name in self.fields], 12)}."


def selected(records: Records, rows: Sequence[int]) -> Records:
    return replace(
        records,
        rows=[records.rows[i] for i in rows],
        lines=[records.lines[i] for i in rows],
        warnings=list(records.warnings),
    )


def numbered(name: str, rows: list[dict[str, Any]], key: str | None = None) -> Records:
    """Records that are cited by their number, since a document's lines say little."""
    return Records(name, rows, range(1, len(rows) + 1), "record", key)
