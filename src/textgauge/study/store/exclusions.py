"""Leaves a rater out of a study, and takes them back. No rating is ever deleted."""

import time

from textgauge.errors import InputError, listed, nearest, quoted
from textgauge.study.store.database import Database
from textgauge.study.store.pool import recount


def set_exclusion(db: Database, name: str, reason: str | None) -> None:
    """With a reason, the rater gets no more pages and their tasks are freed. None undoes it."""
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
