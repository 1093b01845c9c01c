from collections import Counter
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textgauge as tg

# The example in EASSE's README.
SOURCES = ["About 95 species are currently accepted.", "The cat perched on the mat."]
OUTPUTS = ["About 95 you now get in.", "Cat on mat."]
REFERENCES = [
    [
        "About 95 species are currently known.",
        "About 95 species are now accepted.",
        "95 species are now accepted.",
    ],
    ["The cat sat on the mat.", "The cat is on the mat.", "The cat sat."],
]


def sari(sources, outputs, references, **options):
    return tg.score(outputs, references, tg.metric("sari", **options), sources=sources)["sari"]


def by_definition(segments, f1_for_deletion, paper_version):
    """Add, keep and delete, from multisets of n-grams."""

    def bag(texts, n):
        lists = [text.split() for text in texts]
        return Counter(tuple(w[i : i + n]) for w in lists for i in range(len(w) - n + 1))

    def added(text, source):
        return Counter(text.keys() - source.keys())

    def f1(precision, recall):
        return 2 * precision * recall / (precision + recall) if precision else 0

    scores = {}
    for name, operation in {
        "add": added,
        "keep": Counter.__and__,
        "delete": lambda t, s: s - t,
    }.items():
        orders = []
        for n in range(1, 5):
            right = made = wanted = 0
            for source, output, references in segments:
                old = bag([source] * len(references), n)
                ours = operation(bag([output] * len(references), n), old)
                theirs = operation(bag(references, n), old)
                right += (ours & theirs).total()
                made, wanted = made + ours.total(), wanted + theirs.total()
            orders.append((right / max(made, 1), right / max(wanted, 1)))
        if paper_version:
            orders = [np.mean(orders, axis=0)]
        precision_only = name == "delete" and not f1_for_deletion
        scores[name] = 100 * fmean(p if precision_only else f1(p, r) for p, r in orders)
    return scores


def test_easses_published_corpus_score():
    found = sari(SOURCES, OUTPUTS, REFERENCES)
    assert found.score == pytest.approx(33.17472563619544, abs=1e-9)
    assert fmean(found.details.values()) == pytest.approx(found.score)


def test_easses_published_sentence_score():
    found = sari(SOURCES, OUTPUTS, REFERENCES, use_f1_for_deletion=False)
    assert found.segments[0] == pytest.approx(26.953601953601954, abs=1e-9)


def test_an_operation_that_nobody_performs_scores_nothing():
    text = ["the ferry left at dawn"]
    assert sari(text, text, text).details == {"add": 0, "keep": 100, "delete": 0}


def test_legacy_leaves_the_source_whole_and_keeps_case():
    legacy = sari(["The cat sat."], ["the cat sat."], ["The cat sat."], legacy=True)
    plain = sari(
        ["The cat sat."], ["the cat sat ."], ["The cat sat ."], tokenize="none", lowercase=False
    )
    assert legacy.details == plain.details
    assert legacy.details["add"] > 0
    assert "lowercase=false" in legacy.signature


def test_uneven_references_and_empty_sources_are_reported():
    assert tg.score(OUTPUTS, REFERENCES, "sari", sources=SOURCES).warnings == []
    found = tg.score(OUTPUTS, [REFERENCES[0], "A cat."], "sari", sources=[SOURCES[0], " "])
    assert any("from 1 to 3 references" in warning for warning in found.warnings)
    assert any("source is empty in segment 2" in warning for warning in found.warnings)


def sentences(shortest):
    return st.lists(st.sampled_from("aaabbcd"), min_size=shortest, max_size=10).map(" ".join)


_segment = st.tuples(sentences(0), sentences(0), st.lists(sentences(1), min_size=1, max_size=3))


@given(st.lists(_segment, min_size=1, max_size=4), st.booleans(), st.booleans())
def test_equals_the_definition(segments, f1_for_deletion, paper_version):
    options = {"f1_for_deletion": f1_for_deletion, "paper_version": paper_version}
    found = sari(*zip(*segments, strict=True), **options)
    assert found.details == pytest.approx(by_definition(segments, **options))
    assert found.segments == pytest.approx(
        [fmean(by_definition([segment], **options).values()) for segment in segments]
    )
