"""Which columns of a table hold ratings, and what the name of each one stands for."""

import re
from collections.abc import Sequence
from typing import Final, NamedTuple

from textgauge.errors import InputError, listed, quoted
from textgauge.io import vocabulary
from textgauge.io.footers import SUMMARIES
from textgauge.io.rating_cells import PERSON
from textgauge.io.rating_fields import SURE_NAME, identifies
from textgauge.io.rows import plain
from textgauge.study.files.columns import LENGTH, LOGPROB
from textgauge.study.files.rows import Rows

#: Besides `io.rating_fields.BOOKKEEPING`, numbers that describe an output and do not rate it.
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


class Heading(NamedTuple):
    """What a column's name says of the numbers under it. The rows must say the rest."""

    rating: str | None = None
    system: str | None = None
    rater: str | None = None


def rating_columns(rows: Rows, names: Sequence[str]) -> tuple[dict[str, Heading], list[str] | None]:
    """By field. In a long table, also the rating that each row names.

    Beside nested ratings, only the fields among the wanted `names` count.
    """
    columns = rows.columns
    wanted = {plain(name) for name in names} - {plain(name) for name in rows.questions}
    if rows.questions:
        fields = [f for f in rows.records.fields if plain(f) in wanted]
    else:
        fields = _fields_of_ratings(rows, wanted)
    asked = columns.required(columns.roles["question"]) if _is_long(rows, fields) else None
    fields = _without_summaries(rows, fields, wanted, asked)
    headings = dict(zip(fields, _headings(rows, fields, asked), strict=True))
    columns.used.update(fields)
    return headings, asked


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


def _without_summaries(
    rows: Rows, fields: list[str], wanted: set[str], asked: Sequence[str] | None
) -> list[str]:
    """A mean beside the columns of raters or of systems is not one more of them."""
    derived = [f for f in fields if plain(f) in SUMMARIES and plain(f) not in wanted]
    rest = [field for field in fields if field not in derived]
    stated = rows.columns.reading.across in ("raters", "systems")
    if derived and len(rest) > 1 and (stated or asked or all(map(_OF_RATER.fullmatch, rest))):
        rows.columns.used.update(derived)
        rows.warn(
            f"{rows.records.name}: {listed([quoted(f) for f in derived])} seemed to be worked out "
            "from the other columns, and did not count."
        )
        return rest
    return fields


def _is_long(rows: Rows, fields: Sequence[str]) -> bool:
    """A `name` or a `question` beside columns of ratings may be the input's."""
    field = rows.columns.roles.get("question")
    if rows.questions or field is None:
        return False
    sure = plain(field) in SURE_NAME or "question" in rows.columns.reading.fields
    stated = rows.columns.reading.across in ("raters", "systems")
    of_raters = all(_OF_RATER.fullmatch(own) for own in fields)
    if sure or stated or of_raters or fields == [rows.columns.roles.get("value")]:
        if not sure and plain(field) == "name":
            rows.warn(
                f"{rows.records.name}: {quoted(field)} was taken to name the rating. If it names "
                f"the rater or the system, give --field rater={field} or --field system={field}."
            )
        return True
    rows.columns.used.discard(field)
    return False


def _headings(rows: Rows, fields: Sequence[str], asked: Sequence[str] | None) -> list[Heading]:
    roles, across = rows.columns.roles, rows.columns.reading.across
    if fields == [roles.get("value")]:
        return [Heading(rating=fields[0])]
    if across in (None, "raters") and "rater" not in roles and not rows.questions:
        found = _rater_columns(rows, fields)
        if found and (across is None or all(heading.rater for heading in found)):
            return found
    if across is None and len(fields) > 1:
        across = _guess_across(rows, fields, long=bool(asked))
    if across == "systems":
        rows.texts = [None] * len(rows.texts)  # a row's one text cannot be that of every system
        return [Heading(system=field) for field in fields]
    return [Heading(rater=f) if across == "raters" else Heading(rating=f) for f in fields]


def _guess_across(rows: Rows, fields: Sequence[str], *, long: bool) -> str:
    """Several columns of numbers stand for whatever the rows do not name."""
    roles, name = rows.columns.roles, rows.records.name
    shown = listed([quoted(field) for field in fields])
    if not long:
        if "system" not in roles:
            rows.warn(
                f"{name} has no 'system' field, so the columns {shown} were taken to be ratings of "
                "one system. If they are systems or raters, say so with --columns systems or "
                "--columns raters; if their names hold the item, give a pattern such as --columns "
                "'Q{item}_{system}'."
            )
        return "ratings"
    if "system" in roles and "rater" in roles:
        raise InputError(
            f"{name} names the rating in each row, and has several fields of numbers: {shown}. "
            "Choose one with --field value=NAME."
        )
    across = "raters" if "system" in roles else "systems"
    rows.warn(
        f"{name}: the columns {shown} were taken to be {across}. --columns says what they are."
    )
    return across


def _rater_columns(rows: Rows, fields: Sequence[str]) -> list[Heading]:
    """Nothing, unless at least two columns are named like raters of one thing."""
    for pattern in (_OF_RATER, _NUMBERED):
        matches = [pattern.fullmatch(field) for field in fields]
        stems = [m and (m["before"] or m.groupdict().get("after") or "") for m in matches]
        shared = [stem is not None and stems.count(stem) > 1 for stem in stems]
        if not any(shared):
            continue
        if pattern is _NUMBERED:
            taken = [quoted(field) for field, own in zip(fields, shared, strict=True) if own]
            rows.warn(
                f"{rows.records.name}: the numbered columns {listed(taken, 4)} were taken to be "
                "raters. If they are not, give --columns ratings or --columns systems."
            )
        return [
            Heading(stem or None, rater=match["rater"]) if own and match else Heading(field)
            for field, match, stem, own in zip(fields, matches, stems, shared, strict=True)
        ]
    return []
