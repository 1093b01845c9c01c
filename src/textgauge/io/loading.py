"""Opens each input file as lines or as records, and takes its part of the corpus from it."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from textgauge.errors import InputError, quoted
from textgauge.io.alignment import Part
from textgauge.io.content import STANDARD_INPUT, decode_blocks, head, read_blocks, shown
from textgauge.io.formats import apparent_format, format_of, may_be_records
from textgauge.io.lines import lines_in, without_sentence_marks
from textgauge.io.options import Inputs
from textgauge.spool import like

if TYPE_CHECKING:
    from textgauge.io.rows import Records


class Lines(NamedTuple):
    name: str
    lines: Sequence[str]
    #: Why it may not be one segment to a line after all.
    doubt: str

    def hint(self) -> str:
        """For a message about its length: a blank line that its owner may not have counted."""
        if not self.lines[-1].strip():
            return f" Line {len(self.lines)} of {self.name}, the last line, is blank."
        if "" in self.lines:
            number = self.lines.index("") + 1
            return f" Line {number} of {self.name} is blank, and counts as a segment."
        return ""


File: TypeAlias = "Lines | Records"


class Loader:
    """Reads the files of one `Inputs`. Plain text never imports the readers of records."""

    def __init__(self, inputs: Inputs, *, spooled: bool = False) -> None:
        self.inputs, self._spooled = inputs, spooled
        self.key = inputs.key
        self.warnings: list[str] = []
        self.records: list[Records] = []
        self._piped = False

    def open(self, path: str, format: str | None = None, *, tables: bool = False) -> File:
        if path == STANDARD_INPUT:
            if self._piped:
                raise InputError("Standard input (-) is given twice. It can be read only once.")
            self._piped = True
        forced, format = format is not None, format or format_of(path)
        name, content = shown(path), read_blocks(path, spooled=self._spooled)
        if tables and format == "tsv" and b"|||" in head(content, 4096).partition(b"\n")[0]:
            forced, format = True, "text"  # PARENT's table files have tabs, but no header
        if format not in (None, "text"):
            return self._kept(self._parse(content, name, format))
        notes: list[str] = []
        text = decode_blocks(content, name, self.inputs.encoding, notes)
        if not any(text):
            raise InputError(f"{name} is empty, so there are no segments to score.")
        first, doubt = head(text, 4096).lstrip().partition("\n")[0], ""
        if not forced and may_be_records(first):
            found = self._unnamed(content, first, name)
            if not isinstance(found, str):
                return self._kept(found)
            doubt = found
        lines = lines_in(text, name)
        if len(lines) == 1 and "\r" in lines[0].strip():
            doubt = (
                f"{name} was read as one line, since a carriage return alone does not end one: "
                "only LF or CRLF does."
            )
        self.warnings += filter(None, (*notes, doubt))
        lines = lines if forced else without_sentence_marks(lines, name, self.warnings)
        return Lines(name, lines, doubt)

    def _parse(self, content: Sequence[bytes], name: str, format: str | None) -> "Records":
        from textgauge.io.footers import without_footer
        from textgauge.io.records import parse_records

        own = self.inputs
        records = parse_records(content, name, format, own.named_fields, own.encoding, own.sheet)
        return without_footer(records)

    def _kept(self, records: "Records") -> "Records":
        self.records.append(records)
        return records

    def _unnamed(self, content: Sequence[bytes], first: str, name: str) -> "Records | str":
        """Records in a file whose name does not say so, if lines could not be what is meant.

        Otherwise the file is lines, and this is a warning if they look like records, or nothing.
        """
        from textgauge.io.fields import is_bare, sure_reference_fields
        from textgauge.io.generations import marks_generations
        from textgauge.io.rows import plain
        from textgauge.io.vocabulary import is_usual, names_text

        if marks_generations(content):
            return self._parse(content, name, "json")
        format = apparent_format(first)
        cells = (
            re.findall(r'"([^"]*)"\s*:', first) if format == "json" else re.split("[\t,;]", first)
        )
        names = set(map(plain, cells))
        asked = not names.isdisjoint(map(plain, self.inputs.named_fields))
        if format in ("csv", "tsv") and not (asked or any(map(is_usual, names))):
            return ""
        try:
            records = self._parse(content, name, None)
        except InputError:
            if asked or (not self.inputs.references and "references" in names):
                raise
            return ""
        if is_bare(records):
            return ""
        if any(map(records.find, self.inputs.named_fields)):
            return records
        if not self.inputs.references and sure_reference_fields(records, ()):
            return records
        if not any(names_text(plain(field)) for field in records.fields):
            return ""
        return (
            f"{name} was read as plain lines, but looks like {format} records. If it is, give it "
            f"the ending .{format}, or use --input-format or --reference-format."
        )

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
                    "lines. Give records an ending such as .csv or .jsonl, or name their format "
                    "if the command has --input-format or --reference-format."
                )
            if not any(records.find(field) for records in self.records):
                self.records[0].require(field, "--key" if field == self.key else "that option")

    def systems(self, file: File) -> tuple[list[tuple[str | None, Part]], Sequence[str] | None]:
        """Each system, with its name if the file gives one; and the id in each row."""
        if isinstance(file, Lines):
            return [(None, _line_part(file, "hypotheses", file.lines))], None
        from textgauge.io.rater_lists import with_rater_lists
        from textgauge.io.record_parts import system_parts

        return system_parts(with_rater_lists(file, self.inputs), self.inputs, self.key)

    def references(self, file: File) -> Part:
        if isinstance(file, Lines):
            return _line_part(file, "references", like(file.lines, zip(file.lines)))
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
            tables = (read_table(line, f"{file.name}, line {n}") for n, line in rows)
            return _line_part(file, "tables", like(file.lines, tables))
        labels = like(file.lines, map(str.strip, file.lines))
        return _line_part(file, "documents" if role == "document" else role, labels)

    def all_warnings(self) -> list[str]:
        own = (warning for records in self.records for warning in records.warnings)
        return list(dict.fromkeys((*own, *self.warnings)))


def _line_part(file: Lines, column: str, values: Sequence[object]) -> Part:
    doubt = file.doubt and f" {file.doubt}"
    return Part(file.name, len(values), {column: values}, hint=file.hint(), doubt=doubt)
