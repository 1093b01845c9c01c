"""ADEM beside BLEU, chrF and Embedding Average on the GRADE sets, cross-validated by context.

Each fold chooses how many turns to read on its own development rows. It takes about two minutes.
"""

import json
import logging
import tempfile
from pathlib import Path

import numpy as np
from harness import arguments, print_table

import textgauge as tg
from textgauge.io.options import Inputs
from textgauge.training.gains import gains
from textgauge.training.rated.files import RatedFiles
from textgauge.training.splits import folds

SETS = ["grade-dailydialog", "grade-convai2"]
PEERS = ["bleu", "chrf", "embedding_average"]
FOLDS = 5
TURNS = (1, 2)


def read(data, names, scratch):
    """The rows, and the record of each."""
    records = [
        record | {"set": name, "context_id": f"{name}/{record['context_id']}"}
        for name in names
        for record in map(json.loads, (data / name / "rated.jsonl").read_bytes().splitlines())
    ]
    path = scratch / "rated.jsonl"
    path.write_text("\n".join(map(json.dumps, records)), encoding="ascii")
    rows = RatedFiles(inputs=Inputs(hypotheses=(str(path),)), item="context_id").read().train
    record_of = {(record["system"], record["id"]): record for record in records}
    return rows, [record_of[row.system, row.id] for row in rows]


def scores(rows, spec):
    found = tg.score(
        [row.hypothesis for row in rows],
        [row.references for row in rows],
        spec,
        contexts=[row.context for row in rows],
        threads=1,
    )
    return np.array(found[spec.partition(":")[0]].segments)


def cross_validated(rows, records, scratch, encoder):
    fold, found = folds(rows.groups, FOLDS, seed=0), np.empty(len(rows))
    settings = {"item": "context_id", "test_share": 0, "threads": 1, "overwrite": True}
    settings |= {"model": encoder} if encoder else {}
    for k in range(FOLDS):
        kept, held = [records[i] for i in np.flatnonzero(fold != k)], np.flatnonzero(fold == k)
        models = [tg.train("adem", kept, scratch / str(n), turns=n, **settings) for n in TURNS]
        best = min(models, key=lambda model: model.results[0]["rmse"])
        found[held] = scores(rows.select(held), f"adem:model={best.folder}")
    return found


def compared(data, names, encoder):
    with tempfile.TemporaryDirectory() as scratch:
        rows, records = read(data, names, Path(scratch))
        found = {"adem": cross_validated(rows, records, Path(scratch), encoder)}
    found |= {spec: scores(rows, spec) for spec in PEERS}
    sets = np.array([record["set"] for record in records])
    parts = {"both": np.arange(len(rows))} if len(names) > 1 else {}
    for name, part in (parts | {name: np.flatnonzero(sets == name) for name in names}).items():
        for own in gains(rows.select(part), {key: v[part] for key, v in found.items()}, seed=0):
            p_value = f"{own['p_value']:.2g}" if "p_value" in own else ""
            yield name, own["metric"], f"{own['pearson']:.3f}", f"{own['spearman']:.3f}", p_value


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--model", help="another encoder")
    parser.add_argument("--only", choices=SETS, help="train and test on this set alone")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    table = compared(options.data, [options.only] if options.only else SETS, options.model)
    print_table(["rows", "metric", "Pearson", "Spearman", "p of ADEM's gain"], table)
