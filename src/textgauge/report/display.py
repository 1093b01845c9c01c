"""The ways in which a result shows itself in Python: printed, in a notebook, or converted."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from textgauge.errors import import_extra
from textgauge.report import tables
from textgauge.results import Table


class Displayable(ABC):
    #: Whatever was cut, skipped, guessed or undefined.
    warnings: list[str]

    @abstractmethod
    def _screen_tables(self) -> Sequence[Table]: ...

    def _paper_tables(self) -> Sequence[Table]:
        return self._screen_tables()

    def _data_table(self) -> Table:
        return self._screen_tables()[0]

    def to_pandas(self) -> Any:
        """A DataFrame of unrounded values."""
        return frame_of(self._data_table())

    def to_markdown(self) -> str:
        return tables.as_markdown(self._paper_tables())

    def to_latex(self) -> str:
        """Tables for a document that loads booktabs."""
        return tables.as_latex(self._paper_tables())

    def __repr__(self) -> str:
        return tables.as_text(self._screen_tables()).rstrip()

    def _repr_html_(self) -> str:
        return tables.as_html(self._screen_tables(), self.warnings)


def frame_of(table: Table) -> Any:
    pandas = import_extra("pandas", extra="pandas", purpose="to_pandas")
    header, *rows = tables.flat_rows(table)
    return pandas.DataFrame(rows, columns=header)


def views_of(result: Displayable, format: str) -> Sequence[Table]:
    """The tables of a result that suit an output format."""
    if format in ("csv", "xlsx"):
        return [result._data_table()]
    return result._screen_tables() if format == "table" else result._paper_tables()
