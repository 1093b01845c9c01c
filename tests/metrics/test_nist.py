"""NIST against published scores, NLTK and its definition."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.translate.nist_score import corpus_nist

import textgauge as tg
from tests.native import weighted_twins as twins
from tests.support import texts
from tests.support.restaurants import e2e_outputs, e2e_references, released_segment_scores


def test_the_published_e2e_baseline(data):
    found = tg.score(e2e_outputs(data, "tgen"), e2e_references(data).values(), "nist")
    assert round(found["nist"].score, 4) == 8.6094


@pytest.mark.parametrize("system", ["tnt1", "tnt2"])
def test_released_segment_scores(data, system):
    """The organisers scored each segment as a corpus of its own."""
    outputs, references, expected = released_segment_scores(data, system, "NIST")
    pairs = zip(outputs, references, strict=True)
    found = [tg.score([output], [group], "nist")["nist"].score for output, group in pairs]
    assert found == pytest.approx(expected, abs=5.1e-5)


def test_one_reference_equals_nltk(data):
    outputs = e2e_outputs(data, "tgen")
    references = [group[-1] for group in e2e_references(data).values()]
    split = tg.metric("nist").tokenizer().split
    expected = corpus_nist([[tokens] for tokens in split(references)], split(outputs))
    assert tg.score(outputs, references, "nist")["nist"].score == pytest.approx(expected)


def test_two_thirds_of_the_length_halves_the_score():
    found = tg.score(["A b", "d e"], ["a b c", "d e f"], "nist")["nist"]
    assert found.score == pytest.approx(math.log2(6) / 2)
    assert found.details == {
        "information": pytest.approx([math.log2(6), 0, 0, 0, 0]),
        "length_penalty": pytest.approx(0.5),
        "hypothesis_length": 4,
        "reference_length": 6,
    }


def test_the_reference_length_divides_by_the_mean_number_of_references():
    found = tg.score(["a", "b"], [["a b c d e f"], ["a b", "b c", "c d"]], "nist")["nist"]
    assert found.details["reference_length"] == 12 / 2


def test_a_lone_segment_is_reported():
    assert "one segment" in tg.score(["a b"], ["a b"], "nist").warnings[0]


@given(corpus=texts.corpora, order=st.integers(1, 9))
def test_generated_text_equals_the_twin(corpus, order):
    hypotheses, references = corpus
    metric = tg.metric("nist", order=order)
    split = metric.tokenizer().split
    ours, theirs = split(hypotheses), list(map(split, references))
    counts = twins.ngram_counts(theirs, order)
    found = tg.score(hypotheses, references, metric)["nist"]
    assert found.score == pytest.approx(twins.nist(ours, theirs, counts, order))
    assert found.segments == pytest.approx(
        [twins.nist([h], [group], counts, order) for h, group in zip(ours, theirs, strict=True)]
    )
