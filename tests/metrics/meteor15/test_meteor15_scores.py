"""meteor15 with the released language files, against recorded values. None of it needs Java."""

import pytest
from hypothesis import given

import textgauge as tg
from tests.support import texts
from tests.support.meteor_jar import meteor_folder

CAT = "the cat is on the mat"


@pytest.fixture(scope="module")
def metric():
    meteor_folder()
    return tg.metric("meteor15")


def score(metric, hypotheses, references):
    return tg.score(hypotheses, references, metric)["meteor15"]


def test_values_recorded_from_the_jar(metric):
    found = tg.score([CAT, "the cat sat on the mat", "on the mat is the cat"], [CAT] * 3, metric)
    assert found["meteor15"].segments == pytest.approx([100, 43.7302, 47.7670], abs=1e-4)
    assert found["meteor15"].score == pytest.approx(50.7512, abs=1e-4)
    assert found.warnings == []


def test_the_details_are_the_parts_of_the_formula(metric):
    # Five words match, in two chunks. "cat", "sat" and "mat" weigh 3 to the other words' 1.
    precision, recall = 9 / 12, 9 / 10
    fmean = precision * recall / (0.85 * precision + 0.15 * recall)
    parts = {"precision": precision, "recall": recall, "fmean": fmean, "penalty": 0.6 * 0.4**0.2}
    found = score(metric, ["the cat sat on the mat"], [CAT])
    assert found.details == pytest.approx({name: 100 * part for name, part in parts.items()})


def test_no_text_is_taken_for_syntax(metric):
    found = metric.align("red ||| boat\r\nDOTMULTI. Then...", "EVAL")
    assert found.hypothesis == ["red", "|", "|", "|", "boat", "dotmulti", ".", "then", "..."]


def test_words_with_the_same_java_hash_do_not_match(metric):
    assert score(metric, ["1q"], ["33"]).score == 0


def test_an_alignment_names_spans_and_stages(metric):
    found = metric.align("Kids jumped because of rain.", "Children jumping due to rain")
    assert found.hypothesis == ["kids", "jumped", "because", "of", "rain", "."]
    assert found.reference == ["children", "jumping", "due", "to", "rain"]
    assert found.matches == [
        (0, 1, 0, 1, "synonym"),
        (1, 1, 1, 1, "stem"),
        (2, 2, 2, 2, "paraphrase"),
        (4, 1, 4, 1, "exact"),
    ]


def test_an_alignment_follows_the_options(metric):
    assert metric.align("e\u0301", "é").matches == []
    assert len(tg.metric("meteor15:normalize=NFC").align("e\u0301", "é").matches) == 1


def test_a_tokeniser_runs_before_the_normalisation(metric):
    pair = ["The ferry, at last, left!"], ["the ferry at last left"]
    assert score(metric, *pair).score < 60
    assert score(tg.metric("meteor15:tokenize=unicode"), *pair).score == 100
    assert tg.metric("meteor15:tokenize=none") == metric


@given(texts.segments())
def test_a_segment_takes_its_best_reference_and_matches_never_overlap(metric, segment):
    hypothesis, references = segment
    best = metric.pairwise([hypothesis], references).max()
    assert score(metric, [hypothesis], [references]).score == pytest.approx(best)
    found = metric.align(hypothesis, references[0])
    for column, tokens in ((0, found.hypothesis), (2, found.reference)):
        used = [m[column] + i for m in found.matches for i in range(m[column + 1])]
        assert len(used) == len(set(used) & set(range(len(tokens))))


@pytest.mark.parametrize(
    ("hypothesis", "reference"), [("a " * 500_000, "boat"), ("a " * 2001, "a " * 2001)], ids="ab"
)
def test_a_pair_beyond_the_limits_is_refused(metric, hypothesis, reference):
    with pytest.raises(tg.InputError, match=r"the output 'a a a.* 20,000 tokens.* Split"):
        score(metric, [CAT, hypothesis], [CAT, reference])
    with pytest.raises(tg.InputError, match="cannot align"):
        metric.align(hypothesis, reference)


def test_a_word_of_a_million_characters(metric):
    texts = [character * 1_000_000 for character in "y."]
    assert score(metric, texts, texts).score == 100


def test_other_languages_are_refused_or_reported(metric):
    with pytest.raises(tg.InputError, match="English only"):
        tg.metric("meteor15", lang="en-de")
    assert tg.metric("meteor15", lang="de-en") == metric
    assert any("for English" in w for w in tg.score(["паром"], ["паром"], metric).warnings)
    assert tg.score(["“café” — 5 μg"], ["“café” — 5 μg"], metric).warnings == []
