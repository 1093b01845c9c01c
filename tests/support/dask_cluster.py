"""A real scheduler and workers on 127.0.0.1, and a metric that tells where it ran."""

import os
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import textgauge as tg

ROOT = Path(__file__).parents[2]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]

# Run in a worker as it starts: to it, these paths do not exist.
_HIDING = """
import os, sys
def refuse(path):
    if isinstance(path, (str, os.PathLike)) and os.path.abspath(path).startswith({hidden!r}):
        raise FileNotFoundError(2, "No such file or directory", path)
os.stat = lambda path, stat=os.stat, **options: refuse(path) or stat(path, **options)
sys.addaudithook(lambda event, given: event in ("open", "os.scandir") and refuse(given[0]))
"""


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


class Workers:
    """Each has a working directory and caches of its own."""

    def __init__(self, client, folder):
        self._client, self._folder, self.started = client, folder, []

    def start(self, *, hidden=(), preload="", flags=(), wait=True):
        home = self._folder / f"worker{len(self.started)}"
        home.mkdir()
        (home / "hiding.py").write_text(_HIDING.format(hidden=tuple(map(str, hidden))) + preload)
        command = [sys.executable, "-m", "distributed.cli.dask_worker"]
        command += [self._client.scheduler.address, *LOOPBACK, "--no-nanny", "--nthreads", "1"]
        command += ["--name", home, "--local-directory", home, "--preload", "hiding.py", *flags]
        own = {"TEXTGAUGE_CACHE": str(home / "cache"), "HF_HUB_CACHE": str(home / "hub")}
        own |= {"HF_HUB_OFFLINE": "1"}
        own["PYTHONPATH"] = os.pathsep.join(filter(None, [str(ROOT), os.getenv("PYTHONPATH")]))
        with (home / "log").open("wb") as log:
            process = subprocess.Popen(command, cwd=home, env=os.environ | own, stderr=log)
        process.home = home
        self.started.append(process)
        if wait:
            wait_for(lambda: self.address(process) or process.poll() is not None)
            assert process.poll() is None, (home / "log").read_text()
        return process

    def address(self, process):
        known = self._client.scheduler.identity
        workers = self._client.sync(known, n_workers=-1)["workers"]
        return next((a for a, own in workers.items() if own["name"] == str(process.home)), None)

    def stop(self, *processes):
        for process in processes or self.started:
            process.kill()
            process.wait()
            wait_for(lambda: not self.address(process))  # noqa: B023 (called at once)


@dataclass(frozen=True, kw_only=True)
class Witness(tg.Metric):
    """A row is the output's length, a 1, and the process that read it."""

    requires = ()
    chunk_characters = 40

    pause: float = 0
    #: A folder in which processes wait until `company` of them have each begun a chunk.
    meeting: str | None = None
    company: int = 0
    #: The process that is then killed.
    victim: int = 0

    def statistics(self, corpus, threads):
        if self.meeting:
            Path(self.meeting, str(os.getpid())).touch()
            wait_for(lambda: len([*Path(self.meeting).iterdir()]) >= self.company)
        if os.getpid() == self.victim:
            os.kill(self.victim, signal.SIGKILL)
        time.sleep(self.pause)
        for text in (text for own in corpus.systems.values() for text in own if "bad" in text):
            raise tg.InputError(f"{text} is refused.")
        return np.array(
            [[[len(t), 1, os.getpid()] for t in own] for own in corpus.systems.values()]
        )

    def from_totals(self, totals):
        return totals[..., 0] / totals[..., 1]

    def summarize(self, rows, hypotheses):
        return super().summarize(rows, hypotheses)[0], {"pids": sorted(set(rows[:, 2].tolist()))}
