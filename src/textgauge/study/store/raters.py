"""Who rates: those with a personal link, and workers who came by the shared one."""

import secrets
import sqlite3
import time

from textgauge.errors import InputError, listed, nearest, quoted
from textgauge.study.store.database import Database, new_token, value
from textgauge.study.store.pool import recount

Rater = sqlite3.Row


class Refused(Exception):
    """A request that is well formed but cannot be granted. The message is for the rater."""


def add_links(db: Database, wanted: int) -> None:
    """Make personal links until there are so many."""
    number = held = value(db, "SELECT count(*) FROM raters WHERE browser IS NULL")
    while held < wanted:
        number += 1
        held += _add(db, f"rater-{number}", None)


def _add(db: Database, name: str, browser: str | None) -> int:
    query = "INSERT OR IGNORE INTO raters (name, token, secret, browser) VALUES (?, ?, ?, ?)"
    return db.execute(query, (name, new_token(), new_token(), browser)).rowcount


def personal_links(db: Database) -> dict[str, str]:
    """Tokens by name."""
    rows = db.execute("SELECT name, token FROM raters WHERE browser IS NULL ORDER BY id")
    return dict(rows.fetchall())


def rater_with(db: Database, token: str) -> Rater | None:
    found: Rater | None = db.execute("SELECT * FROM raters WHERE token = ?", (token,)).fetchone()
    return found


def admit(db: Database, worker: str, browser: str, *, room: bool) -> str:
    """A worker's own token. An id is no secret, so only the browser that first gave it gets in."""
    if room and not value(db, "SELECT 1 FROM raters WHERE name = ? COLLATE NOCASE", worker):
        _add(db, worker, browser)
    rater = db.execute("SELECT * FROM raters WHERE name = ? COLLATE NOCASE", (worker,)).fetchone()
    if rater is None:
        raise Refused("This study has all the raters that it needs for now. Thank you for coming.")
    if not secrets.compare_digest(rater["browser"] or "", browser):
        raise Refused(
            "This ID has already been used in another browser. Go on in that one, or ask the "
            "researcher for your personal link."
        )
    return str(rater["token"])


def set_exclusion(db: Database, name: str, reason: str | None) -> None:
    """With a reason, the rater gets no more pages and their tasks are freed. None undoes it.

    No rating is ever deleted.
    """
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


def roster(db: Database) -> list[Rater]:
    """Every rater, with `latest`: the time of their last rating, if they have made one."""
    return db.execute(
        """SELECT raters.*, (SELECT max(time) FROM ratings JOIN pages ON pages.id = page
                             WHERE rater = raters.id) AS latest
           FROM raters ORDER BY id"""
    ).fetchall()
