"""Trains BLEURT and tests it on ratings that it has not seen. Every stage is kept, and resumes.

wmt: the default encoder and settings, trained without de-en and tested on it.
ablation: a smaller encoder on that test, with and without pre-training, on some of the ratings.
webnlg: that encoder, tuned on general ratings and then on each of WebNLG's, split by input.
"""

import gzip
import json
import sys
import time
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
from harness import arguments, print_table
from scipy import stats

import textgauge as tg
from textgauge.io.cache import cache_folder
from textgauge.models.folder import is_model, open_model
from textgauge.models.runtime import Runtime
from textgauge.models.seen import mark
from textgauge.training.bleurt.pairs import PairSettings, make_pairs
from textgauge.training.bleurt.pivots import Pivot
from textgauge.training.bleurt.pretraining import PretrainingSettings, pretrain_bleurt
from textgauge.training.bleurt.signals import SignalSettings, add_signals
from textgauge.training.session import Destination

SMALL = "cross-encoder/ms-marco-MiniLM-L6-v2"
SHARES = (100, 30, 10)
RATINGS = ("correctness", "data_coverage", "fluency")
PIVOTS = [
    Pivot(name, "google-t5/t5-small", "google/flan-t5-small") for name in ("German", "French")
]
#: The likelihoods take more time than all else, so only this many pairs get them.
WITH_LIKELIHOODS = 256


def records(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def kept(path, work):
    """What `work` gives, as JSON, and the CPU seconds that it took."""
    if not path.exists():
        start = time.process_time()
        path.write_text(json.dumps([work(), time.process_time() - start]))
        print(f"{path.stem}: {time.process_time() - start:.0f} s", file=sys.stderr, flush=True)
    return json.loads(path.read_text())


def tuned(name, rows, rating, **settings):
    folder = options.work / name

    def train():
        if not is_model(folder):
            tg.train("bleurt", rows, output=folder, rating=rating, **common, **settings)
        return open_model(folder).card["results"]

    return folder, kept(options.work / f"{name}.json", train)[1]


def scores(rows, spec):
    hypotheses, references = ([row[key] for row in rows] for key in ("hypothesis", "references"))
    tables = [row["table"] for row in rows] if spec == "parent" else None
    found = tg.score(hypotheses, references, spec, tables=tables, threads=options.threads)
    return list(map(float, found[spec.partition(":")[0]].segments))


def tested(folder, rows, test):
    path = options.work / f"{folder.name} on {test}.json"
    return np.array(kept(path, lambda: scores(rows, f"bleurt:model={folder}"))[0])


def pearson(x, y):
    """If `x` has the scores of several runs, the mean of their correlations."""
    return np.corrcoef(x, y)[-1, :-1].mean()


def gain(ours, theirs, truth, inputs):
    """The difference of two Pearson correlations, with a 95% interval from resampled inputs."""
    groups = [np.flatnonzero(np.array(inputs) == name) for name in sorted(set(inputs))]
    random, draws = np.random.default_rng(0), []
    for _ in range(2000):
        rows = np.concatenate([groups[i] for i in random.integers(len(groups), size=len(groups))])
        draws.append(
            pearson(ours[..., rows], truth[rows]) - pearson(theirs[..., rows], truth[rows])
        )
    low, high = np.quantile(draws, [0.025, 0.975])
    return f"{pearson(ours, truth) - pearson(theirs, truth):+.3f} ({low:+.3f} to {high:+.3f})"


def wmt_rows():
    """The language pairs share English references, and no reference of de-en is trained on."""
    rows = records(options.data / "wmt17-da" / "rated.jsonl")
    test = [row for row in rows if row["lp"] == "de-en"]
    barred = {mark(row["references"][0]) for row in test}
    train = [row for row in rows if mark(row["references"][0]) not in barred]
    return train, test, np.array([row["ratings"]["da_z"] for row in test])


def general(start, share=100, seed=0):
    """A smaller share of the inputs is part of a larger one."""
    train = wmt_rows()[0]
    inputs = sorted({row["references"][0] for row in train})
    Random(seed).shuffle(inputs)
    chosen = set(inputs[: len(inputs) * share // 100])
    rows = [row for row in train if row["references"][0] in chosen]
    name = f"{Path(start).name}-wmt-{share}" + f"-seed-{seed}" * (seed > 0)
    return tuned(name, rows, "da_z", model=str(start), seed=seed)


def wmt():
    _, test, truth = wmt_rows()
    found = [("chrF", "", np.array(scores(test, "chrf")))]
    for model in (SMALL, PretrainingSettings().model):
        folder, seconds = general(model)
        found.append((f"BLEURT on {model}", f"{seconds:.0f}", tested(folder, test, "de-en")))
    table = [
        (name, f"{pearson(own, truth):.3f}", f"{stats.kendalltau(own, truth)[0]:.3f}", seconds)
        for name, seconds, own in found
    ]
    print_table(["de-en", "Pearson", "Kendall", "CPU seconds to train"], table)


def pretrained():
    folder, runtime = options.work / f"pretrained-{options.texts}", Runtime("cpu", "int8")
    if is_model(folder):
        return folder
    wikipedia = options.data / "mlqe-et-en-multiref" / "ref-1.en"
    news = records(options.data / "wmt19-darr-kk-en" / "pairs.jsonl.gz")
    texts = wikipedia.read_text(encoding="utf-8").splitlines() + [r["references"][0] for r in news]
    barred = {
        mark(text) for row in wmt_rows()[1] for text in (row["hypothesis"], *row["references"])
    }
    texts = [text for text in texts if mark(text) not in barred]
    making = PairSettings(masked_lm="distilbert-base-uncased", pivots=PIVOTS[:1], beams=1)
    pairs = make_pairs(texts, replace(making, sample=options.texts), runtime, options.threads)
    every = SignalSettings(bertscore="bertscore:model=roberta-base", pivots=PIVOTS, beams=1)
    pairs = add_signals(pairs, replace(every, skip=("likelihood",)), runtime, options.threads)
    first = replace(pairs, pairs=pairs.pairs[:WITH_LIKELIHOODS])
    first = add_signals(first, every, runtime, options.threads)
    pairs = replace(first, pairs=first.pairs + pairs.pairs[WITH_LIKELIHOODS:])
    settings = PretrainingSettings(model=SMALL, **common)
    print(pretrain_bleurt(pairs, settings, Destination(folder)), file=sys.stderr)
    return folder


def ablation():
    (_, test, truth), table = wmt_rows(), []
    inputs = [row["references"][0] for row in test]
    runs = {(start, share): [] for share in SHARES for start in (SMALL, pretrained())}
    for seed in range(options.seeds):
        for key, found in runs.items():
            found.append(tested(general(*key, seed)[0], test, "de-en"))
    for share in SHARES:
        without, with_ = (np.array(runs[start, share]) for start in (SMALL, pretrained()))
        each = [[pearson(run, truth) for run in own] for own in (without, with_)]
        figures = [f"{np.mean(own):.3f} ({min(own):.3f} to {max(own):.3f})" for own in each]
        table.append((f"{share}%", *figures, gain(with_, without, truth, inputs)))
    print_table(["Ratings", "No pre-training", "Pre-trained", "Gain"], table)


def webnlg():
    rows = records(options.data / "webnlg2020-en" / "rated.jsonl.gz")
    ids = sorted({row["id"] for row in rows})
    held = set(Random(0).sample(ids, len(ids) // 4))
    train, test = ([row for row in rows if (row["id"] in held) == side] for side in (False, True))
    start, table = general(SMALL)[0], []
    folders = [
        tuned(f"webnlg-{rating}", train, rating, model=str(start), epochs=1)[0]
        for rating in RATINGS
    ]
    others = [np.array(scores(test, name)) for name in ("chrf", "parent")]
    for rating, folder in zip(RATINGS, folders, strict=True):
        truth = np.array([np.mean(row["ratings"][rating]) for row in test])
        found = [*others, *(tested(own, test, "webnlg") for own in (start, folder))]
        best = max(others, key=lambda own, truth=truth: pearson(own, truth))
        cells = [f"{pearson(x, truth):.3f} / {stats.kendalltau(x, truth)[0]:.3f}" for x in found]
        table.append((rating, *cells, gain(found[-1], best, truth, [row["id"] for row in test])))
    print(f"Pearson / Kendall on {len(test)} outputs for {len(held)} inputs:")
    print_table(["Rating", "chrF", "PARENT", "General", "Tuned", "Gain over both"], table)


PARTS = {"wmt": wmt, "ablation": ablation, "webnlg": webnlg}

if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    parser.add_argument("--work", type=Path, default=cache_folder() / "bleurt-benchmark")
    parser.add_argument("--texts", type=int, default=1024, help="how many give synthetic pairs")
    parser.add_argument("--seeds", type=int, default=3, help="runs in each cell of the ablation")
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    common = {"threads": options.threads, "device": "cpu"}
    for part in options.parts or PARTS:
        PARTS[part]()
