import itertools
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.stem.porter import PorterStemmer

from tests.native.twins import TOKENIZERS, rewrite_words
from tests.support import shared, texts
from textgauge import _native
from textgauge._native import Scheme
from textgauge.corpus import Texts, Trait
from textgauge.text.tokenizer import Tokenizer

each_scheme = pytest.mark.parametrize("scheme", list(Scheme), ids=lambda scheme: scheme.name)
EVERY_CHARACTER = "".join(map(chr, range(sys.maxunicode + 1)))


@each_scheme
@given(st.lists(texts.text | texts.punctuated_numbers, max_size=8).map("".join), st.booleans())
def test_equals_its_twin(scheme, text, lowercase):
    expected = TOKENIZERS[scheme](text.lower() if lowercase else text)
    assert Tokenizer(scheme, lowercase)(text) == expected


@pytest.mark.parametrize("scheme", [Scheme.MTEVAL_13A, Scheme.CHINESE, Scheme.INTERNATIONAL])
def test_every_arrangement_of_digits_and_stops(scheme):
    cases = ["".join(c) for size in range(7) for c in itertools.product("1.-a 渡", repeat=size)]
    assert Tokenizer(scheme).split(cases) == list(map(TOKENIZERS[scheme], cases))


@each_scheme
def test_every_character_has_the_right_role(scheme):
    text = "a".join(EVERY_CHARACTER[:0x32400] + EVERY_CHARACTER[0xE0000:0xE0200])
    assert Tokenizer(scheme)(text) == TOKENIZERS[scheme](text)


def test_lower_case_is_pythons_for_every_character():
    text = EVERY_CHARACTER.replace("Σ", "")
    assert "".join(Tokenizer(Scheme.CHARACTERS_AND_SPACES, True)(text)) == text.lower()


@given(st.lists(texts.text, max_size=4))
def test_rewriting_words_equals_its_twin(column):
    def of_word(word):
        return None if word.endswith("!") else f"<{word[1:]}>" * (len(word) % 3)

    rules = ("the", "a"), of_word, str.upper
    expected = [rewrite_words(text, *rules) for text in column]
    assert _native.rewrite_words(tuple(column), *rules) == expected


_SUFFIXES = """s ies sses ss ied eed ed ing y ational tional enci anci izer bli alli entli eli ousli
    ization ation ator alism iveness fulness ousness aliti iviti biliti fulli logi icate ative alize
    iciti ical ful ness al ance ence er ic able ible ant ement ment ent ion ou ism ate iti ous ive
    ize e ll at bl iz"""


def test_stems_equal_nltks_for_every_pair_of_suffixes():
    stemmer, suffixes = PorterStemmer(), ["", *_SUFFIXES.split()]
    stems = ["", "d", "a", "y", "ow", "hop", "hopp", "yy", "fizz", "relat", "café", "añ", "aññ"]
    words = [*map("".join, itertools.product(stems, suffixes, suffixes)), *stemmer.pool]
    assert list(map(_native.porter_stem, words)) == list(map(stemmer.stem, words))


def test_stems_equal_nltks_on_real_words(data):
    text = " ".join(shared.lines(data / "realsumm/documents.txt")).lower()
    words = sorted(set(text.split()))
    assert list(map(_native.porter_stem, words)) == list(map(PorterStemmer().stem, words))


@given(st.lists(texts.text, max_size=6))
def test_traits_equal_their_twin(column):
    def where(test):
        return [i for i, text in enumerate(column) if test(text)]

    surveyed = Texts(column)
    assert surveyed.characters == len("".join(column))
    assert surveyed.having(Trait.BLANK).tolist() == where(lambda text: not text.strip())
    assert surveyed.having(Trait.NOT_ASCII).tolist() == where(lambda text: not text.isascii())
    unnormalised = where(lambda text: not unicodedata.is_normalized("NFC", text))
    assert set(unnormalised) <= set(surveyed.having(Trait.MAY_DECOMPOSE))


def test_characters_taken_for_composed_are_composed_beside_any_other():
    suspects = set(Texts(EVERY_CHARACTER).having(Trait.MAY_DECOMPOSE).tolist())
    safe = {c for i, c in enumerate(EVERY_CHARACTER) if i not in suspects}
    assert all(unicodedata.is_normalized("NFC", c) and not unicodedata.combining(c) for c in safe)
    assert not safe & {c for letter in safe for c in unicodedata.normalize("NFD", letter)[1:]}
