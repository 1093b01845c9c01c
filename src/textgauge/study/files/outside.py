"""Reads ratings from a table or a file of records, whatever its layout."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from textgauge.errors import InputError
from textgauge.io.content import read_content, shown
from textgauge.io.files import AnyPath
from textgauge.io.formats import format_of
from textgauge.io.headless import headless_records
from textgauge.io.rating_cells import unescape
from textgauge.io.rating_fields import ROLES
from textgauge.io.records import parse_records
from textgauge.io.rows import selected
from textgauge.study.files import long_table
from textgauge.study.files.cautions import note_namesakes, note_unread
from textgauge.study.files.columns import Columns, Reading
from textgauge.study.files.numbers import read_numbers
from textgauge.study.files.platforms import without_bookkeeping
from textgauge.study.files.preferences import read_preferences
from textgauge.study.files.reshaping import (
    by_pattern,
    one_hot_joined,
    unfolded,
    without_summaries,
)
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
    unnamed = names[0] if len(names) == 1 else "rating"
    records = (
        format != "xlsx"
        and headless_records(content, name, unnamed, reading.encoding, rankings=False)
    ) or parse_records(content, name, format, asked, reading.encoding, reading.sheet)
    if records.tabular:
        unescape(records)
        named = [*names, *reading.fields.values()]
        records = without_summaries(without_bookkeeping(records, named))
    if not records.rows:
        raise InputError(f"{name} has no rows of ratings under its header.")
    columns = Columns(one_hot_joined(records, r"(winner)_(.+)"), reading)
    if reading.pattern:
        columns = by_pattern(columns, reading.pattern, unnamed)
    elif (records := unfolded(columns)) is not columns.records:
        columns = Columns(records, reading)
    studies = columns.in_role("study")
    if len(set(studies)) == 1:
        return [_read(columns, names)]
    found = []
    for study in dict.fromkeys(studies):
        part = selected(columns.records, [i for i, own in enumerate(studies) if own == study])
        ratings = _read(Columns(part, columns.reading), names)
        found.append(replace(ratings, name=f"{name} (study {study or 'unnamed'})"))
    return found


def _read(columns: Columns, names: Sequence[str]) -> Ratings:
    records, rows = columns.records, Rows(columns)
    if long_table.is_long_table(records):
        long_table.read_long_table(rows)
    elif records.among(["severity"]) and not columns.holds_ratings(records.among(["severity"])[0]):
        read_spans(rows, "mqm")
    else:
        if columns.reading.across or not read_preferences(rows, names):
            read_numbers(rows, names)
        note_unread(rows, names)
    if not rows.judgements:
        raise InputError(
            f"{records.name} holds no ratings. {records.contents()} Name the field that has them "
            "with --rating; if they are words, list them from worst to best with --labels."
        )
    note_namesakes(rows)
    return rows.ratings()
