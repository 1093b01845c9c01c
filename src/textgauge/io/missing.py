"""The words that R, pandas and spreadsheets write in a cell that has no value."""

from collections.abc import Sequence
from typing import Final

from textgauge.errors import counted, listed, quoted
from textgauge.io.rows import Records
from textgauge.spool import like

_MARKS: Final = {"NA", "N/A", "n/a", "#N/A", "<NA>", "nan", "NaN", "None", "null", "NULL"}


def without_missing(groups: Sequence[Sequence[str]], records: Records) -> Sequence[Sequence[str]]:
    """Drop a mark beside a real reference: it is so short that it cancels a brevity penalty."""
    if not records.tabular:
        return groups
    alone: list[str] = []
    dropped: list[str] = []

    def present(group: Sequence[str]) -> Sequence[str]:
        if marks := [text for text in group if text.strip() in _MARKS]:
            if real := [text for text in group if text.strip() and text not in marks]:
                dropped.extend(marks)
                return real
            alone.append(marks[0])
        return group

    kept = like(groups, map(present, groups))
    if dropped:
        records.warnings.append(
            f"{records.name} has {_cells(dropped)} beside a real reference. Such cells were "
            "ignored, as absent references."
        )
    note_missing(alone, records, "only reference")
    return kept


def note_missing(texts: Sequence[str], records: Records, what: str) -> None:
    if records.tabular and (marks := [text for text in texts if text.strip() in _MARKS]):
        records.warnings.append(
            f"{records.name} has {_cells(marks)} as a segment's {what}. Such cells were scored as "
            "text: if they stand for missing values, mend the data."
        )


def _cells(marks: Sequence[str]) -> str:
    return f"{listed([quoted(m) for m in dict.fromkeys(marks)])} in {counted(len(marks), 'cell')}"
