"""Hands raters their pages and takes their answers. The caller holds the transaction."""

import json
import secrets
import sqlite3
import time
from collections import Counter
from collections.abc import Callable
from math import ceil
from random import Random
from typing import Any, Final

from textgauge.study.design import checks
from textgauge.study.design.answers import checked_answer
from textgauge.study.design.lengths import has_long_inputs
from textgauge.study.design.model import Study
from textgauge.study.store import pool
from textgauge.study.store.database import Database, new_token, value
from textgauge.study.store.raters import Rater, Refused, admit

#: What a rater's browser is told. It names no system, item or kind of page.
View = dict[str, Any]

_PAGE: Final = "SELECT pages.*, item FROM pages JOIN tasks ON tasks.id = task WHERE rater = ?"
_MOST_VERSIONS: Final = 100
_TRIES: Final = 10


class Desk:
    def __init__(
        self, db: Database, study: Study, revision: int, clock: Callable[[], float] = time.time
    ) -> None:
        self._db, self._study, self._revision, self._clock = db, study, revision, clock
        self._items = {item.id: item for item in study.items}
        self._wanted = study.assignment.raters_per_item
        self._tasks = value(db, "SELECT count(*) FROM tasks")
        #: Whether an item's outputs come one after another, so that its input is read once.
        self._grouped = has_long_inputs(study) or study.protocol == "pyramid"

    def join(self, worker: str, browser: str) -> str:
        self._release()
        return admit(self._db, worker, browser, room=pool.open_tasks(self._db, self._wanted, 1) > 0)

    def volunteer(self, rater: Rater) -> None:
        self._db.execute("UPDATE raters SET eager = 1 WHERE id = ?", (rater["id"],))

    def view(self, rater: Rater, position: int | None = None) -> View:
        """An earlier page, or else the one that is next to be answered, or else the ending."""
        self._release()
        page = self._page(rater, "AND position = ? AND state = 'answered'", position)
        page = page or self._resume(rater)
        query = """SELECT kind, count(*) FROM pages WHERE rater = ? AND position IS NOT NULL
                   GROUP BY kind"""
        had = Counter(dict(self._db.execute(query, (rater["id"],)).fetchall()))
        left = self._left(rater, had["ordinary"], self._limit(rater))
        ahead = checks.checks_due(self._study, rater["secret"], had["ordinary"] + left)
        total = had.total() + left + (Counter(ahead) - had).total()
        page = page or self._deal(rater, had, left)
        if page is None:
            return self._ending(rater, had)
        item = self._items[page["item"]]
        view: View = {part: getattr(item, part) for part in self._study.show}
        if "references" in view:
            view["references"] = item.references[:1]
        if self._study.protocol == "pyramid":
            view["units"] = item.units
        if last := self._last_rating(page):
            view |= {"answer": json.loads(last["answer"]), "comment": last["comment"]}
        where = {"key": page["key"], "position": page["position"], "total": total}
        return view | where | {"texts": json.loads(page["texts"])}

    def record(
        self, rater: Rater, key: str, request: str, answer: object, comment: str, seconds: float
    ) -> int | None:
        """Keep an answer, and give the position that follows its page."""
        page = self._page(rater, "AND key = ?", key)
        if page is None:
            raise Refused("That page is no longer part of the study, so its answer was not kept.")
        replies = checked_answer(
            self._study, self._items[page["item"]], json.loads(page["texts"]), answer
        )
        said = json.dumps(replies), comment
        query = "SELECT request, answer, comment FROM ratings WHERE page = ? ORDER BY id"
        earlier = {row[0]: tuple(row[1:]) for row in self._db.execute(query, (page["id"],))}
        if earlier.get(request, said) != said:
            raise Refused("Another answer has already been sent under this request's id.")
        if request not in earlier and said not in list(earlier.values())[-1:]:
            if len(earlier) >= _MOST_VERSIONS:
                raise Refused("This answer has been changed too often to be changed again.")
            self._db.execute(
                """INSERT INTO ratings (page, request, revision, answer, comment, seconds, time)
                   VALUES (?, ?, ?, ?, ?, ?, ?)""",
                (page["id"], request, self._revision, *said, seconds, self._clock()),
            )
            self._set(page, "state = 'answered'")
        return None if page["position"] is None else page["position"] + 1

    def _release(self) -> None:
        pool.release(self._db, self._clock() - 60 * self._study.assignment.hold_minutes)

    def _page(self, rater: Rater, condition: str, *parameters: object) -> sqlite3.Row | None:
        query = f"{_PAGE} {condition}"
        found: sqlite3.Row | None = self._db.execute(query, (rater["id"], *parameters)).fetchone()
        return found

    def _latest(self, rater: Rater) -> sqlite3.Row | None:
        return self._page(rater, "AND position NOT NULL ORDER BY position DESC LIMIT 1")

    def _set(self, page: sqlite3.Row, change: str, *parameters: object) -> None:
        self._db.execute(f"UPDATE pages SET {change} WHERE id = ?", (*parameters, page["id"]))
        pool.recount(self._db, page["task"])

    def _last_rating(self, page: sqlite3.Row) -> sqlite3.Row | None:
        query = "SELECT answer, comment FROM ratings WHERE page = ? ORDER BY id DESC LIMIT 1"
        found: sqlite3.Row | None = self._db.execute(query, (page["id"],)).fetchone()
        return found

    def _resume(self, rater: Rater) -> sqlite3.Row | None:
        """The unanswered page, unless others have finished its task in the meantime."""
        page = self._latest(rater)
        if page is None or page["state"] == "answered":
            return None
        if page["state"] == "abandoned":
            taken = value(self._db, "SELECT taken FROM tasks WHERE id = ?", page["task"])
            if page["kind"] == "ordinary" and taken >= self._wanted:
                self._set(page, "position = NULL")
                return None
            self._set(page, "state = 'held', shown = ?", self._clock())
        return page

    def _limit(self, rater: Rater) -> int:
        """The study's limit, or else an even share, which a rater may ask to go beyond."""
        if self._study.assignment.per_rater or rater["eager"] or rater["browser"]:
            return self._study.assignment.per_rater or self._tasks
        query = "SELECT count(*) FROM raters WHERE browser IS NULL AND excluded IS NULL"
        return ceil(self._tasks * self._wanted / max(1, value(self._db, query)))

    def _left(self, rater: Rater, had: int, limit: int) -> int:
        if rater["code"] or rater["excluded"] is not None or had >= limit:
            return 0
        return pool.open_tasks(self._db, self._wanted, limit - had, rater["id"])

    def _deal(self, rater: Rater, had: Counter[str], left: int) -> sqlite3.Row | None:
        if rater["code"] or rater["excluded"] is not None:
            return None
        position = had.total() + 1
        random = Random(f"{rater['secret']}/{position}")
        due = list(Counter(checks.checks_due(self._study, rater["secret"], had["ordinary"])) - had)
        latest = self._latest(rater) if self._grouped else None
        item = latest["item"] if latest else None
        for kind in random.sample(due, len(due)):
            # Among an item's outputs, a page about another item would stand out as a check.
            near = item is not None and kind != "repeat" and self._check(rater, kind, random, item)
            if check := near or self._check(rater, kind, random, None):
                return self._insert(rater, position, kind, *check)
        task = pool.choose(self._db, rater["id"], self._wanted, random, item) if left else None
        if task is None:
            return None
        page = checks.plain_page(self._items[task["item"]], json.loads(task["systems"]), random)
        return self._insert(rater, position, "ordinary", task["id"], page)

    def _check(
        self, rater: Rater, kind: str, random: Random, about: str | None
    ) -> tuple[int, checks.Page] | None:
        """A check made from one of the older half of the rater's pages, or of those on an item."""
        earlier = self._db.execute(
            f"""{_PAGE} AND kind = 'ordinary' AND state = 'answered' AND NOT EXISTS (
                    SELECT 1 FROM pages AS other
                    WHERE other.task = pages.task AND other.rater = pages.rater AND other.kind = ?)
                AND item = coalesce(?, item) ORDER BY position""",
            (rater["id"], kind, about),
        ).fetchall()
        for model in random.choices(earlier[: ceil(len(earlier) / 2)], k=_TRIES * bool(earlier)):
            item = self._items[model["item"]]
            plain = checks.plain_page(item, json.loads(model["systems"]), random)
            if kind == "repeat":
                return model["task"], plain
            if kind == "attention":
                return model["task"], checks.attention_page(self._study, plain, random)
            if page := checks.degraded_page(self._study, item, plain, random):
                return model["task"], page
        return None

    def _insert(
        self, rater: Rater, position: int, kind: str, task: int, page: checks.Page
    ) -> sqlite3.Row | None:
        """A withdrawn page comes back as it was, since a tab may still be showing it."""
        self._db.execute(
            """INSERT INTO pages (key, rater, position, task, kind, systems, texts, expected, state,
                   shown) VALUES (?, ?, ?, ?, ?, ?, ?, ?, 'held', ?)
               ON CONFLICT (task, rater, kind) DO UPDATE
               SET position = excluded.position, state = 'held', shown = excluded.shown""",
            (new_token(), rater["id"], position, task, kind, *map(json.dumps, page), self._clock()),
        )
        pool.recount(self._db, task)
        return self._latest(rater)

    def _ending(self, rater: Rater, had: Counter[str]) -> View:
        view: View = {"done": True, "total": had.total()}
        if rater["browser"] is None:
            limit = self._study.assignment.per_rater or self._tasks
            return view | {"more": self._left(rater, had["ordinary"], limit)}
        if not had:
            return view
        code = rater["code"] or self._study.crowd.completion_code or secrets.token_hex(5).upper()
        self._db.execute("UPDATE raters SET code = ? WHERE id = ?", (code, rater["id"]))
        return view | {"code": code, "url": self._study.crowd.completion_url}
