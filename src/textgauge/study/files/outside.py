"""Reads ratings from a table or a file of records, whatever its layout."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from textgauge.errors import InputError, listed, quoted
from textgauge.io import values
from textgauge.io.content import read_content, shown
from textgauge.io.files import AnyPath
from textgauge.io.formats import format_of
from textgauge.io.records import parse_records
from textgauge.io.rows import Records, plain
from textgauge.study.files import long_table
from textgauge.study.files.columns import ROLES, Columns, Reading
from textgauge.study.files.numbers import note_unread, read_numbers
from textgauge.study.files.preferences import COMPARING, read_preferences
from textgauge.study.files.rows import Rows
from textgauge.study.files.spans import read_spans
from textgauge.study.judgements import Ratings


def read_outside(path: AnyPath, names: Sequence[str], reading: Reading) -> list[Ratings]:
    """One for each study that the rows name, which is usually one. `names` are those wanted."""
    content, name, format = read_content(path), shown(path), format_of(path)
    if not content.strip():
        raise InputError(f"{name} is empty. Give a study, or a file of ratings.")
    asked = [*chain(*ROLES.values()), *names, *reading.fields.values()]
    format = None if format == "text" else format
    records = parse_records(content, name, format, asked, reading.encoding, reading.sheet)
    if records.tabular:
        _unescape(records)
    columns = Columns(_unfolded(records), reading)
    studies = columns.labels(columns.roles.get("study"))
    if len(set(studies)) == 1:
        return [_read(columns, names)]
    found = []
    for study in dict.fromkeys(studies):
        part = _selected(columns.records, [i for i, own in enumerate(studies) if own == study])
        ratings = _read(Columns(part, reading), names)
        found.append(replace(ratings, name=f"{name} (study {study or 'unnamed'})"))
    return found


def _read(columns: Columns, names: Sequence[str]) -> Ratings:
    records, rows = columns.records, Rows(columns)
    only = names[0] if len(names) == 1 else None
    if long_table.is_long_table(records):
        long_table.read_long_table(rows)
    elif records.among(["severity"]) and not columns.holds_ratings(records.among(["severity"])[0]):
        read_spans(rows, "mqm")
    else:
        fields = filter(None, map(records.find, names))
        numbers = any(plain(f) not in COMPARING and columns.holds_ratings(f) for f in fields)
        if numbers or columns.reading.across or not read_preferences(rows, only):
            read_numbers(rows, names)
        note_unread(rows, names)
    if not rows.judgements:
        raise InputError(
            f"{records.name} holds no ratings. {records.contents()} Name the field that has them "
            "with --rating; if they are words, list them from worst to best with --labels."
        )
    rows.warnings += _near_namesakes(rows)
    return rows.ratings()


def _near_namesakes(rows: Rows) -> Iterator[str]:
    """Names that were typed by hand may differ by a slip."""
    kinds = {
        "systems": (system for j in rows.judgements for system in j.systems),
        "raters": (j.rater for j in rows.judgements if j.rater),
        "ratings": iter(rows.questions),
    }
    for kind, names in kinds.items():
        alike: dict[str, list[str]] = {}
        for name in dict.fromkeys(names):
            key = unicodedata.normalize("NFKC", name).casefold().strip(". ")
            alike.setdefault(key, []).append(quoted(name))
        if twins := [" and ".join(own) for own in alike.values() if len(own) > 1]:
            yield (
                f"{rows.records.name}: {listed(twins, 3)} were taken to be different {kind}. If "
                "they are one, spell them alike."
            )


def _selected(records: Records, rows: Sequence[int]) -> Records:
    return replace(
        records,
        rows=[records.rows[i] for i in rows],
        lines=[records.lines[i] for i in rows],
        warnings=list(records.warnings),
    )


def _unescape(records: Records) -> None:
    """Take off the apostrophe that keeps a spreadsheet from running a text as a formula."""
    for row in records.rows:
        for field, cell in row.items():
            if cell and cell[0] == "'" and re.match(r"'(\s*[=+\-@]|[\t\r])", cell):
                row[field] = cell[1:]


def _unfolded(records: Records) -> Records:
    """A row with sys1, sys2, ... and quality1, quality2, ... becomes one row for each system."""
    numbered: dict[str, dict[str, str]] = {}
    for field in records.fields:
        if match := re.fullmatch(r"(.*?[^\W\d_])[\W_]*(\d+)", field):
            numbered.setdefault(match[1], {})[match[2]] = field
    systems = next((own for stem, own in numbered.items() if plain(stem) in ROLES["system"]), {})
    stems = {stem: own for stem, own in numbered.items() if own.keys() == systems.keys()}
    chosen = records.among(COMPARING)
    if len(systems) < 2 or len(stems) < 2 or chosen:
        return records
    folded = {field for own in stems.values() for field in own.values()}
    rows, lines = [], []
    for row, line in zip(records.rows, records.lines, strict=True):
        common = {field: cell for field, cell in row.items() if field not in folded}
        for place, field in systems.items():
            if values.label(row.get(field)):
                # RankME's files call each system's output its `ref`.
                own = {"output" if s == "ref" else s: row.get(f[place]) for s, f in stems.items()}
                rows.append(common | own)
                lines.append(line)
    return replace(records, rows=rows, lines=lines)
