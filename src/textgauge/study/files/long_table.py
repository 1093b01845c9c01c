"""The long table that an export writes: a row for each judgement, under any protocol."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, Final

from textgauge.io.rows import Records, plain
from textgauge.io.vocabulary import JUDGEMENT_TABLE
from textgauge.study.files.archive import check_judgement
from textgauge.study.files.plain_data import as_json, from_json
from textgauge.study.files.rows import Rows
from textgauge.study.judgements import COMPARATIVE, DERIVED, Judgement, Question, Ratings
from textgauge.study.values import observations, values_of

#: Those that hold JSON.
_ANSWERS: Final = ("systems", "ranks", "spans", "present")
#: The fields of a question that the column `scale` holds.
_SCALE: Final = ("low", "high", "higher_is_better", "weights")
_ORDER: Final = (
    *("study", "id", "system", "rater", "dimension", "value", "z", "protocol", "scale", "kind"),
    *("passed", "excluded", "seconds", "timestamp", "comment", *_ANSWERS, "hypothesis", "texts"),
)


def long_rows(ratings: Ratings) -> tuple[tuple[str, ...], Iterator[dict[str, Any]]]:
    """The order of the columns, and the rows. `z` is there for the reader, and is not read back."""
    reasons = {e.rater: e.reason or "yes" for e in ratings.exclusions}
    z_scores = _z_scores(ratings)

    def row(j: Judgement) -> dict[str, Any]:
        question, item = ratings.questions[j.question], ratings.items.get(j.item)
        alone = len(j.systems) == 1
        value = values_of(ratings, j)[0] if alone else j.value
        whole: Mapping[str, str] = item.outputs if item and j.kind in ("ordinary", "repeat") else {}
        texts = [whole.get(system) for system in j.systems]
        scale = as_json(question)
        return {
            "study": ratings.conduct.study_id or None,
            "id": j.item,
            "system": j.systems[0] if alone else None,
            "rater": j.rater,
            "dimension": j.question,
            "value": as_json(value),
            "z": z_scores.get((j.question, j.rater, value or 0)) if j.kind == "ordinary" else None,
            "protocol": question.protocol,
            "scale": {key: scale[key] for key in scale if key in _SCALE} or None,
            "kind": j.kind,
            "passed": j.passed,
            "excluded": reasons.get(j.rater or ""),
            "seconds": j.seconds,
            "timestamp": j.time,
            "comment": j.comment or None,
            "systems": list(j.systems) if len(j.systems) > 1 else None,
            "ranks": list(j.ranks) or None,
            "spans": as_json(j.spans) or None,
            "present": list(j.present) or None,
            "hypothesis": texts[0] if alone else None,
            "texts": texts if not alone and any(texts) else None,
        }

    return _ORDER, map(row, ratings.judgements)


def _z_scores(ratings: Ratings) -> dict[tuple[str, str | None, float], float]:
    """By question, rater and value."""
    found: dict[tuple[str, str | None, float], float] = {}
    for name, question in ratings.questions.items():
        if question.protocol not in COMPARATIVE:
            seen = observations(ratings, name)
            own = zip(seen.rater, seen.value.tolist(), seen.z_scores().tolist(), strict=True)
            found |= {(name, seen.raters[k], value): z for k, value, z in own if k >= 0}
    return found


def is_long_table(records: Records) -> bool:
    return JUDGEMENT_TABLE.issubset(map(plain, records.fields))


def read_long_table(rows: Rows) -> None:
    columns, records = rows.columns, rows.records
    columns.take("z")
    names = columns.required(columns.roles.get("question", "dimension"))
    protocols, scales = (columns.labels(columns.take(name)) for name in ("protocol", "scale"))
    numbers = columns.cells(columns.roles.get("value"))
    nested = {name: columns.cells(columns.take(name)) for name in (*_ANSWERS, "texts")}
    first: dict[tuple[str, str, str], int] = {}

    @cache
    def question_in(row: int) -> Question:
        scale = rows.columns.nested(scales[row], row) if scales[row] else {}
        own = {"name": names[row], "protocol": protocols[row] or "number"}
        return from_json(Question, scale | own if isinstance(scale, dict) else scale, place(row))

    def place(row: int) -> str:
        return f"{records.place(row)}: the row"

    for i, key in enumerate(zip(names, protocols, scales, strict=True)):
        question = question_in(first.setdefault(key, i))
        held = {
            name: rows.columns.nested(cells[i], i) for name, cells in nested.items() if cells[i]
        }
        texts = held.pop("texts", None)
        given = {"item": "", "question": "", "systems": held.get("systems") or [*rows.system(i)]}
        answer = from_json(Judgement, held | given, place(i))
        derived = question.protocol in DERIVED
        rows.add(
            i,
            question,
            answer.systems,
            rows.rater(i),
            value=None if derived else columns.number(numbers[i], i, "value"),
            ranks=answer.ranks,
            spans=answer.spans,
            present=answer.present,
        )
        if isinstance(texts, list):
            rows.show(i, zip(answer.systems, texts, strict=False))
    ratings = rows.ratings()
    kept = (i for i in range(len(names)) if i not in rows.skipped)
    for i, judgement in zip(kept, ratings.judgements, strict=True):
        check_judgement(ratings, judgement, place(i))
