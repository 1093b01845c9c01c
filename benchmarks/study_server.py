"""The rating server's latency under simulated raters, each on its own loopback connection."""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import arguments, print_table

from textgauge.study.design.file import save_study
from textgauge.study.store.reading import read_study

sys.path.append(str(Path(__file__).parents[1]))

from tests.support.simulated_study import study_of
from tests.support.study_load import crowd
from tests.support.study_server import served


def measure(raters, pause, seconds, folder):
    path = Path(folder) / f"pause-{pause}.toml"
    checks = dict.fromkeys(("attention", "degraded", "repeats"), 0.05)
    assignment = {"links": raters, "raters_per_item": 10}
    save_study(study_of("direct", 2000, assignment=assignment, checks=checks), path)
    with served(path) as server:
        start = time.perf_counter()
        tally = crowd(server.raters, pause, lambda _: time.perf_counter() - start < seconds)
        rate = len(tally.waits) / (time.perf_counter() - start)
    waits = 1000 * np.percentile(tally.waits, [50, 95, 99])
    lost = len(tally.acknowledged) - len(read_study(path).judgements)
    figures = (f"{figure:.0f}" for figure in (rate, *waits))
    return raters, f"{pause:g} s", len(tally.waits), *figures, len(tally.errors), lost


def main():
    parser = arguments(__doc__)
    parser.add_argument("--raters", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=15)
    parser.add_argument("--folder", default=".", help="on the disk whose flushes are to be timed")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        rows = [measure(options.raters, pause, options.seconds, folder) for pause in (3, 1, 0)]
    header = "Raters, Mean pause, Ratings, A second, p50 ms, p95 ms, p99 ms, Errors, Lost"
    print_table(header.split(", "), rows)


if __name__ == "__main__":
    main()
