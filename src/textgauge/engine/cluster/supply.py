"""Gives each worker, once, what all the tasks of a job share."""

import logging
import pickle
import uuid
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Final

import cloudpickle

from textgauge.engine.cluster.connection import Connection
from textgauge.engine.cluster.parcels import Parcel
from textgauge.engine.cluster.remote import call_each
from textgauge.errors import InputError, quoted
from textgauge.io.environment import library_versions
from textgauge.io.resources import noting

_FORGET_WITHIN: Final = 2  # seconds
#: A worker that dies fails once, and is then gone.
_MOST_FAILURES: Final = 3


class Supply:
    def __init__(self, connection: Connection, work: Any) -> None:
        self.key = uuid.uuid4().hex
        self._connection = connection
        with noting() as used:
            expected = work.identify()
        self._parcels = list(map(Parcel.of, used.values()))
        self._runs_a_model = any(own.kind != "data" for own in used.values())
        self._supplied: set[str] = set()
        self._failures: Counter[str] = Counter()
        try:
            self._payload: bytes = cloudpickle.dumps((work, expected))
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(
                f"A metric cannot be sent to the workers ({quoted(str(error), 200)}). Let it hold "
                "only what pickle takes, or run it without a cluster."
            ) from error

    def deliver(self, addresses: Sequence[str]) -> None:
        surveyed = call_each(self._connection, addresses, "survey", self.key, self._parcels)
        lacking = {address: names for address, names in surveyed.items() if names is not None}
        self._supplied.update(surveyed.keys() - lacking.keys())
        for parcel in self._parcels:
            wanting = [address for address, names in lacking.items() if parcel.name in names]
            for address in set(wanting) - self._send(parcel, wanting):
                del lacking[address]
        job = self.key, self._parcels, self._payload
        for address, theirs in call_each(self._connection, [*lacking], "accept", *job).items():
            self._supplied.add(address)
            if self._runs_a_model:
                self._compare(address, theirs)
        for address in set(addresses) - self._supplied:
            self._count_failure(address)

    def withdraw(self) -> None:
        """Frees the workers' memory, if they can still be reached."""
        with suppress(OSError, InputError):
            present = [own for own in self._connection.workers() if own in self._supplied]
            call_each(self._connection, present, "forget", self.key, timeout=_FORGET_WITHIN)

    def _send(self, parcel: Parcel, addresses: list[str]) -> set[str]:
        """Gives the workers that got all of it."""
        for block in parcel.blocks() if addresses else ():
            addresses = [*call_each(self._connection, addresses, "receive", parcel, block)]
        return set(addresses)

    def _count_failure(self, address: str) -> None:
        self._failures[address] += 1
        if self._failures[address] >= _MOST_FAILURES:
            raise ConnectionError(
                f"The scheduler cannot reach the worker {address}. Open its port to the "
                "scheduler, or give it a --contact-address."
            )

    def _compare(self, address: str, theirs: Mapping[str, str]) -> None:
        for name, own in library_versions().items():
            if (other := theirs.get(name, own)) != own:
                # The warning comes with the result, which may be hours away.
                logging.getLogger("textgauge").info("A worker has another version of %s.", name)
                self._connection.differences.setdefault(
                    (name, other),
                    f"The worker {address} has {name} {other}, and this machine has {own}, so "
                    "scores may differ from those made here, and no finished chunk is kept. "
                    "Install the same everywhere.",
                )
