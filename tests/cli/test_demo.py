from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_demo_scores_three_systems(cli):
    printed = cli("demo", "--format", "json", "-o", "tour.html").json
    bleu = {system["name"]: system["scores"]["bleu"]["score"] for system in printed["systems"]}
    assert bleu["fluent"] > bleu["terse"] > bleu["template"] > 0
    assert printed["report"] == "tour.html"
    assert Path("tour.html").is_file()


def test_the_tour_ends_with_the_path_of_its_report(cli):
    done = cli("demo")
    assert (done.status, done.err) == (0, "")
    for step in ("rougeL", "adjusted p", "The worst hallucinations", "The worst omissions"):
        assert step in done.out
    assert 'id="faults"' in Path(done.out.splitlines()[-1]).read_text("utf-8")


def test_it_replaces_its_own_report_and_no_other_file(cli, write, tmp_path):
    mine = write("textgauge-demo.html", "<title>mine</title>")
    for _ in range(2):
        assert cli("demo", "-f", "json").json["report"] == "textgauge-demo-2.html"
    assert "is not the demo's report" in cli("demo", "-o", mine).refusal
    assert mine.read_text() == "<title>mine</title>"
    assert len(list(tmp_path.iterdir())) == 2
