"""`compare`, and what it shares with the other commands: saved runs and exported tables."""

import csv
import io

import openpyxl
import pytest

import textgauge as tg
from tests.support.example import FOLDER, REFERENCES, SYSTEMS

INPUTS = FOLDER / "outputs", "-r", FOLDER / "reference1.txt", "-r", FOLDER / "reference2.txt"


@pytest.fixture
def saved(cli, tmp_path):
    path = tmp_path / "run.json"
    assert cli("score", *INPUTS, "-m", "bleu:lowercase=true,chrf", "-o", path).status == 0
    return path


def test_a_run_its_inputs_and_the_library_agree(cli, saved):
    flags = "--samples", 500, "--seed", 3, "--test", "bootstrap", "--format", "json"
    from_run = cli("compare", saved, *flags).json
    assert from_run == cli("compare", *INPUTS, "-m", "bleu:lowercase=true,chrf", *flags).json
    run = tg.evaluate(SYSTEMS, REFERENCES, "bleu:lowercase=true,chrf")
    assert from_run == run.compare(samples=500, seed=3, test="bootstrap").to_dict()
    assert len(from_run["pairs"]) == 6


def test_verdicts_are_plain(cli, saved):
    printed = cli("compare", saved, "-m", "bleu", "--difference", 1).out
    assert "fluent is better than every other system." in printed
    assert "A difference of 1 would take about" in printed
    assert "cannot be 0.0" in cli("compare", saved, "--difference", 0).refusal


def test_a_run_gives_its_own_metrics_and_scores_others(cli, saved):
    scores = cli("score", saved, "-m", "BLEU,ter", "--format", "json").json["systems"][0]["scores"]
    expected = tg.score(SYSTEMS["fluent"], REFERENCES, "bleu:lowercase=true,ter")
    assert scores == expected.to_dict()


def test_slices_and_documents_from_files(cli, write):
    labels = write("labels.txt", [f"part {i % 8}" for i in range(24)])
    flags = "--documents", labels, "--tag", f"part={labels}", "--by", "part", "-m", "chrf"
    found = cli("compare", *INPUTS, *flags, "--format", "json").json
    assert found["settings"]["unit"] == "document"
    assert min(pair["p_value"] for pair in found["pairs"]) == 2 / 2**8
    assert [part["slice"] for part in found["slices"]] == [f"part {i}" for i in range(8)]
    rows = list(csv.DictReader(io.StringIO(cli("compare", *INPUTS, *flags, "-f", "csv").out)))
    assert len(rows) == 3 * 9


def test_a_metric_that_is_not_additive_declines_with_its_reason(cli):
    found = cli("compare", *INPUTS, "-m", "distinct,bleu", "--by", "length", "-f", "json").json
    declined = [pair for pair in found["pairs"] if pair["metric"] == "distinct"]
    assert {(pair["p_value"], pair["verdict"]) for pair in declined} == {(None, "undefined")}
    assert "depends on the corpus's size" in " ".join(found["warnings"])


def test_a_damaged_or_misused_run_is_refused(cli, saved):
    assert "holds its own texts" in cli("compare", saved, *INPUTS[1:]).refusal
    saved.write_bytes(saved.read_bytes()[:-200])
    assert "run.json is damaged" in cli("compare", saved).refusal


def test_nothing_overwrites_an_input_or_fails_after_the_work(cli, write, tmp_path):
    texts = write("texts.csv", ["output", "a b"])
    assert "one of the inputs" in cli("score", texts, "-r", texts, "--export", texts).refusal
    assert "one of the inputs" in cli("score", tmp_path, "-r", INPUTS[2], "-o", texts).refusal
    both = "-o", tmp_path / "a.csv", "--export", tmp_path / "a.csv"
    assert "its own file" in cli("score", *INPUTS, *both).refusal
    assert "no such folder" in cli("score", *INPUTS, "-o", tmp_path / "no" / "run").refusal
    assert ".xlsx" in cli("score", *INPUTS, "--export", "scores.pdf").refusal


def test_a_name_is_no_formula_in_a_workbook(cli, write, tmp_path):
    outputs, path = write("=1+1.txt", SYSTEMS["fluent"]), tmp_path / "scores.xlsx"
    printed = cli("score", outputs, *INPUTS[1:], "--export", path, "--format", "json").json
    name, bleu, *_ = openpyxl.load_workbook(path).active[2]
    assert (name.value, name.data_type) == ("=1+1", "s")
    assert bleu.value == pytest.approx(printed["systems"][0]["scores"]["bleu"]["score"])
