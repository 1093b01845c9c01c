"""Files of numbers about outputs or whole systems: people's ratings, or another tool's scores."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Final, NamedTuple

from textgauge.errors import InputError, counted, listed, quoted
from textgauge.io import values, vocabulary
from textgauge.io.content import decode, read_content, shown
from textgauge.io.directions import marked_lower
from textgauge.io.files import AnyPath
from textgauge.io.formats import format_of
from textgauge.io.numbers import GAPS, is_number
from textgauge.io.records import parse_records
from textgauge.io.rows import Records, plain

SYSTEM: Final = (*vocabulary.ROLES["system"], "sys", "team")
LINE: Final = ("line", "linenumber", "lineno")
SEGMENT: Final = (*vocabulary.IDS, "segment", "segid", "item", "itemid", *LINE)
SURE_NAME: Final = ("dimension", "criterion", "criteria", "aspect", "metric", "variable")
NAME: Final = (*SURE_NAME, "question", "name", "rating")
VALUE: Final = ("value", "score", "rating")
_NESTED: Final = ("ratings", "releasedscores", "scores")
#: Numbers that rate nothing. WMT's SID is among them, since it need not be a line number.
BOOKKEEPING: Final = re.compile(
    r"(rater|annotator|worker|judge|user|doc|document|hit|assignment)(id|s)?|n|nall|sid|index|"
    r"unnamed\d*|time|timestamp|seconds|(context|image)id"
)
#: Fields in which two raters' rows are expected to differ.
OF_RATER: Final = re.compile("rater|annotator|worker|judge|participant|comment|note|date|time")
#: Fields that say why an output was shown.
KIND: Final = ("kind", "itemtype", "type")
#: With the words of WMT and Appraise. Their reference items have no right answer on record.
KINDS: Final = {
    **dict.fromkeys(("", "ordinary", "system", "tgt"), "ordinary"),
    **dict.fromkeys(("attention", "attentioncheck", "ref"), "attention"),
    **dict.fromkeys(("degraded", "badref", "bad"), "degraded"),
    **dict.fromkeys(("repeat", "chk"), "repeat"),
}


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
    encoding: str | None = None,
) -> Sheet:
    """A long or wide table. `default` names numbers that the file leaves unnamed."""
    content, name, format = read_content(path), shown(path), format_of(path)
    if not content.strip():
        raise InputError(f"{name} is empty. Give a file of numbers.")
    records = None if format == "xlsx" else _headless(content, name, default, encoding)
    asked = (*SYSTEM, *SEGMENT, *VALUE, *systems, *filter(None, [key]))
    format = None if format == "text" else format
    records = records or parse_records(content, name, format, asked, encoding, None)
    if vocabulary.JUDGEMENT_TABLE.issubset(map(plain, records.fields)):
        raise InputError(
            f"{name} is a study's table, whose rows include checks and excluded raters. Give "
            "textgauge.study_results(path).by_output(), or an export that ends in .jsonl."
        )

    system = next(iter(records.among(SYSTEM)), None)
    usual = records.among([*SEGMENT, *vocabulary.SHARED_IDS])
    segment = records.require(key, "--join") if key else next(iter(usual), None)
    blank = [None] * len(records.rows)
    owners = values.labels(records, system) if system else blank
    segments = values.labels(records, segment) if segment else blank
    if system and segment and not key and _numbers_systems(owners, segments):
        records.warnings.append(
            f"{name}: {quoted(segment)} has one value for each system, so it was taken to identify "
            f"systems. If it names segments, say so with --join {segment}."
        )
        segments = blank
    marking, uncounted = _uncounted(records)
    free = [
        field
        for field in records.fields
        if field in systems
        or not (field in (system, segment, *usual, *marking) or BOOKKEEPING.fullmatch(plain(field)))
        if plain(field) and not vocabulary.names_text(plain(field))
    ]
    # A long file names the rating in each row; without a system's field, columns may be systems.
    wide = [] if system else [field for field in free if field in systems]
    label = next((f for f in records.among(NAME) if names_ratings(records, f)), None)
    held = wide or [field for field in records.among(VALUE) if field != label][:1]
    sure = held or plain(label or "") in SURE_NAME
    names = values.labels(records, label) if label and sure else None
    nested = [f for f in records.among(_NESTED) if any(map(is_nested, records.column(f)))]
    fields = held if names and held else nested[:1] or [f for f in free if not names or f != label]
    texts: Sequence[str | None] = blank
    if not wide and (outputs := records.among(vocabulary.HYPOTHESIS[0])):
        texts = values.tags(records, outputs[0])

    columns: dict[str, list[Judgement]] = {}
    read = list(_numbers(records, fields))
    for field, found in read:
        for i, numbers in enumerate(found):
            own = names[i] if names else default if wide else field
            if names and not wide and len(read) > 1:
                own = f"{own}/{field}"
            judgement = Judgement(field if wide else owners[i], segments[i], numbers, texts[i])
            if i in uncounted:  # a gap, so that rows without ids keep their places
                judgement = judgement._replace(numbers=(), text=None)
            columns.setdefault(own, []).append(judgement)
    if not columns:
        raise InputError(f"{name} has no field of numbers. {records.contents()}")
    if segment:
        others = [f for f in free if not (OF_RATER.search(plain(f)) or is_numeric(records, f))]
        note_mixed_rows(records, others, list(zip(owners, segments, names or blank, strict=True)))
    by_line = plain(segment or "") in LINE
    bare = len(records.fields) == 1
    return Sheet(name, columns, by_line, records.warnings, bare, marked_lower(records))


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


def exclusion_marks(labels: Iterable[str]) -> dict[int, str]:
    """From a column `excluded`: the rows that are, each with its reason if the mark is one."""
    return {
        i: "" if mark.casefold() in ("true", "yes", "1") else mark
        for i, mark in enumerate(labels)
        if mark.casefold() not in (*GAPS, "false", "no", "0")
    }


def names_kinds(records: Records, field: str) -> bool:
    """A `type` may as well tell a system's outputs from references, or be about something else."""
    words = {plain(values.label(cell)) for cell in records.column(field)}
    known = words <= KINDS.keys() and (plain(field) == "kind" or words != {"system", "ref"})
    return known or not words.isdisjoint(("badref", "degraded"))


def note_mixed_rows(records: Records, fields: Sequence[str], outputs: Sequence[object]) -> None:
    """Rows of one output count as its raters, though a field may tell them apart otherwise."""
    for field in fields:
        labels = values.tags(records, field)
        kinds = [quoted(kind, 30) for kind in dict.fromkeys(labels)]
        differ = len(set(zip(outputs, labels, strict=True))) > len(set(outputs))
        if differ and len(kinds) <= 20 and not any(map(is_nested, records.column(field))):
            records.warnings.append(
                f"{records.name}: rows for one output were taken as its raters, although they "
                f"differ in {quoted(field)} ({listed(kinds, 3)}). If that says what was rated, "
                "call the field 'dimension'."
            )


def _numbers_systems(systems: Sequence[str | None], ids: Sequence[str | None]) -> bool:
    return len(set(systems)) == len(set(ids)) == len(set(zip(systems, ids, strict=True))) > 2


def names_ratings(records: Records, field: str) -> bool:
    """A `question` or a `name` may as well be a text that differs from row to row."""
    distinct = len(set(values.tags(records, field)))
    return not is_numeric(records, field) and (distinct <= 20 or plain(field) in SURE_NAME)


def is_nested(value: object) -> bool:
    return isinstance(value, dict) or (isinstance(value, str) and value.startswith("{"))


def raters_in(value: Any) -> list[Any]:
    """The entries of a list, even one written out as "[4, 5]"; any other value stands alone."""
    if isinstance(value, str) and value.startswith("[") and value.endswith("]"):
        return [entry.strip() for entry in value[1:-1].split(",")]
    return value if isinstance(value, list) else [value]


def is_numeric(records: Records, field: str) -> bool:
    """Whether a field is meant to hold numbers, so that any other value in it is a fault."""
    cells = [cell for value in records.column(field) for cell in raters_in(value)]
    cells = [cell for cell in cells if values.label(cell).lower() not in GAPS]
    numbers = sum(is_number(c) or bool(re.fullmatch(r"-?\d+,\d+", str(c))) for c in cells)
    return bool(cells) and 2 * numbers >= len(cells)


def _numbers(
    records: Records, fields: Sequence[str]
) -> Iterator[tuple[str, Sequence[tuple[float, ...]]]]:
    for field in fields:
        if len(fields) == 1 or is_numeric(records, field):
            yield from values.numbers(records, field).items()


def _headless(content: bytes, name: str, default: str, encoding: str | None) -> Records | None:
    """A number on each line, or rows of numbers with a system's name, as WMT's rankings are."""
    warnings: list[str] = []
    text = decode(content, name, encoding, warnings)
    lines = text.removesuffix("\n").split("\n")
    if text.lstrip().startswith(("{", "[")):
        return None
    separator = next((mark for mark in "\t;," if mark in lines[0]), None)
    rows = [[cell.strip() for cell in line.split(separator)] for line in lines]
    words = [k for k, cell in enumerate(rows[0]) if not is_number(cell)]
    first = next((row for row in rows if row), [])
    if len(first) == 1 and (is_number(first[0]) or first[0].lower() in GAPS):
        cells = [{default: line.strip()} for line in lines]
        return Records(name, cells, range(1, len(lines) + 1), tabular=True, warnings=warnings)
    if len(words) != 1 or len(rows[0]) < 2 or rows[0][words[0]].lower() in (*SYSTEM, *SEGMENT):
        return None
    header = ["system" if k in words else f"column{k + 1}" for k in range(len(rows[0]))]
    filled = {n: row for n, row in enumerate(rows, start=1) if any(row)}
    for n, row in filled.items():
        if len(row) != len(header):
            raise InputError(
                f"{name}, line {n}: {len(row)} cells, where the first line has {len(header)}. "
                "Give every row the same columns."
            )
    warnings.append(
        f"{name} has no header. Its columns were named {listed([quoted(h) for h in header], 12)}; "
        "choose among them by those names, or add a header."
    )
    cells = [dict(zip(header, row, strict=True)) for row in filled.values()]
    return Records(name, cells, list(filled), tabular=True, warnings=warnings)
