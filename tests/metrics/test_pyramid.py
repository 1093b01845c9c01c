import itertools
import json
import math
import random
import subprocess
import sys

import numpy as np
import pytest

import textgauge as tg
from textgauge.metrics.pyramid.extraction import extract_units
from textgauge.metrics.pyramid.presence import by_logits
from textgauge.models.checkpoints import locate
from textgauge.models.entailment import DEFAULT_MODEL, entailment_model
from textgauge.models.runtime import Runtime
from textgauge.models.syntax.parsing import DEFAULT_PARSER, parse_texts

TEXT = "The mayor opened a new bridge on Monday."
UNITS = ["A bridge was opened.", "It happened on Monday.", "The river flooded the town."]


def labelled(spec, labels, weights=None, references=4):
    return tg.score(
        ["text"],
        [[f"reference {k}" for k in range(references)]],
        spec,
        units=[[f"unit {k}" for k in range(len(labels))]],
        unit_labels=[labels],
        unit_weights=weights and [weights],
    )


def records(write, *changes):
    base = {"id": 1, "hypothesis": "text", "references": ["text"], "scus": ["u", "v"]}
    return write("rows.jsonl", [json.dumps(base | change) for change in changes])


def test_the_published_score_needs_no_options_and_no_pytorch(data):
    code = (
        "import sys; sys.modules.update(torch=None, transformers=None, spacy=None); "
        "from textgauge.cli import main; main(sys.argv[1:])"
    )
    arguments = ["score", data / "realsumm/rated.jsonl.gz", "-m", "pyramid", "--format", "json"]
    printed = subprocess.check_output([sys.executable, "-c", code, *arguments])
    found = {s["name"]: s["scores"]["pyramid"] for s in json.loads(printed)["systems"]}
    assert found["abs_bart_out"]["score"] == pytest.approx(48.349483849483854, abs=1e-9)
    assert "presence=labels" in found["abs_bart_out"]["signature"]


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("pyramid", 6 / 13),
        ("pyramid:variant=modified", 6 / 11),
        ("pyramid:variant=original", 6 / 9),
    ],
)
def test_a_worked_example(spec, expected):
    found = labelled(spec, [1, 0, 1, 0, 0, 0, 1], [4, 3, 2, 2, 1, 1, 0])
    assert found["pyramid"].score == pytest.approx(100 * expected)
    assert not found.warnings


def test_the_divisor_is_the_best_that_any_summary_of_that_size_could_do():
    rng = random.Random(0)
    for _ in range(40):
        weights = [rng.randint(1, 4), *(rng.randint(0, 4) for _ in range(rng.randint(0, 6)))]
        labels = [rng.randint(0, 1) for _ in weights]
        earned = sum(itertools.compress(weights, labels))
        for form, size in ("original", sum(labels)), ("modified", math.ceil(sum(weights) / 4)):
            best = max(map(sum, itertools.combinations(weights, size)))
            found = labelled(f"pyramid:variant={form}", labels, weights)["pyramid"].score
            assert found == pytest.approx(100 * earned / (best or 1))


def test_summaries_stands_in_for_the_references():
    with pytest.raises(tg.InputError, match="summaries=N"):
        labelled("pyramid:variant=modified", [1, 1], [3, 1], references=1)
    found = labelled("pyramid:variant=modified,summaries=4", [1, 1], [3, 1], references=1)
    assert found["pyramid"].score == pytest.approx(400 / 3)


def test_votes():
    votes = [[1, 1, 0], [1, 0], [True, None], 0]
    assert labelled("pyramid", votes)["pyramid"].score == 50
    mean = labelled("pyramid:votes=mean", votes)["pyramid"].score
    assert mean == pytest.approx(25 * (2 / 3 + 1 / 2 + 1))


def test_original_warns_without_units_from_outside_the_pyramid():
    assert "weight 0" in labelled("pyramid:variant=original", [1, 0], [2, 1]).warnings[0]


@pytest.mark.parametrize(
    ("spec", "labels", "weights", "message"),
    [
        ("pyramid", [1, 2], None, "hold 2 in segment 1"),
        ("pyramid", [1, None], None, "1 label for 2 units"),
        ("pyramid", [1, "yes"], None, r"unit 2 of unit_labels\[0\]"),
        ("pyramid", [], None, "there is none"),
        ("pyramid", [1, 0], [1], "1 weight for 2 units"),
        ("pyramid", [1, 0], [1, -1], "negative"),
        ("pyramid", [1, 0], [1, math.nan], "finite"),
        ("pyramid:variant=modified", [1, 0], None, "needs the units' weights"),
        ("pyramid:presence=labels,model=x", [1], None, "cannot take both"),
        ("pyramid:units=extracted,variant=modified", [1], None, "cannot take both"),
    ],
)
def test_what_does_not_fit_is_refused(spec, labels, weights, message):
    with pytest.raises(tg.InputError, match=message):
        labelled(spec, labels, weights)


def test_people_and_a_model_never_share_a_run():
    with pytest.raises(tg.InputError, match="no labels of presence for 'b'"):
        tg.evaluate(
            {"a": ["x"], "b": ["y"]}, None, "pyramid", units=["u"], unit_labels={"a": [[1]]}
        )
    with pytest.raises(tg.InputError, match="needs units"):
        tg.score(["x"], ["y"], "pyramid", unit_labels=[[1]])


def test_labels_follow_their_rows_into_a_saved_run(cli, write, tmp_path):
    weights = {"scu_weights": [3, 1]}
    path = records(
        write,
        {"system": "a", "id": 1, "scu_labels": [1, 0], **weights},
        {"system": "a", "id": 2, "scu_labels": [0, 0], **weights},
        {"system": "b", "id": 2, "scu_labels": [[1, 1, 0], [1]], **weights},
        {"system": "b", "id": 1, "scu_labels": [0, 1], **weights},
    )
    assert cli("score", path, "-m", "chrf", "-o", tmp_path / "run.tg").status == 0
    again = ("-m", "pyramid", "--segments", "--format", "json")
    for source in (path, tmp_path / "run.tg"):
        systems = cli("score", source, *again).json["systems"]
        assert [s["scores"]["pyramid"]["segments"] for s in systems] == [[75, 0], [25, 100]]
    shown = cli("explain", path, "-m", "pyramid", "--system", "b", "--segment", "1").out
    assert "unit found   v" in shown
    assert "unit missed  u" in shown


def test_lists_in_the_cells_of_a_table(cli, write):
    path = write("rows.csv", ["hypothesis,units,unit_labels", """x,"['u', 'v']","[1, 0]\""""])
    found = cli("score", path, "-m", "pyramid", "--format", "json").json
    assert found["systems"][0]["scores"]["pyramid"]["score"] == 50


def test_faulty_labels_stop_only_pyramid(cli, write):
    path = records(write, {"scu_labels": [1, 0]}, {"id": 2, "scu_labels": [1, "maybe"]})
    other = cli("score", path, "-m", "chrf")
    assert other.status == 0
    assert "line 2" in other.err
    assert "segment '2'" in cli("score", path, "-m", "pyramid").refusal


def test_the_labels_of_a_reference_file_are_not_the_outputs(cli, write):
    path = records(write, {"scu_labels": [1, 1]})
    arguments = "-r", path, "-m", "pyramid:presence=labels"
    assert "no labels" in cli("score", write("new.txt", ["other"]), *arguments).refusal


def test_the_four_rules_of_lite2pyramid():
    logits = np.array([[2.0, 1.5, 1.0], [-1.0, 0.0, -3.0]])
    expected = {
        "l3c": [1, 0],
        "l2c": [0, 1],
        "p2c": [1 / (1 + math.exp(0.5)), 1 / (1 + math.exp(-2))],
        "p3c": np.exp(logits[:, 0]) / np.exp(logits).sum(axis=1),
    }
    for rule, values in expected.items():
        assert by_logits(rule, logits, "", ["u", "v"]) == pytest.approx(values)
    two_classes = np.array([[0.0, 1.0, -np.inf]])
    assert by_logits("p2c", two_classes, "", ["u"]) == pytest.approx([1 / (1 + math.e)])


def test_without_labels_a_model_judges():
    outputs = [TEXT, "", "The river did not flood the town."]
    found = tg.score(outputs, metrics="pyramid", units=[UNITS] * 3, threads=1)["pyramid"]
    assert found.segments == pytest.approx([200 / 3, 0, 0])
    assert f"units=given,presence=blend,model={DEFAULT_MODEL}" in found.signature


def test_a_named_rule_overrides_labels_and_keeps_weights():
    model = entailment_model(locate(DEFAULT_MODEL), Runtime.choose(None, None))
    chances = model.judge([(TEXT, unit) for unit in UNITS], 1).entailment
    columns = {"units": [UNITS], "unit_labels": [[0, 0, 0]], "unit_weights": [[3, 2, 1]]}
    found = tg.score([TEXT], metrics="pyramid:presence=p3c", threads=1, **columns)["pyramid"]
    assert found.score == pytest.approx(100 * np.average(chances, weights=[3, 2, 1]), abs=1e-3)


def test_a_long_output_is_reported(monkeypatch):
    model = entailment_model(locate(DEFAULT_MODEL), Runtime.choose(None, None))
    monkeypatch.setattr(model, "limit", 32)
    text = "Prices rose again last year. " * 6 + TEXT
    for overflow, score, word in ("window", 100, "windows"), ("cut", 0, "cut"):
        spec = f"pyramid:presence=l3c,overflow={overflow}"
        found = tg.score([text], metrics=spec, units=[UNITS[:1]], threads=1)
        assert found["pyramid"].score == score
        assert any("32 tokens in segment 1" in w and word in w for w in found.warnings)


@pytest.mark.parametrize(
    ("text", "units"),
    [
        ("Ann will leave the club in May.", ["Ann will leave the club", "Ann will leave in May"]),
        ("Ann has not sung or danced.", ["Ann has not sung", "Ann has not danced"]),
        ("Police didn't respond.", ["Police didn't respond"]),
        ("The mayor wants to resign.", ["The mayor wants to resign"]),
        (
            "The mayor, who lives in Leeds, is a doctor and plays chess.",
            ["The mayor lives in Leeds", "The mayor is a doctor", "The mayor plays chess"],
        ),
        ("A quiet day in town.", ["A quiet day in town."]),
        ("...", []),
    ],
)
def test_extraction(text, units):
    assert extract_units(text, parse_texts(DEFAULT_PARSER, [text])[text]) == units


def test_without_units_they_are_extracted(tmp_path):
    references = [[TEXT, "The river flooded the town."], [""]]
    run = tg.evaluate({"a": [TEXT, TEXT]}, references, "pyramid", threads=1)
    found = run["a"]["pyramid"]
    assert found.segments == pytest.approx([200 / 3, 0])
    assert "units=extracted" in found.signature
    assert any("no content units in segment 2" in warning for warning in run.warnings)
    run.save(tmp_path / "run.tg")
    assert tg.load(tmp_path / "run.tg")["a"]["pyramid"].metric == found.metric
    assert "unit missed  The river flooded the town" in str(run.explain(segment=1, threads=1))
