"""The one path from requests to the database. Nothing is answered before it is on the disk."""

import asyncio
import logging
import os
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from textgauge.study.store.database import Database
from textgauge.study.store.revisions import current_revision

T = TypeVar("T")
_Job = tuple[Callable[[], Any], asyncio.Future[Any]]


class Unavailable(Exception):
    """Nothing was stored, and the request may be sent again."""


class Writer:
    """Runs the jobs that are waiting in one transaction, so that they share one flush."""

    def __init__(self, db: Database, path: Path, revision: int) -> None:
        self._db, self._revision = db, revision
        files = path.resolve(), Path(f"{path.resolve()}-wal")
        self._files = {file: file.stat() for file in files if file.exists()}
        self._trouble = ""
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
                self._trouble = ""
            except (sqlite3.Error, Unavailable) as error:
                if str(error) != self._trouble:
                    logging.getLogger("textgauge").warning("Ratings cannot be stored: %s", error)
                self._trouble = str(error)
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
        self._check_files()
        outcomes = [self._attempt(job) for job in jobs]
        await asyncio.to_thread(self._db.execute, "COMMIT")
        return outcomes

    def _check_files(self) -> None:
        """A file that was deleted or replaced would still take ratings, and vanish with them."""
        for file, opened in self._files.items():
            with suppress(OSError):
                if os.path.samestat(opened, file.stat()):
                    continue
            raise Unavailable(f"{file} was moved, replaced or deleted. Put it back, or restart.")

    def _attempt(self, job: Callable[[], Any]) -> Any:
        self._db.execute("SAVEPOINT job")
        try:
            outcome = job()
        except Exception as error:
            if type(error) in (sqlite3.OperationalError, sqlite3.DatabaseError):
                raise  # a full disk or a damaged file, after which the transaction may have ended
            self._db.execute("ROLLBACK TO job")
            outcome = error
        self._db.execute("RELEASE job")
        return outcome
