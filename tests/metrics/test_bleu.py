"""Worked examples, and what sacreBLEU does not have: weights and a user's tokeniser."""

import re
from collections import UserDict

import pytest
from nltk.translate.bleu_score import corpus_bleu

import textgauge as tg
from tests.support import shared

HECK = ["Yes !", "You know it !", "Yup .", "Heck no !"], ["Heck yes !"] * 4


def bleu(hypothesis, reference, **options):
    return tg.score([hypothesis], [reference], tg.metric("bleu", **options))["bleu"]


def test_a_repeated_word_is_clipped():
    details = bleu("the the the the the the the", "the cat is on the mat").details
    assert (details["matches"][0], details["ngrams"][0]) == (2, 7)


def test_right_words_in_the_wrong_order():
    found = bleu("the cat is mat the in", "the cat is on the mat", smooth="none")
    assert found.details["precisions"] == pytest.approx([500 / 6, 40, 25, 0])
    assert found.score == 0


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("bleu:order=1,lowercase=true", [60.65, 25, 0, 66.67]),
        ("bleu:smooth=none,effective_order=false,lowercase=true", [0, 0, 0, 0]),
        ("bleu:lowercase=true", [60.65, 15.97, 0, 34.67]),
    ],
)
def test_heck_yes(spec, expected):
    assert tg.score(*HECK, spec)["bleu"].segments == pytest.approx(expected, abs=0.005)


def test_dahlquist(data):
    rows = shared.records(data.parent / "oracles/parent.jsonl")[:3]
    corpus = [row["prediction"] for row in rows], [row["references"] for row in rows]
    split = re.compile(r"\w+|\S").findall
    found = tg.score(*corpus, [tg.metric(name, tokenize=split) for name in ("bleu", "rouge4")])
    assert found["bleu"].segments == pytest.approx([78.72, 70.75, 72.92], abs=0.005)
    assert found["rouge4"].segments == pytest.approx([76.9, 78.8, 70.3], abs=0.05)
    words = tg.score(*corpus, "rouge4")["rouge4"].segments
    assert words == pytest.approx([74.1, 76.2, 66.7], abs=0.05)


@pytest.mark.parametrize("weights", [(0.7, 0.3), (0, 1), (0.33, 0.33, 0.33), (0.5, 0.5, 0, 0)])
def test_weights_equal_nltks(weights):
    hypotheses = ["the ferry left the harbour at dawn", "rain fell on the hills"]
    references = ["the ferry left the harbour before dawn", "rain fell on the far hills all night"]
    expected = corpus_bleu(
        [[r.split()] for r in references], [h.split() for h in hypotheses], weights
    )
    spec = "bleu:weights=" + ",".join(map(str, weights))
    assert tg.score(hypotheses, references, spec)["bleu"].score == pytest.approx(100 * expected)


def test_effective_order_shares_the_weight_of_missing_orders():
    found = bleu("a b", "a c", weights=(0.6, 0.2, 0.2), smooth="floor", effective_order=True)
    assert found.score == pytest.approx(100 * 0.5**0.75 * 0.1**0.25)


def test_a_functions_tokens_are_taken_whole():
    found = bleu("new york||_", "new|york||5f", order=1, tokenize=lambda text: text.split("|"))
    assert (found.details["matches"], found.details["ngrams"]) == ([1], [3])


def test_a_function_may_return_a_spaced_string():
    assert (
        bleu("abcd", "abce", tokenize=" ".join).score == bleu("abcd", "abce", tokenize="char").score
    )


@pytest.mark.parametrize("function", [len, set, lambda text: UserDict(input_ids=[1]), str.encode])
def test_a_function_that_returns_no_tokens_is_refused(function):
    with pytest.raises(tg.InputError, match="must return a list of strings"):
        bleu("a", "a", tokenize=function)


def test_a_signature_does_not_pretend_to_rebuild_a_function():
    signature = bleu("a", "a", tokenize=str.split).signature
    with pytest.raises(tg.InputError, match=r"cannot rebuild the Python function str\.split"):
        tg.score(["a"], ["a"], signature)


@pytest.mark.parametrize(
    ("lang", "spec", "expected"),
    [
        ("zh", "bleu", "zh"),
        ("en-ja", "bleu", "char"),
        ("ko", "bleu", "ko-mecab"),
        ("zh-en", "bleu", "13a"),
        ("zh", "bleu:tokenize=13a", "13a"),
        ("zh", "rouge1", "unicode"),
    ],
)
def test_the_language_picks_a_tokenizer_unless_one_is_named(lang, spec, expected):
    assert f"tokenize={expected}," in tg.metric(spec, lang=lang).signature
