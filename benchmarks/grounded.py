"""Agreement of faithfulness with people, and slot error rates on the E2E challenge's outputs."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
from harness import arguments, print_table
from scipy.stats import pearsonr, spearmanr

import textgauge as tg
from textgauge.models.entailment import EntailmentModel, Judgements

FAITHFULNESS = "faithfulness:device=cpu,precision=float32"
ARTICLES = 3


def keep_logits(path):
    """Lets a run that was stopped go on where it was."""
    lines = path.read_text().splitlines() if path.exists() else []
    known = {(p, h): answer for p, h, *answer in map(json.loads, lines)}
    judge = EntailmentModel.judge

    def remembering(model, pairs, threads, overflow):
        new = [pair for pair in dict.fromkeys(pairs) if pair not in known]
        found = judge(model, new, threads, overflow)
        columns = found.logits.tolist(), found.long_premise.tolist(), found.cut_hypothesis.tolist()
        known.update(zip(new, zip(*columns, strict=True), strict=True))
        with path.open("a") as file:
            file.writelines(json.dumps([*pair, *known[pair]]) + "\n" for pair in new)
        kept = (np.array([known[pair][k] for pair in pairs]) for k in range(3))
        return Judgements(*kept, unknown=np.zeros(len(pairs), dtype=bool))  # it moves no score

    EntailmentModel.judge = remembering


def rated(folder):
    (path,) = folder.glob("rated.jsonl*")
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def column(rows, name):
    return [row[name] for row in rows]


def ratings(rows, name):
    return np.array([np.mean(row["ratings"][name]) for row in rows])


def scored(rows, **inputs):
    texts, references = column(rows, "hypothesis"), column(rows, "references")
    return tg.score(texts, references, [FAITHFULNESS, "chrf"], threads=1, **inputs)


def webnlg(data):
    rows = rated(data / "webnlg2020-en")
    found = scored(rows, tables=column(rows, "table"))
    ours = found["faithfulness"]
    parts = [ours.metric.details(row) for row in ours.statistics]
    support, coverage = (np.array(column(parts, name)) for name in ("support", "coverage"))
    scores = {
        "faithfulness": np.array(ours.segments),
        "its support": support,
        "its coverage": coverage,
        "with beta=1": 2 * support * coverage / np.maximum(support + coverage, 1e-12),
        "chrF": np.array(found["chrf"].segments),
    }
    names = ("data_coverage", "relevance", "correctness")
    table = [
        [label, *(f"{pearsonr(values, ratings(rows, name))[0]:.3f}" for name in names)]
        for label, values in scores.items()
    ]
    print_table([f"WebNLG 2020, {len(rows)} outputs, Pearson", *names], table)
    people, inputs = ratings(rows, names[0]), np.array(column(rows, "id"))
    groups = [np.flatnonzero(inputs == name) for name in np.unique(inputs)]
    gains = []
    for picks in np.random.default_rng(0).integers(len(groups), size=(1000, len(groups))):
        at = np.concatenate([groups[i] for i in picks])
        first, second = (
            np.corrcoef(scores[m][at], people[at])[0, 1] for m in ("faithfulness", "chrF")
        )
        gains.append(first - second)
    print("Gain on chrF, 95% over inputs:", np.percentile(gains, [2.5, 97.5]).round(3), "\n")


def summeval(data):
    rows = rated(data / "summeval")
    chosen = list(dict.fromkeys(column(rows, "id")))[:ARTICLES]
    rows = [row for row in rows if row["id"] in chosen]
    found, people = scored(rows, sources=column(rows, "source")), ratings(rows, "consistency")
    table = [
        [name, *(f"{test(found[name].segments, people)[0]:.3f}" for test in (pearsonr, spearmanr))]
        for name in ("faithfulness", "chrf")
    ]
    print_table([f"SummEval consistency, {len(rows)} summaries", "Pearson", "Spearman"], table)


def e2e(data):
    outputs = sorted((data / "e2e" / "outputs").glob("*.tsv"))
    command = [Path(sys.executable).with_name("textgauge"), "score", *outputs, "--key", "mr"]
    command += ["-m", "slot_error", "--format", "json", "--threads", "1"]
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    found = {s["name"]: s["scores"]["slot_error"] for s in json.loads(printed)["systems"]}
    parts = ("missing", "added", "wrong")
    table = [
        [name, f"{score['score']:.2f}", *(score["details"][part] for part in parts)]
        for name, score in sorted(found.items(), key=lambda item: item[1]["score"])
    ]
    print_table(["E2E system", "slot_error", *parts], table)


if __name__ == "__main__":
    sets = {run.__name__: run for run in (e2e, webnlg, summeval)}
    parser = arguments(__doc__)
    parser.add_argument(
        "set", nargs="?", choices=sets, default="e2e", help="the others take minutes"
    )
    parser.add_argument("--logits", type=Path, help="a file that keeps the model's answers")
    options = parser.parse_args()
    if options.logits:
        keep_logits(options.logits)
    sets[options.set](options.data)
