"""CIDEr against pycocoevalcap, and against its definition."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocoevalcap.cider.cider import Cider

import textgauge as tg
from tests.native import weighted_twins as twins
from tests.support import texts
from tests.support.restaurants import e2e_outputs, e2e_references, released_segment_scores
from tests.support.shared import records


def coco(hypotheses, references):
    split = tg.metric("cider").tokenizer().split
    ours = {i: [" ".join(tokens)] for i, tokens in enumerate(split(hypotheses))}
    theirs = {i: [" ".join(t) for t in split(group)] for i, group in enumerate(references)}
    return 100 * Cider().compute_score(theirs, ours)[1]


def test_the_published_e2e_baseline(data):
    found = tg.score(e2e_outputs(data, "tgen"), e2e_references(data).values(), "cider")
    assert round(found["cider"].score, 2) == 223.38


@pytest.mark.parametrize("system", ["tnt1", "tnt2"])
def test_released_segment_scores(data, system):
    outputs, references, expected = released_segment_scores(data, system, "CIDEr")
    found = tg.score(outputs, references, "cider")["cider"].segments
    assert found == pytest.approx(100 * np.array(expected), abs=0.0051)


def test_captions_equal_pycocoevalcap(data):
    rows = [row for row in records(data / "thumb-coco/rated.jsonl") if row["system"] == "Human"]
    hypotheses, references = [r["hypothesis"] for r in rows], [r["references"] for r in rows]
    found = tg.score(hypotheses, references, "cider")["cider"]
    assert found.segments == pytest.approx(coco(hypotheses, references), abs=1e-9)


def test_short_and_empty_texts_equal_pycocoevalcap():
    hypotheses = ["", "rain", "rain rain rain fell", "snow fell all night", "..."]
    references = [["rain"], ["rain", "rain fell"], ["rain fell fell"], ["snow"], ["it fell"]]
    found = tg.score(hypotheses, references, "cider")["cider"]
    assert found.segments == pytest.approx(coco(hypotheses, references))


def test_a_worked_example_of_both_variants():
    """Every n-gram weighs ln 2, and only single words can match."""
    found = tg.score(["a a", "x"], ["a b", "c"], ["cider", "cider:variant=plain"])
    assert found["cider"].segments == pytest.approx([1000 / 4 / (2 * math.sqrt(2)), 0])
    assert found["cider:variant=plain"].segments == pytest.approx([1000 / 4 / math.sqrt(2), 0])


@pytest.mark.parametrize("tokenize", ["ptb", "13a", "char", lambda text: text.split("a")])
@given(corpus=texts.corpora, variant=st.sampled_from(["d", "plain"]))
def test_generated_text_equals_the_twin(corpus, tokenize, variant):
    hypotheses, references = [*corpus[0], "q"], [*corpus[1], ["q z"]]
    metric = tg.metric("cider", tokenize=tokenize, variant=variant)
    split = metric.tokenizer().split
    groups = list(map(split, references))
    frequencies = twins.document_frequencies(groups)
    expected = [
        100 * twins.cider(tokens, group, frequencies, len(groups), defended=variant == "d")
        for tokens, group in zip(split(hypotheses), groups, strict=True)
    ]
    assert tg.score(hypotheses, references, metric)["cider"].segments == pytest.approx(expected)


def test_frequencies_in_the_thousands_equal_the_twin():
    references = [[f"{'the' if i % 5 else 'a'} w{i % 7} w{i}"] for i in range(1500)]
    groups = [[group[0].split()] for group in references]
    expected = twins.cider(["the", "w1"], groups[1], twins.document_frequencies(groups), 1500)
    found = tg.score(["the w1"] * 1500, references, "cider")["cider"]
    assert found.segments[1] == pytest.approx(100 * expected)


@pytest.mark.parametrize("references", [["rain fell"], ["rain fell", "Rain fell."]])
def test_a_corpus_without_weights_is_refused(references):
    with pytest.raises(tg.InputError, match="several different segments or supplied document"):
        tg.score(references, references, "cider")


def test_references_without_words_are_reported():
    found = tg.score(["!", "a"], ["!", "..."], "cider")
    assert found["cider"].score == 0
    assert any("no word in any reference" in warning for warning in found.warnings)


def test_pairwise_takes_each_reference_as_one_document():
    candidates = ["a dog runs", "a dog sleeps", "a cat sleeps here"]
    tokens = [text.split() for text in candidates]
    frequencies = twins.document_frequencies([[text] for text in tokens])
    expected = [[100 * twins.cider(h, [r], frequencies, 3) for r in tokens] for h in tokens]
    assert tg.metric("cider").pairwise(candidates, candidates) == pytest.approx(np.array(expected))
