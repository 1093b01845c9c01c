"""The command, and the files that it writes beside the page."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

import textgauge as tg
from tests.support import example

INPUTS = [example.FOLDER / "outputs", "-r", example.FOLDER / "reference1.txt", "--samples", 100]


def test_a_saved_run_gives_the_same_file_as_its_inputs(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("report", *INPUTS).out == "report.html\n"
    cli("score", *INPUTS[:3], "-o", "run.tg")
    assert cli("report", "run.tg", *INPUTS[3:], "-o", "b.html", "-f", "json").json["plots"] == []
    page = (tmp_path / "report.html").read_text("utf-8")
    assert page == (tmp_path / "b.html").read_text("utf-8")
    assert "default-src 'none'" in page
    assert "unsafe-" not in page


def test_the_settings_of_compare_apply(cli, tmp_path):
    cli("report", *INPUTS, "--baseline", "terse", "--alpha", 0.1, "-o", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "Better than terse: fluent" in page
    assert "tests at 0.1," in page


def test_the_agreement_is_that_of_correlate_with_the_same_flags(cli, write, tmp_path):
    rows = [
        {"id": f"{system}{i}", "system": system, "hypothesis": text, "references": references}
        | {"walk": i, "ratings": {"errors": [len(text) % 7, 3, i]}}
        for system, texts in example.SYSTEMS.items()
        for i, (text, references) in enumerate(zip(texts, example.REFERENCES, strict=True))
    ]
    flags = [write("rated.jsonl", rows), "-m", "chrf", "--item", "walk"]
    flags += ["--raters", "median", "--lower", "errors", "--exclude", "terse"]
    cli("report", *flags, "--samples", 100, "-o", tmp_path / "r.html", "--plots", tmp_path)
    page = (tmp_path / "r.html").read_text("utf-8").replace("−", "-")
    found = {c["level"]: c for c in cli("correlate", *flags, "-f", "json").json["correlations"]}
    for entry in (found["segment"], found["item"]):
        assert (
            '{:.3f} <span class="interval">[{:.3f}, {:.3f}]'.format(
                entry["pearson"], *entry["interval"]
            )
            in page
        )
    figure = (tmp_path / "agreement-chrf-errors.svg").read_text("utf-8").replace("−", "-")
    assert f"48 outputs: Pearson {found['segment']['pearson']:.2f}" in figure


def test_the_sample_follows_the_seed_and_scores_again(walks, cli, tmp_path):
    def ids(seed, size):
        path = tmp_path / "sample.jsonl"
        walks.report(
            tmp_path / "r.html", export_sample=path, seed=seed, sample_size=size, samples=10
        )
        return [json.loads(line)["id"] for line in path.read_text().splitlines()]

    assert ids(2, 4) != ids(1, 4) == ids(1, 6)[:12]
    again = cli("score", tmp_path / "sample.jsonl", "-m", "parent", "--segments", "-f", "json")
    for system in again.json["systems"]:
        whole = walks[system["name"]]["parent"].segments
        assert system["scores"]["parent"]["segments"] == [whole[int(i) - 1] for i in system["ids"]]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["-o", "absent/r.html"], "no such folder"),
        (["-o", "run.tg"], "End the name in .html"),
        (["--export-sample", "s.txt"], ".jsonl or .csv"),
        (["--plots", example.FOLDER / "README.md"], "Name a folder"),
        (["--plots", "a/b"], "no such folder"),
        (["--sample-size", 0], "sample_size cannot be 0"),
        (["--highlight", "blue"], "Did you mean 'bleu'"),
        (["--by", "genre"], "no tag called"),
        (["--export-sample", "s.csv", "--alpha", 2], "alpha cannot be"),
    ],
)
def test_bad_flags_are_refused_and_nothing_is_written(cli, tmp_path, monkeypatch, flags, message):
    monkeypatch.chdir(tmp_path)
    assert message in cli("report", *INPUTS, *flags).refusal
    assert list(tmp_path.iterdir()) == []


def test_plots_keep_names_as_text(tmp_path, caplog):
    names = [r"$\frac{1$ <b>", "_hidden\0", "系统\U000f0000"]
    systems = dict(zip(names, example.SYSTEMS.values(), strict=True))
    run = tg.evaluate(systems, example.REFERENCES, ["ter"], tags={"../x": ["a", "$b$"] * 12})
    run.report(tmp_path / "r.html", plots=tmp_path / "plots", by="../x", samples=100)
    stems = "leaderboard-ter", "pairs-ter", "slices-ter-x"
    starts = {"png": b"\x89PNG", "pdf": b"%PDF", "svg": b"<?xml"}
    assert len(list((tmp_path / "plots").iterdir())) == 9
    for stem in stems:
        for suffix, start in starts.items():
            assert (tmp_path / "plots" / f"{stem}.{suffix}").read_bytes().startswith(start)
        drawn = set(ElementTree.parse(tmp_path / "plots" / f"{stem}.svg").getroot().itertext())
        assert {names[0], "_hidden\\x00", names[2]} <= drawn
    assert "The font lacks some characters" in caplog.text


def test_matplotlib_is_loaded_only_for_plots_and_left_as_it_was(tmp_path):
    script = """
import sys, textgauge as tg
run = tg.evaluate({"a": ["x y"]}, ["x y"], ["chrf"])
assert "jinja2" not in sys.modules
run.report()
assert "matplotlib" not in sys.modules
import matplotlib
matplotlib.rcParams["text.usetex"] = True
run.report(plots="plots")
assert matplotlib.rcParams["text.usetex"] and "matplotlib.pyplot" not in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr
