"""The tokens and lemmas that a trained parser gives to raw text."""

import pytest

from textgauge.io.conllu import Row, parse_conllu
from textgauge.io.content import read_text
from textgauge.models.parsers.lemmas import learn_lemmas, lemma_of
from textgauge.models.parsers.texts import split_text
from textgauge.models.parsers.tokens import Tokenizer, learn_tokens


def test_a_new_word_takes_the_lemma_rule_of_its_ending():
    known = [("cats", "cat"), ("dogs", "dog"), ("flies", "fly"), ("mice", "mouse"), ("ads", "ad")]
    rules = learn_lemmas(Row("1", form, lemma, "NOUN", "NNS") for form, lemma in known)
    wanted = dict(known) | {"Hats": "hat", "spies": "spy", "sheep": "sheep", "s": "s"}
    assert {w: lemma_of(rules, Row("1", w, "_", "NOUN", "NNS")) for w in wanted} == wanted


@pytest.mark.parametrize(
    "text",
    ["नमस्ते दुनिया", "cafe\u0301's", "İ'S a--b", "\x1b[1m 😀x", "a\xa0b\u2028c", "-" * 999, " "],
)
def test_tokens_spell_their_text(text):
    words = [word for one in split_text(text, Tokenizer({})) for word in one.words]
    assert "".join(words) == "".join(text.split())
    assert all(words)


def test_the_tokens_of_unseen_text_are_mostly_the_treebanks(data):
    path = data / "ud-english-ewt/en_ewt-ud-dev.conllu"
    sentences = list(parse_conllu(read_text(path), ""))
    tokenizer, held = Tokenizer(learn_tokens(sentences[::2])), sentences[1::2]
    texts = [next(c[9:] for c in one.comments if c.startswith("# text = ")) for one in held]
    same = [tuple(tokenizer.words(t)) == one.words for t, one in zip(texts, held, strict=True)]
    assert sum(same) > 0.88 * len(held)
