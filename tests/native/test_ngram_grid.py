"""The loops for many pairs at once, against the plain twin of one pair's overlap."""

import random
from collections import Counter

import numpy as np
import pytest

from tests.native import twins
from textgauge import _native
from textgauge._native import Scheme
from textgauge.corpus import Corpus, References, Texts
from textgauge.text.tokenizer import Tokenizer


def case(seed, systems, counts, longest):
    """Few kinds of words make repeats and common n-grams; many make rare ones."""
    rng = random.Random(seed)

    def text():
        kinds = rng.choice([1, 3, 60])
        return [f"w{rng.randrange(kinds)}" for _ in range(rng.choice([0, 1, 3, 9, longest]))]

    hypotheses = [[text() for _ in counts] for _ in range(systems)]
    references = [[text() for _ in range(count)] for count in counts]
    corpus = Corpus(
        systems={str(k): Texts(map(" ".join, own)) for k, own in enumerate(hypotheses)},
        references=References.of([*map(" ".join, own)] for own in references),
    )
    return hypotheses, references, corpus


def batch(corpus, threads=2):
    return Tokenizer(Scheme.WHITESPACE).batch(corpus, threads)


def mean_overlap(hypothesis, references, weights, order):
    ours, mean = twins.ngrams(hypothesis, order), Counter()
    for reference, weight in zip(references, weights, strict=True):
        for ngram, count in twins.ngrams(reference, order).items():
            mean[ngram] += weight * count
    return twins.overlap(ours, mean)


# Texts of 600 words share more marks than a byte can count.
@pytest.mark.parametrize(("counts", "longest"), [([40], 600), ([1, 0, 17, 5], 30), ([0], 5)])
@pytest.mark.parametrize(("lowest", "highest"), [(1, 4), (3, 3)])
def test_the_grid_equals_each_pair_alone(counts, longest, lowest, highest):
    hypotheses, references, corpus = case(1, 14, counts, longest)
    found = _native.ngram_grid(batch(corpus), lowest, highest)
    for k, order in enumerate(range(lowest, highest + 1)):
        theirs = [[twins.ngrams(text, order) for text in group] for group in references]
        for own, rows in zip(hypotheses, np.moveaxis(found[3 * k : 3 * k + 3], 0, -1), strict=True):
            ours = [twins.ngrams(text, order) for text in own]
            pairs = [(h, r) for h, group in zip(ours, theirs, strict=True) for r in group]
            assert rows.tolist() == [twins.overlap(*pair) for pair in pairs]


def test_the_mean_reference():
    hypotheses, references, corpus = case(2, 6, [1, 7, 20], 40)
    weights = [np.random.default_rng(0).dirichlet(np.ones(len(own))) for own in references]
    found = _native.mean_ngram_overlap(batch(corpus), 2, 3, np.concatenate(weights))
    expected = [
        [
            [*mean_overlap(*segment, 2), *mean_overlap(*segment, 3)]
            for segment in zip(own, references, weights, strict=True)
        ]
        for own in hypotheses
    ]
    assert found == pytest.approx(np.array(expected))
    with pytest.raises(ValueError, match="a weight for each"):
        _native.mean_ngram_overlap(batch(corpus), 1, 1, np.ones(3))


def test_threads_share_the_hypotheses_of_one_segment():
    corpus = case(3, 40, [40], 200)[2]
    assert (_native.lcs_overlap(batch(corpus, 4)) == _native.lcs_overlap(batch(corpus, 1))).all()
