"""`pairwise` at the sizes of reranking. The contract tests cover every metric on a few pairs."""

import random
from collections import Counter

import numpy as np
import pytest
import sacrebleu

import textgauge as tg
from tests.support.recursive import REVAL
from tests.support.texts import edited
from textgauge.metrics import pairs

SENTENCE = "the ferry left the harbour before dawn , with a cargo of wool and salt ."


def samples(count):
    rng = random.Random(count)
    texts = [" ".join(edited(SENTENCE.split(), rng, ["a", "the", "Café"], 5)) for _ in range(count)]
    return [*texts, "", "of", "a b", texts[0]]


@pytest.mark.parametrize(
    ("spec", "oracle"),
    [
        ("chrf", sacrebleu.CHRF()),
        ("chrf++", sacrebleu.CHRF(word_order=2)),
        (
            "chrf:eps_smoothing=true,whitespace=true",
            sacrebleu.CHRF(eps_smoothing=True, whitespace=True),
        ),
        ("bleu", sacrebleu.BLEU(effective_order=True)),
    ],
)
def test_many_pairs_equal_sacrebleu(spec, oracle):
    rows, columns = samples(14), samples(16)
    expected = [[oracle.sentence_score(h, [r]).score for r in columns] for h in rows]
    assert tg.metric(spec).pairwise(rows, columns) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("spec", ["rouge2", "rougeSU", "rougeL", "ter", "cider", "nist", "meteor"])
def test_many_pairs_in_blocks_equal_the_segment_scores(spec, monkeypatch):
    rows, columns = samples(30), samples(20)
    systems = {str(i): [text] * len(columns) for i, text in enumerate(rows)}
    run = tg.evaluate(systems, columns, spec)
    expected = np.array([run[name][spec].segments for name in systems])
    assert tg.metric(spec).pairwise(rows, columns) == pytest.approx(expected)
    monkeypatch.setattr(pairs, "_PAIRS_AT_ONCE", 300)
    assert tg.metric(spec).pairwise(rows, columns) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "most"),
    [
        ("bleu", 1),
        ("rouge1", 1),
        ("rougeL", 1),
        ("wer", 1),
        ("meteor", 2),
        ("cider", 3),
        ("nist", 3),
    ],
)
def test_no_text_is_tokenised_for_each_of_its_pairs(name, most):
    """Some read a text once on each side, and once more to fit."""
    seen, texts = Counter(), list(dict.fromkeys(samples(20)))

    def split(text):
        seen[text] += 1
        return text.split()

    tg.metric(name, tokenize=split, lowercase=False).pairwise(texts, texts)
    assert 1 <= max(seen.values()) <= most


def test_reval_reads_each_tree_once(monkeypatch):
    from textgauge.models.recursive import reval

    sizes, roots = [], reval._roots
    monkeypatch.setattr(reval, "_roots", lambda net, own: sizes.append(len(own)) or roots(net, own))
    texts = ["rain fell", "snow fell today", "the ferry left"]
    tg.metric("reval", model=REVAL).pairwise(texts, texts)
    assert sizes == [3]
