import random
import sys

import numpy as np
import pytest
from hypothesis import given

from tests.native import twins
from tests.support import texts
from textgauge import _native
from textgauge._native import Scheme
from textgauge.corpus import Corpus, References, Texts
from textgauge.text.tokenizer import Tokenizer

WORDS = Tokenizer(Scheme.WHITESPACE)


def batch(hypotheses, references, tokenizer=WORDS, threads=2, by_line=False):
    corpus = Corpus(systems={"a": Texts(hypotheses)}, references=References.of(references))
    return tokenizer.batch(corpus.sharing_work(), threads, by_line=by_line)


def sample(count, longest):
    pairs = list(texts.word_pairs(random.Random(count), count, longest))
    return pairs, batch([" ".join(h) for h, _ in pairs], [[" ".join(r)] for _, r in pairs])


@pytest.mark.parametrize("order", [1, 2, 3, 4, 5, 6, 7, 9])
def test_ngram_overlap(order):
    pairs, prepared = sample(150, 700)
    for (h, r), row in zip(pairs, _native.ngram_overlap(prepared, 1, order)[0], strict=True):
        grams = [(twins.ngrams(h, n), twins.ngrams(r, n)) for n in range(1, order + 1)]
        assert row.reshape(-1, 3).tolist() == [twins.overlap(*pair) for pair in grams]


@pytest.mark.parametrize("order", [1, 4, 8])
def test_bleu_counts_clip_at_the_largest_count_of_any_reference(order):
    rng = random.Random(0)
    cases = [
        (h, [r, *(texts.edited(r, rng, ["w0", "w1"], 9) for _ in range(rng.randrange(4)))])
        for h, r in texts.word_pairs(rng, 150, 600)
    ]
    prepared = batch([" ".join(h) for h, _ in cases], [[*map(" ".join, r)] for _, r in cases])
    expected = [twins.bleu_counts(h, references, order) for h, references in cases]
    assert _native.bleu_counts(prepared, order)[0].tolist() == expected


@pytest.mark.parametrize("skip", [0, 1, 4, 30, sys.maxsize])
def test_skip_bigrams(skip):
    pairs, prepared = sample(150, 80)
    expected = [twins.overlap(*(twins.skip_bigrams(t, skip) for t in pair)) for pair in pairs]
    assert _native.skip_bigram_overlap(prepared, skip)[0].tolist() == expected


def test_lcs():
    pairs, prepared = sample(200, 270)
    expected = [[len(h), len(r), len(twins.lcs_places(h, r))] for h, r in pairs]
    assert _native.lcs_overlap(prepared)[0].tolist() == expected


def test_edit_distance():
    pairs, prepared = sample(200, 270)
    expected = [twins.edit_table(h, r)[-1][-1] for h, r in pairs]
    assert _native.word_edits(prepared)[0, :, 2].tolist() == expected


def test_union_lcs():
    rng = random.Random(0)

    def lined(words):
        rate = rng.choice([0, 0.01, 0.2])
        return "".join(word + ("\n" if rng.random() < rate else " ") for word in words)

    pairs = [(lined(h), lined(r)) for h, r in texts.word_pairs(rng, 200, 270)]
    found = _native.union_lcs_overlap(
        batch([h for h, _ in pairs], [[r] for _, r in pairs], by_line=True)
    )
    split = [[[line.split() for line in text.split("\n")] for text in pair] for pair in pairs]
    assert found[0, :, 2].tolist() == [twins.union_lcs(h, r) for h, r in split]


@pytest.mark.parametrize(("count", "longest"), [(400, 30), (60, 130)])
def test_ter(count, longest):
    pairs, prepared = sample(count, longest)
    expected = [twins.ter_edits(h, r) for h, r in pairs]
    assert _native.ter_edits(prepared)[0, :, 2].tolist() == expected


@pytest.mark.parametrize("scheme", list(Scheme), ids=lambda scheme: scheme.name)
@given(texts.segments())
def test_numbered_tokens_are_the_written_tokens(scheme, segment):
    hypothesis, references = segment
    tokenizer = Tokenizer(scheme, lowercase=True)
    found = _native.bleu_counts(batch([hypothesis], [references], tokenizer), 3)[0, 0]
    assert found.tolist() == twins.bleu_counts(
        tokenizer(hypothesis), tokenizer.split(references), 3
    )


def test_words_with_the_same_hash_do_not_match():
    # A 16-byte word hashes to mix(tail + 16) ^ head, so any other tail has a head that collides.
    def mixed(tail):
        key = int.from_bytes(tail, "little") + 16
        return (key ^ key >> 29) * 0x9E3779B97F4A7C15 % 2**64

    wanted = mixed(b"tailtail") ^ int.from_bytes(b"headhead", "little")
    rng = random.Random(0)
    while True:
        tail = bytes(rng.choices(range(33, 127), k=8))
        head = (wanted ^ mixed(tail)).to_bytes(8, "little")
        if all(33 <= byte < 127 for byte in head):
            break
    prepared = batch(["headheadtailtail"], [[(head + tail).decode()]])
    assert _native.ngram_overlap(prepared, 1, 1).tolist() == [[[1, 1, 0]]]


def test_words_that_differ_only_by_trailing_nuls_do_not_match():
    words = ["a" + "\0" * count for count in range(20)]
    prepared = batch([" ".join(words[::2])], [[" ".join(words[1::2])]])
    assert _native.lcs_overlap(prepared).tolist() == [[[10, 10, 0]]]


def test_threads_and_kept_tokens_change_nothing():
    pairs = [tuple(map(" ".join, pair)) for pair in texts.word_pairs(random.Random(0), 2000, 70)]
    hypotheses, references = [h for h, _ in pairs], [[r] for _, r in pairs]
    one, many = (batch(hypotheses, references, threads=n) for n in (1, 7))
    first = _native.ter_edits(one)
    assert np.array_equal(_native.ter_edits(many), first)
    assert np.array_equal(_native.ter_edits(many), first)  # from the tokens that it kept


@pytest.mark.parametrize(
    ("systems", "references", "offsets"),
    [
        ((("a",),), ("a",), [0, 2]),
        ((("a",),), ("a",), []),
        ((("a", "b"),), ("a",), [0, -1, 1]),
        ((("a", "b"),), ("a",), [0, 1]),
        (((None,),), ("a",), [0, 1]),
        ((["a"],), ("a",), [0, 1]),
    ],
)
def test_an_inconsistent_batch_is_an_exception(systems, references, offsets):
    tokenizer = _native.Tokenizer(Scheme.WHITESPACE, False, False, b"")
    with pytest.raises((ValueError, TypeError)):
        _native.Batch(
            systems, references, np.array(offsets, dtype=np.int64), tokenizer, False, False, 1
        )
