"""Writes ratings in each layout that can be read."""

import csv
import gzip
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Final, Literal

from textgauge.errors import InputError, counted, listed
from textgauge.io.files import AnyPath, replacing
from textgauge.io.formats import format_of
from textgauge.report import escaping
from textgauge.study.files.archive import archive_text
from textgauge.study.files.long_table import long_rows
from textgauge.study.files.rated_records import description, rated_records
from textgauge.study.judgements import COMPARATIVE, Judgement, Ratings, Span
from textgauge.study.values import require_ratings, values_of

Layout = Literal["full", "records", "long", "wide", "mqm"]
#: For each format, the layouts that it can hold, with the usual one first.
_LAYOUTS: Final[dict[str, tuple[Layout, ...]]] = {
    "json": ("full",),
    "jsonl": ("records",),
    "csv": ("long", "wide"),
    "tsv": ("long", "wide", "mqm"),
}


def layout_for(path: AnyPath, layout: Layout | None) -> Layout:
    possible = _LAYOUTS.get(format_of(path) or "")
    if possible is None:
        raise InputError(
            f"Cannot tell how to write {path}. End the name in .json for everything, .jsonl for "
            "rated records, or .csv or .tsv for a table."
        )
    if layout and layout not in possible:
        endings = [f".{format}" for format, own in _LAYOUTS.items() if layout in own]
        raise InputError(f"The layout {layout} needs a name that ends in {' or '.join(endings)}.")
    return layout or possible[0]


def export_ratings(ratings: Ratings, path: AnyPath, layout: Layout) -> list[str]:
    """Gives warnings of what the layout leaves out."""
    delimiter = "\t" if format_of(path) == "tsv" else ","
    if layout != "full" and not (layout == "long" and ratings.judgements):
        require_ratings(ratings)
    if layout == "full":
        text = archive_text(ratings)
    elif layout == "records":
        records = rated_records(ratings)
        text = "".join(json.dumps(own, ensure_ascii=False) + "\n" for own in records)
    elif layout == "mqm":
        text = "".join("\t".join(map(_bare, row)) + "\n" for row in _mqm_rows(ratings))
    elif layout == "wide":
        text = _table(_wide_rows(ratings), ("study", "id", "system", "rater"), delimiter)
    else:
        order, rows = long_rows(ratings)
        text = _table((_described(ratings, row) for row in rows), order, delimiter)
    content = text.encode("utf-8", "backslashreplace")
    with replacing(path) as scratch:
        packed = Path(path).suffix.lower() == ".gz"
        scratch.write_bytes(gzip.compress(content, 6, mtime=0) if packed else content)
    if lost := list(_losses(ratings, layout)):
        return [f"{path} leaves out {listed(lost, 9)}. A .json export holds everything."]
    return []


def exported_counts(ratings: Ratings, layout: Layout) -> dict[str, int]:
    if layout in ("full", "long"):
        held = list(ratings.judgements)
    else:
        held = [j for name in ratings.questions for j in ratings.counted(name)]
    return {
        "judgements": len(held),
        "systems": len({s for j in held if j.kind == "ordinary" for s in j.systems}),
        "items": len({j.item for j in held if j.kind == "ordinary"}),
        "raters": len({j.rater for j in held} - {None}),
    }


def _losses(ratings: Ratings, layout: Layout) -> Iterator[str]:
    if layout == "full":
        return
    questions = ratings.questions.values()
    if layout != "long":
        counting = sum(len(ratings.counted(name)) for name in ratings.questions)
        if others := len(ratings.judgements) - counting:
            yield f"{counted(others, 'judgement')} of checks, repeats and excluded raters"
        if layout != "mqm" and any(j.spans for j in ratings.judgements):
            yield "the error spans"
        if any(q.protocol in COMPARATIVE for q in questions):
            yield "who met whom (each output has its share of wins)"
        if layout == "wide" and any(q.protocol == "pyramid" for q in questions):
            yield "the label of each unit"
        if layout == "mqm" and any(q.protocol != "mqm" or q.weights for q in questions):
            yield "all scores and weights"
        if lower := [q.name for q in questions if not q.higher_is_better]:
            yield f"the direction of {listed(lower)} (give --lower where it is read)"
    if ratings.history:
        yield counted(len(ratings.history), "corrected answer")
    if ratings.conduct.instructions or any(q.wording for q in questions):
        yield "the study's wording"


def _described(ratings: Ratings, row: dict[str, Any]) -> dict[str, Any]:
    item = ratings.items.get(row["id"])
    if item is None:
        return row
    own = description(item) | dict(item.fields.get(row["system"], {}))
    return row | {key: value for key, value in own.items() if key not in row}


def _wide_rows(ratings: Ratings) -> Iterable[dict[str, Any]]:
    """A row for each output and rater, and a column for each rating."""
    shared = ("study", "id", "system", "rater", "doc", "hypothesis")
    if taken := [name for name in ratings.questions if name in shared]:
        raise InputError(f"A wide table has its own column {taken[0]!r}. Use the layout long.")
    rows: dict[tuple[object, ...], dict[str, Any]] = {}
    for name in ratings.questions:
        visits: dict[tuple[object, ...], int] = {}
        for j in ratings.counted(name):
            for system, value in zip(j.systems, values_of(ratings, j), strict=True):
                key, item = (j.item, system, j.rater), ratings.items[j.item]
                visits[key] = visits.get(key, 0) + 1
                study = ratings.conduct.study_id or None
                own = zip(
                    shared, (study, *key, item.document, item.outputs.get(system)), strict=True
                )
                rows.setdefault((*key, visits[key]), dict(own))[name] = value
    return rows.values()


def _table(rows: Iterable[Mapping[str, Any]], order: Sequence[str], delimiter: str) -> str:
    """Columns with nothing in them are left out."""
    rows = list(rows)
    filled = {key: None for row in rows for key, value in row.items() if value is not None}
    header = [key for key in dict.fromkeys([*order, *filled]) if key in filled]
    out = io.StringIO()
    writer = csv.writer(out, delimiter=delimiter)
    writer.writerow(map(_cell, header))
    writer.writerows([_cell(row.get(key)) for key in header] for row in rows)
    return out.getvalue()


def _cell(value: object) -> str:
    if isinstance(value, str):
        return escaping.spreadsheet(value)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def _mqm_rows(ratings: Ratings) -> Iterator[Sequence[str]]:
    names = [name for name, q in ratings.questions.items() if q.protocol in ("mqm", "esa")]
    if len(names) != 1:
        raise InputError(
            f"The layout mqm holds one rating of error spans, and {ratings.name} has {len(names)}. "
            "Choose one with --rating, or another layout."
        )
    yield "system", "doc", "seg_id", "rater", "source", "target", "category", "severity"
    for j in ratings.counted(names[0]):
        for span in j.spans or [Span(severity="no-error", category="No-error")]:
            yield _mqm_row(ratings, j, span)


def _mqm_row(ratings: Ratings, judgement: Judgement, span: Span) -> Sequence[str]:
    item, system = ratings.items[judgement.item], judgement.systems[0]
    source = item.fields.get(system, {}).get("source", item.source)
    texts = [source or "", item.outputs.get(system, "")]
    if span.start is not None:
        text = texts[side := 0 if span.in_source else 1]
        texts[side] = f"{text[: span.start]}<v>{text[span.start : span.end]}</v>{text[span.end :]}"
    who = system, item.document or "", item.id, judgement.rater or ""
    return *who, *texts, span.category, span.severity.capitalize()


def _bare(text: str) -> str:
    """WMT's tables have no quoting. One space for each character keeps the spans in place."""
    return escaping.spreadsheet(re.sub(r"[\t\r\n]", " ", text))
