from statistics import fmean

import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

import textgauge as tg
from tests.support import shared, texts
from textgauge.corpus import Texts

outputs = st.lists(
    st.lists(st.sampled_from("aaabbcD"), max_size=9).map(" ".join), min_size=1, max_size=8
)


def score(hypotheses, name, **options):
    return tg.score(hypotheses, metrics=tg.metric(name, **options))[name]


def ngrams(text, order):
    words = text.split()
    return [tuple(words[i : i + order]) for i in range(len(words) - order + 1)]


def assert_equals_sacrebleu(hypotheses, order=4, smooth="exp"):
    bleu = sacrebleu.BLEU(max_ngram_order=order, smooth_method=smooth, effective_order=True)
    expected = []
    for i, text in enumerate(hypotheses):
        others = [other for j, other in enumerate(hypotheses) if j != i and other.strip()]
        expected.append(bleu.sentence_score(text, others).score if others else 0)
    found = score(hypotheses, "self_bleu", order=order, smooth=smooth)
    assert found.segments == pytest.approx(expected, abs=1e-9)
    assert found.score == pytest.approx(fmean(expected), abs=1e-9)


def test_worked_examples():
    hypotheses = ["I do not know", "I do not care", "no no no no no"]
    found = score(hypotheses, "distinct")
    assert (found.score, found.details) == (50, {"distinct": 5, "ngrams": 10})
    assert found.segments == [100, 100, 25]
    assert score(hypotheses, "repetition").segments == [0, 0, 50]
    assert score(hypotheses, "self_bleu", order=1).segments == pytest.approx([75, 75, 0])


def test_tokens_follow_the_options():
    assert score(["Yes.", "yes ."], "distinct", order=1).score == 75
    assert score(["Yes.", "yes ."], "distinct", order=1, lowercase=True).score == 50
    assert score(["好好好好"], "repetition", order=1, lang="zh").score == 75


@given(outputs, st.integers(1, 5))
def test_distinct_and_repetition_by_brute_force(hypotheses, order):
    each = [ngrams(text, order) for text in hypotheses]
    every = [ngram for own in each for ngram in own]
    found = score(hypotheses, "distinct", order=order)
    assert found.score == pytest.approx(100 * len(set(every)) / max(len(every), 1))
    assert found.segments == pytest.approx([100 * len(set(own)) / max(len(own), 1) for own in each])
    repeats = [100 - 100 * len(set(own)) / len(own) if own else 0 for own in each]
    found = score(hypotheses, "repetition", order=order)
    assert found.segments == pytest.approx(repeats)
    assert found.score == pytest.approx(fmean(repeats))


@given(outputs, st.integers(1, 5), st.sampled_from(["exp", "none", "floor", "add-k"]))
def test_self_bleu_equals_sacrebleu(hypotheses, order, smooth):
    assert_equals_sacrebleu(hypotheses, order, smooth)


@given(texts.segments(most_references=5))
def test_self_bleu_of_awkward_text_equals_sacrebleu(segment):
    assert_equals_sacrebleu([segment[0], *segment[1]])


def test_self_bleu_of_real_outputs_equals_sacrebleu(data):
    systems, _ = shared.wmt(data / "wmt22-de-en")
    assert_equals_sacrebleu([text for own in systems.values() for text in own[:10]])


@pytest.mark.parametrize("name", ["distinct", "self_bleu"])
def test_part_of_a_corpus_is_summarised_on_its_own(name):
    hypotheses = ["a b c d", "a b e f", "a b c d"]
    whole = score(hypotheses, name)
    part, _ = whole.metric.summarize(whole.statistics[:2], Texts(hypotheses[:2]))
    assert part == score(hypotheses[:2], name).score != whole.score


@pytest.mark.parametrize(
    ("name", "systems", "expected"),
    [
        ("distinct", {"a": ["x y z"]}, "single segment"),
        ("distinct", {"a": ["x", "y"]}, "have no 2-grams"),
        (
            "distinct",
            {"a": ["x y", "y z"], "b": ["x y z", "z y x"]},
            "b has 4 2-grams where a has 2",
        ),
        ("self_bleu", {"a": ["x y z"]}, "no two outputs"),
        ("self_bleu", {"a": ["x y", "x y", ""]}, "seems more varied"),
        ("repetition", {"a": ["w x y z", "x x x"]}, "lower the mean: 1 of a."),
    ],
)
def test_a_misleading_number_is_reported(name, systems, expected):
    assert any(expected in warning for warning in tg.evaluate(systems, metrics=name).warnings)


def test_the_command_needs_no_references(cli, write):
    path = write("a.txt", ["the cat sat down", "the dog sat down"])
    found = cli("score", path, "-m", "distinct,self_bleu,repetition", "--format", "json").json
    assert found["warnings"] == []
    assert found["systems"][0]["scores"]["distinct"]["score"] == pytest.approx(500 / 6)
