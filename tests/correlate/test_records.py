"""Ratings and outside scores in the records that hold the outputs."""

import pytest

from tests.support.rated_outputs import MEANS, by_scipy, entry, rows, three


def test_a_saved_run_gives_the_same(correlate, cli, tmp_path):
    direct = correlate(rows(), "-m", "bleu").json
    cli("score", tmp_path / "rated.jsonl", "-m", "bleu", "-o", tmp_path / "r.tg")
    assert cli("correlate", tmp_path / "r.tg", "-f", "json").json == direct


def test_a_top_level_list_of_raters_can_be_named(correlate):
    nested = correlate(rows(), "-m", "bleu").json
    flat = [row | row["ratings"] for row in rows()]
    for row in flat:
        del row["ratings"]
        row["q"] = [*row["q"], None]
    found = correlate(flat, "-m", "bleu", "--rating", "q").json
    assert (found["correlations"], found["warnings"]) == (
        nested["correlations"],
        nested["warnings"],
    )


def test_outside_scores_need_no_metric_and_no_references(correlate):
    records = [{k: v for k, v in row.items() if k != "references"} for row in rows()]
    done = correlate(records, "--outside", "errors")
    expected = by_scipy([row["errors"] for row in records], MEANS.ravel())
    assert three(entry(done.json, level="segment")) == pytest.approx(expected)
    assert "--lower errors" in done.err
    lowered = correlate(records, "--outside", "errors", "--lower", "errors").json
    assert entry(lowered, level="segment")["accuracy"] > 0.5


def test_records_may_say_that_lower_is_better(cli, write, tmp_path):
    words = ["rain", "fell", "on", "the", "hills", "all", "night"]
    records = [
        {"id": n, "hypothesis": " ".join(words[:n]), "references": [" ".join(words)]}
        | {"ratings": {"omissions": [7 - n], "quality": [n]}}
        for n in range(1, 8)
    ]
    plain = write("plain.jsonl", records)
    mark = {"lower_is_better": ["omissions"]}
    marked = write("marked.jsonl", [row | mark for row in records])
    for rating, flags in (("omissions", ["--lower", "omissions"]), ("quality", [])):
        asked = "-m", "chrf", "--rating", rating, "--samples", "100", "--format", "json"
        told = cli("correlate", plain, *asked, *flags).json
        assert cli("correlate", marked, *asked).json["settings"] == told["settings"]
    asked = "--rating", "omissions", "--samples", "100", "--format", "json"
    assert cli("score", marked, "-m", "chrf", "-o", tmp_path / "run.tg").status == 0
    for inputs in ([tmp_path / "run.tg"], [plain, "-m", "chrf", "--ratings", marked]):
        assert cli("correlate", *inputs, *asked).json["settings"]["lower"] == ["omissions"]
    assert cli("report", marked, "-m", "chrf", "-o", tmp_path / "r.html").status == 0
    assert "Lower is better for omissions" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_the_reference_as_a_system_and_wild_ratings_are_pointed_out(correlate):
    records = [r | {"hypothesis": r["references"][0]} if r["system"] == "a" else r for r in rows()]
    records[-1]["ratings"] = {"q": [9, 9, 111111]}
    assert "a is the reference itself" in correlate(records).err
    assert "--raters median" in correlate(records).err
    remedied = correlate(records, "--exclude", "a", "--raters", "median").err
    assert "itself" not in remedied
    assert "far out" not in remedied


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--rating", "qq"], "Did you mean 'q'"),
        (["--by", "halt"], "Did you mean 'half'"),
        (["--outside", "half"], "finite number"),
        (["--darr", "nan"], "darr cannot be"),
        (["--lower", "bleu"], "--lower"),
        (["--exclude", "z"], "no system"),
    ],
)
def test_bad_flags_are_refused(correlate, flags, message):
    assert message in correlate(rows(), *flags).refusal
