"""Where a job's tasks run: in this process, or on the cluster that the caller has named."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice, pairwise, starmap
from typing import TYPE_CHECKING, Generic, TypeAlias, TypeVar

from textgauge.errors import import_extra
from textgauge.models.runtime import Device, choosing_among, devices_here
from textgauge.threads import thread_count

if TYPE_CHECKING:
    from distributed import Client

    from textgauge.engine.cluster.connection import Connection

Chunk = TypeVar("Chunk", bound=Sized)
Tag = TypeVar("Tag")
Task = TypeVar("Task")
Result = TypeVar("Result")

#: "local", a scheduler's address, or Dask's client.
Cluster: TypeAlias = "str | Client | None"

_CURRENT: "ContextVar[Connection | None]" = ContextVar("cluster", default=None)


@dataclass(frozen=True)
class Work(Generic[Task, Result]):
    """What all the tasks of a job share. Each worker gets it once, pickled."""

    #: Given a task and a number of threads.
    run: Callable[[Task, int], Result]
    #: Finds every file and model that `run` reads, and gives their revisions. What it finds on
    #: this machine is sent to the workers, and it must then give the same there.
    identify: Callable[[], object] = lambda: None


@contextmanager
def on_cluster(cluster: Cluster, threads: int | None) -> Iterator[None]:
    """Until the block ends, `spread` uses this cluster. None leaves things as they are."""
    if cluster is None:
        yield
        return
    import_extra("distributed", extra="cluster", purpose="Running on a cluster")
    from textgauge.engine.cluster.connection import connected

    devices = cache(_workers_devices)
    with connected(cluster, thread_count(threads)) as connection, choosing_among(devices):
        token = _CURRENT.set(connection)
        try:
            yield
        finally:
            _CURRENT.reset(token)


def _workers_devices() -> Sequence[Device]:
    """Those of whichever worker answers; one that turns out to lack the chosen device says so."""
    ask: Work[None, Sequence[Device]] = Work(lambda _task, _threads: devices_here())
    ((_, (found,)),) = spread(ask, [(None, [None])], 1)
    return found


def divided(chunks: Iterable[Chunk], *, whole: bool) -> Iterator[tuple[Chunk, list[slice]]]:
    """Each chunk and its parts: one, unless there are too few chunks to occupy every worker.

    A network's chunks stay `whole`, since its results move a little with its batches.
    """
    connection, rest = _CURRENT.get(), iter(chunks)
    workers = 1 if whole or connection is None else max(1, len(connection.workers()))
    first = deque(islice(rest, workers))
    parts = -(-workers // max(1, len(first)))
    for chunk in chain((first.popleft() for _ in range(len(first))), rest):
        bounds = sorted({len(chunk) * i // parts for i in range(1, parts)} - {0})
        yield chunk, list(starmap(slice, pairwise([0, *bounds, len(chunk)])))


def spread(
    work: Work[Task, Result], groups: Iterable[tuple[Tag, Sequence[Task]]], threads: int
) -> Iterator[tuple[Tag, list[Result]]]:
    """For each group, in order, its tag and the results of its tasks, of which it may have none.

    Tags stay in this process. Groups are read as they are needed: a few for each worker.
    """
    connection = _CURRENT.get()
    if connection is None:
        return ((tag, [work.run(task, threads) for task in tasks]) for tag, tasks in groups)
    from textgauge.engine.cluster.job import run_job

    return run_job(connection, work, groups)


def cluster_warnings() -> list[str]:
    """The ways in which the workers have so far been found to differ from this machine."""
    connection = _CURRENT.get()
    return [] if connection is None else list(connection.differences.values())
