"""The one path from requests to the database. Nothing is answered before it is on the disk."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from textgauge.study.store.database import Database
from textgauge.study.store.revisions import current_revision

T = TypeVar("T")
_Job = tuple[Callable[[], Any], asyncio.Future[Any]]


class Unavailable(Exception):
    """Nothing was stored, and the request may be sent again."""


class Writer:
    """Runs the jobs that are waiting in one transaction, so that they share one flush."""

    def __init__(self, db: Database, revision: int) -> None:
        self._db, self._revision = db, revision
        self._waiting: list[_Job] = []
        self._worker: asyncio.Task[None] | None = None

    async def run(self, job: Callable[[], T]) -> T:
        """The job's result, once it is committed. One that raises leaves no trace."""
        future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._waiting.append((job, future))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._drain())
        return await future

    async def _drain(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting, []
            try:
                outcomes = await self._commit([job for job, _ in batch])
            except (sqlite3.Error, Unavailable) as error:
                logging.getLogger("textgauge").warning("Ratings cannot be stored: %s", error)
                with suppress(sqlite3.Error):
                    self._db.rollback()
                outcomes = [Unavailable() for _ in batch]
            for (_, future), outcome in zip(batch, outcomes, strict=True):
                if not future.done():
                    failed = isinstance(outcome, Exception)
                    (future.set_exception if failed else future.set_result)(outcome)

    async def _commit(self, jobs: list[Callable[[], Any]]) -> list[Any]:
        # Only the two steps that can wait leave this thread: elsewhere, each quick statement
        # would have to win the interpreter's lock back from the event loop.
        await asyncio.to_thread(self._db.execute, "BEGIN IMMEDIATE")
        if current_revision(self._db) != self._revision:
            raise Unavailable("another server has changed the study. Stop this one.")
        outcomes = [self._attempt(job) for job in jobs]
        await asyncio.to_thread(self._db.execute, "COMMIT")
        return outcomes

    def _attempt(self, job: Callable[[], Any]) -> Any:
        self._db.execute("SAVEPOINT job")
        try:
            outcome = job()
        except sqlite3.OperationalError:
            raise  # such as a full disk, after which SQLite may have ended the transaction
        except Exception as error:
            self._db.execute("ROLLBACK TO job")
            outcome = error
        self._db.execute("RELEASE job")
        return outcome
