"""The tasks that still need raters. One counts as taken while it is answered or held."""

import json
import sqlite3
from collections import Counter
from math import inf
from random import Random
from typing import Final

from textgauge.study.store.database import Database, value

#: How many of the neediest tasks are looked at, for the one that suits a rater best.
_CANDIDATES: Final = 32
#: An item that was among a rater's last few is put off, where there is a choice.
_RECENT: Final = 3
#: A page that was withdrawn unanswered does not count: its task may need that rater after all.
_HAD: Final = "rater = ? AND kind = 'ordinary' AND (position NOT NULL OR state = 'answered')"
_NEW: Final = f"""SELECT * FROM tasks
    WHERE NOT EXISTS (SELECT 1 FROM pages WHERE task = tasks.id AND {_HAD})"""


def recount(db: Database, task: int) -> None:
    db.execute(
        """UPDATE tasks SET taken = (
               SELECT count(*) FROM pages JOIN raters ON raters.id = rater
               WHERE task = tasks.id AND kind = 'ordinary' AND state != 'abandoned'
                   AND excluded IS NULL)
           WHERE id = ?""",
        (task,),
    )


def release(db: Database, shown_before: float) -> None:
    """Take back the tasks that have been held for too long."""
    query = "SELECT id, task FROM pages WHERE state = 'held' AND shown < ?"
    for page, task in db.execute(query, (shown_before,)).fetchall():
        db.execute("UPDATE pages SET state = 'abandoned' WHERE id = ?", (page,))
        recount(db, task)


def open_tasks(db: Database, wanted: int, most: int, rater: int | None = None) -> int:
    """How many tasks, up to `most`, need a rater and are new to this one."""
    enough = most + value(db, f"SELECT count(*) FROM pages WHERE {_HAD}", rater)
    query = "SELECT count(*) FROM (SELECT 1 FROM tasks WHERE taken < ? LIMIT ?)"
    if (needy := value(db, query, wanted, enough)) == enough:
        return most
    query = f"SELECT count(*) FROM pages JOIN tasks ON tasks.id = task WHERE {_HAD} AND taken < ?"
    return min(most, needy - value(db, query, rater, wanted))


def choose(
    db: Database, rater: int, wanted: int, random: Random, item: str | None
) -> sqlite3.Row | None:
    """One of the tasks with the fewest raters, from the systems that this rater has seen least.

    A harsh rater then weighs on every system alike. Among those, `item`'s go first.
    """
    candidates = _neediest(db, rater, wanted, random, item)
    seen: Counter[str] = Counter()
    for systems, count in db.execute(
        f"""SELECT tasks.systems, count(*) FROM pages JOIN tasks ON tasks.id = task
            WHERE {_HAD} GROUP BY 1""",
        (rater,),
    ):
        for system in json.loads(systems):
            seen[system] += count
    query = """SELECT item FROM pages JOIN tasks ON tasks.id = task
               WHERE rater = ? ORDER BY position DESC LIMIT ?"""
    recent = {item for (item,) in db.execute(query, (rater, _RECENT))}
    sets = {text: json.loads(text) for text in {task["systems"] for task in candidates}}
    least = min((seen[system] for own in sets.values() for system in own), default=0)
    # A system may run one ahead. Strict turns would tell the rater whose turn it is.
    ahead = {text: sum(max(0, seen[s] - least - 1) for s in own) for text, own in sets.items()}
    slowest = _slowest(db, [task["id"] for task in candidates if wanted - task["taken"] <= 2])

    def cost(task: sqlite3.Row) -> tuple[float, ...]:
        place = 0 if task["item"] == item else 1 + (task["item"] in recent)
        return ahead[task["systems"]], place, slowest.get(task["id"]) or inf

    return min(candidates, key=cost, default=None)


def _slowest(db: Database, tasks: list[int]) -> dict[int, int]:
    """For each task, how far the slowest of its raters has come.

    Whoever finishes last can only take what is new to them, so their tasks are best done first.
    """
    query = """SELECT task, min((SELECT max(position) FROM pages WHERE rater = had.rater))
               FROM pages AS had WHERE task IN (SELECT value FROM json_each(?)) GROUP BY task"""
    return dict(db.execute(query, (json.dumps(tasks),)).fetchall())


def _neediest(
    db: Database, rater: int, wanted: int, random: Random, item: str | None
) -> list[sqlite3.Row]:
    """Some of the least taken among the tasks that are new to the rater, in a random order."""
    first = db.execute(f"{_NEW} AND taken < ? ORDER BY taken LIMIT 1", (rater, wanted)).fetchone()
    if first is None:
        return []
    # The plus keeps SQLite to the index of items.
    query = f"{_NEW} AND item = ? AND +taken = ?"
    same = db.execute(query, (rater, item, first["taken"])).fetchall()
    found: list[sqlite3.Row] = []
    start = random.randrange(-(2**63), 2**63)
    for side in (">=", "<"):
        query = f"{_NEW} AND taken = ? AND lot {side} ? ORDER BY lot LIMIT ?"
        found += db.execute(query, (rater, first["taken"], start, _CANDIDATES - len(found)))
    return random.sample(same + found, len(same) + len(found))
