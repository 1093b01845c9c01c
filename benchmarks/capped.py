"""Runs the whole command under a cap on memory and time, and measures what it took. POSIX only."""

import os
import resource
import signal
import subprocess
import sys
import tempfile
import threading
import time
from typing import NamedTuple

MEGABYTE = 10**6


class Outcome(NamedTuple):
    #: Negative if it was killed for taking too long.
    status: int
    #: The lines on standard error.
    errors: list[str]
    seconds: float
    cpu_seconds: float
    #: Peak resident memory, which counts the pages of mapped files too.
    megabytes: float

    @property
    def message(self):
        return self.errors[-1] if self.errors else ""


def textgauge(*arguments, megabytes=4000, seconds=600, stdin=subprocess.DEVNULL, client=None):
    """For a server, `client` is given its standard output. It is stopped when that returns."""

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (megabytes * MEGABYTE,) * 2)

    command = [sys.executable, "-m", "textgauge", *map(str, arguments)]
    with tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        stdout = subprocess.PIPE if client else subprocess.DEVNULL
        process = subprocess.Popen(
            command, stdin=stdin, stdout=stdout, stderr=errors, preexec_fn=cap
        )
        timer = threading.Timer(seconds, process.kill)
        timer.daemon = True
        timer.start()
        if client:
            try:
                client(process.stdout)
            finally:
                os.kill(process.pid, signal.SIGTERM)  # `terminate` could reap it, and its figures
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        timer.cancel()
        elapsed = time.perf_counter() - started
        errors.seek(0)
        lines = errors.read().decode(errors="replace").splitlines()
    # A child's peak starts at its parent's size, so a benchmark must itself stay small.
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / MEGABYTE
    cpu = usage.ru_utime + usage.ru_stime
    return Outcome(process.returncode, lines, elapsed, cpu, peak)
