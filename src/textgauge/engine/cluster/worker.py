"""What runs on a worker. Each function takes Dask's worker first; `remote.py` calls them."""

import pickle
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Final

from textgauge.engine.cluster.parcels import Block, Parcel
from textgauge.errors import InputError
from textgauge.io.environment import library_versions
from textgauge.io.resources import using

#: Jobs are forgotten as they end; this bounds those of clients that were killed.
_MOST_JOBS: Final = 16

#: One task at a time takes all of a worker's threads, so that one copy of a model serves.
_BUSY: Final = threading.Lock()
_JOBS: Final[dict[str, "_Job"]] = {}


@dataclass(frozen=True)
class _Job:
    payload: bytes
    copies: Mapping[str, str]
    address: str

    @cached_property
    def work(self) -> Any:
        try:
            work, expected = pickle.loads(self.payload)
            found = work.identify()
        except InputError as error:
            raise InputError(f"The worker {self.address} cannot do this work. {error}") from None
        except (ImportError, AttributeError) as error:
            raise InputError(
                f"The worker {self.address} lacks code that this work needs ({error}). Install "
                "it there too."
            ) from None
        if found != expected:
            raise InputError(
                f"The worker {self.address} has {found} where this machine has {expected}. Run "
                "this again once the files are settled."
            )
        return work


def survey(worker: Any, key: str, parcels: Sequence[Parcel]) -> list[str] | None:
    """The names of the parcels that it lacks; None if it has the job already."""
    if key in _JOBS:
        return None
    return [parcel.name for parcel in parcels if parcel.find(_home(worker)) is None]


def receive(worker: Any, parcel: Parcel, block: Block) -> None:
    try:
        parcel.store(_home(worker), block)
    except OSError as error:
        raise InputError(
            f"The worker {worker.address} has no room for {parcel.name} in {_home(worker)} "
            f"({error.strerror}). Start it with another --local-directory."
        ) from None


def accept(worker: Any, key: str, parcels: Sequence[Parcel], payload: bytes) -> Mapping[str, str]:
    """Keeps the job, and gives the versions of its libraries."""
    copies = {}
    for parcel in parcels:
        if (copy := parcel.find(_home(worker))) is None:
            raise InputError(f"{parcel.name} changed while it was being sent. Run this again.")
        copies[parcel.name] = copy
    _JOBS[key] = _Job(payload, copies, worker.address)
    for old in list(_JOBS)[:-_MOST_JOBS]:
        forget(worker, old)
    return library_versions()


def run(worker: Any, key: str, task: bytes) -> bytes | None:
    """The pickled result; None if it has not been given the job."""
    with _BUSY:
        if (job := _JOBS.get(key)) is None:
            return None
        with using(job.copies):
            return pickle.dumps(job.work.run(pickle.loads(task), worker.state.nthreads))


def forget(worker: Any, key: str) -> None:
    _JOBS.pop(key, None)


def _home(worker: Any) -> Path:
    """Dask removes it when the worker ends."""
    return Path(worker.local_directory, "textgauge")
