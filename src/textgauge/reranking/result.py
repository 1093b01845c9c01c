"""What `rerank` returns, and its forms as JSON, tables and files."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, Final

from textgauge.errors import InputError, counted
from textgauge.io.files import AnyPath, replacing
from textgauge.io.formats import format_of
from textgauge.results import JSON_FORMAT, Column, Purpose, Table
from textgauge.run.notices import announce

_LINE_BREAK: Final = re.compile(r"\r\n?|\n")


@dataclass(frozen=True, kw_only=True, repr=False)
class Reranked:
    """Each list has an item for each segment."""

    #: The chosen candidates, and their places among those given, from 0.
    texts: list[str]
    indices: list[int]
    #: The expected utility of every candidate, in the order given. More is better.
    utilities: list[list[float]]
    #: The system or file that each choice came from, if the candidates had such names.
    origins: list[str] | None
    ids: list[str] | None
    #: The mix as a formula, such as "chrf - 0.5*ter", and the signature of each of its metrics.
    utility: str
    signatures: Mapping[str, str]
    #: `weights`, `aggregate`, `include_self`, and whether there were `pseudo_references`.
    settings: Mapping[str, str | bool]
    warnings: list[str]

    def __repr__(self) -> str:
        return f"Reranked({counted(len(self.texts), 'segment')}, by {self.utility})"

    def to_dict(self) -> dict[str, Any]:
        segments = [
            {
                "id": key,
                "text": text,
                "index": k,
                "origin": origin,
                "utility": own[k],
                "utilities": own,
            }
            for key, text, k, origin, own in self._segments()
        ]
        about = {"utility": self.utility, "signatures": dict(self.signatures), **self.settings}
        return {"format": JSON_FORMAT, "warnings": self.warnings, **about, "segments": segments}

    def save(self, path: AnyPath, *, key: str = "id") -> None:
        """Write a file that `score` reads: lines, or with .jsonl records whose ids are in `key`."""
        lines = self._records(key) if is_records(path) else lines_of(self)
        text = "".join(f"{line}\n" for line in lines)
        with replacing(path) as scratch:
            scratch.write_bytes(text.encode("utf-8", "backslashreplace"))

    def _segments(self) -> Iterator[tuple[str | None, str, int, str | None, list[float]]]:
        absent = [None] * len(self.texts)
        columns = self.ids or absent, self.texts, self.indices, self.origins or absent
        return zip(*columns, self.utilities, strict=True)

    def _records(self, field: str) -> Iterator[str]:
        for key, text, k, origin, own in self._segments():
            record = {
                field: key,
                "hypothesis": text,
                "choice": k,
                "origin": origin,
                "utility": own[k],
            }
            given = {name: value for name, value in record.items() if value is not None}
            yield json.dumps(given, ensure_ascii=False)


def tables_of(found: Reranked, purpose: Purpose) -> Sequence[Table]:
    """For a spreadsheet each choice, and otherwise how often each system was chosen."""
    if purpose == "data":
        columns = [*map(Column, ("id", "text", "index", "origin", "utility"))]
        rows = [
            [key or str(i), text, k, origin, own[k]]
            for i, (key, text, k, origin, own) in enumerate(found._segments(), 1)
        ]
        return [Table(columns, rows)]
    names = found.origins or [f"candidate {k + 1}" for k in found.indices]
    chosen = Counter(names).most_common(20)
    columns = [Column("chosen from"), Column("segments"), Column("%", 1)]
    shares: list[list[Any]] = [[name, n, 100 * n / len(found.texts)] for name, n in chosen]
    notes = [f"The utility is {found.utility}; a tie goes to the earlier candidate."]
    if rest := len(found.texts) - sum(n for _, n in chosen):
        shares.append(["others", rest, 100 * rest / len(found.texts)])
    return [Table(columns, shares, notes=[*notes, *found.signatures.values()])]


def lines_of(found: Reranked) -> list[str]:
    """The chosen texts, with spaces for the line breaks that would shift all later ones."""
    lines = [_LINE_BREAK.sub(" ", text) for text in found.texts]
    if changed := sum(line != text for line, text in zip(lines, found.texts, strict=True)):
        note = (
            f"The line breaks of {counted(changed, 'chosen text')} became spaces, to keep one "
            "a line. -o FILE.jsonl and --format json keep them."
        )
        found.warnings.extend(announce([note] if note not in found.warnings else []))
    return lines


def is_records(path: AnyPath) -> bool:
    """Whether the name asks for JSON Lines. It refuses a format that is not written."""
    format = format_of(path)
    if format not in (None, "text", "jsonl") or PurePath(path).suffix.lower() == ".gz":
        raise InputError(
            f"The chosen texts cannot be written as {path}. End the name in .txt for lines, or in "
            ".jsonl for records; --format prints the other forms."
        )
    return format == "jsonl"
