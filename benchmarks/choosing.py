"""How well the metrics that need no training agree with people, task by task."""

import gzip
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from harness import arguments, print_table

BERTSCORE = "bertscore:model=roberta-base,precision=int8"
NEURAL = ("bertscore", "perplexity")


@dataclass(frozen=True)
class Rated:
    folder: str
    ratings: tuple[str, ...]
    #: The values that a record must have, and the systems that are left out.
    where: dict = field(default_factory=dict)
    without: tuple[str, ...] = ()
    #: Whether there are enough systems, on the same segments, to correlate their scores.
    systems: bool = False
    references: int | None = None

    def records(self, data):
        [path] = (data / self.folder).glob("rated.jsonl*")
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
            for record in map(json.loads, lines):
                if record["system"] not in self.without and self.where.items() <= record.items():
                    yield record | {"references": record["references"][: self.references]}


TOPICAL = {"folder": "usr-topicalchat", "without": ("Original Ground Truth",)}
TASKS = {
    "translation": (
        ["bleu", "chrf", "ter", "meteor", "yisi", BERTSCORE],
        [
            Rated("wmt17-da", ("da_z",), where={"lp": "de-en"}),
            Rated("mqm-ted-zh-en", ("mqm",), {}, ("ref-A", "ref-B"), systems=True, references=1),
        ],
    ),
    "summarisation": (
        ["rouge1", "rouge2", "rougeL", "rouge2:measure=recall", "chrf", "meteor", BERTSCORE],
        [
            Rated("realsumm", ("litepyramid_recall",), systems=True),
            Rated("summeval", ("relevance", "consistency", "coherence"), references=1),
        ],
    ),
    "data-to-text": (
        ["bleu", "chrf", "meteor", "parent", "slot_error", BERTSCORE],
        [Rated("webnlg2020-en", ("data_coverage", "correctness", "fluency"), systems=True)],
    ),
    "captioning": (
        ["bleu", "rougeL", "meteor", "cider", "spice", "spider", BERTSCORE],
        [Rated("flickr8k-expert", ("expert",)), Rated("thumb-coco", ("total",))],
    ),
    "dialogue": (
        ["bleu", "chrf", "meteor", "embedding_average", "greedy_matching", BERTSCORE],
        [
            Rated("grade-dailydialog", ("coherence",)),
            Rated("grade-convai2", ("coherence",)),
            Rated(ratings=("overall",), **TOPICAL),
        ],
    ),
    "open-ended": (
        ["perplexity", "repetition"],
        [Rated(ratings=("naturalness", "engagingness"), **TOPICAL)],
    ),
}


def correlations(rated, metrics, data):
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "rated.jsonl")
        path.write_text("".join(json.dumps(record) + "\n" for record in rated.records(data)))
        command = [sys.executable, "-m", "textgauge", "correlate", path, "--format", "json"]
        command += [f"--metric={metric}" for metric in metrics]
        command += [f"--rating={rating}" for rating in rated.ratings]
        return json.loads(subprocess.check_output(command))["correlations"]


def column(entries, rating, level):
    """Pearson's r for each metric, then the widest half of an interval among them."""
    own = [entry for entry in entries if (entry["rating"], entry["level"]) == (rating, level)]
    margin = max(entry["interval"][1] - entry["interval"][0] for entry in own) / 2
    return [*(f"{entry['pearson']:.2f}" for entry in own), f"±{margin:.2f}"]


def main():
    parser = arguments(__doc__)
    parser.add_argument("--task", choices=TASKS, action="append", help="all by default")
    parser.add_argument("--quick", action="store_true", help="leave out the neural metrics")
    given = parser.parse_args()
    for task in given.task or TASKS:
        metrics, sets = TASKS[task]
        metrics = [spec for spec in metrics if not (given.quick and spec.startswith(NEURAL))]
        columns = {task: [*metrics, "95% margin"]}
        for rated in sets:
            entries = correlations(rated, metrics, given.data)
            for level in ("segment", "system") if rated.systems else ("segment",):
                for rating in rated.ratings:
                    columns[f"{rated.folder}, {rating}, {level}"] = column(entries, rating, level)
        print_table(list(columns), zip(*columns.values(), strict=True))


if __name__ == "__main__":
    main()
