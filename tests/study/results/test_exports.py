"""Every export is read back to the same results."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import textgauge as tg
from tests.support.every_protocol import every_protocol
from textgauge.study.loading import load_ratings


def means(path, *names):
    systems = tg.study_results(path, names).to_dict()["systems"]
    return {(s["name"], k): v["mean"] for s in systems for k, v in s["ratings"].items()}


@pytest.fixture
def exported(cli, archive, tmp_path):
    def export(name, *flags):
        assert cli("study", "export", archive(), "-o", tmp_path / name, *flags).status == 0
        return tmp_path / name

    return export


@pytest.mark.parametrize("name", ["all.json", "all.json.gz"])
def test_the_ratings_file_holds_everything(exported, name):
    assert replace(load_ratings([exported(name)]), name="simulated") == every_protocol()


@pytest.mark.parametrize("name", ["long.csv", "long.tsv"])
def test_the_long_table_holds_every_judgement_and_text(exported, name):
    read, original = load_ratings([exported(name)]), every_protocol()
    assert (read.judgements, read.exclusions) == (original.judgements, original.exclusions)
    assert (read.items, read.warnings) == (original.items, ())
    assert not read.questions["redundancy"].higher_is_better


@pytest.mark.parametrize("flags", [["r.jsonl"], ["wide.csv", "--layout", "wide"]])
def test_layouts_of_numbers_keep_the_means(exported, archive, flags):
    assert means(exported(*flags)) == pytest.approx(means(archive()))


def test_the_mqm_table_keeps_the_spans(exported):
    read = load_ratings([exported("e.tsv", "--layout", "mqm", "--rating", "mqm")])
    spans = [(j.item, j.systems, j.rater, j.spans) for j in every_protocol().counted("mqm")]
    assert [(j.item, j.systems, j.rater, j.spans) for j in read.judgements] == spans


def test_comparisons_alone_keep_their_texts(exported):
    assert load_ratings([exported("c.csv", "--rating", "choice")]).items == every_protocol().items


def test_no_cell_is_a_formula(exported):
    text = exported("long.csv").read_text(encoding="utf-8")
    assert ",'+fair," in text
    assert "\"'=The mill" in text


def test_an_export_says_what_it_leaves_out(cli, archive, tmp_path):
    done = cli("study", "export", archive(), "-o", tmp_path / "r.jsonl", "--format", "json").json
    assert "excluded raters" in done["warnings"][0]
    assert (done["systems"], done["items"], done["raters"]) == (3, 6, 3)


def test_import_keeps_readings_and_facts(cli, write, tmp_path):
    table = write("r.csv", ["id,system,who,slips", "1,a,x,1", "2,a,x,2", "1,a,y,9"])
    saved = tmp_path / "r.json"
    flags = ["--field", "rater=who", "--lower", "slips", "--exclude-rater", "y", "--scale", "0:9"]
    cli("study", "import", table, "-o", saved, *flags, "--recruitment", "Two students")
    found = tg.study_results(saved)
    assert found.standings()[0].mean == 1.5
    assert "Recruitment: Two students." in found.methods
    assert "from 0 to 9, where lower is better" in found.methods
    assert tg.study_results(saved, include_raters="y").standings()[0].mean == 3.5
    assert "--force" in cli("study", "import", table, "-o", saved).refusal
    assert "one of the inputs" in cli("study", "export", table, "-o", table).refusal


def test_format_1_opens():
    found = tg.study_results(Path(__file__).with_name("format-1.json"))
    assert [s.system for s in found.standings("ranking")] == ["good", "+fair", "poor"]
    assert [rater.excluded for rater in found.raters] == [None, None, None, "contrary"]
    means = {name: [round(s.mean, 2) for s in found.standings(name)] for name in found.ratings}
    assert means == {
        "fluency": [4.33, 3.17, 1.33],
        "redundancy": [9.33, 41.33, 72],
        "choice": [0.83, 0.5, 0.17],
        "extremes": [1, 0.5, 0],
        "ranking": [1, 0.5, 0],
        "mqm": [-0.07, -5.03, -10.07],
        "esa": [89.33, 59.67, 29.33],
        "pyramid": [0.92, 0.58, 0.17],
    }


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d.update(textgauge_ratings=2), "Upgrade textgauge"),
        (lambda d: d["judgements"][0].update(value="5"), "judgements[0].value is '5'"),
        (lambda d: d["judgements"][0].update(item="i99"), "which is no item"),
        (lambda d: d["judgements"][0].pop("value"), "has no value"),
        (lambda d: d["questions"][0].update(protocl="x"), "Did you mean 'protocol'"),
        (lambda d: d["items"].append(d["items"][0]), "twice"),
        (lambda d: d.pop("items"), "lacks 'items'"),
    ],
)
def test_a_faulty_ratings_file_is_refused(cli, archive, write, change, message):
    document = json.loads(archive().read_text(encoding="utf-8"))
    change(document)
    path = write("edited.json", json.dumps(document, sort_keys=True, indent=1))
    assert message in cli("study", "results", path).refusal
