"""A system that lacks some segments gets the same weights as one that has them all."""

import json

import pytest

from tests.support.encoders import tiny

ROWS = [
    ("the cat sat on a mat", "a cat sat on the rug", "name[cat], on[mat]"),
    ("a dog sat on the boat", "the dog sailed a boat", "name[dog]"),
    ("rain fell on the rug", "rain fell", "name[rain], on[rug]"),
    ("the boat sailed", "a boat sailed on", "name[boat]"),
]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    tiny(folder := tmp_path_factory.mktemp("encoder"))
    return folder


@pytest.mark.parametrize(
    "spec",
    [
        "bertscore:model={},layer=2,baseline=references",
        "bertscore:model={},layer=2,idf=true,normalize=NFC",
        "yisi:variant=0",
        "meant:beta=0,model={}",
        "slot_error",
    ],
)
def test_equal_outputs_get_equal_scores(cli, write, model, spec):
    rows = [
        json.dumps({"id": i, "system": system, "hypothesis": h, "references": [r], "table": t})
        for system, count in (("whole", 4), ("part", 3))
        for i, (h, r, t) in enumerate(ROWS[:count])
    ]
    arguments = write("rows.jsonl", rows), "-m", spec.format(model), "--format", "json"
    systems = cli("score", *arguments, "--segments").json["systems"]
    (whole,), (part,) = (system["scores"].values() for system in systems)
    assert part["segments"] == pytest.approx(whole["segments"][:3], abs=1e-6)
    first, second = cli("explain", *arguments, "--segment", "1").json["cases"]
    assert first["details"] == second["details"]


@pytest.mark.parametrize("metric", ["cider", "nist"])
@pytest.mark.parametrize(("count", "warned"), [(3, True), (4, False)])
def test_weights_of_the_original_programs_differ_with_a_warning(cli, write, metric, count, warned):
    rows = [
        json.dumps({"id": i, "system": name, "hypothesis": h, "references": [r], "kind": name})
        for name, size in (("whole", 4), ("part", count))
        for i, (h, r, _) in enumerate(ROWS[:size])
    ]
    finished = cli("score", write("rows.jsonl", rows), "-m", metric)
    assert (f"{metric}:counts=FILE" in finished.err) == warned
