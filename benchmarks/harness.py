"""Timing and reporting, shared by the benchmarks."""

import argparse
import gc
import os
import subprocess
import time
from itertools import chain
from pathlib import Path

DATA = Path(__file__).parents[2] / "shared" / "data"

# Or else a second timing would read the first one's results from the cache.
os.environ["TEXTGAUGE_RESUME_MB"] = "0"


def arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=DATA, help="the folder of corpora")
    return parser


def best_time(work, repeats, clock=time.process_time, before=lambda: None):
    """The least of several timings of `work`, and its result."""
    best = float("inf")
    for _ in range(repeats):
        before()
        gc.collect()
        start = clock()
        result = work()
        best = min(best, clock() - start)
    return best, result


def command_time(command, repeats):
    """The least wall time of a whole process, and what it printed."""

    def run():
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    return best_time(run, repeats, time.perf_counter)


def print_table(header, rows):
    for row in chain([header, ["---"] * len(header)], rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
