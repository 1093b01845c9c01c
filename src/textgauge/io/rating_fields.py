"""What the fields of a table of ratings stand for, by their names and by what they hold."""

import re
from collections.abc import Iterable, Sequence
from typing import Final

from textgauge.errors import listed, quoted
from textgauge.io import values, vocabulary
from textgauge.io.numbers import GAPS
from textgauge.io.rating_cells import PERSON, is_nested, is_numeric
from textgauge.io.rows import Records, plain

SYSTEM: Final = (*vocabulary.ROLES["system"], "sys", "team")
LINE: Final = ("line", "linenumber", "lineno")
SEGMENT: Final = (*vocabulary.IDS, "segment", "segid", "item", "itemid", *LINE)
SURE_NAME: Final = ("dimension", "criterion", "criteria", "aspect", "metric", "variable")
NAME: Final = (*SURE_NAME, "question", "name", "rating")
VALUE: Final = ("value", "score", "rating")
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
_ID: Final = re.compile(r".*([\W_](id|ID|Id)|[a-z](Id|ID))|(?i:input)\..*")
_RATERS: Final = [who + end for who in PERSON.split("|") for end in ("", "id", "name", "s", "ids")]
_ITEMS: Final = "globalsegid sid mrid sentid sentenceid questionid promptid inputid taskid example"
#: These name the system only in a file in which nothing else might.
TREATMENTS: Final = ("method", "condition")
_SECONDS: Final = "seconds duration durationseconds timetaken timespent worktimeinseconds elapsed"

#: For each role that `--field` takes, its usual names; the first that a file has is used.
ROLES: Final[dict[str, Sequence[str]]] = {
    "system": (*SYSTEM, "submissionid", *TREATMENTS),
    "item": (*SEGMENT, *_ITEMS.split(), "eid", "gemid"),
    "rater": (
        *_RATERS,
        "prolificpid",
        "subjectid",
        "respondent",
        "respondentid",
        "emailaddress",
    ),
    "question": NAME,
    "value": (*VALUE, "judgement", "judgment"),
    "kind": KIND,
    "seconds": _SECONDS.split(),
    "document": (*vocabulary.ROLES["document"], "contextid", "imageid"),
    "output": (*vocabulary.HYPOTHESIS[0], *vocabulary.HYPOTHESIS[1], *vocabulary.HYPOTHESIS[2]),
    "source": vocabulary.ROLES["source"],
    "references": ("references", "reference", "refs", "ref"),
    "study": ("study", "studyid", "campaign", "campaignid"),
}


def identifies(field: str) -> bool:
    """Whether its numbers are ids, or the inputs of a Mechanical Turk task."""
    name = plain(field)
    return not name or bool(_ID.fullmatch(field) or BOOKKEEPING.fullmatch(name))


def is_blank(records: Records, field: str) -> bool:
    return all(cell in (None, "") for cell in records.column(field))


def names_ratings(records: Records, field: str) -> bool:
    """A `question` or a `name` may as well be a text that differs from row to row."""
    distinct = len(set(values.tags(records, field)))
    return not is_numeric(records, field) and (distinct <= 20 or plain(field) in SURE_NAME)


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
