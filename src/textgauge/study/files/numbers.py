"""Ratings that are numbers: nested as in rated.jsonl, one to a row, or across the columns."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, Final

from textgauge.errors import InputError, listed, quoted
from textgauge.io import ratings as sheets
from textgauge.io import values, vocabulary
from textgauge.io.footers import SUMMARIES
from textgauge.io.rows import plain
from textgauge.study.files.columns import LENGTH, LOGPROB, PERSON, TRUTHS, identifies
from textgauge.study.files.presence import read_presence
from textgauge.study.files.rows import Rows
from textgauge.study.judgements import Question

#: Fields of nested ratings, and the prefix of their names. The last two are SummEval's.
_NESTED: Final = {"ratings": "", "expertannotations": "", "turkerannotations": "crowd_"}
#: Besides `io.ratings.BOOKKEEPING`, numbers that describe an output and do not rate it.
_DESCRIBING: Final = re.compile(
    r"rid|trust|rank|length|size|age|year|date|batch|round|order|position|idx|logprobs?|tokens|words|"
    r"line(number|no)?|split|fold|seed|row|no|number"
)
#: rater1, Annotator B, fluency_r2, judge_3_fluency.
_OF_RATER: Final = re.compile(
    rf"(?:(?P<before>.+?)[\W_]+)??(?P<rater>(?:{PERSON}|expert)(?:[\W_]*\d+|[\W_]+[^\W_]+|[a-h])|"
    r"(?:r|a|ann|w|j)[\W_]?\d+)(?:[\W_]+(?P<after>.+))?",
    re.IGNORECASE,
)
_NUMBERED: Final = re.compile(r"(?P<before>.*?[^\W\d_])[\W_]*(?P<rater>\d+)")

#: Its row and rating, the system and rater that its column names if any, and its content.
_Cell = tuple[int, str, str | None, str | None, Any]


def read_numbers(rows: Rows, names: Sequence[str]) -> None:
    """`names` are the ratings that are wanted, which may be any fields; by default all."""
    columns = rows.columns
    lower = [rows.nested(c, i) for i, c in enumerate(columns.cells(columns.take("lowerisbetter")))]
    falling = {name for own in lower if isinstance(own, list) for name in map(values.label, own)}

    @cache
    def question(name: str) -> Question:
        points = columns.reading.labels
        return Question(name=name, labels=points, higher_is_better=name not in falling)

    def read(cells: Sequence[_Cell]) -> None:
        """A fault in a rating that nobody asked for stops nothing."""
        held = {cell[1].casefold() for cell in cells}
        chosen = {name.casefold() for name in names}
        chosen = chosen if names and chosen <= held and "kind" not in columns.roles else held
        words: dict[str, dict[str, int]] = {}
        for row, name, system, rater, cell in cells:
            for who, entry in (
                _entries(rows, row, name, rater, cell) if name.casefold() in chosen else ()
            ):
                words.setdefault(name, {}).setdefault(values.label(entry).casefold(), row)
                if (value := columns.number(entry, row, name)) is not None:
                    systems = (system,) if system else rows.system(row)
                    rows.add(row, question(name), systems, who, value=value)
        for name, own in words.items():
            _check_one_scale(rows, name, own)

    read(list(_nested_cells(rows)))
    read_presence(rows)
    wanted = {plain(name) for name in names} - {plain(name) for name in rows.questions}
    if rows.questions:
        fields = [f for f in rows.records.fields if plain(f) in wanted]
    else:
        fields = _fields_of_ratings(rows, wanted)
    default = names[0] if len(names) == 1 else "rating"
    asked = columns.required(columns.roles["question"]) if _is_long(rows, fields) else None
    fields = _without_summaries(rows, fields, wanted, asked)
    meanings = zip(fields, _meanings(rows, fields, asked), strict=True)
    columns.used.update(fields)
    read(
        [
            (i, asked[i] if asked else rating or default, system, rater, cell)
            for field, (rating, system, rater) in meanings
            for i, cell in enumerate(columns.cells(field))
        ]
    )


def _check_one_scale(rows: Rows, name: str, words: Mapping[str, int]) -> None:
    """Among the points of a scale, `no` is no 0, and among its words `none` is no gap."""
    labels = {label.casefold() for label in rows.columns.reading.labels}
    numbers = {rows.columns.number(word, row, name) for word, row in words.items()}
    worded = not labels.isdisjoint(words)
    for word, row in words.items():
        stray = (word in TRUTHS and numbers - {0, 1, None}) or (
            worded and word in (*TRUTHS, "none")
        )
        if stray and word not in labels:
            raise InputError(
                f"{rows.records.place(row)}: {quoted(word)} is not on the scale of the other "
                f"ratings of {quoted(name)}. Mend it, leave a gap, or give its place with --labels."
            )


def _without_summaries(
    rows: Rows, fields: list[str], wanted: set[str], asked: Sequence[str] | None
) -> list[str]:
    """A mean beside the columns of raters or of systems is not one more of them."""
    derived = [f for f in fields if plain(f) in SUMMARIES and plain(f) not in wanted]
    rest = [field for field in fields if field not in derived]
    stated = rows.columns.reading.across in ("raters", "systems")
    if derived and len(rest) > 1 and (stated or asked or all(map(_OF_RATER.fullmatch, rest))):
        rows.columns.used.update(derived)
        rows.warnings.append(
            f"{rows.records.name}: {listed([quoted(f) for f in derived])} seemed to be worked out "
            "from the other columns, and did not count."
        )
        return rest
    return fields


def _nested_cells(rows: Rows) -> Iterator[_Cell]:
    for key, prefix in _NESTED.items():
        field = next(iter(rows.records.among([key])), None)
        if any(map(_is_nested, rows.columns.cells(field))):
            for i, cell in enumerate(rows.columns.cells(rows.columns.take(key))):
                for name, own in _by_name(rows.nested(cell, i)).items():
                    yield i, prefix + name, None, None, own


def _is_nested(cell: Any) -> bool:
    first = cell[0] if isinstance(cell, list) and cell else cell
    return sheets.is_nested(first) or (isinstance(cell, str) and cell.startswith("[{"))


def _by_name(cell: Any) -> dict[str, Any]:
    """From an object of ratings, or a list with one such object for each rater."""
    if not isinstance(cell, list):
        return cell if isinstance(cell, dict) else {"rating": cell}
    raters = [own if isinstance(own, dict) else {"rating": own} for own in cell]
    names = dict.fromkeys(name for own in raters for name in own)
    if who := next((n for n in names if re.fullmatch(f"({PERSON})(id)?", plain(n))), None):
        return {n: {own.get(who): own.get(n) for own in raters} for n in names if n != who}
    return {name: [own.get(name) for own in raters] for name in names}


def _entries(
    rows: Rows, row: int, name: str, rater: str | None, cell: Any
) -> Iterator[tuple[str | None, Any]]:
    """Each rater's entry in a cell: a number, a list of them, or an object by rater."""
    cell = rows.nested(cell, row)
    if isinstance(cell, dict):
        yield from ((values.label(own) or None, entry) for own, entry in cell.items())
        return
    entries = cell if isinstance(cell, list) else [cell]
    yield from zip(_raters(rows, row, name, rater, cell), entries, strict=True)


def _raters(rows: Rows, row: int, name: str, rater: str | None, cell: Any) -> list[str | None]:
    size = len(cell) if isinstance(cell, list) else 1
    named = rater or rows.nested(rows.raters[row], row)
    named = named.get(name) if isinstance(named, dict) else named
    if named is None or named in ("", []):
        by_place = rows.columns.reading.same_raters
        return [f"rater{k + 1}" if by_place else None for k in range(size)]
    named = named if isinstance(named, list) else [named]
    if len(named) == size:
        return [values.label(own) or None for own in named]
    note = (
        f"{rows.records.name}: some lists of {quoted(name)} do not have one number for each of "
        "the row's raters, so who gave those is not known."
    )
    if isinstance(cell, list) and cell and note not in rows.warnings:  # a number may be a mean
        rows.warnings.append(note)
    return [None] * size


def _fields_of_ratings(rows: Rows, wanted: set[str]) -> list[str]:
    columns = rows.columns
    value = columns.roles.get("value")
    if value and ("question" in columns.roles or "value" in columns.reading.fields):
        return [value]

    def rates(field: str) -> bool:
        name = plain(field)
        if field == value or name in wanted:
            return True
        if field in columns.used or identifies(field) or vocabulary.names_text(name):
            return False
        describes = _DESCRIBING.fullmatch(name) or name in (*LOGPROB, *LENGTH)
        return not describes and columns.holds_ratings(field)

    return [field for field in rows.records.fields if rates(field)]


def note_unread(rows: Rows, names: Sequence[str]) -> None:
    """Warn of the columns of a table that might have been ratings, or have told ratings apart."""
    columns, records = rows.columns, rows.records
    free = [f for f in records.fields if f not in columns.used and not identifies(f)]
    if records.among(LOGPROB):  # for HUSE
        free = [field for field in free if plain(field) not in (*LOGPROB, *LENGTH)]
    numeric = [field for field in free if columns.holds_ratings(field)]
    if numeric and records.tabular and not names:
        rows.warnings.append(
            f"{records.name}: {listed([quoted(f) for f in numeric])} held numbers, but did not "
            "look like ratings. --rating names the fields that are."
        )
    if all(question.protocol == "number" for question in rows.questions.values()):
        who = (
            columns.labels(columns.roles.get(r)) for r in ("system", "rater", "question", "kind")
        )
        others = [f for f in free if f not in numeric and not sheets.OF_RATER.search(plain(f))]
        before = len(rows.warnings)
        sheets.note_mixed_rows(records, others, list(zip(rows.items, *who, strict=True)))
        worded = [quoted(field) for field in others if _seems_worded(rows, field)]
        if worded and records.tabular and not names and len(rows.warnings) == before:
            rows.warnings.append(
                f"{records.name}: {listed(worded)} held words, and did not count. If those are "
                "ratings, list them from worst to best with --labels."
            )


def _seems_worded(rows: Rows, field: str) -> bool:
    """A few short words, which do not follow from the item, the system or the rater."""
    words = rows.columns.labels(field)
    kinds = set(words) - {""}
    if not 1 < len(kinds) <= min(11, len(words) / 3) or max(map(len, kinds)) > 40:
        return False
    keys = (
        rows.items,
        *(rows.columns.labels(rows.columns.roles.get(r)) for r in ("system", "rater")),
    )
    return all(len(set(zip(own, words, strict=True))) > len(set(own)) for own in keys)


def _is_long(rows: Rows, fields: Sequence[str]) -> bool:
    """A `name` or a `question` beside columns of ratings may be the input's."""
    field = rows.columns.roles.get("question")
    if rows.questions or field is None:
        return False
    sure = plain(field) in sheets.SURE_NAME or "question" in rows.columns.reading.fields
    stated = rows.columns.reading.across in ("raters", "systems")
    of_raters = all(_OF_RATER.fullmatch(own) for own in fields)
    if sure or stated or of_raters or fields == [rows.columns.roles.get("value")]:
        if not sure and plain(field) == "name":
            rows.warnings.append(
                f"{rows.records.name}: {quoted(field)} was taken to name the rating. If it names "
                f"the rater or the system, give --field rater={field} or --field system={field}."
            )
        return True
    rows.columns.used.discard(field)
    return False


def _meanings(
    rows: Rows, fields: Sequence[str], asked: Sequence[str] | None
) -> list[tuple[str | None, str | None, str | None]]:
    """For each column the rating, the system and the rater that its name stands for, if any."""
    roles, name = rows.columns.roles, rows.records.name
    across = rows.columns.reading.across
    if fields == [roles.get("value")]:
        return [(fields[0], None, None)]
    if across in (None, "raters") and "rater" not in roles and not rows.questions:
        found = _rater_columns(rows, fields)
        if found and (across is None or all(rater for *_, rater in found)):
            return found
    if across is None and asked and len(fields) > 1:
        if "system" in roles and "rater" in roles:
            raise InputError(
                f"{name} names the rating in each row, and has several fields of numbers: "
                f"{listed([quoted(f) for f in fields])}. Choose one with --field value=NAME."
            )
        across = "raters" if "system" in roles else "systems"
        rows.warnings.append(
            f"{name}: the columns {listed([quoted(f) for f in fields])} were taken to be {across}. "
            "--columns says what they are."
        )
    elif across is None and "system" not in roles and len(fields) > 1:
        rows.warnings.append(
            f"{name} has no 'system' field, so the columns {listed([quoted(f) for f in fields])} "
            "were taken to be ratings of one system. If they are systems or raters, say so with "
            "--columns systems or --columns raters; if their names hold the item, give a pattern "
            "such as --columns 'Q{item}_{system}'."
        )
    if across == "systems":
        rows.texts = [None] * len(rows.texts)
        return [(None, field, None) for field in fields]
    return [(None, None, f) if across == "raters" else (f, None, None) for f in fields]


def _rater_columns(
    rows: Rows, fields: Sequence[str]
) -> list[tuple[str | None, str | None, str | None]]:
    """Nothing, unless at least two columns are named like raters of one thing."""
    for pattern in (_OF_RATER, _NUMBERED):
        matches = [pattern.fullmatch(field) for field in fields]
        stems = [m and (m["before"] or m.groupdict().get("after") or "") for m in matches]
        shared = [stem is not None and stems.count(stem) > 1 for stem in stems]
        if not any(shared):
            continue
        if pattern is _NUMBERED:
            taken = [quoted(field) for field, own in zip(fields, shared, strict=True) if own]
            rows.warnings.append(
                f"{rows.records.name}: the numbered columns {listed(taken, 4)} were taken to be "
                "raters. If they are not, give --columns ratings or --columns systems."
            )
        return [
            (stem or None, None, match["rater"]) if own and match else (field, None, None)
            for field, match, stem, own in zip(fields, matches, stems, shared, strict=True)
        ]
    return []
