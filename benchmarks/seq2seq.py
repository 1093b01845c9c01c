"""Trains baseline generators on E2E, with textgauge's own commands.

  best     the default model, and self-critical training of it beside a control
  table    the parts and the methods at an equal number of updates
  test     the default model and the best of `best`, both chosen by development BLEU

Only `test` reads the test set. Finished work is kept in --work, and an interrupted run resumes.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from harness import arguments, print_table

METRICS = ("bleu:lowercase=true", "parent", "slot_error")  # BLEU as in --protocol e2e
DECODERS = {"greedy": "greedy", "beam": "beam:k=5", "beam-raw": "beam:k=5,length_penalty=0"}
#: The updates of every row of the table, and how many of them self-critical training takes.
STEPS, LAST = 1000, 250
FURTHER = 300
ROWS = {
    "default": "",
    "default, seed 1": "--seed 1",
    "default, seed 2": "--seed 2",
    **{f"encoder {n}": f"--encoder {n}" for n in ("rnn", "lstm", "gru", "conv", "transformer")},
    "encoder and decoder transformer": "--encoder transformer --decoder transformer",
    "no coverage": "--no-coverage",
    "no copy": "--no-copy",
    "no copy or coverage": "--no-copy --no-coverage",
    "no attention": "--no-attention",
    "coverage loss": "--coverage-weight 1",
    **{
        f"scheduled sampling, {decay}": f"--method scheduled-sampling --decay {decay}"
        for decay in ("linear", "exponential", "inverse-sigmoid")
    },
    "dagger": "--method dagger",
    "rewriting": "--method rewriting",
}
# glibc would hand each step's large tensors back to the system, and fault them in again.
MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**30), "MALLOC_TRIM_THRESHOLD_": str(2**31 - 1)}


def textgauge(*words):
    command = [sys.executable, "-m", "textgauge", *map(str, words)]
    done = subprocess.run(command, check=True, stdout=subprocess.PIPE, env=os.environ | MEMORY)
    return done.stdout


class Work:
    def __init__(self, options):
        self.home, self.data = options.work, options.data / "e2e"
        self.train_set, self.dev = self.data / "trainset.csv.gz", self.data / "devset.csv"
        self.threads = ["--threads", options.threads] if options.threads else []
        self.home.mkdir(parents=True, exist_ok=True)

    def train(self, name, *flags, steps=None):
        """With `steps`, the last weights are kept, so the development set chooses nothing."""
        folder = self.home / name.replace(",", "").replace(" ", "-")
        if not folder.exists():
            budget = ["--steps", steps, "--evaluate-every", steps] if steps else []
            start, given = time.monotonic(), [self.train_set, "--dev", self.dev, *self.threads]
            textgauge("train", "seq2seq", *given, "-o", folder, *budget, *flags)
            folder.with_suffix(".minutes").write_text(f"{(time.monotonic() - start) / 60:.1f}")
        return folder

    def generate(self, model, decoder, inputs):
        path = self.home / inputs.stem / decoder / f"{model.name}.jsonl"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            flags = ["--decode", DECODERS[decoder], "--batch-size", 64, *self.threads]
            textgauge("generate", model, inputs, *flags, "-o", path)
        return path

    def compare(self, models, decoder, *more):
        """Prints each model against the first, on the development set, and gives their BLEU."""
        outputs = [self.generate(model, decoder, self.dev) for model in models.values()]
        flags = [word for spec in (*METRICS, *more) for word in ("-m", spec)]
        flags += ["--baseline", outputs[0].stem, "--format", "json"]
        found = json.loads(textgauge("compare", *outputs, "-r", self.dev, *flags))
        scores = {system["name"]: system["scores"] for system in found["systems"]}
        p = {(pair["first"], pair["metric"]): pair["adjusted_p_value"] for pair in found["pairs"]}
        rows = [
            [name, minutes(model)]
            + [cell(own, p.get((model.name, key))) for key, own in scores[model.name].items()]
            for name, model in models.items()
        ]
        print(f"{DECODERS[decoder]}; * differs from the first row at p < 0.05, after Holm")
        print_table(["model", "minutes", *scores[outputs[0].stem]], rows)
        return {model: scores[model.name]["bleu"]["score"] for model in models.values()}


def minutes(model):
    return model.with_suffix(".minutes").read_text()


def cell(score, p):
    low, high = score["interval"]
    tested = "" if p is None else f", p {p:.4f}{'*' * (p < 0.05)}"
    return f"{score['score']:.2f} ({low:.1f} to {high:.1f}){tested}"


def self_critical(reward):
    return "--method", "self-critical", "--reward", reward


def best(work):
    """Gives the development BLEU of each model with each decoder."""
    base, counts = work.train("baseline"), work.home / "cider.counts"
    further = {
        "teacher forcing": (),
        "reward parent": self_critical("parent"),
        "reward cider": self_critical("cider"),
        "reward bleu, slot_error": self_critical("bleu,slot_error"),
    }
    models = {"baseline": base} | {
        name: work.train(name, "--model", base, *flags, steps=FURTHER)
        for name, flags in further.items()
    }
    # As a reward, CIDEr weighs n-grams by the training set.
    textgauge("fit", "cider", "-r", work.train_set, "--key", "mr", "-o", counts)
    print("Target: self-critical training raises its own reward, with a star.")
    bleu = {}
    for decoder in DECODERS:
        scores = work.compare(models, decoder, f"cider:counts={counts}")
        bleu |= {(model, decoder): score for model, score in scores.items()}
    print("The same, against the control:")
    work.compare(dict(list(models.items())[1:]), "greedy", f"cider:counts={counts}")
    return bleu


def table(work):
    models = {name: work.train(name, *flags.split(), steps=STEPS) for name, flags in ROWS.items()}
    start = work.train("start", steps=STEPS - LAST)
    flags = ("--model", start, *self_critical("parent"))
    models["self-critical"] = work.train("self-critical", *flags, steps=LAST)
    work.compare(models, "beam")


def test(work):
    bleu, rows = best(work), []
    ranked = sorted(bleu, key=bleu.get, reverse=True)
    default = next(one for one in ranked if one[0].name == "baseline")
    flags = ["-r", work.data / "testset_w_refs.csv", "--protocol", "e2e", "-m", "parent,slot_error"]
    for model, decoder in (default, ranked[0]):
        outputs = work.generate(model, decoder, work.data / "testset.csv")
        (found,) = json.loads(textgauge("score", outputs, *flags, "--format", "json"))["systems"]
        figures = (f"{own['score']:.2f}" for own in found["scores"].values())
        rows.append([model.name, DECODERS[decoder], *figures])
    print("Target: BLEU of 60 on the test set. TGen has 65.93.")
    print_table(["model", "decoder", *found["scores"]], rows)


def main():
    parts = {"best": best, "table": table, "test": test}
    parser = arguments(__doc__)
    parser.add_argument("part", nargs="?", choices=parts, default="best")
    parser.add_argument("--work", type=Path, required=True, help="a folder for the models")
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    parts[options.part](Work(options))


if __name__ == "__main__":
    main()
