import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.translate.meteor_score import align_words, meteor_score
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

import textgauge as tg
from tests.support import shared, texts
from tests.support.nltk_wordnet import needs_wordnet, nltk_wordnet

RELATED = """the The a A car cars Auto automobile machine big large bigger great go goes went travel
run running ran is be was exist usa US america hot_dog frank wiener dog dogs good well better
offer off geese goose fathead sky skies dying die İs İ ΟΔΟΣ οδος . ,"""
sentences = st.lists(st.sampled_from(RELATED.split()), max_size=14).map(" ".join)
OPTIONS = [
    {},
    {"alpha": 0.85, "beta": 0.2, "gamma": 0.6},
    {"alpha": 0, "beta": 0, "gamma": 1},
    {"alpha": 1, "gamma": 0},
]


def meteor(hypothesis, *references, **options):
    return tg.score([hypothesis], [references], tg.metric("meteor", **options))["meteor"]


def split_13a(text):
    return Tokenizer13a()(text.rstrip()).split()


def assert_equals_nltk(hypotheses, references, tokenize, lowercase=True, **options):
    split = {"none": str.split, "13a": split_13a}[tokenize]
    settings = {"preprocess": str.lower if lowercase else str, "wordnet": nltk_wordnet(), **options}
    expected = [
        100 * meteor_score(map(split, group), split(hypothesis), **settings)
        for hypothesis, group in zip(hypotheses, references, strict=True)
    ]
    metric = tg.metric("meteor", tokenize=tokenize, lowercase=lowercase, **options)
    found = tg.score(hypotheses, references, metric)["meteor"]
    assert found.segments == pytest.approx(expected, abs=1e-9)
    assert found.score == pytest.approx(sum(expected) / len(expected), abs=1e-9)


def test_worked_examples():
    reference = "the cat is on the mat"
    assert meteor(reference, reference).score == pytest.approx(100 * (1 - 0.5 / 6**3))
    found = meteor("The cat sat on the red mat", "dogs bark", reference)
    precision, recall, penalty = 5 / 7, 5 / 6, 0.5 * (3 / 5) ** 3
    f = precision * recall / (0.9 * precision + 0.1 * recall)
    assert found.score == pytest.approx(100 * f * (1 - penalty))
    assert found.details == pytest.approx(
        {"precision": 100 * precision, "recall": 100 * recall, "penalty": 100 * penalty}
    )


@pytest.mark.parametrize(
    ("hypothesis", "reference", "expected"),
    [
        ("the the", "the", [(1, 0, "exact")]),
        ("the", "the the", [(0, 1, "exact")]),
        ("Cats.", "cat .", [(0, 0, "stem"), (1, 1, "exact")]),
        ("sofas", "couches", [(0, 0, "synonym")]),
        ("went", "go", [(0, 0, "synonym")]),
        ("go", "went", []),  # only the hypothesis is brought to its base form
        ("big", "large", []),  # the stem is "larg"
        ("usa", "america", []),  # WordNet has "America"
        ("", "", []),
    ],
)
def test_alignment(hypothesis, reference, expected):
    assert tg.metric("meteor").alignment(hypothesis, reference) == expected


def test_alignment_follows_the_options():
    assert tg.metric("meteor:normalize=NFC").alignment("é", "e\u0301") == [(0, 0, "exact")]
    assert tg.metric("meteor:lowercase=false").alignment("Cat", "cat") == [(0, 0, "stem")]
    assert tg.metric("meteor:tokenize=none").alignment("frank", "hot_dog") == []


def test_a_tokeniser_sees_the_capitals():
    def names(text):
        return [word for word in text.split() if word.istitle()]

    assert meteor("to Rome", "from Rome", tokenize=names).score == 50


def test_the_longest_texts():
    assert meteor("car " * 200_000, "auto " * 200_000).score == pytest.approx(100)


@pytest.mark.parametrize("option", ["alpha=1.5", "beta=-1", "gamma=2"])
def test_options_out_of_range_are_refused(option):
    with pytest.raises(tg.InputError, match="It takes: a number from 0"):
        tg.metric(f"meteor:{option}")


def test_another_language_is_reported():
    english = ["the ferry left the harbour before dawn with wool"] * 8
    german = ["die Fähre verließ den Hafen schon früh, weil niemand warten wollte"] * 8
    assert tg.score(english, english, "meteor").warnings == []
    assert "do not look like English" in tg.score(german, german, "meteor").warnings[0]
    chinese = ["渡轮在天亮前离开了那个小港口。"]
    assert "do not look like English" in tg.score(chinese, chinese, "meteor", lang="zh").warnings[0]


@needs_wordnet
@given(
    st.lists(st.tuples(sentences, st.lists(sentences, min_size=1, max_size=3)), min_size=1),
    st.sampled_from(OPTIONS),
    st.booleans(),
)
def test_related_words_equal_nltk(segments, options, lowercase):
    assert_equals_nltk(*zip(*segments, strict=True), "none", lowercase, **options)


@needs_wordnet
@given(texts.corpora, st.sampled_from(["none", "13a"]))
def test_awkward_text_equals_nltk(corpus, tokenize):
    assert_equals_nltk(*corpus, tokenize)


@needs_wordnet
@given(sentences, sentences)
def test_alignment_equals_nltks(hypothesis, reference):
    expected, _, _ = align_words(hypothesis.split(), reference.split(), wordnet=nltk_wordnet())
    found = tg.metric("meteor:tokenize=none").alignment(hypothesis, reference)
    assert [(match.hypothesis, match.reference) for match in found] == expected


@needs_wordnet
@pytest.mark.parametrize(("system", "tokenize"), [("Online-W", "13a"), ("LT22", "none")])
def test_wmt_equals_nltk(data, system, tokenize):
    systems, references = shared.wmt(data / "wmt22-de-en")
    groups = list(zip(*references.values(), strict=True))
    assert_equals_nltk(systems[system][::2], groups[::2], tokenize)
