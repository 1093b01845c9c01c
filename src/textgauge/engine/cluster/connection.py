"""The way to a scheduler, and what is known of its workers."""

import logging
import re
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, Final

from distributed import Client

from textgauge.engine.cluster.address import client_at
from textgauge.engine.cluster.local import local_cluster
from textgauge.errors import InputError, quoted

_ADDRESS: Final = re.compile(r"(tcp|tls)://[^/\s]+:\d{1,5}")
_COUNT_EVERY: Final = 1  # seconds


class Connection:
    def __init__(self, client: Any, check: Callable[[], None] = lambda: None) -> None:
        """`check` raises if no worker can ever come."""
        self.client = client
        self.address: str = client.scheduler.address
        #: Closes the jobs that their callers have left unfinished.
        self.jobs = ExitStack()
        #: A warning for each library and version in which some worker differs from this machine.
        self.differences: dict[tuple[str, str], str] = {}
        self._check = check
        self._workers: list[str] = []
        self._counted = -float("inf")
        self._is_idle = False

    def workers(self, *, anew: bool = False) -> list[str]:
        """Their addresses, as of a moment ago."""
        if anew or time.monotonic() - self._counted > _COUNT_EVERY:
            with self.talking():
                self._workers, self._counted = list(self.client.nthreads()), time.monotonic()
        return self._workers

    def watch(self) -> None:
        """For use while results are awaited, so that no wait goes unexplained."""
        self._check()
        was_idle, self._is_idle = self._is_idle, not self.workers()
        if self._is_idle and not was_idle:
            logging.getLogger("textgauge").warning(
                "The cluster at %s has no workers. Waiting for one to join; Ctrl-C stops.",
                self.address,
            )

    @contextmanager
    def talking(self) -> Iterator[None]:
        """Turns Dask's many ways of saying that the scheduler is gone into one."""
        if self.client.status != "running":
            raise self.lost()
        try:
            yield
        except Exception as error:
            if self.client.status == "running" and not isinstance(error, OSError):
                raise
            raise self.lost() from error

    def lost(self) -> ConnectionError:
        return ConnectionError(
            f"The scheduler at {self.address} went away or cancelled the work. Check that it is "
            "running, and run this again."
        )


@contextmanager
def connected(cluster: object, threads: int) -> Iterator[Connection]:
    """A client that the caller made is left open."""
    with ExitStack() as stack:
        if isinstance(cluster, Client):
            connection = Connection(_usable(cluster))
        elif cluster == "local":
            stack.enter_context(_quiet())
            connection = Connection(*stack.enter_context(local_cluster(threads)))
        elif isinstance(cluster, str) and _ADDRESS.fullmatch(cluster):
            stack.enter_context(_quiet())
            connection = Connection(stack.enter_context(client_at(cluster)))
        else:
            raise InputError(
                f"The cluster cannot be {quoted(cluster)}. Give local, a scheduler's address such "
                "as tcp://HOST:8786 or tls://HOST:8786, or in Python a distributed.Client."
            )
        with connection.jobs:
            yield connection


def _usable(client: Any) -> Any:
    if client.status != "running" or client.asynchronous:
        raise InputError(
            "The cluster's Client is closed or asynchronous. Give one that is connected, and made "
            "without asynchronous=True."
        )
    return client


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs each worker's coming and going, and tracebacks for faults that it recovers from."""
    names = [name for name in logging.root.manager.loggerDict if name.startswith("distributed")]
    levels = {logger: logger.level for logger in map(logging.getLogger, names)}
    for logger in levels:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)
