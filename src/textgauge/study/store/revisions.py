"""Brings the database up to date with the study file, without changing what a rating means."""

import json
import time
from collections.abc import Iterator
from typing import Any, Final

from textgauge.errors import InputError, counted, listed, quoted
from textgauge.study.design.file import parse_study
from textgauge.study.design.model import Study
from textgauge.study.design.tasks import Planner
from textgauge.study.store.database import Database, new_token, value
from textgauge.study.store.progress import rated_pages
from textgauge.study.store.raters import add_links, personal_links

#: The settings that say what was asked.
_FIXED: Final = ("protocol", "questions", "show", "comparison", "seed")


def current_revision(db: Database) -> int:
    return value(db, "SELECT max(id) FROM revisions")


def stored_study(db: Database, name: str) -> Study:
    row = db.execute("SELECT settings FROM revisions ORDER BY id DESC LIMIT 1").fetchone()
    if row is None:
        raise InputError(f"{name} holds no study yet. Run `textgauge study serve` on its file.")
    items = [json.loads(item) for (item,) in db.execute("SELECT content FROM items ORDER BY place")]
    return parse_study(json.loads(row["settings"]) | {"items": items}, name)


def adopt(db: Database, study: Study, name: str, warnings: list[str]) -> None:
    """Make `study` the one in force, or refuse it whole."""
    for key in ("study_id", "owner_token", "shared_token"):
        db.execute("INSERT OR IGNORE INTO keys VALUES (?, ?)", (key, new_token()))
    add_links(db, study.assignment.links)
    before = stored_study(db, name) if current_revision(db) else None
    if before != study:
        _revise(db, before, study, name, warnings)
    tasks, links = value(db, "SELECT count(*) FROM tasks"), len(personal_links(db))
    possible = links * min(study.assignment.per_rater or tasks, tasks)
    wanted = tasks * study.assignment.raters_per_item
    if possible < wanted and not study.crowd.shared_link:
        warnings.append(
            f"{counted(links, 'rater')} can give only {possible} of the {wanted} ratings that the "
            f"study needs. Raise `links` or `per_rater` in {name}."
        )


def _revise(
    db: Database, before: Study | None, study: Study, name: str, warnings: list[str]
) -> None:
    if before is not None:
        _retire(db, before, study, name, warnings)
    settings = study.model_dump_json(exclude={"items"})
    db.execute("INSERT INTO revisions (settings, time) VALUES (?, ?)", (settings, time.time()))
    planner = Planner(study, (json.loads(s) for (s,) in db.execute("SELECT systems FROM tasks")))
    for place, item in enumerate(study.items):
        if not db.execute("UPDATE items SET place = ? WHERE id = ?", (place, item.id)).rowcount:
            content = item.model_dump_json(exclude_defaults=True)
            db.execute("INSERT INTO items VALUES (?, ?, ?)", (item.id, place, content))
            tasks = [(item.id, json.dumps(systems)) for systems in planner.tasks(item)]
            db.executemany("INSERT INTO tasks (item, systems) VALUES (?, ?)", tasks)


def _retire(db: Database, before: Study, study: Study, name: str, warnings: list[str]) -> None:
    """Delete the items that have changed, and with them the pages that are out."""
    query = "SELECT DISTINCT item FROM tasks JOIN pages ON task = tasks.id WHERE state = 'answered'"
    rated = {item for (item,) in db.execute(query)}
    asked = [key for key in _FIXED if getattr(before, key) != getattr(study, key)]
    now = {item.id: item for item in study.items}
    changed = [item.id for item in before.items if asked or now.get(item.id) != item]
    if spoilt := [item for item in changed if item in rated]:
        what = f"the rated item {listed([quoted(item) for item in spoilt])}"
        differences = _differences(before.model_dump(), study.model_dump(), asked, spoilt[0])
        raise InputError(
            f"{name} has changed in {listed([f'`{key}`' for key in asked]) or what} since it "
            f"was rated ({next(differences)}), so the ratings would no longer be of what raters "
            "saw. Undo the change, or serve the database (.db) as it is; or give the file another "
            "name, to start a new study."
        )
    db.executemany("DELETE FROM items WHERE id = ?", [(item,) for item in changed])
    if rated and before.instructions != study.instructions:
        pages = rated_pages(db)
        warnings.append(
            f"The instructions have changed after {counted(pages, 'rating')}. The results will "
            "say so."
        )


def _differences(
    before: dict[str, Any], after: dict[str, Any], asked: list[str], item: str
) -> Iterator[str]:
    def walk(old: Any, new: Any) -> Iterator[str]:
        if isinstance(old, dict) and isinstance(new, dict):
            for key in old | new:
                yield from walk(old.get(key), new.get(key))
        elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
            for pair in zip(old, new, strict=True):
                yield from walk(*pair)
        elif old != new:
            yield "something was added" if old is None else f"it had {quoted(old, 200)}"

    for key in asked:
        yield from walk(before[key], after[key])
    yield from walk(
        *(next((i for i in s["items"] if i["id"] == item), None) for s in (before, after))
    )
