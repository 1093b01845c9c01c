"""Opens each input file as lines or as records, and takes its part of the corpus from it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from textgauge.errors import InputError, quoted
from textgauge.io.alignment import Part
from textgauge.io.content import STANDARD_INPUT, decode, read_content, shown
from textgauge.io.formats import apparent_format, format_of, may_be_records
from textgauge.io.lines import split_lines, without_sentence_marks
from textgauge.io.options import Inputs

if TYPE_CHECKING:
    from textgauge.io.rows import Records


class Lines(NamedTuple):
    name: str
    lines: list[str]


File: TypeAlias = "Lines | Records"


class Loader:
    """Reads the files of one `Inputs`. Plain text never imports the readers of records."""

    def __init__(self, inputs: Inputs) -> None:
        self.inputs = inputs
        self.key = inputs.key
        self.warnings: list[str] = []
        self.records: list[Records] = []
        self._piped = False

    def open(self, path: str, format: str | None = None) -> File:
        if path == STANDARD_INPUT:
            if self._piped:
                raise InputError("Standard input (-) is given twice. It can be read only once.")
            self._piped = True
        forced, format = format is not None, format or format_of(path)
        name, content = shown(path), read_content(path)
        if format not in (None, "text"):
            return self._kept(self._parse(content, name, format))
        notes: list[str] = []
        text = decode(content, name, self.inputs.encoding, notes)
        if not text:
            raise InputError(f"{name} is empty, so there are no segments to score.")
        first = text[:4096].lstrip().partition("\n")[0]
        if not forced and may_be_records(first) and (found := self._unnamed(content, text, name)):
            return self._kept(found)
        lines = split_lines(text, name, notes)
        if len(lines) == 1 and notes:
            name += " (read as one line: only LF or CRLF ends one)" if "\r" in lines[0] else ""
        self.warnings += notes
        return Lines(name, lines if forced else without_sentence_marks(lines, name, self.warnings))

    def _parse(self, content: bytes, name: str, format: str | None) -> "Records":
        from textgauge.io.records import parse_records

        own = self.inputs
        return parse_records(content, name, format, own.named_fields, own.encoding, own.sheet)

    def _kept(self, records: "Records") -> "Records":
        self.records.append(records)
        return records

    def _unnamed(self, content: bytes, text: str, name: str) -> "Records | None":
        """Records in a file whose name does not say so, if lines could not be what is meant."""
        from textgauge.io import vocabulary
        from textgauge.io.fields import is_bare, sure_reference_fields
        from textgauge.io.rows import plain

        format = apparent_format(text)
        if format in ("csv", "tsv"):
            header = map(plain, re.split("[\t,;]", text[:4096].lstrip().partition("\n")[0]))
            asked = set(map(plain, self.inputs.named_fields))
            if not any(field in asked or vocabulary.is_usual(field) for field in header):
                return None
        with suppress(InputError):
            records = self._parse(content, name, format)
            if is_bare(records) or len(records.fields) < 2 - (format == "json"):
                return None
            if any(map(records.find, self.inputs.named_fields)):
                return records
            if not self.inputs.references and sure_reference_fields(records, ()):
                return records
            if any(vocabulary.names_text(plain(field)) for field in records.fields):
                self.warnings.append(
                    f"{name} was read as plain lines, but looks like {format} records. If it is, "
                    f"give it the ending .{format}, or use --input-format or --reference-format."
                )
        return None

    def choose_key(self, outputs: list[File], references: list[File]) -> None:
        """Settle the key, and refuse a field that no file has."""
        if self.key is None and self.records:
            from textgauge.io.fields import shared_key

            sides = (
                [f for f in side if not isinstance(f, Lines)] for side in (outputs, references)
            )
            self.key = shared_key(*sides)
        for field in self.inputs.named_fields:
            if not self.records:
                raise InputError(
                    f"The field {quoted(field)} was asked for, but every file was read as plain "
                    "lines. Name the format with --input-format or --reference-format."
                )
            if not any(records.find(field) for records in self.records):
                self.records[0].require(field, "--key" if field == self.key else "that option")

    def systems(self, file: File) -> tuple[list[tuple[str | None, Part]], list[str] | None]:
        """Each system, with its name if the file gives one; and the file's ids, in order."""
        if isinstance(file, Lines):
            return [(None, _line_part(file, "hypotheses", file.lines))], None
        from textgauge.io.record_parts import system_parts

        return system_parts(file, self.inputs, self.key)

    def references(self, file: File) -> Part:
        if isinstance(file, Lines):
            return _line_part(file, "references", list(zip(file.lines)))
        from textgauge.io.record_parts import reference_part

        return reference_part(file, self.inputs, self.key)

    def column(self, file: File, role: str) -> Part:
        """The sources, tables, documents or tag of a file that was given for them."""
        if not isinstance(file, Lines):
            from textgauge.io.record_parts import column_part

            return column_part(file, self.inputs, self.key, role)
        if role == "source":
            return _line_part(file, "sources", file.lines)
        if role == "table":
            from textgauge.io.tables import read_table

            rows = enumerate(file.lines, start=1)
            tables = [read_table(line, f"{file.name}, line {n}") for n, line in rows]
            return _line_part(file, "tables", tables)
        labels = [line.strip() for line in file.lines]
        return _line_part(file, "documents" if role == "document" else role, labels)

    def all_warnings(self) -> list[str]:
        own = (warning for records in self.records for warning in records.warnings)
        return list(dict.fromkeys((*own, *self.warnings)))


def _line_part(file: Lines, column: str, values: Sequence[object]) -> Part:
    hint = ""
    if not file.lines[-1].strip():
        hint = f" The last line of {file.name} is blank."
    elif "" in file.lines:
        hint = f" Line {file.lines.index('') + 1} of {file.name} is blank, and counts as a segment."
    return Part(file.name, len(values), {column: values}, hint=hint)
