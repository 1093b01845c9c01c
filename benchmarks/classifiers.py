"""The convolutional classifiers on TREC, MR and SST-2, beside the published figures.

Models are kept in --work, so a second run goes on from where the first stopped. With --development
only the development figures are shown, which is how settings are to be chosen.
"""

import json
import logging
import re
import time
from pathlib import Path

from harness import arguments, print_table

import textgauge as tg
from textgauge.io.labelled import Reading, read_examples

# Kim's code keeps letter case in TREC alone. SST has 15 times the examples, so fewer epochs.
CNN = {
    "TREC": {"lowercase": False},
    "MR": {"patience": 5},
    "SST-2": {"evaluate_every": 500, "patience": 4, "epochs": 4},
}
TUNED = {"SST-2": {"patience": None, "epochs": 3, "schedule": "linear"}}
VDCNN = {"length": 64, "lowercase": False, "batch_size": 64, "schedule": "cosine", "epochs": 10}
#: The name, the corpus, the floor and the published accuracy.
RUNS = [
    ("random", "TREC", 88, 91.2),
    ("random", "MR", 74, 76.1),
    ("random", "SST-2", 81, 82.7),
    ("non-static", "TREC", 91, 93.6),
    ("non-static", "SST-2", 85, 87.2),
    ("vdcnn", "TREC", 80, "none"),
]
KINDS_OF_SENTENCE = {
    "all": "",
    "negation": r"(?i)(?<!\S)(not|n't|no|never|nothing|nobody|none|neither|nor|nowhere)(?!\S)",
    "X but Y": r"(?i)\w.* but .*\w",
}


def corpus(name, data):
    if name == "TREC":
        return {"data": data / "trec/TREC.train", "test": data / "trec/TREC.test"}
    if name == "SST-2":
        sst = data / "sst"
        return {"data": sst / "train.txt.gz", "dev": sst / "dev.txt", "test": sst / "test.txt"}
    found = read_examples(str(data / "mr"), Reading(), [])
    rows = [{"text": one.text, "label": one.label} for one in found]
    # The first of ten folds: every tenth line of the negative file followed by the positive one.
    return {"data": [row for i, row in enumerate(rows) if i % 10], "test": rows[::10]}


def trained(model, name, options):
    """The model's folder and card, and the CPU seconds of the run that finished it."""
    folder = options.work / f"{model}-{name}".lower()
    seconds = folder.with_suffix(".seconds")
    if not seconds.exists():
        kind, settings = "cnn", {"variant": model, **CNN[name]}
        if model == "vdcnn":
            kind, settings = model, VDCNN
        elif model != "random":
            settings |= {"vectors": options.vectors, **TUNED.get(name, {})}
        start = time.process_time()
        given = corpus(name, options.data) | settings
        tg.train(kind, output=folder, overwrite=True, threads=1, device="cpu", **given)
        seconds.write_text(f"{time.process_time() - start:.0f}")
    return folder, json.loads((folder / "card.json").read_text()), seconds.read_text()


def by_kind_of_sentence(folders, data):
    found = [one for one in read_examples(str(data / "sst/test.txt"), Reading(), []) if one.label]
    answers = [
        tg.classify(folder, [one.text for one in found]).labels for folder in folders.values()
    ]
    rows = []
    for kind, pattern in KINDS_OF_SENTENCE.items():
        chosen = [i for i, one in enumerate(found) if re.search(pattern, one.text)]
        right = [sum(own[i] == found[i].label for i in chosen) for own in answers]
        rows.append([kind, len(chosen), *(f"{100 * n / len(chosen):.1f}" for n in right)])
    print_table(["SST-2 test sentences", "Count", *folders], rows)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--work", type=Path, required=True, help="a folder for the models")
    parser.add_argument("--vectors", type=Path, help="for non-static; else the default vectors")
    parser.add_argument("--only", nargs="+", metavar="MODEL-DATA", help="such as random-trec")
    parser.add_argument("--development", action="store_true", help="show no test figure")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("textgauge").setLevel(logging.INFO)
    rows, of_sst = [], {}
    for model, name, floor, published in RUNS:
        if options.only and f"{model}-{name}".lower() not in options.only:
            continue
        folder, card, seconds = trained(model, name, options)
        dev, test = (f"{100 * part['accuracy']:.1f}" for part in card["results"])
        epoch = f"{card['stages']['train']['kept']['epoch']:.1f}"
        test = "not shown" if options.development else test
        vectors = card["data"].get("vectors", "none")
        rows.append([model, name, vectors, epoch, dev, test, floor, published, seconds])
        if name == "SST-2":
            of_sst[model] = folder
    header = ["Model", "Data", "Vectors", "Epoch", "Dev", "Test", "Floor", "Published", "CPU s"]
    print_table(header, rows)
    if of_sst and not options.development:
        by_kind_of_sentence(of_sst, options.data)


if __name__ == "__main__":
    main()
