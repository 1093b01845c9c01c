"""Memory and time of the whole command on millions of segments, and on one very long pair.

The parts `score`, `compare` and `pair` run by default. `forms` tries other inputs and outputs.
"""

import csv
import gzip
import json
import shutil
import subprocess
import tempfile
from itertools import cycle, islice
from pathlib import Path

from capped import textgauge
from harness import arguments, print_table

SYSTEMS = ("Online-A", "Online-B", "Online-W")
SMALL, LARGE, COMPARED, WORDS = 200_000, 2_000_000, 1_000_000, 50_000
ON_A_PAIR = (
    *("rougeL", "ter", "bleu", "chrf", "chrf++", "wer", "rouge2", "rougeLsum", "rougeS", "rougeSU"),
    *("rougeS:skip=none", "nist", "cider", "meteor", "meteor15", "sari", "parent", "slot_error"),
    *("distinct", "self_bleu", "repetition"),
)


class Texts:
    """WMT22 de-en, repeated. Each segment gains a word of its own, so the vocabulary grows."""

    def __init__(self, data, folder):
        self.data, self.folder = data / "wmt22-de-en", folder

    def lines(self, name):
        (path,) = self.data.glob(f"*/*.{name}.en")
        return path.read_text(encoding="utf-8").removesuffix("\n").split("\n")

    def varied(self, name, size):
        return (f"{line} w{n:x}" for n, line in enumerate(islice(cycle(self.lines(name)), size)))

    def file(self, name, size):
        path = self.folder / f"{name}-{size}.txt"
        if not path.exists():
            with path.open("w", encoding="utf-8") as file:
                file.writelines(f"{line}\n" for line in self.varied(name, size))
        return path

    def files(self, size, systems=1):
        outputs = [self.file(name, size) for name in SYSTEMS[:systems]]
        return *outputs, "-r", self.file("ref.A", size)

    def records(self, suffix, size):
        path = self.folder / f"records.{suffix}"
        rows = zip(
            range(size), self.varied(SYSTEMS[0], size), self.varied("ref.A", size), strict=True
        )
        names = "id", "hypothesis", "reference"
        with path.open("w", encoding="utf-8", newline="") as file:
            if suffix == "csv":
                csv.writer(file).writerow(names)
                csv.writer(file).writerows(rows)
            else:
                file.writelines(json.dumps(dict(zip(names, r, strict=True))) + "\n" for r in rows)
        return path

    def long_text(self, name):
        words = islice(cycle(" ".join(self.lines(name)).split()), WORDS)
        path = self.folder / f"{name}-long.txt"
        path.write_text(" ".join(words) + "\n", encoding="utf-8")
        return path


def done(*command, **options):
    outcome = textgauge(*command, **options)
    if outcome.status:
        raise SystemExit(f"{command} ended with {outcome.status}: {outcome.message}")
    return outcome


def figures(outcome):
    return f"{outcome.megabytes:.0f} MB", f"{outcome.seconds:.1f} s", f"{outcome.cpu_seconds:.1f} s"


def score(texts):
    rows = []
    for flags in ((), ("--segments", "--format", "json")):
        small, large = (
            done("score", *texts.files(size), "-m", "bleu,chrf", *flags) for size in (SMALL, LARGE)
        )
        ratio = f"{large.cpu_seconds / small.cpu_seconds:.1f}"
        rows.append([" ".join(flags), f"{SMALL:,}", *figures(small), ""])
        rows.append([" ".join(flags), f"{LARGE:,}", *figures(large), ratio])
    header = [
        "BLEU and chrF",
        "Segments",
        "Peak (under 400 MB)",
        "Wall",
        "CPU",
        "Ratio (at most 12)",
    ]
    print_table(header, rows)


def forms(texts):
    def row(name, *inputs, **options):
        return [name, *figures(done("score", *inputs, "-m", "bleu,chrf", **options))]

    outputs, _, references = files = texts.files(LARGE)
    packed, run, table = (texts.folder / name for name in ("outputs.gz", "run.tg", "scores.csv"))
    with outputs.open("rb") as plain, gzip.open(packed, "wb", compresslevel=1) as file:
        shutil.copyfileobj(plain, file)
    with subprocess.Popen(["cat", outputs], stdout=subprocess.PIPE) as pipe:
        rows = [row("a pipe", "-", "-r", references, stdin=pipe.stdout)]
    more = "-r", texts.file("ref.B", LARGE), "--source", outputs
    rows += [
        row("gzip", packed, "-r", references),
        row("3 systems, 2 references, sources", *texts.files(LARGE, 3), *more),
        row("JSON Lines", texts.records("jsonl", LARGE)),
        row("CSV", texts.records("csv", LARGE)),
        row("--segments --export -o", *files, "--segments", "--export", table, "-o", run),
        row("a saved run", run),
    ]
    print_table([f"BLEU and chrF, {LARGE:,} segments", "Peak (under 400 MB)", "Wall", "CPU"], rows)


def compare(texts):
    files, run = texts.files(COMPARED, len(SYSTEMS)), texts.folder / "compared.tg"
    rows = [
        ["compare, from files", *figures(done("compare", *files, seconds=3600))],
        ["score -o", *figures(done("score", *files, "-o", run))],
        ["compare, from that run", *figures(done("compare", run, seconds=3600))],
    ]
    print_table([f"3 systems, {COMPARED:,} segments", "Peak (under 2 GB)", "Wall", "CPU"], rows)


def pair(texts):
    output, reference = texts.long_text(SYSTEMS[0]), texts.long_text("ref.A")
    table = texts.folder / "table.txt"
    table.write_text("name[The Mill], area[riverside]\n")
    inputs = output, "-r", reference, "--source", texts.long_text("ref.B"), "--tables", table

    def tried(command, metric):
        found = textgauge(command, *inputs, "-m", metric, megabytes=2000, seconds=60)
        taken = f"{found.cpu_seconds:.1f} s, {found.megabytes:.0f} MB"
        verdict = {0: "", 2: f", refused: {found.message[7:110]}"}
        return taken + verdict.get(found.status, f", FAILED ({found.status}): {found.message[:80]}")

    rows = [[metric, tried("score", metric), tried("explain", metric)] for metric in ON_A_PAIR]
    print_table([f"Two texts of {WORDS:,} words", "score (rougeL under 1 s)", "explain"], rows)


def main():
    parts = {part.__name__: part for part in (score, compare, pair, forms)}
    parser = arguments(__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in options.parts or ("score", "compare", "pair"):
            parts[name](Texts(options.data, Path(folder)))


if __name__ == "__main__":
    main()
