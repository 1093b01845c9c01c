"""Files of numbers about outputs or whole systems: people's ratings, or another tool's scores.

Cells and the names of fields mean what they do to `study`. The layouts are fewer and the guesses
shyer, since these rows must be joined to a run, and since rouge1 and rouge2 are not two raters.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from textgauge.errors import InputError, counted, quoted
from textgauge.io import values, vocabulary
from textgauge.io.content import read_content, shown
from textgauge.io.directions import marked_lower
from textgauge.io.files import AnyPath
from textgauge.io.footers import without_summaries
from textgauge.io.formats import format_of
from textgauge.io.headless import headless_records
from textgauge.io.rating_cells import Cells, unescape
from textgauge.io.rating_columns import long_layout, number_columns
from textgauge.io.rating_fields import (
    BOOKKEEPING,
    KIND,
    KINDS,
    LINE,
    OF_RATER,
    ROLES,
    SEGMENT,
    SYSTEM,
    VALUE,
    exclusion_marks,
    is_blank,
    names_kinds,
    note_mixed_rows,
)
from textgauge.io.records import parse_records
from textgauge.io.rows import Records, plain, selected


class Judgement(NamedTuple):
    #: None where the file does not say.
    system: str | None
    segment: str | None
    #: One number a rater; none if this output is unrated.
    numbers: tuple[float, ...]
    #: The output that was judged, if the file repeats it.
    text: str | None = None


@dataclass(frozen=True)
class Sheet:
    name: str
    #: By the name of the rating or score, in the order of the rows.
    columns: dict[str, list[Judgement]]
    #: Whether segments are line numbers, even if the outputs have ids.
    by_line: bool = False
    warnings: Sequence[str] = ()
    #: Whether there is nothing but the numbers, so that their order is all there is to go by.
    bare: bool = True
    #: The columns that the file marks as better when lower.
    lower_is_better: Sequence[str] = ()


def read_sheet(
    path: AnyPath,
    systems: Collection[str],
    default: str,
    *,
    key: str | None = None,
    wanted: Collection[str] = (),
) -> Sheet:
    """A long or wide table. `default` names numbers that the file leaves unnamed.

    Fields that do not look like ratings are read only if they are among the `wanted` names.
    """
    records = _open(path, systems, default, key)
    system = _system_field(records, systems)
    usual = records.among([*SEGMENT, *vocabulary.SHARED_IDS])
    filled = (field for field in usual if not is_blank(records, field))
    segment = records.require(key, "--join") if key else next(filled, None)
    marking, uncounted = _uncounted(records)
    records, uncounted = _of_outputs(records, uncounted, [*filter(None, (system, segment))])
    blank = [None] * len(records.rows)
    owners = values.labels(records, system) if system else blank
    segments = values.labels(records, segment) if segment else blank
    if system and segment and not key and _numbers_systems(owners, segments):
        records.warnings.append(
            f"{records.name}: {quoted(segment)} has one value for each system, so it was taken to "
            f"identify systems. If it names segments, say so with --join {segment}."
        )
        segments = blank
    free = [
        field
        for field in records.fields
        if field in systems
        or not (field in (system, segment, *usual, *marking) or BOOKKEEPING.fullmatch(plain(field)))
        if plain(field) and not vocabulary.names_text(plain(field))
    ]
    # A long file names the rating in each row; without a system's field, columns may be systems.
    wide = [] if system else [field for field in free if field in systems]
    asked = {plain(part) for name in wanted for part in (name, name.rpartition("/")[2])}
    label, held = long_layout(records, free, wide, asked)
    names = values.labels(records, label) if label else None
    texts: Sequence[str | None] = blank
    if not wide and (outputs := records.among(vocabulary.HYPOTHESIS[0])):
        texts = values.tags(records, outputs[0])

    columns: dict[str, list[Judgement]] = {}
    cells, rest = Cells(records), [f for f in free if f != label]
    read = number_columns(cells, held, rest, asked, wide)
    for field, found in read:
        for i, numbers in enumerate(found):
            own = names[i] if names else default if wide else field
            if names and not wide and (len(read) > 1 or f"{own}/{field}" in wanted):
                own = f"{own}/{field}"
            judgement = Judgement(field if wide else owners[i], segments[i], numbers, texts[i])
            if i in uncounted:  # a gap, so that rows without ids keep their places
                judgement = judgement._replace(numbers=(), text=None)
            columns.setdefault(own, []).append(judgement)
    if not columns:
        raise InputError(
            f"{records.name} has no field of numbers. {records.contents()} `textgauge study "
            "import` turns preferences, surveys and ratings in words into a file that has."
        )
    if segment:
        others = [f for f in free if not (OF_RATER.search(plain(f)) or cells.holds_ratings(f))]
        note_mixed_rows(records, others, list(zip(owners, segments, names or blank, strict=True)))
    if segment and segments is not blank:
        _note_restarts(records, segment, list(zip(owners, segments, strict=True)))
    by_line, bare = plain(segment or "") in LINE, len(records.fields) == 1
    return Sheet(records.name, columns, by_line, records.warnings, bare, marked_lower(records))


def _open(path: AnyPath, systems: Collection[str], default: str, key: str | None) -> Records:
    content, name, format = read_content(path), shown(path), format_of(path)
    if not content.strip():
        raise InputError(f"{name} is empty. Give a file of numbers.")
    if format != "xlsx" and (bare := headless_records(content, name, default, None, rankings=True)):
        return bare
    asked = (*SYSTEM, *SEGMENT, *VALUE, *systems, *filter(None, [key]))
    records = parse_records(content, name, None if format == "text" else format, asked, None, None)
    if vocabulary.JUDGEMENT_TABLE.issubset(map(plain, records.fields)):
        raise InputError(
            f"{name} is a study's table, whose rows include checks and excluded raters. Give "
            "textgauge.study_results(path).by_output(), or an export that ends in .jsonl."
        )
    unescape(records)
    # A system may be called `average`.
    if records.tabular and not any(cell in systems for cell in records.rows[-1].values()):
        return without_summaries(records, records.among(SEGMENT)[:1])
    return records


def _system_field(records: Records, systems: Collection[str]) -> str | None:
    """A `method` or a `condition` is one only if it names the run's systems, and no column does."""
    wide = any(field in systems for field in records.fields)
    for field in records.among(SYSTEM if wide else ROLES["system"]):
        named = set(values.tags(records, field)) - {""}
        if named and (plain(field) in SYSTEM or not named.isdisjoint(systems)):
            return field
    return None


def _of_outputs(
    records: Records, uncounted: set[int], naming: Sequence[str]
) -> tuple[Records, set[int]]:
    """Without the checks that name no output. The rows that are `uncounted` get new numbers."""
    nameless = {i for f in naming for i, own in enumerate(values.tags(records, f)) if not own}
    kept = [i for i in range(len(records.rows)) if not (i in uncounted and i in nameless)]
    return selected(records, kept), {k for k, i in enumerate(kept) if i in uncounted}


def _note_restarts(records: Records, segment: str, outputs: Sequence[object]) -> None:
    for field in records.among(ROLES["document"])[:1]:
        documents = values.tags(records, field)
        if all(documents) and len(set(zip(documents, outputs, strict=True))) > len(set(outputs)):
            records.warnings.append(
                f"{records.name}: {quoted(segment)} starts again in each {quoted(field)}, so "
                "rows of different documents were taken as raters of one output. Give each row "
                "its output's own 'id' or 'line'."
            )


def _uncounted(records: Records) -> tuple[list[str], set[int]]:
    """The fields that mark checks, repeats and excluded rows, and the rows that they mark."""
    excluding = records.among(["excluded"])[:1]
    kinds = [field for field in records.among(KIND) if names_kinds(records, field)][:1]
    rows: set[int] = set()
    for field in excluding:
        rows.update(exclusion_marks(values.tags(records, field)))
    for field in kinds:
        words = (plain(values.label(cell)) for cell in records.column(field))
        rows.update(i for i, word in enumerate(words) if KINDS.get(word, "ordinary") != "ordinary")
    if rows:
        records.warnings.append(
            f"{records.name}: {counted(len(rows), 'row')} marked as excluded, as a check or as a "
            f"repeat, such as {records.unit} {records.lines[min(rows)]}, did not count."
        )
    return [*excluding, *kinds], rows


def _numbers_systems(systems: Sequence[str | None], ids: Sequence[str | None]) -> bool:
    return len(set(systems)) == len(set(ids)) == len(set(zip(systems, ids, strict=True))) > 2
