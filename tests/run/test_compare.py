import itertools
import json
import pickle

import numpy as np
import pytest
import sacrebleu
import scipy.stats
from sacrebleu.significance import PairedTest

import textgauge as tg
from tests.support import shared
from tests.support.example import REFERENCES, SYSTEMS
from textgauge.run.api import choose_metrics, run_metrics
from textgauge.validation import build_corpus

FLUENT, TERSE = SYSTEMS["fluent"], SYSTEMS["terse"]
# Two systems of about the same quality.
MIXED = {
    "a": [(FLUENT if i % 3 else TERSE)[i] for i in range(24)],
    "b": [(FLUENT if i % 2 else TERSE)[i] for i in range(24)],
}


@pytest.fixture(scope="module")
def run():
    return tg.evaluate(SYSTEMS, REFERENCES, "bleu,ter", tags={"half": [1] * 12 + [2] * 12})


@pytest.mark.parametrize("oracle", [sacrebleu.corpus_bleu, sacrebleu.corpus_ter])
def test_few_segments_get_the_exact_p_value_of_rescoring_every_swap(oracle):
    pairs, references = list(zip(MIXED["a"], MIXED["b"], strict=True))[1:8], REFERENCES[1:8]
    streams = list(zip(*references, strict=True))

    def gap(swaps):
        sides = [[p[s ^ side] for p, s in zip(pairs, swaps, strict=True)] for side in (0, 1)]
        return abs(oracle(sides[0], streams).score - oracle(sides[1], streams).score)

    gaps = [gap(swaps) for swaps in itertools.product((0, 1), repeat=len(pairs))]
    name = oracle.__name__.removeprefix("corpus_")
    systems = dict(zip("ab", zip(*pairs, strict=True), strict=True))
    found = tg.evaluate(systems, references, name).compare().pair("a", "b", name)
    assert found.p_value == np.mean(np.array(gaps) >= gaps[0] - 1e-9)


def test_a_mean_agrees_with_scipy():
    mixed = tg.evaluate(MIXED, REFERENCES, "rougeL")
    a, b = (np.array(mixed[name]["rougeL"].segments) for name in "ab")
    arguments = {"n_resamples": 20_000, "rng": 0}
    test = scipy.stats.permutation_test((a - b,), np.mean, permutation_type="samples", **arguments)
    pair = mixed.compare().pair("a", "b", "rougeL")
    assert pair.p_value == pytest.approx(test.pvalue, abs=0.02)
    assert pair.interval == pytest.approx(
        scipy.stats.ttest_rel(a, b).confidence_interval(), abs=0.4
    )


def test_wmt22_agrees_with_sacrebleu(data):
    systems, references = shared.wmt(data / "wmt22-de-en")
    chosen = {name: systems[name][:600] for name in ("PROMT", "Online-Y", "Online-A")}
    reference = references["A"][:600]
    metrics = {"BLEU": sacrebleu.BLEU(references=[reference])}
    _, results = PairedTest(list(chosen.items()), metrics, None, "ar", n_samples=4000)()
    comparison = tg.evaluate(chosen, reference, "bleu").compare(baseline="PROMT")
    found = [pair.p_value for pair in comparison.pairs("bleu")]
    assert found == pytest.approx([result.p_value for result in results["BLEU"][1:]], abs=0.03)


@pytest.mark.parametrize("test", ["randomization", "bootstrap"])
def test_identical_systems_do_not_differ(test):
    same = tg.evaluate({"a": FLUENT, "b": FLUENT, "c": TERSE}, REFERENCES, "bleu,rougeL,ter")
    comparison = same.compare(test=test)
    for metric in same["a"]:
        pair = comparison.pair("a", "b", metric)
        assert (pair.p_value, pair.adjusted_p_value, pair.verdict) == (1, 1, "identical")
        assert pair.segments_needed() is None
    assert "a and b are identical" in comparison.warnings[0]


@pytest.mark.parametrize("test", ["randomization", "bootstrap"])
def test_p_is_never_zero_and_lower_can_be_better(run, test):
    comparison = run.compare(test=test, samples=999)
    pair = comparison.pair("template", "fluent", "TER")
    assert 0.001 <= pair.p_value < 0.01
    assert pair.adjusted_p_value >= pair.p_value
    assert pair.difference == run["template"]["ter"].score - run["fluent"]["ter"].score > 0
    assert (pair.winner, pair.verdict) == ("fluent", "fluent is better")
    best = comparison.standings("ter")[0]
    assert (best.system, best.cluster) == ("fluent", 1)


def test_a_seed_fixes_the_result_whatever_else_is_in_the_run():
    def p_value(systems, metrics, seed):
        comparison = tg.evaluate(systems, REFERENCES, metrics).compare(seed=seed)
        return comparison.pair("a", "b", "bleu").p_value

    assert p_value(MIXED, "bleu", 0) == p_value(SYSTEMS | MIXED, "chrf,bleu", 0)
    assert p_value(MIXED, "bleu", 0) != p_value(MIXED, "bleu", 1)


def test_a_scores_interval_is_the_comparisons(run):
    low, high = pickle.loads(pickle.dumps(run))["terse"]["bleu"].interval
    assert low < run["terse"]["bleu"].score < high
    assert run.compare().standings("bleu")[1].interval == pytest.approx((low, high))
    assert tg.score(FLUENT, REFERENCES)["bleu"].interval == pytest.approx(
        run["fluent"]["bleu"].interval
    )


def test_a_baseline_is_the_only_opponent(run):
    comparison = run.compare(baseline="terse", correction="none")
    assert [(p.first, p.second) for p in comparison.pairs("bleu")] == [
        ("fluent", "terse"),
        ("template", "terse"),
    ]
    assert all(p.p_value == p.adjusted_p_value for p in comparison.pairs("bleu"))
    assert "Better than terse: fluent." in repr(comparison)
    with pytest.raises(tg.InputError, match="one of them the baseline"):
        comparison.pair("fluent", "template", "bleu")


def test_repeating_each_segment_within_a_document_adds_no_evidence():
    once = tg.evaluate(MIXED, REFERENCES, "bleu").compare().pair("a", "b", "bleu")
    systems = {name: texts * 9 for name, texts in MIXED.items()}
    repeated = tg.evaluate(systems, REFERENCES * 9, "bleu", documents=list(range(24)) * 9)
    by_document = repeated.compare().pair("a", "b", "bleu")
    assert (by_document.p_value, *by_document.interval) == pytest.approx(
        (once.p_value, *once.interval)
    )
    assert repeated.compare(unit="segment").pair("a", "b", "bleu").p_value < once.p_value / 3


def test_a_slice_equals_a_run_of_its_segments(run):
    comparison = run.compare(by=["half", "length"])
    alone = tg.evaluate(
        {name: texts[12:] for name, texts in SYSTEMS.items()}, REFERENCES[12:], "bleu"
    )
    assert comparison.slices["half"]["2"].pairs("bleu") == alone.compare().pairs("bleu")
    sizes = [part.standings("bleu")[0].segments for part in comparison.slices["length"].values()]
    assert sum(sizes) == 24
    assert len(sizes) > 2
    assert "under 20 segments" in comparison.warnings[0]


def test_systems_on_different_segments_are_paired_by_id():
    def corpus(name, chosen):
        texts = [MIXED.get(name, FLUENT)[i] for i in chosen]
        return build_corpus({name: texts}, [REFERENCES[i] for i in chosen], ids=chosen)

    corpora = [corpus("a", range(20)), corpus("b", range(21, 3, -1)), corpus("c", range(22, 24))]
    comparison = run_metrics(corpora, choose_metrics("bleu", None, None), 1).compare()
    shared_only = tg.evaluate(
        {n: texts[4:20] for n, texts in MIXED.items()}, REFERENCES[4:20], "bleu"
    )
    assert comparison.pair("a", "b", "bleu") == shared_only.compare().pair("a", "b", "bleu")
    assert "share 0 segments" in comparison.pair("a", "c", "bleu").undefined
    assert "cover different segments" in " ".join(comparison.warnings)
    json.dumps(comparison.to_dict(), allow_nan=False)


@pytest.mark.parametrize(
    ("size", "arguments", "message"),
    [
        (1, {}, "One segment cannot be resampled"),
        (4, {}, "least possible p-value is 0.12"),
        (24, {"samples": 30}, "corrected for 3 pairs. Raise samples"),
    ],
)
def test_a_test_that_cannot_decide_says_so(size, arguments, message):
    small = tg.evaluate({name: texts[:size] for name, texts in SYSTEMS.items()}, REFERENCES[:size])
    comparison = small.compare(**arguments)
    assert message in " ".join(comparison.warnings)
    assert not any(pair.significant for pair in comparison.pairs("bleu"))
    assert (small["terse"]["bleu"].interval is None) == (size == 1)
    assert "fluent" in comparison.to_latex()


def test_the_bootstrap_can_find_a_large_gap_among_many_pairs_and_few_documents():
    systems = {f"copy {i}": TERSE for i in range(8)} | {"best": FLUENT}
    run = tg.evaluate(systems, REFERENCES, "chrf", documents=[i % 15 for i in range(24)])
    assert run.compare(test="bootstrap").pair("best", "copy 0", "chrf").winner == "best"


def test_no_system_is_bold_when_a_test_contradicts_the_ranking():
    perfect = [group[0] for group in REFERENCES]
    easy = build_corpus({"a": SYSTEMS["template"][:12] + perfect[12:]}, REFERENCES, ids=range(24))
    hard = build_corpus({"b": TERSE[:12]}, REFERENCES[:12], ids=range(12))
    comparison = run_metrics([easy, hard], choose_metrics("ter", None, None), 1).compare()
    assert comparison.pair("a", "b", "ter").winner == "b"
    assert [(s.system, s.cluster) for s in comparison.standings("ter")] == [
        ("a", None),
        ("b", None),
    ]
    assert "cover different segments" in comparison.to_latex()
    assert "textbf" not in comparison.to_latex()


def test_constant_scores_have_no_defined_spread():
    run = tg.evaluate({"a": ["x y z w"] * 30, "b": ["p q"] * 30}, ["a b c d"] * 30, "bleu,distinct")
    comparison = run.compare()
    pair = comparison.pair("a", "b", "bleu")
    assert (pair.verdict, pair.detectable_difference) == ("no clear difference", None)
    assert "spread is undefined" in " ".join(comparison.warnings)
    assert "bootstrap" not in tg.evaluate(SYSTEMS, metrics="distinct").compare().to_latex()


def test_scores_that_are_not_finite_get_no_test(monkeypatch):
    monkeypatch.setattr(type(tg.metric("wer")), "from_totals", lambda _, t: t[..., 0] * np.nan)
    comparison = tg.evaluate(SYSTEMS, REFERENCES, "wer,bleu").compare()
    assert "undefined or infinite" in comparison.pair("fluent", "terse", "wer").undefined
    assert comparison.to_dict()["pairs"][-1]["p_value"] < 0.05
    assert "No verdict" in repr(comparison)


def test_one_system_has_intervals_and_no_tests():
    comparison = tg.evaluate({"a": FLUENT}, REFERENCES, "bleu").compare()
    assert "only one system" in comparison.warnings[0]
    assert list(comparison.to_pandas().columns[:4]) == ["system", "bleu", "bleu low", "bleu high"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"test": "randomisation"}, "Did you mean 'randomization'"),
        ({"baseline": "ters"}, "Did you mean 'terse'"),
        ({"by": "domain"}, "sliced by: half, length"),
        ({"samples": 0}, "samples cannot be 0"),
        ({"seed": -1}, "seed cannot be -1"),
        ({"alpha": 5}, "alpha cannot be 5"),
    ],
)
def test_bad_settings(run, arguments, message):
    with pytest.raises(tg.InputError, match=message):
        run.compare(**arguments)


def test_tables_for_a_paper(run):
    comparison = run.compare()
    low, high = run["fluent"]["bleu"].interval
    cell = f"{run['fluent']['bleu'].score:.2f}"
    assert f"| fluent | **{cell}** ({low:.2f}, {high:.2f}) |" in comparison.to_markdown()
    latex = comparison.to_latex()
    assert latex.count(r"\textbf") == 2
    assert "tokenize=13a" in latex[latex.index(r"\caption") :]


def test_pandas_and_notebooks():
    run = tg.evaluate({"<b>x</b>": FLUENT, "y": TERSE}, REFERENCES, "chrf")
    assert run.to_pandas()["chrf"].tolist() == [scores["chrf"].score for scores in run.values()]
    assert run.to_pandas(segments=True)["chrf"].tolist()[24:] == run["y"]["chrf"].segments
    comparison = run.compare()
    assert comparison.to_pandas()["p_value"].tolist() == [comparison.pairs("chrf")[0].p_value]
    for result in (run, comparison):
        assert "<td>&lt;b&gt;x&lt;/b&gt;</td>" in result._repr_html_()
