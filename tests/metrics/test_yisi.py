import math
from difflib import SequenceMatcher

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textgauge as tg
from tests.support.shared import oracle
from tests.support.vectors import as_text
from textgauge.metrics.embedding.phrases import substring_similarities
from textgauge.models.checkpoints import locate
from textgauge.models.word_vectors import DEFAULT_MODEL
from textgauge.validation import build_corpus

pytestmark = pytest.mark.usefixtures("own_cache")


@pytest.mark.parametrize("row", oracle("yisi.jsonl"))
def test_the_authors_program(row, write):
    options = {
        "order": row["ngram"],
        "alpha": row["alpha"],
        "idf": row["weights"].startswith("idf"),
    }
    if row["variant"] == "yisi-0":
        options["variant"] = 0
    else:
        options["vectors"] = write("v", as_text(row["vectors"]))
    found = tg.score(row["hypotheses"], row["references"], tg.metric("yisi", **options))["yisi"]
    assert found.segments == pytest.approx(row["expected"]["segments"], abs=1e-6)
    assert found.score == pytest.approx(row["expected"]["corpus"], abs=1e-6)


@given(*[st.text("abé", min_size=1, max_size=12)] * 2)
def test_the_longest_common_substring(first, second):
    a, b = first.encode(), second.encode()
    longest = SequenceMatcher(None, a, b, autojunk=False).find_longest_match().size
    assert substring_similarities([first], [second]).item() == 2 * longest / (len(a) + len(b))


def test_yisi_2_by_a_worked_example(write):
    english = write("en", as_text({"gift": [1, 0], "poison": [0, 1]}))
    german = write("de", as_text({"gift": [0.6, 0.8]}))
    metric = tg.metric("yisi", variant=2, vectors=english, source_vectors=german, order=1)
    systems = {"a": ["gift Bonn", "Bonn"], "b": ["poison", "poison"]}
    run = tg.evaluate(systems, sources=["gift Bonn", "gift"], metrics=metric)
    # The name has no vector and matches itself; the false friend gets only its cosine. "gift" is
    # in one of the two outputs and in both sources, and "Bonn" the other way round.
    rare = math.log2(1 + 3 / 2)
    precision, recall = (rare * 0.6 + 1) / (rare + 1), (0.6 + rare) / (1 + rare)
    expected = precision * recall / (0.8 * precision + 0.2 * recall)
    assert run["a"]["yisi"].segments == pytest.approx([expected, 0])
    assert run["b"]["yisi"].segments[1] == pytest.approx(0.8)
    assert any("repeats its source in segment 1," in warning for warning in run.warnings)

    corpus = build_corpus({"a": systems["a"]}, sources=["gift Bonn", "gift"])
    found = metric.fit(corpus, 1).explain(corpus, 1)[0]
    assert [span.kind for span in found.hypothesis.spans] == ["partial", "match"]
    assert found.details["f"] == pytest.approx(expected)


def test_what_it_requires_follows_the_variant():
    assert [tg.metric("yisi", variant=k).requires[0] for k in (1, 2)] == ["references", "sources"]
    with pytest.raises(tg.InputError, match="needs sources"):
        tg.score(["a"], ["a"], "yisi:variant=2")


def test_contextual_vectors_against_transformers():
    transformers = pytest.importorskip("transformers")
    folder = locate(DEFAULT_MODEL).folder
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModel.from_pretrained(folder).requires_grad_(False)
    texts = "The bank closed unexpectedly.", "We sat on the river bank"
    states = (
        model(**tokenizer(text, return_tensors="pt"), output_hidden_states=True).hidden_states[3]
        for text in texts
    )
    a, b = (s[0, 1:-1].numpy() / np.linalg.norm(s[0, 1:-1], axis=1)[:, None] for s in states)
    cosines = (a @ b.T).clip(0)
    options = {"model": DEFAULT_MODEL, "layer": 3, "order": 1, "idf": False}
    metric = tg.metric("yisi", **options, device="cpu")
    found = tg.score([texts[0]], [texts[1]], metric, threads=1)["yisi"]
    assert found.details["precision"] == pytest.approx(cosines.max(1).mean(), abs=1e-5)
    assert found.details["recall"] == pytest.approx(cosines.max(0).mean(), abs=1e-5)
    assert tg.metric(found.signature) == found.metric

    crossing = tg.metric("yisi", **options, device="cpu", variant=2)
    against = tg.score([texts[0]], sources=[texts[1]], metrics=crossing, threads=1)["yisi"]
    assert against.score == pytest.approx(found.score)


def test_an_encoder_on_awkward_text():
    pytest.importorskip("transformers")
    texts = ["", "\0", "\ud800 lone", "word " * 600, "unbelievably good"]
    metric = tg.metric("yisi", model=DEFAULT_MODEL, layer=1)
    found = tg.score(texts, ["good word"] * 5, metric, threads=1)
    assert list(found["yisi"].segments[:2]) == [0, 0]
    assert any("limit" in warning and "segment 4" in warning for warning in found.warnings)
    assert any("only 5 texts" in warning for warning in found.warnings)
    corpus = build_corpus({"a": texts}, references=["good word"] * 5)
    last = metric.fit(corpus, 1).explain(corpus, 1)[-1].hypothesis
    assert [(span.start, span.end) for span in last.spans] == [(0, 12), (13, 17)]


@pytest.mark.parametrize(
    "options",
    [
        "variant=0,vectors=v",
        "variant=0,model=m",
        "vectors=v,layer=3",
        "vectors=v,contextual=true",
        "vectors=v,source_vectors=w",
        "variant=2,source_vectors=w",
        "precision=int8",
    ],
)
def test_options_that_would_be_ignored_are_refused(options):
    with pytest.raises(tg.InputError, match="cannot use"):
        tg.metric(f"yisi:{options}")
