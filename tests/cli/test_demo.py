from pathlib import Path

import pytest

from tests.support.example import FOLDER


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


def test_it_copies_the_example_to_a_new_folder(cli):
    names = cli("demo", "--files", "new/example", "-f", "json").json["files"]
    assert str(Path("new/example/outputs/terse.txt")) in names
    for name in names:
        original = FOLDER / Path(name).relative_to("new/example")
        assert Path(name).read_bytes() == original.read_bytes()
    assert not list(Path().glob("*.html"))


def test_the_copy_replaces_nothing(cli, write):
    mine = write("example/reference1.txt", "mine")
    assert "example exists" in cli("demo", "--files", "example").refusal
    assert "Cannot make" in cli("demo", "--files", mine / "inside").refusal
    assert "writes no report" in cli("demo", "--files", "other", "-o", "a.html").refusal
    assert mine.read_text() == "mine"


def test_the_copied_files_are_listed_in_any_format(cli):
    assert cli("demo", "--files", "a").out.splitlines()[0] == str(Path("a/README.md"))
    assert cli("demo", "--files", "b", "-f", "csv").out.split()[:2] == [
        "file",
        str(Path("b/README.md")),
    ]
