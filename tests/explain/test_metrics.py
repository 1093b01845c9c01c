"""Each explanation is computed apart from the compiled statistics, and must agree with them."""

import random
from collections import Counter

import numpy as np
import pytest

import textgauge as tg
from tests.support.texts import word_pairs
from textgauge.validation import build_corpus

PAIRS = [(h, r) for h, r in word_pairs(random.Random(0), 150, 70) if r]
OUTPUTS, REFERENCES = ([" ".join(words) for words in side] for side in zip(*PAIRS, strict=True))


def explain(spec, outputs, references, **columns):
    metric, corpus = tg.metric(spec), build_corpus({"a": outputs}, references, **columns)
    return metric.explain(corpus, 1), metric.statistics(metric.in_normal_form(corpus), 1)[0]


def marks(marked):
    return [(marked.text[span.start : span.end], span.kind, span.note) for span in marked.spans]


def words(marked, *kinds):
    return [word for text, kind, _ in marks(marked) if kind in kinds for word in text.split()]


def test_bleu_marks_as_many_words_as_it_counts():
    references = [[text, other] for text, other in zip(REFERENCES, REFERENCES[::-1], strict=True)]
    for one, row in zip(*explain("bleu", OUTPUTS, references), strict=True):
        assert len(words(one.hypothesis, "match")) == row[2]
        assert len(words(one.hypothesis, "match", "unsupported")) == row[0]


def test_bleu_names_the_longest_order_and_clips_the_weakest_copy():
    (one,), _ = explain("bleu", ["the dog saw the cat sat on"], ["the cat sat on a dog"])
    assert marks(one.hypothesis) == [
        ("the", "unsupported", "more often than in any reference"),
        ("dog", "match", "1-gram"),
        ("saw", "unsupported", ""),
        ("the cat sat on", "match", "4-gram"),
    ]
    assert words(one.references[0], "missing") == ["a"]


@pytest.mark.parametrize(
    "spec", ["rouge1", "rouge2", "rougeL", "rougeLsum", "rougeS", "rougeSU:skip=none"]
)
def test_rouge_finds_the_units_that_it_counts(spec):
    outputs, references = ([t.replace("w1 ", "w1\n") for t in own] for own in (OUTPUTS, REFERENCES))
    metric = tg.metric(spec)
    counts = metric.pair_statistics(build_corpus({"a": outputs}, references), 1)[0, :, 2]
    for one, count in zip(explain(spec, outputs, references)[0], counts, strict=True):
        assert one.details["matches"] == [count]
        if spec in ("rouge1", "rougeL", "rougeLsum"):
            assert len(words(one.hypothesis, "match")) == count
            assert sorted(words(one.references[0], "match")) == sorted(
                words(one.hypothesis, "match")
            )


def test_rouge_with_stems_tags_and_a_normal_form():
    spec = "rougeLsum:stem=true,sentences=tags,normalize=NFC"
    (one,), _ = explain(spec, ["<t> Ponies t </t> <t> cafe\u0301 ran </t>"], ["pony café t"])
    assert words(one.hypothesis, "match") == ["Ponies", "t", "cafe\u0301"]


@pytest.mark.parametrize("spec", ["ter", "wer"])
def test_the_edits_are_as_many_as_the_statistic_and_give_the_reference(spec):
    found, rows = explain(spec, OUTPUTS, REFERENCES)
    for one, row, (output, reference) in zip(found, rows, PAIRS, strict=True):
        assert len(one.details["steps"]) == row[0]
        steps = [step for step in one.details["steps"] if step["edit"] != "shift"]
        gone, new = (
            Counter(filter(None, (s[k] for s in steps))) for k in ("hypothesis", "reference")
        )
        assert Counter(output) - gone + new == Counter(reference)
        assert Counter(words(one.hypothesis, "unsupported")) == gone


def test_a_shift():
    (one,), _ = explain("ter", ["on Monday we left here"], [["no", "we left here on Monday too"]])
    assert [step["edit"] for step in one.details["steps"]] == ["shift", "insert"]
    assert (one.details["reference"], words(one.references[1], "missing")) == (1, ["too"])
    assert words(one.hypothesis, "partial") == ["on", "Monday"]


def test_meteor_chrf_sari_and_repetition():
    (one,), _ = explain("meteor", ["The cars stop now"], ["the auto stopped"])
    notes = [note for _, _, note in marks(one.hypothesis)]
    assert notes == ["", "synonym of 'auto'", "same stem as 'stopped'", ""]
    (one,), _ = explain("chrf", ["a harbour fox"], [["dogs", "a harbours"]])
    assert [kind for _, kind, _ in marks(one.hypothesis)] == ["match", "partial", "unsupported"]
    (one,), _ = explain(
        "sari", ["cats eat big"], ["cats eat fish"], sources=["big cats devour fish"]
    )
    assert [note for _, _, note in marks(one.hypothesis)] == [
        "kept",
        "added",
        "kept, but by no reference",
    ]
    assert (one.details["rightly_deleted"], one.details["wrongly_deleted"]) == (
        ["devour"],
        ["fish"],
    )
    (one,), _ = explain("repetition:order=2", ["a b c a b"], None)
    assert [(span.start, span.end) for span in one.hypothesis.spans] == [(6, 9)]


def test_parent_agrees_with_its_compiled_evidence():
    tables = [[["a", " ".join(r[:3])], ["b", "c", " ".join(r[::-2][:5])]] for _, r in PAIRS]
    found, _ = explain("parent", OUTPUTS, REFERENCES, tables=tables)
    for one, table, (_, reference) in zip(found, tables, PAIRS, strict=True):
        evidence = tg.metric("parent").evidence(one.hypothesis.text, tuple(map(tuple, table)))
        assert np.allclose([use.coverage for use in one.records], evidence.coverage)
        pairs = zip(evidence.tokens, evidence.entailment, strict=True)
        expected = [word for word, share in pairs if not share and word not in reference]
        assert words(one.hypothesis, "unsupported") == expected
