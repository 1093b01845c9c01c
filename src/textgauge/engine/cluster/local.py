"""A scheduler and workers on this machine, for as long as one command needs them."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Final

import dask
from distributed import Client, LocalCluster, Security
from distributed.deploy.utils import nprocesses_nthreads

from textgauge.errors import quoted

_HOST: Final = "127.0.0.1"
_THREAD_SETTINGS: Final = (
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "RAYON_NUM_THREADS",
)


@contextmanager
def local_cluster(threads: int) -> Iterator[tuple[Any, Callable[[], None]]]:
    """A client, and a function that raises once every worker has ended.

    The workers share `threads` among them. They are programs of their own, since Dask's way of
    starting them runs the caller's script again and changes the caller's environment.
    """
    count, each = nprocesses_nthreads(threads)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="textgauge-")))
        # Dask always serves HTTP; with no routes it has nothing to show.
        settings = {"distributed.scheduler.http.routes": [], "temporary-directory": str(folder)}
        with dask.config.set(settings):
            cluster: Any = LocalCluster(
                n_workers=0,
                host=_HOST,
                protocol="tcp",
                security=Security(require_encryption=False),
                dashboard_address=f"{_HOST}:0",
                scheduler_kwargs={"dashboard": False},
                silence_logs=False,
            )
        stack.enter_context(cluster)
        address = cluster.scheduler_address
        workers = [stack.enter_context(_worker(address, each, folder)) for _ in range(count)]

        def check() -> None:
            if all(worker.poll() is not None for worker in workers):
                last = (folder / "log").read_text(errors="replace").strip().rpartition("\n")[2]
                raise ChildProcessError(
                    f"Every local worker has ended (last words: {quoted(last, 200)}). Each loads "
                    "its own model: if memory ran out, use fewer --threads, or no cluster."
                )

        while len(cluster.scheduler.workers) < sum(worker.poll() is None for worker in workers):
            time.sleep(0.02)
        check()
        yield stack.enter_context(Client(cluster, set_as_default=False)), check


@contextmanager
def _worker(scheduler: str, threads: int, folder: Path) -> Iterator["subprocess.Popen[bytes]"]:
    command = [sys.executable, "-P", "-m", "distributed.cli.dask_worker", scheduler]
    command += ["--host", _HOST, "--no-dashboard", "--dashboard-address", f"{_HOST}:0"]
    command += ["--no-nanny", "--nthreads", str(threads), "--memory-limit", "0"]
    command += ["--death-timeout", "60", "--local-directory", str(folder)]
    environment = {
        **os.environ,
        **dict.fromkeys(_THREAD_SETTINGS, str(threads)),
        "PYTHONPATH": os.pathsep.join(os.fspath(Path(entry).absolute()) for entry in sys.path),
        "DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION": "False",
        "DASK_DISTRIBUTED__WORKER__HTTP__ROUTES": "[]",
        "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    }
    with (folder / "log").open("ab") as log:
        # In a session of its own, Ctrl-C does not reach it. It ends when the scheduler does.
        process = subprocess.Popen(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    try:
        yield process
    finally:
        process.kill()
        process.wait()
