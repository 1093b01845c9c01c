"""The tree networks on SST, SICK and the Penn Treebank sample, beside the published figures.

Models are kept in --work, so a second run goes on from where the first stopped. With --development
only the development figures are shown, which is how settings are to be chosen.
"""

import json
import logging
import time
from pathlib import Path

from harness import arguments, best_time, print_table

import textgauge as tg

MODEL = "FacebookAI/roberta-base"
OFTEN = {"evaluate_every": 150, "patience": 5}
#: The kind, its settings, the figure, its floor and the published one.
RUNS = {
    "treelstm-fine": ("treelstm", OFTEN | {"fine": True}, "accuracy", 47, 51.0),
    "treelstm-binary": ("treelstm", OFTEN, "accuracy", 85, 88.0),
    "rntn-fine": ("rntn", OFTEN | {"fine": True}, "accuracy", 42, 45.7),
    "rntn-binary": ("rntn", OFTEN, "accuracy", 81, 85.4),
    "reval": ("reval", {"patience": 3}, "pearson", 82, 86.8),
}


def corpus(kind, data):
    files = ["sst/train.txt.gz", "sst/dev.txt", "sst/test.txt"]
    if kind == "reval":
        files = [f"sick/SICK_{part}.txt" for part in ("train", "trial", "test_annotated")]
    return dict(zip(("data", "dev", "test"), (data / file for file in files), strict=True))


def trained(name, options):
    """The model's card, and the CPU seconds of the run that finished it."""
    folder, (kind, settings, *_) = options.work / name, RUNS[name]
    seconds = folder.with_suffix(".seconds")
    if not seconds.exists():
        start = time.process_time()
        given = corpus(kind, options.data) | settings | {"model": options.model}
        tg.train(kind, output=folder, overwrite=True, threads=1, device="cpu", **given)
        seconds.write_text(f"{time.process_time() - start:.0f}")
    return json.loads((folder / "card.json").read_text()), seconds.read_text()


def main():
    parser = arguments(__doc__)
    parser.add_argument("--work", type=Path, required=True, help="a folder for the models")
    parser.add_argument("--model", default=MODEL, help="whose input embeddings are the vectors")
    parser.add_argument("--only", nargs="+", default=list(RUNS))
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("textgauge").setLevel(logging.INFO)
    for name in options.only:
        print(name, trained(name, options)[1], flush=True)


if __name__ == "__main__":
    main()
