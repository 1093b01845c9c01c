"""Leaves a rater out of a study, and takes them back. No rating is ever deleted."""

import time

from textgauge.errors import InputError, listed, nearest, quoted
from textgauge.io.files import AnyPath
from textgauge.study.store.database import Database, transaction
from textgauge.study.store.pool import recount


def exclude(path: AnyPath, rater: str, reason: str) -> None:
    """The rater gets no more pages, and their items return to the pool. A server may be running."""
    with transaction(path, write=True) as db:
        set_exclusion(db, rater, reason)


def include(path: AnyPath, rater: str) -> None:
    """Undo an exclusion."""
    with transaction(path, write=True) as db:
        set_exclusion(db, rater, None)


def set_exclusion(db: Database, name: str, reason: str | None) -> None:
    raters = {rater["name"]: rater for rater in db.execute("SELECT * FROM raters")}
    if name not in raters:
        raise InputError(
            f"The study has no rater called {quoted(name)}.{nearest(name, raters)} "
            f"The raters are {listed(list(raters), 20)}."
        )
    if raters[name]["excluded"] == reason:
        return
    rater = raters[name]["id"]
    db.execute("UPDATE raters SET excluded = ? WHERE id = ?", (reason, rater))
    entry = rater, reason, time.time()
    db.execute("INSERT INTO exclusions (rater, reason, time) VALUES (?, ?, ?)", entry)
    for (task,) in db.execute("SELECT task FROM pages WHERE rater = ?", (rater,)).fetchall():
        recount(db, task)
