"""What a cluster and the cache of finished chunks cost, against one process with one thread."""

import os
import tempfile
import time

import psutil
from harness import arguments, print_table

import textgauge as tg
from textgauge.engine.spread import Work, on_cluster, spread
from textgauge.models.encoders.encoder import RECENT

BERTSCORE = "bertscore:model=sentence-transformers/all-MiniLM-L6-v2,layer=6"
WORKERS = 2
TASKS = 300


def processor_time():
    """Of this process, which holds the scheduler, and of the workers."""
    own = psutil.Process()
    return sum(sum(process.cpu_times()[:2]) for process in (own, *own.children()))


def timed(work):
    """Processor time, wall time, and the result."""
    before = processor_time(), time.perf_counter()
    result = work()
    return processor_time() - before[0], time.perf_counter() - before[1], result


def read_jobs(data):
    """By name: the metric, the systems and the references."""

    def lines(path):
        return path.read_text(encoding="utf-8").splitlines()

    folder = data / "wmt22-de-en"
    systems = {path.stem: lines(path) for path in sorted(folder.glob("system-outputs/*"))}
    references = lines(next(folder.glob("references/*.ref.A.*")))
    tenfold = {name: texts * 10 for name, texts in systems.items()}, references * 10
    some = {name: systems[name][:800] for name in list(systems)[:2]}, references[:800]
    return {"BERTScore": (BERTSCORE, *some), "TER": ("ter", *tenfold), "BLEU": ("bleu", *tenfold)}


def run(metric, systems, references):
    RECENT.clear()
    found = tg.evaluate(systems, references, metric, threads=1)
    return [score for name in systems for own in found[name].values() for score in own.segments]


def time_each(jobs):
    """Libraries and models are loaded first, on every worker."""
    texts = ["heavy rain" + " " * 20_000 + "fell today"] * 8  # a chunk each, and quick to read
    for metric, _, _ in jobs.values():
        run(metric, {"warm": texts}, [text.replace("rain", "snow") for text in texts])
    return {name: timed(lambda job=job: run(*job)) for name, job in jobs.items()}


def cluster_costs(jobs, alone):
    before = processor_time(), time.perf_counter()
    with on_cluster("local", WORKERS):
        start = processor_time() - before[0], time.perf_counter() - before[1]
        empty = Work(lambda task, threads: task)
        idle = timed(lambda: list(spread(empty, ((i, [i]) for i in range(TASKS)), 1)))
        together = time_each(jobs)
    rows = []
    for name, (cpu, wall, scores) in alone.items():
        their_cpu, their_wall, theirs = together[name]
        gap = max(abs(a - b) for a, b in zip(scores, theirs, strict=True))
        target = "at most 1.10x" if name == "BERTScore" else ""
        ratios = f"{their_cpu / cpu:.2f}x", target, f"{wall / their_wall:.2f}x"
        rows.append([name, len(scores), f"{cpu:.1f} s", *ratios, f"{gap:.0e}"])
    header = ["Metric", "Outputs", "One process", "CPU time on the cluster", "Target"]
    print_table([*header, f"Speed-up, {WORKERS} workers", "Largest difference"], rows)
    print(f"Starting the cluster: {start[0]:.1f} s of CPU time, {start[1]:.1f} s of wall time.")
    print(f"An empty task: {1000 * idle[0] / TASKS:.1f} ms of CPU time.\n")


def cache_costs(job, plain):
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(TEXTGAUGE_CACHE=folder, TEXTGAUGE_RESUME_MB="1000")
        keeping, resumed = (timed(lambda: run(*job))[0] for _ in range(2))
    rows = [
        ["keeping its chunks", f"{keeping / plain:.2f}x", "at most 1.05x"],
        ["with every chunk kept", f"{resumed / plain:.3f}x", "at most 0.05x"],
    ]
    print_table(["BERTScore", "CPU time against no cache", "Target"], rows)


def main():
    jobs = read_jobs(arguments(__doc__).parse_args().data)
    alone = time_each(jobs)
    cluster_costs(jobs, alone)
    cache_costs(jobs["BERTScore"], alone["BERTScore"][0])


if __name__ == "__main__":
    main()
