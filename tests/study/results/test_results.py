"""Rankings, raters and pooling, on simulated ratings."""

import csv
import io
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import textgauge as tg
from tests.support.every_protocol import QUESTIONS, SYSTEMS, every_protocol
from textgauge.study.judgements import Item, Judgement, Question, Ratings
from textgauge.study.quality import rater_quality


def test_every_protocol_ranks_the_systems(archive):
    found = tg.study_results(archive(every_protocol(12)))
    for question in QUESTIONS:
        standings = found.standings(question.name)
        assert [(s.system, s.cluster) for s in standings] == list(
            zip(SYSTEMS, (1, 2, 3), strict=True)
        )
        assert found.agreement(question.name)["alpha"].value > 0.1
    assert [s.mean for s in found.standings("extremes")] == [1, 0.5, 0]
    assert "1 was excluded (contrary: 1)" in found.methods
    assert "fluency (“Is it fluent?”) on a Likert scale from 1 to 5" in found.methods


@pytest.mark.parametrize("format", ["table", "markdown", "latex"])
def test_formats(cli, archive, format):
    out = cli("study", "results", archive(), "--pairs", "--methods", "--format", format).out
    for part in ("fluency, pair by pair", "Agreement between raters", "by 3 raters"):
        assert part in out


@pytest.mark.parametrize(
    ("flag", "rows"), [("--methods", 24), ("--pairs", 24), ("--all-raters", 4)]
)
def test_csv(cli, archive, flag, rows):
    out = cli("study", "results", archive(), flag, "--format", "csv").out
    assert len(list(csv.DictReader(io.StringIO(out)))) == rows


def test_z_scores_take_out_leniency(results):
    given = {
        "kind": {"a": [4, 5], "b": [3, 4, 4, 3, 4, 3]},
        "harsh": {"a": [2, 3, 2, 3, 2, 3], "b": [1, 2]},
    }
    rows = [(r, s, v) for r, own in given.items() for s, values in own.items() for v in values]
    lines = ["id,rater,system,q", *(f"{k},{r},{s},{v}" for k, (r, s, v) in enumerate(rows))]
    z = np.concatenate([stats.zscore([v for r, _, v in rows if r == own], ddof=1) for own in given])
    found = results("r.csv", lines, "--standardize")
    a, b = (system["ratings"]["q"] for system in found["systems"])
    assert a["z"] == pytest.approx(z[[s == "a" for _, s, _ in rows]].mean())
    assert (a["mean"], b["mean"], found["pairs"][0]["first"]) == (3, 3, "a")


def test_identical_systems_do_not_differ(results):
    lines = ["id,system,q", *(f"{k},{s},{k % 5}" for k in range(20) for s in "ab")]
    assert results("r.csv", lines)["pairs"][0]["p_value"] == 1


def test_two_items_prove_nothing(results):
    (pair,) = results("r.csv", ["id,system,q", "1,a,5", "2,a,4", "1,b,2", "2,b,1"])["pairs"]
    assert (pair["p_value"], pair["winner"]) == (0.5, None)


def test_documents_are_the_units_if_there_are_ten(results):
    lines = ["id,doc,system,q", *(f"{k},d{k // 5},a,{k // 5}" for k in range(50))]
    (system,) = results("r.csv", lines)["systems"]
    expected = stats.ttest_1samp(range(10), 0).confidence_interval()
    assert system["ratings"]["q"]["interval"] == pytest.approx(list(expected))


@pytest.mark.parametrize(
    ("values", "flags", "warning"),
    [
        ([1, 2, 3, 4, 5, 3, 4, 555], [], "unbounded: it has 1 value as far out as 555"),
        ([100, 100, 90, 100, 150], [], "most values go up to 100"),
        ([1, 2, 6], ["--scale", "1:5"], "outside its scale of 1 to 5"),
        ([3, 3, 3], [], "no interval for a"),
    ],
)
def test_warnings_about_values(results, values, flags, warning):
    lines = ["id,system,q", *(f"{k},a,{value}" for k, value in enumerate(values))]
    assert warning in " ".join(results("r.csv", lines, *flags)["warnings"])


def test_systems_that_never_met_are_not_ranked(results):
    found = results("p.csv", ["id,winner,loser", "1,a,b", "2,b,a", "3,c,d", "4,d,c"])
    assert found["pairs"] == []
    assert "never met" in " ".join(found["warnings"])


def test_rater_quality():
    def said(rater, item, value, seconds=10.0, **more):
        about = {"systems": ("a",), "question": "q", "seconds": seconds}
        return Judgement(rater=rater, item=str(item), value=value, **about, **more)

    found = [said(r, k, 1 + k % 5) for r in ("x", "y", "z") for k in range(10)]
    found += [said("lazy", k, 3, seconds=2.0) for k in range(10)]
    found += [said("x", 4, 3, kind="repeat"), said("x", 3, 4, kind="repeat")]
    found += [said("x", 4, 2, kind="degraded"), said("lazy", 4, 3, kind="degraded")]
    found += [said("x", 0, 1, kind="degraded")]  # there is nothing below 1 to give
    found += [said(r, "check", 3, kind="attention", passed=r == "x") for r in ("x", "lazy")]
    ratings = Ratings(
        name="simulated",
        questions={"q": Question(name="q", protocol="likert", low=1, high=5)},
        items={str(k): Item(id=str(k)) for k in range(10)},
        judgements=tuple(found),
    )
    x, _, _, lazy = rater_quality(ratings)
    assert (x.checks, x.failed_checks, x.repeats, x.consistency, x.flags) == (2, 0, 2, 0.75, ())
    assert x.agreement == pytest.approx(1)
    assert (lazy.failed_checks, lazy.flags) == (2, ("fails checks", "fast", "constant"))


def test_exclusions_are_listed_and_reversible(archive):
    stored, bare = archive(), archive(replace(every_protocol(), exclusions=()), "bare.json")
    assert "Excluded, and left out of the results: dan" in " ".join(
        tg.study_results(stored).warnings
    )
    everyone = tg.study_results(bare, "fluency")
    assert "--exclude-failing" in " ".join(tg.study_results(bare).warnings)
    assert (
        tg.study_results(stored, "fluency", include_raters="dan").standings()
        == everyone.standings()
    )
    failing = tg.study_results(bare, "fluency", exclude_failing=True)
    assert (
        failing.standings()
        == tg.study_results(stored, "fluency").standings()
        != everyone.standings()
    )
    assert failing.to_dict()["exclusions"] == [{"rater": "dan", "reason": "failed checks"}]


def test_a_check_is_judged_on_all_its_questions(results):
    lines = ["id,system,rater,kind,fluency,facts", "1,a,x,,5,4", "1,a,x,degraded,1,4"]
    (rater,) = results("r.csv", lines, "--rating", "facts")["raters"]
    assert (rater["degraded_controls"], rater["failed_degraded_controls"]) == (1, 0)


def test_pooling(cli, archive):
    first, later = archive(), every_protocol(7)
    alike = replace(later, conduct=replace(later.conduct, study_id="later"))
    reworded = replace(alike.questions["fluency"], wording="Does it flow?")
    unlike = archive(replace(alike, questions={**alike.questions, "fluency": reworded}), "c.json")

    pooled = tg.study_results([first, archive(alike, "b.json")], "fluency")
    assert (pooled.standings()[0].ratings, len(pooled.raters)) == (3 * 6 + 3 * 7, 8)
    refusal = cli("study", "results", first, unlike).refusal
    assert "wording of fluency ('Is it fluent?' and 'Does it flow?')" in refusal
    assert "pooled, as asked" in cli("study", "results", first, unlike, "--pool").err
    assert "count twice" in cli("study", "results", first, first, "--pool").refusal


def test_files_of_unknown_conduct_are_not_pooled_unasked(cli, write):
    a = write("a.csv", ["id,system,q", "1,a,4"])
    b = write("b.csv", ["id,system,q", "1,b,3"])
    both = write("both.csv", ["study,id,system,q", "spring,1,a,4", "autumn,1,b,3"])
    assert "nothing records how" in cli("study", "results", a, b).refusal
    assert "(study autumn)" in cli("study", "results", both).refusal
    other = write("c.csv", ["id,system,r", "1,a,3"])
    assert tg.study_results([a, other]).ratings == ["q", "r"]
