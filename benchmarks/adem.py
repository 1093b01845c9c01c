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
from textgauge.training.rated_files import RatedFiles
from textgauge.training.splits import folds

PEERS = ["bleu", "chrf", "embedding_average"]
FOLDS = 5
TURNS = (1, 2)


def scores(rows, spec):
    found = tg.score(
        [row.hypothesis for row in rows],
        [row.references for row in rows],
        spec,
        contexts=[row.context for row in rows],
        threads=1,
    )
    assert not any("was trained on" in warning for warning in found.warnings)
    return np.array(found[spec.partition(":")[0]].segments)


def cross_validated(path, rows, scratch, encoder):
    records = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    record_of = {(record["system"], record["id"]): record for record in records}
    fold, found = folds(rows.groups, FOLDS, seed=0), np.empty(len(rows))
    for k in range(FOLDS):
        kept = [record_of[row.system, row.id] for row in rows.select(np.flatnonzero(fold != k))]
        settings = {"item": "context_id", "test_share": 0, "threads": 1, "overwrite": True}
        settings |= {"model": encoder} if encoder else {}
        models = [tg.train("adem", kept, scratch / str(n), turns=n, **settings) for n in TURNS]
        best = min(models, key=lambda model: model.results[0]["rmse"])
        held = np.flatnonzero(fold == k)
        found[held] = scores(rows.select(held), f"adem:model={best.folder}")
    return found


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--model", help="another encoder")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    table = []
    for name in ("grade-dailydialog", "grade-convai2"):
        path = options.data / name / "rated.jsonl"
        rows = RatedFiles(inputs=Inputs(hypotheses=(str(path),)), item="context_id").read().train
        with tempfile.TemporaryDirectory() as scratch:
            found = {"adem": cross_validated(path, rows, Path(scratch), options.model)}
        found |= {spec: scores(rows, spec) for spec in PEERS}
        for own in gains(rows, found, seed=0):
            figures = [f"{own[key]:.3f}" for key in ("pearson", "spearman")]
            p_value = f"{own['p_value']:.2g}" if "p_value" in own else ""
            table.append([name, own["metric"], *figures, p_value])
    print_table(["data", "metric", "Pearson", "Spearman", "p of ADEM's gain"], table)
