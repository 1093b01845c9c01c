"""`tg.rerank` against brute force, and its refusals."""

import json
import math
import pickle
import random
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pytest
import sacrebleu

import textgauge as tg
from tests.support.texts import edited
from textgauge.io.candidates import Candidate
from textgauge.io.generations import Output
from textgauge.metrics.mix import terms_of
from textgauge.reranking import pool as pools
from textgauge.reranking.selection import select
from textgauge.reranking.weighing import pool_of
from textgauge.validation import build_corpus

SENTENCES = [
    "the ferry left the harbour before dawn with wool and salt",
    "heavy rain fell on the northern hills all night",
    "seven clocks stopped at noon in the quiet square",
    "a grey heron stood in the shallow river",
]


def samples(counts, seed=0):
    """Ragged, with copies."""
    rng = random.Random(seed)
    groups = [
        [" ".join(edited(sentence.split(), rng, ["a", "old", "the"], 4)) for _ in range(count)]
        for sentence, count in zip(SENTENCES, counts, strict=True)
    ]
    return [[*group, group[-1], group[0]] for group in groups]


CANDIDATES = samples([5, 14, 1, 5])


def matrix(spec, rows, columns, **inputs):
    count = len(columns)
    inputs = {name: [value] * count for name, value in inputs.items()}
    return np.array([tg.score([h] * count, columns, spec, **inputs)[spec].segments for h in rows])


def assert_utilities(found, expected):
    for own, k, wanted in zip(found.utilities, found.indices, expected, strict=True):
        assert own == pytest.approx(list(wanted))
        assert k == next(i for i, value in enumerate(wanted) if value > max(wanted) - 1e-9)


@pytest.mark.parametrize(
    ("spec", "oracle", "sign"),
    [
        ("chrf", sacrebleu.CHRF(), 1),
        ("bleu", sacrebleu.BLEU(effective_order=True), 1),
        ("ter", sacrebleu.TER(), -1),
    ],
)
def test_utilities_are_mean_scores_against_all_copies(spec, oracle, sign):
    found = tg.rerank(CANDIDATES, spec)
    expected = [
        [sign * np.mean([oracle.sentence_score(h, [r]).score for r in own]) for h in own]
        for own in CANDIDATES
    ]
    assert_utilities(found, expected)
    assert found.texts == [own[k] for own, k in zip(CANDIDATES, found.indices, strict=True)]


def test_without_itself_a_candidate_is_still_judged_by_its_copies():
    expected = [
        [np.delete(row, i).mean() for i, row in enumerate(matrix("chrf", own, own))]
        for own in CANDIDATES
    ]
    assert_utilities(tg.rerank(CANDIDATES, include_self=False), expected)
    assert tg.rerank([["alone here"]], include_self=False).utilities == [[100]]


def test_weighted_pseudo_references_and_a_mix_with_a_reference_free_metric():
    judges = samples([3, 2, 4, 1], seed=1)
    weights = [np.arange(len(own)) + 0.5 for own in judges]
    mix = {"rougeL": 1, "wer": 0.5, "repetition:order=1": 0.25}
    expected = [
        (matrix("rougeL", own, others) - 0.5 * matrix("wer", own, others)) @ (w / w.sum())
        - 0.25 * np.array(tg.score(own, metrics="repetition:order=1")["repetition"].segments)
        for own, others, w in zip(CANDIDATES, judges, weights, strict=True)
    ]
    found = tg.rerank(CANDIDATES, mix, pseudo_references=judges, weights=weights)
    assert_utilities(found, expected)
    assert found.utility == "rougeL - 0.5*wer - 0.25*repetition"


@pytest.mark.parametrize(
    ("spec", "column", "values"),
    [
        ("sari", "sources", SENTENCES),
        ("parent", "tables", [[["thing", " ".join(s.split()[1:4])]] for s in SENTENCES]),
    ],
)
def test_each_segment_keeps_its_own_source_or_table(spec, column, values):
    expected = [
        matrix(spec, own, own, **{column: value}).mean(axis=1)
        for own, value in zip(CANDIDATES, values, strict=True)
    ]
    assert_utilities(tg.rerank(CANDIDATES, spec, **{column: values}), expected)


@pytest.mark.parametrize("name", ["cider", "nist"])
def test_one_fit_serves_all_segments_and_chunks(name, tmp_path, monkeypatch):
    tg.fit(name, [list(dict.fromkeys(own)) for own in CANDIDATES]).save(tmp_path / "counts.json")
    fixed = tg.metric(name, counts=tmp_path / "counts.json")
    expected = [fixed.pairwise(own, own).mean(axis=1) for own in CANDIDATES]
    whole = tg.rerank(CANDIDATES, name)
    assert_utilities(whole, expected)
    monkeypatch.setattr(pools, "_PAIRS_IN_A_CHUNK", 1)
    assert_utilities(tg.rerank(CANDIDATES, name, threads=3), whole.utilities)


def test_a_chunk_can_be_chosen_in_another_process():
    groups = [list(map(Candidate, own)) for own in CANDIDATES]
    pool = pool_of(build_corpus({"": SENTENCES}), groups, groups, "uniform", True)
    whole = replace(pool.segments, references=pool.pseudo_references)
    terms = [replace(t, metric=t.metric.fit(whole, 1)) for t in terms_of("cider")]
    sent = pickle.loads(pickle.dumps((terms, pool.select([1, 3]))))
    found = select(*sent, aggregate=False, threads=1)
    texts = [own[k] for own, k in zip(sent[1].candidates, found.choices, strict=True)]
    assert texts == tg.rerank(CANDIDATES, "cider").texts[1::2]


def test_model_probabilities_count_a_text_once_and_importance_weights_as_they_are():
    texts = ["rain fell today", "snow fell", "rain fell today", "it rained"]
    logprobs, weights = [-2001.0, -2000.0, -2001.0, -2003.0], [0.1, 0.2, 0.3, 2.0]
    outputs = [[Output(t, p, 1, True, w) for t, p, w in zip(texts, logprobs, weights, strict=True)]]
    scores = matrix("chrf", texts, texts)
    for rule, own in ("probability", [math.exp(-1), 1, 0, math.exp(-3)]), ("importance", weights):
        assert_utilities(tg.rerank(outputs, weights=rule), [scores @ own / sum(own)])


def test_the_outputs_in_the_json_of_generate():
    outputs = [[{"text": "rain fell", "logprob": -9.0}, {"text": "it rained", "logprob": -1.0}]]
    assert tg.rerank(outputs, weights="probability").texts == ["it rained"]


def test_a_tie_goes_to_the_earlier_candidate():
    texts = ["a b c x", "a b c y", "a b c z", "a b c w", "a b c v", "a b c u", "a b c t"]
    for start in range(len(texts)):
        assert tg.rerank([texts[start:] + texts[:start]], "bleu").indices == [0]


def test_systems_by_name():
    found = tg.rerank({"a": ["x y", "p"], "b": ["x y z", "q r"], "c": ["x y z", "q r"]}, "rouge1")
    assert (found.origins, found.indices) == (["b", "b"], [1, 1])
    assert json.loads(json.dumps(found.to_dict()))["segments"][1]["text"] == "q r"


def mean_counts(hypothesis, references, order):
    def ngrams(text):
        return Counter(tuple(text[i : i + order]) for i in range(len(text) - order + 1))

    ours, total = ngrams(hypothesis), sum(map(ngrams, references), Counter())
    mean = Counter({ngram: count / len(references) for ngram, count in total.items()})
    return ours.total(), mean.total(), (ours & mean).total()


def aggregated(name, text, references):
    if name == "chrf":
        ours, theirs = text.replace(" ", ""), [r.replace(" ", "") for r in references]
        counts = [n for order in range(1, 7) for n in mean_counts(ours, theirs, order)]
        return sacrebleu.CHRF()._compute_f_score(counts)
    words = text.split(), [r.split() for r in references]
    sizes, means, matches = zip(*(mean_counts(*words, n) for n in range(1, 5)), strict=True)
    if name == "rouge2":
        return 200 * matches[1] / (sizes[1] + means[1])
    # sacreBLEU takes whole numbers, and scaling them all changes no ratio.
    matches, sizes, means = (
        [round(n * len(references)) for n in own] for own in (matches, sizes, means)
    )
    counts = matches, sizes, sizes[0], means[0]
    return sacrebleu.BLEU.compute_bleu(*counts, "exp", effective_order=True).score


@pytest.mark.parametrize("name", ["chrf", "bleu", "rouge2"])
def test_aggregation_averages_counts_and_lengths(name):
    groups = [*CANDIDATES, ["up", "up there", "up"]]
    expected = [[aggregated(name, text, own) for text in own] for own in groups]
    assert_utilities(tg.rerank(groups, name, aggregate=True), expected)


@pytest.mark.parametrize("name", ["embedding_average", "vector_extrema"])
def test_aggregating_vectors_is_exact(name, write):
    rng, words = random.Random(0), sorted({*" ".join(SENTENCES).split()})
    rows = [" ".join([word, *(str(rng.gauss(0, 1)) for _ in range(5))]) for word in words]
    metric = tg.metric(name, vectors=write("vectors.txt", rows))
    groups = [[*own, ""] for own in CANDIDATES]
    assert_utilities(tg.rerank(groups, metric, aggregate=True), tg.rerank(groups, metric).utilities)


@pytest.mark.parametrize("weights", ["uniform", "given"])
def test_aggregating_plain_cider_is_exact(weights):
    groups = [[*own, "", "the the the old old"] for own in CANDIDATES]
    if weights == "given":
        weights = [range(len(own)) for own in groups]
    exact = tg.rerank(groups, "cider:variant=plain", weights=weights)
    found = tg.rerank(groups, "cider:variant=plain", weights=weights, aggregate=True)
    assert_utilities(found, exact.utilities)


def test_aggregating_cider_d_is_exact_for_one_reference_or_references_of_one_length():
    repeating = [[*own, "the the the old old the"] for own in CANDIDATES]
    unrepeating = [[" ".join(dict.fromkeys(text.split())) for text in own] for own in CANDIDATES]
    one = [[f"{sentence} the old the"] for sentence in SENTENCES]
    alike = [[" ".join((text.split() * 3)[:9]) for text in own] for own in CANDIDATES]
    for groups, judges in ((repeating, one), (unrepeating, alike)):
        exact = tg.rerank(groups, "cider", pseudo_references=judges)
        found = tg.rerank(groups, "cider", pseudo_references=judges, aggregate=True)
        assert_utilities(found, exact.utilities)


def test_weights_in_an_array_beside_a_metric_that_reads_no_references():
    found = tg.rerank([["a a a a a", "a b"]], "repetition", weights=np.ones((1, 2)))
    assert (found.indices, "had no effect" in found.warnings[0]) == ([1], True)


def test_what_a_metric_would_warn_of_is_passed_on():
    texts = ["渡轮在天亮前载着羊毛和盐离开了那个小港口", "渡轮在天亮前离开了那个很小的港口啊", ""]
    warnings = " ".join(tg.rerank([texts], "bleu").warnings)
    assert "tokenize=zh" in warnings
    assert "A candidate is empty in segment 1" in warnings
    assert not tg.rerank(CANDIDATES, ["chrf", "bleu", "ter"]).warnings


def test_normal_forms():
    texts = [["caf\u00e9 noir", "cafe\u0301 noir", "th\u00e9"]]
    assert "normalize=NFC" in tg.rerank(texts).warnings[0]
    mended = tg.rerank(texts, "chrf:normalize=NFC")
    assert (mended.utilities[0][0], mended.warnings) == (mended.utilities[0][1], [])


@dataclass(frozen=True, kw_only=True)
class Picky(tg.Metric):
    """Undefined for a text with a question mark."""

    def statistics(self, corpus, threads):
        own = corpus.systems.values()
        return np.array([[[math.nan if "?" in t else 1.0] for t in texts] for texts in own])

    def from_totals(self, totals):
        return totals[..., 0]


def test_an_undefined_score_is_the_worst():
    found = tg.rerank([["what ?", "this", "that"]], Picky())
    assert (found.utilities, found.indices) == ([[0, 1, 1]], [1])
    assert "undefined" in found.warnings[0]


@pytest.mark.parametrize(
    ("candidates", "options", "message"),
    [
        (["one", "two"], {}, "wrap its list in another"),
        ([], {}, "candidates is empty"),
        ([["a"], []], {}, r"candidates\[1\] is empty"),
        ([["a", None]], {}, "not a string"),
        ({"a": ["x"], "b": ["x", "y"]}, {}, "has 2 hypotheses"),
        (CANDIDATES, {"metrics": "self_bleu"}, "a set of outputs"),
        (CANDIDATES, {"metrics": "nist", "aggregate": True}, "cannot be aggregated"),
        (CANDIDATES, {"metrics": "sari"}, "needs sources"),
        (CANDIDATES, {"metrics": "ter", "aggregate": True}, "cannot be aggregated"),
        (CANDIDATES, {"aggregate": True, "include_self": False}, "one mean reference"),
        (CANDIDATES, {"pseudo_references": CANDIDATES, "include_self": False}, "not among them"),
        (CANDIDATES, {"pseudo_references": [["a"]]}, "has 1 segment"),
        (CANDIDATES, {"sources": ["a"]}, "sources has 1 entry"),
        (CANDIDATES, {"weights": "probabilty"}, "Did you mean"),
        (CANDIDATES, {"weights": "probability"}, "needs its log-probability"),
        (CANDIDATES, {"weights": "importance"}, "stochastic_beam"),
        ([["a", "b"]], {"weights": [[1]]}, "1 number for 2 texts"),
        ([["a", "b"]], {"weights": [[-1, -2]]}, "exponentials"),
        ([["a", "b"]], {"weights": [[0, 0]]}, "all 0"),
        ([[Output("a", 0.5, 1, True)]], {"weights": "probability"}, "neither probabilities"),
    ],
)
def test_refusals(candidates, options, message):
    with pytest.raises(tg.InputError, match=message):
        tg.rerank(candidates, **options)
