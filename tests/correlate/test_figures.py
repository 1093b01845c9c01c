"""The coefficients, accuracies and tests, against SciPy and published figures."""

import numpy as np
import pytest
from scipy import stats

import textgauge as tg
from tests.support.rated_outputs import (
    MEANS,
    OUTPUTS,
    RATERS,
    REFERENCES,
    SYSTEMS,
    by_scipy,
    entry,
    rows,
    three,
)


def test_each_level_equals_scipy_on_the_raw_scores(correlate, run):
    result = correlate(rows(), "-m", "bleu,ter").json
    assert len(result["correlations"]) == 6
    for metric in ("bleu", "ter"):
        x = np.array([run[name][metric].segments for name in SYSTEMS])
        expected = {
            "segment": by_scipy(x.ravel(), MEANS.ravel()),
            "item": np.mean([by_scipy(a, b) for a, b in zip(x.T, MEANS.T, strict=True)], axis=0),
            "system": by_scipy([run[name][metric].score for name in SYSTEMS], MEANS.mean(axis=1)),
        }
        for level, values in expected.items():
            found = entry(result, metric=metric, rating="q", level=level, group=None)
            assert three(found) == pytest.approx(values)
            assert found["interval"][0] < found["pearson"] < found["interval"][1]
            assert found["accuracy"] > 0.5
        within = np.mean([by_scipy(a, b) for a, b in zip(x, MEANS, strict=True)], axis=0)
        flat = entry(result, metric=metric, level="segment")
        assert three(flat["by_system"]) == pytest.approx(within)


def test_a_group_stands_alone_whatever_the_order_and_the_gaps(correlate):
    records = [row for k, row in enumerate(rows()) if k % 7][::-1]
    whole = correlate(records, "-m", "bleu", "--by", "half").json
    part = correlate([row for row in records[::-1] if row["half"] == "y"], "-m", "bleu").json
    for level in ("segment", "item", "system"):
        found = three(entry(whole, level=level, group="y"))
        assert found == pytest.approx(three(entry(part, level=level)))


def test_a_system_is_scored_on_its_rated_segments(run):
    ratings = {name: [*own[:7], *[None] * 5] for name, own in RATERS.items()}
    points = run.correlate({"q": ratings}).points("bleu", level="system")
    short = tg.evaluate({name: own[:7] for name, own in OUTPUTS.items()}, REFERENCES[:7], ["bleu"])
    assert [p.score for p in points] == pytest.approx([s["bleu"].score for s in short.values()])
    assert [p.rating for p in points] == pytest.approx(MEANS[:, :7].mean(axis=1))


def test_raters_may_be_taken_by_the_median_or_one_by_one(run):
    x = np.array([run[name]["bleu"].segments for name in SYSTEMS]).ravel()
    y = np.array(list(RATERS.values())).reshape(-1, 3)
    found = run.correlate(RATERS, raters="median").get("bleu").pearson
    assert found == pytest.approx(stats.pearsonr(x, np.median(y, axis=1)).statistic)
    found = run.correlate(RATERS, raters="each").get("bleu").kendall_c
    assert found == pytest.approx(stats.kendalltau(x.repeat(3), y.ravel(), variant="c").statistic)


@pytest.mark.parametrize("test", ["auto", "williams", "permutation"])
def test_tests_and_accuracies_respect_direction(run, test):
    ter = {name: run[name]["ter"].segments for name in SYSTEMS}
    outside = {
        "negated": {name: -np.array(own) for name, own in ter.items()},
        "noise": {name: np.random.default_rng(ord(name)).random(12) for name in SYSTEMS},
    }
    result = run.correlate(RATERS, outside=outside, test=test, darr=1, accuracies=True)
    for level in ("segment", "item"):
        pairs = {frozenset((p.first, p.second)): p for p in result.pairs if p.level == level}
        assert pairs[frozenset(("ter", "negated"))].p_value == pytest.approx(1)
        clear = pairs[frozenset(("ter", "noise"))]
        assert (clear.first, clear.p_value > 0) == ("ter", True)
        assert level == "item" or clear.verdict == "ter agrees better with people than noise"
        ours, theirs = (result.get(name, level=level) for name in ("ter", "negated"))
        assert (ours.darr, ours.calibrated_accuracy) == (theirs.darr, theirs.calibrated_accuracy)
        assert ours.pearson == -theirs.pearson < 0
    assert result.get("ter", level="system").soft_accuracy > 0.7
    assert max(map(len, repr(result).splitlines())) <= 120
    assert r"\toprule" in result.to_latex()
    assert len(result.to_pandas()) == 12


@pytest.mark.parametrize(
    "records",
    [
        rows()[:1],
        rows()[:2],
        [row | {"ratings": {"q": 0.1}} for row in rows()],
        [row | {"hypothesis": ""} for row in rows()],
    ],
)
def test_what_is_undefined_is_null_with_a_reason(correlate, records):
    result = correlate(records, "-m", "bleu,chrf", "--darr", 1, "--accuracies").json
    for found in result["correlations"]:
        assert three(found) == [None] * 3
        assert any(found["reason"] in warning for warning in result["warnings"])


def test_metrics_are_tested_on_what_both_cover(run):
    bleu = {name: run[name]["bleu"].segments for name in SYSTEMS}
    gaps = {name: [*own[:8], *[None] * 4] for name, own in bleu.items() if name != "c"}
    ties = {name: [*own[:8], *[1] * 4] for name, own in bleu.items()}
    result = run.correlate(RATERS, outside={"gaps": gaps, "ties": ties}, system_score="mean")
    pairs = {(p.level, *sorted((p.first, p.second))): p for p in result.pairs}
    alike = [(level, "bleu", "gaps") for level in ("segment", "item", "system")]
    for key in (*alike, ("item", "bleu", "ties")):
        assert (pairs[key].difference, pairs[key].p_value) == pytest.approx((0, 1))


def test_a_tie_between_better_and_worse_is_discordant(correlate):
    pairs = [("a b", "a x"), ("a b", "x x"), ("a x", "a b"), ("a x", "x b"), ("a x", "x x")]
    records = [{"id": 1, "references": ["a b"], "better": a, "worse": b} for a, b in pairs]
    for found in correlate(records, "-m", "rouge1,wer").json["correlations"]:
        assert found["darr"] == {"tau": 0.2, "concordant": 3, "discordant": 2, "interval": None}


def test_published_figures(cli, data):
    def result(path, *flags):
        return cli("correlate", data / path, *flags, "--samples", 100, "-f", "json").json

    darr = entry(result("wmt19-darr-kk-en/pairs.jsonl.gz", "-m", "chrf"))["darr"]
    assert darr["tau"] == pytest.approx(0.322985, abs=5e-7)
    found = result("wmt17-da/rated.jsonl", "--outside", "moverscore", "--by", "lp")
    assert entry(found, level="segment", group="cs-en")["pearson"] == pytest.approx(0.670, abs=5e-4)
    found = result("bagel/rated.jsonl", "-m", "rouge1:stem=true", "--rating", "informativeness")
    assert entry(found, level="segment")["spearman"] == pytest.approx(0.235, abs=1e-3)
    found = result("realsumm/rated.jsonl.gz", "-m", "rouge1:measure=recall,stem=true")
    assert entry(found, level="item")["spearman"] == pytest.approx(0.502, abs=1e-3)
