from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textgauge.text import damage
from textgauge.text.english import looks_english, reword


@pytest.mark.parametrize(
    ("text", "negated"),
    [
        ("It is not cheap.", "It is cheap."),
        ("Can’t stop.", "Can stop."),
        ("we ca n't go .", "we can go ."),
        ("it does n't work", "it does work"),
        ("You cannot go.", "You can go."),
        ("She never came.", "She came."),
        ("It serves tea.", "It does not serve tea."),
        ("He has a dog.", "He does not have a dog."),
        ("A man with a hat.", "A man without a hat."),
        ("There is no tea.", None),
        ("It is not only cheap.", None),
        ("A trash can on a street.", None),
        ("Where is the pub?", None),
        ("This hat", None),
    ],
)
def test_negation(text, negated):
    assert damage.negate(text) == negated


def test_a_name_is_replaced_whole_by_one_that_no_reference_has():
    names = damage.Names(["Eat near Blue Spice.", "Eat near Zizzi.", "Eat near Aromi.", "I eat."])
    for seed in range(10):
        swapped = names.swap("In Blue Spice we eat.", "Zizzi", Random(seed))
        assert swapped == "In Aromi we eat."
    assert names.swap("Eat here.", "", Random(0)) is None


def test_a_number_becomes_one_that_no_reference_has():
    def swap(text, context=""):
        return damage.swap_number(text, context, Random(0), english=True)

    assert swap("It costs £3.50.", "2.50 4.50 5.50 6.50 7.50 8.50") == "It costs £9.50."
    assert swap("In 1997.") in {f"In 199{digit}." for digit in "2345689"}
    assert swap("Two dogs", "three four five six seven eight nine") == "Ten dogs"
    assert swap("The 1st of someone's mp3s") is None


@given(st.lists(st.text("abcxyz", min_size=3, max_size=5), min_size=4, unique=True), st.integers())
def test_word_damage_is_what_it_claims(words, seed):
    text = " ".join(words)
    shuffled = damage.shuffle_words(text, Random(seed)).split()
    assert shuffled != words
    assert sorted(shuffled) == sorted(words)
    kept = damage.drop_words(text, Random(seed)).split()
    assert kept == [word for word in words if word in kept]
    assert len(kept) == len(words) - len(words) // 4
    repeated = damage.repeat_words(text, Random(seed)).split()
    assert (list(dict.fromkeys(repeated)), len(repeated)) == (words, len(words) + 6)


@given(st.text(st.characters() | st.sampled_from(" \n.1Aİſ\ud800")))
def test_any_text_is_changed_or_declined(text):
    random = Random(0)
    results = [
        damage.negate(text),
        damage.Names([text]).swap(text, "", random),
        damage.swap_number(text, "", random, english=True),
        damage.drop_words(text, random),
        damage.repeat_words(text, random),
        reword(text, random),
    ]
    assert text not in results


def test_unspaced_text_goes_by_character():
    assert sorted(damage.shuffle_words("今天天气很好", Random(0))) == sorted("今天天气很好")
    assert len(damage.drop_words("今天天气很好", Random(0))) == 5


def test_english_is_recognised():
    assert looks_english(["The pub is close to the river and serves food."] * 9)
    assert not looks_english(["Was will er in der Stadt, wenn es dort so oft regnet?"] * 9)
