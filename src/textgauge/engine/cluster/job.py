"""Sends a job's tasks to the workers a few at a time, and gives their results in order."""

import pickle
import uuid
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import closing, suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any, Final, TypeVar

import dask
from distributed import KilledWorker

from textgauge.engine.cluster.connection import Connection
from textgauge.engine.cluster.remote import Reply, entry_point, result_of
from textgauge.engine.cluster.supply import Supply

Tag = TypeVar("Tag")

#: Tasks in flight for each worker: enough that a slow one at the head leaves no worker idle.
_AHEAD: Final = 3
_PATIENCE: Final = 2  # seconds


def run_job(
    connection: Connection, work: Any, groups: Iterable[tuple[Tag, Sequence[Any]]]
) -> Iterator[tuple[Tag, list[Any]]]:
    job = _Job(connection, work)
    waiting: deque[tuple[Tag, list[_Task]]] = deque()

    def first() -> tuple[Tag, list[Any]]:
        tag, tasks = waiting.popleft()
        return tag, list(map(job.result, tasks))

    def room() -> int:
        return _AHEAD * max(1, len(connection.workers()))

    with closing(job):
        for tag, items in groups:
            waiting.append((tag, [job.start(item) for item in items]))
            while waiting and (
                all(task.reply for task in waiting[0][1])
                or sum(len(own) or 1 for _, own in waiting) > room()
            ):
                yield first()
        while waiting:
            yield first()


@dataclass
class _Task:
    content: bytes
    reply: Reply | None = None


class _Job:
    """A worker that joins late, or starts again, hands its first task back and is then supplied."""

    def __init__(self, connection: Connection, work: Any) -> None:
        self._connection, self._work = connection, work
        self._running: dict[Any, _Task] = {}
        self._ended: SimpleQueue[Any] = SimpleQueue()
        self._supply: Supply | None = None

    def start(self, item: object) -> _Task:
        task = _Task(pickle.dumps(item))
        self._submit(task)
        return task

    def result(self, task: _Task) -> Any:
        """Refusals are raised in the tasks' order, so that the first is one process's first."""
        while task.reply is None:
            try:
                self._collect(self._ended.get(timeout=_PATIENCE))
            except Empty:
                self._connection.watch()
        return pickle.loads(result_of(task.reply))

    def close(self) -> None:
        if self._running:
            with suppress(OSError), self._connection.talking():
                self._connection.client.cancel(list(self._running))
            self._running.clear()
        if self._supply is not None:
            self._supply.withdraw()
            self._supply = self._work = None

    def _supplied(self) -> Supply:
        """Made at the first task, so that nothing is sent if every result was kept."""
        if self._supply is None:
            self._supply = Supply(self._connection, self._work)
            self._connection.jobs.callback(self.close)
            self._supply.deliver(self._connection.workers())
        return self._supply

    def _submit(self, task: _Task) -> None:
        arguments = "run", self._supplied().key, task.content
        # Dask takes a task of over 10 MB for a mistake, and a chunk can be that.
        unbounded = {"distributed.admin.large-graph-warning-threshold": "1TB"}
        with self._connection.talking(), dask.config.set(unbounded):
            key = f"textgauge-{uuid.uuid4().hex}"
            future = self._connection.client.submit(entry_point(), *arguments, key=key)
        self._running[future] = task
        future.add_done_callback(self._ended.put)

    def _collect(self, future: Any) -> None:
        reply = address, status, value = self._reply(future)
        task = self._running.pop(future)
        future.release()
        if status == "foreign":
            result_of(reply)
        if status == "done" and value is None:
            if address in self._connection.workers(anew=True):
                self._supplied().deliver([address])
            self._submit(task)
        else:
            task.reply, task.content = reply, b""

    def _reply(self, future: Any) -> Reply:
        """If its worker has died since it ended, it is run again, and may wait for another."""
        patience = _PATIENCE
        while True:
            try:
                reply: Reply = future.result(timeout=patience)
            except TimeoutError:
                if future.status == "error":
                    raise
                self._connection.watch()
                patience *= 2
            except KilledWorker as error:
                raise ChildProcessError(
                    f"Several workers died on one chunk, the last being {error.last_worker.address}"
                    ". Each loads its own model: give them more memory, and see their logs."
                ) from error
            except CancelledError as error:
                raise self._connection.lost() from error
            else:
                return reply
