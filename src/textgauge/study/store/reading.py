"""From a study's database to the record of ratings that every analysis reads."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from textgauge.errors import InputError, counted
from textgauge.io.files import AnyPath, read_bytes
from textgauge.study import judgements as record
from textgauge.study.design import model
from textgauge.study.design.answers import scale_of
from textgauge.study.design.checks import passes
from textgauge.study.design.file import load_study
from textgauge.study.store.database import Database, keys, transaction
from textgauge.study.store.location import database_of
from textgauge.study.store.progress import progress
from textgauge.study.store.revisions import stored_study

_RATINGS = """
    SELECT ratings.*, raters.name, item, kind, pages.systems, expected
    FROM ratings JOIN pages ON pages.id = page JOIN raters ON raters.id = rater
        JOIN tasks ON tasks.id = task
    ORDER BY ratings.id"""


def read_study(path: AnyPath) -> record.Ratings:
    """Given a study file or its database. The texts and questions are those that were served."""
    has_file = database_of(path) != Path(path)
    if has_file:
        read_bytes(path)
    with transaction(path) as db:
        study = stored_study(db, str(path))
        warnings = list(_cautions(db, study))
        rows = db.execute(_RATINGS).fetchall()
        excluded = db.execute(
            "SELECT name, excluded FROM raters WHERE excluded NOT NULL"
        ).fetchall()
        study_id = keys(db)["study_id"]
        try:
            judgements, history = _latest_and_replaced(study, rows)
        except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
            # SQLite checks its own structure, not what the cells hold.
            raise sqlite3.DatabaseError("a rating in it is damaged") from error
    if has_file:
        study = _with_file(study, path, warnings)
    return record.Ratings(
        name=str(path),
        questions={question.name: _question(study, question) for question in study.questions},
        items={item.id: _item(item) for item in study.items},
        judgements=tuple(judgements),
        history=tuple(history),
        exclusions=tuple(record.Exclusion(rater=name, reason=why) for name, why in excluded),
        conduct=_conduct(study, study_id),
        warnings=tuple(warnings),
    )


def _latest_and_replaced(
    study: model.Study, rows: list[sqlite3.Row]
) -> tuple[list[record.Judgement], list[record.Judgement]]:
    latest = {row["page"]: row for row in rows}
    # A correction takes a moment; the time that tells of a rater's care is that of the first look.
    seconds = {row["page"]: row["seconds"] for row in reversed(rows)}
    replaced = [row for row in rows if latest[row["page"]] is not row]
    return (
        [j for page, row in latest.items() for j in _judgements(study, row, seconds[page])],
        [j for row in replaced for j in _judgements(study, row, row["seconds"])],
    )


def _cautions(db: Database, study: model.Study) -> Iterator[str]:
    query = "SELECT settings FROM revisions WHERE id IN (SELECT revision FROM ratings)"
    if {json.loads(row[0])["instructions"] for row in db.execute(query)} - {study.instructions}:
        yield "The instructions were changed during the study, so not all ratings follow the last."
    wanted = study.assignment.raters_per_item
    found = progress(db, wanted)
    if short := found.tasks - found.complete:
        what = "comparisons" if study.compares else "outputs"
        yield (
            f"The study is unfinished: {short} of {found.tasks} {what} do not yet have "
            f"{counted(wanted, 'rater')}."
        )


def _with_file(served: model.Study, path: AnyPath, warnings: list[str]) -> model.Study:
    """How raters were found and paid may be written down afterwards; nothing else is taken."""
    written = None
    with suppress(InputError):
        written = load_study(path)
        later = written.methods.model_dump(include={"recruitment", "payment"})
        served = served.model_copy(update={"methods": served.methods.model_copy(update=later)})
    if written != served:
        warnings.append(
            f"{path} has changed since it was last served. The results are of the study as it was "
            f"served, which {database_of(path)} holds."
        )
    return served


def _question(study: model.Study, question: model.Question) -> record.Question:
    ends = (0, 1) if study.protocol == "pyramid" else scale_of(study, question)
    low, high = (None, None) if study.compares or study.protocol == "mqm" else ends
    return record.Question(
        name=question.name,
        protocol=study.protocol,
        wording=question.text,
        low=low,
        high=high,
        labels=tuple(question.labels),
        higher_is_better=question.higher_is_better,
    )


def _item(item: model.Item) -> record.Item:
    return record.Item(
        id=item.id,
        outputs=item.outputs,
        source=item.source,
        references=tuple(item.references),
        table=tuple(map(tuple, item.table)),
        context=tuple(item.context),
        units=tuple(item.units),
        unit_weights=tuple(item.unit_weights),
        document=item.document,
        line=item.line,
    )


def _judgements(study: model.Study, row: sqlite3.Row, seconds: float) -> Iterator[record.Judgement]:
    systems, expected = tuple(json.loads(row["systems"])), json.loads(row["expected"])
    stored = datetime.fromtimestamp(row["time"], UTC).isoformat(timespec="milliseconds")
    for question, reply in zip(study.questions, json.loads(row["answer"]), strict=True):
        yield record.Judgement(
            item=row["item"],
            systems=systems,
            question=question.name,
            rater=row["name"],
            value=float(reply["value"]) if "value" in reply else None,
            ranks=tuple(reply.get("ranks", ())),
            spans=tuple(record.Span(**span) for span in reply.get("spans", ())),
            present=tuple(reply.get("present", ())),
            kind=row["kind"],
            passed=passes(study, expected, reply),
            seconds=seconds,
            time=stored,
            comment=row["comment"],
        )


def _conduct(study: model.Study, study_id: str) -> record.Conduct:
    return record.Conduct(
        study_id=study_id,
        title=study.title,
        instructions=study.instructions.strip(),
        shown=tuple(study.show),
        recruitment=study.methods.recruitment,
        payment=study.methods.payment,
        language=study.language,
        raters_per_item=study.assignment.raters_per_item,
        sampled_from=study.methods.sampled_from,
        seed=study.seed,
        blinded=True,
    )
