"""Takes the bookkeeping out of the files that Mechanical Turk and Qualtrics write."""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any, Final

from textgauge.errors import counted
from textgauge.io.rating_cells import is_numeric
from textgauge.io.rating_fields import ROLES
from textgauge.io.rows import Records, plain, selected
from textgauge.study.files.reshaping import one_hot_joined

_OF_QUALTRICS: Final = [
    "startdate",
    "enddate",
    "status",
    "ipaddress",
    "progress",
    "durationinseconds",
    "finished",
    "recordeddate",
    "responseid",
    "recipientlastname",
    "recipientfirstname",
    "recipientemail",
    "externalreference",
    "locationlatitude",
    "locationlongitude",
    "distributionchannel",
    "userlanguage",
]
#: With the timing questions, and the order in which a page was shown.
_OF_PAGES: Final = ("firstclick", "lastclick", "pagesubmit", "clickcount", "displayorder")


def without_bookkeeping(records: Records, named: Collection[str]) -> Records:
    """The fields that the user has `named` stay as they are."""
    fields, kept = set(map(plain, records.fields)), set(map(plain, named))
    if {"hitid", "workerid"} <= fields and any(
        f.lower().startswith("answer.") for f in records.fields
    ):
        return _of_mturk(records, kept)
    if {"responseid", "startdate", "enddate"} <= fields:
        return _of_qualtrics(records, kept)
    return records


def _of_mturk(records: Records, kept: Collection[str]) -> Records:
    rows = [dict(_with_form_answers(row)) for row in records.rows]
    records = one_hot_joined(replace(records, rows=rows), r"(?i)(answer\..+)\.([^.]+)")
    names = {f: f for f in records.fields if plain(f) in (*kept, "workerid", "worktimeinseconds")}
    roles = set(chain(*ROLES.values()))
    for prefix in ("answer.", "input."):
        for field in records.fields:
            if field.lower().startswith(prefix) and field not in names:
                short = field[len(prefix) :]
                # A number that was put in is no rating, and keeps the prefix that says so.
                given = prefix == "input." and is_numeric(records, field)
                clash = short in names.values() or (given and plain(short) not in (*roles, *kept))
                names[field] = field if clash else short
    status = records.find("AssignmentStatus") or ""
    telling = {*ROLES["item"], *ROLES["source"], *ROLES["references"]}
    if telling.isdisjoint(map(plain, names.values())):
        names.setdefault(records.among(["hitid"])[0], "id")
    rows = [
        {name: row.get(field, "") for field, name in names.items()}
        | ({"excluded": "rejected"} if plain(row.get(status, "")) == "rejected" else {})
        for row in records.rows
    ]
    return replace(records, rows=rows)


def _with_form_answers(row: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """A crowd form may put all its answers in one cell, as JSON."""

    def flat(name: str, value: object) -> Iterator[tuple[str, str]]:
        if isinstance(value, dict):
            for key, own in value.items():
                yield from flat(f"{name}.{key}", own)
        else:
            yield name, value if isinstance(value, str) else json.dumps(value)

    for field, cell in row.items():
        if plain(field) == "answertaskanswers":
            with suppress(ValueError, TypeError, RecursionError):
                (answers,) = json.loads(cell or "[{}]")
                yield from flat("Answer", answers)
                continue
        yield field, cell


def _of_qualtrics(records: Records, kept: Collection[str]) -> Records:
    """The questions' wording and their ids come as rows under the header."""
    response, status = records.among(["responseid"])[0], records.find("status")

    def heads(row: dict[str, Any]) -> bool:
        return plain(str(row.get(response))).startswith(("responseid", "importid"))

    body = [i for i, row in enumerate(records.rows) if not heads(row)]
    trials = ("1", "2", "surveypreview", "surveytest")
    real = [i for i in body if plain(str(records.rows[i].get(status or ""))) not in trials]
    if len(real) < len(body):
        records.warnings.append(
            f"{records.name}: {counted(len(body) - len(real), 'response')} from previews and tests "
            "of the survey did not count."
        )
    names = {
        f: f
        for f in records.fields
        if plain(f) in kept or not (plain(f) in _OF_QUALTRICS or plain(f).endswith(_OF_PAGES))
    }
    if not records.among(ROLES["rater"]):
        names.setdefault(response, "rater")
    records = selected(records, real)
    rows = [{name: row.get(field, "") for field, name in names.items()} for row in records.rows]
    return replace(records, rows=rows)
