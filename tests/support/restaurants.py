"""The E2E test set, read without the product's readers."""

import csv


def _rows(path, **dialect):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, **dialect))


def e2e_references(data):
    """By meaning representation."""
    groups = {}
    for row in _rows(data / "e2e/testset_w_refs.csv"):
        groups.setdefault(row["mr"], []).append(row["ref"])
    return groups


def e2e_outputs(data, system):
    rows = _rows(data / f"e2e/outputs/{system}.tsv", delimiter="\t")
    outputs = {row["MR"]: row["output"] for row in rows}
    return [outputs[mr] for mr in e2e_references(data)]


def released_segment_scores(data, system, column):
    """The outputs, their references and the organisers' scores."""
    rows = _rows(data / f"e2e/segment-scores/{system}.segscores.tsv", delimiter="\t")
    groups = e2e_references(data)
    return (
        [row["sys_out"] for row in rows],
        [groups[row["src"]] for row in rows],
        [float(row[column]) for row in rows],
    )
