import unicodedata

import pytest
from hypothesis import given

from tests.support import texts
from textgauge.metrics.explaining.offsets import locate
from textgauge.text.named import rule_named
from textgauge.text.tokenizer import Tokenizer


def found(text, tokens):
    return [place and text[slice(*place)] for place in locate(text, tokens)]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("13a", "İİ Ünal ΟΔΟΣ x", ["İİ", "Ünal", "ΟΔΟΣ", "x"]),
        ("13a", "a &quot;quot&quot; &amp; amp", ["a", "&quot;", "quot", "&quot;", "&amp;", "amp"]),
        ("13a", "<skipped> skip har-\nbour", ["skip", "har-\nbour"]),
        ("intl", "&amp; b", ["&", "amp", ";", "b"]),
        ("ascii", "Café İz né", ["Caf", "İ", "z", "n"]),
        ("ptb", "Don't pay £20 (½), “ok”.", ["Do", "n't", "pay", "£", "20", "(", "½", ")", "ok"]),
    ],
)
def test_rewritten_tokens(name, text, expected):
    assert found(text, Tokenizer(rule_named(name), lowercase=True)(text)) == expected


@pytest.mark.parametrize("form", ["NFC", "NFD", "NFKC", "NFKD"])
def test_normal_forms(form):
    text = "cafe\u0301 ﬁn é 배 ２ end"
    assert found(text, unicodedata.normalize(form, text).split()) == text.split()


def test_a_function_that_drops_or_rewrites_words_gets_no_wrong_place():
    assert locate("the he", ["he"]) == [(4, 6)]
    assert locate("cat and cat", ["cat"]) == [None]
    assert locate("it is because", ["it", "be", "because"]) == [(0, 2), None, (6, 13)]
    assert locate("is be", ["be", "be"]) == [None, None]
    assert locate("a b", ["", "1", "2"]) == [None] * 3


@pytest.mark.parametrize("name", ["13a", "intl", "zh", "char", "none", "unicode", "ascii", "ptb"])
@given(text=texts.text)
def test_any_text(name, text):
    tokens = Tokenizer(rule_named(name), lowercase=True)(text)
    places = locate(text, tokens)
    assert len(places) == len(tokens)
    starts = [place[0] for place in places if place]
    assert starts == sorted(starts)
    assert all(0 <= start < end <= len(text) for start, end in filter(None, places))
    if name == "none":
        assert found(text, tokens) == text.split()
