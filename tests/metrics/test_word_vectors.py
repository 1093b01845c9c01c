"""Embedding Average, Vector Extrema, Greedy Matching, WMD and SMS."""

import math
import random
import subprocess
import sys

import numpy as np
import pytest

import textgauge as tg
from tests.support.shared import oracle
from tests.support.vectors import as_text, random_vectors
from textgauge.models.checkpoints import locate
from textgauge.models.word_vectors import DEFAULT_MODEL, vectors_of
from textgauge.validation import build_corpus

pytestmark = pytest.mark.usefixtures("own_cache")

NAMES = ["embedding_average", "vector_extrema", "greedy_matching", "wmd", "sms"]
TOY = {"cat": [1, 0], "dog": [0.8, 0.6], "runs": [0, 2], "the": [-1, 0], "बिल्ली": [1, 1]}


@pytest.fixture
def toy(write):
    return write("toy.txt", as_text(TOY))


def score(name, hypothesis, *references, **options):
    return tg.score([hypothesis], [list(references)], tg.metric(name, **options))[name].score


@pytest.mark.parametrize("row", oracle("embedding_metrics.jsonl"))
def test_nlg_eval(row, write):
    vectors = write("v", as_text(row["vectors"]))
    for name, expected in row["expected"].items():
        found = score(name, row["hypothesis"], *row["references"], vectors=vectors)
        assert found == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("between", ["\n", ". ", " . "])
@pytest.mark.parametrize("row", oracle("sentence_mover.jsonl"))
def test_the_authors_sentence_mover(row, between, write):
    vectors = write("v", as_text(row["vectors"]))
    texts = [between.join(row[f"{side}_sentences"]) for side in ("hypothesis", "reference")]
    for variant, expected in row["expected"].items():
        found = score("sms", *texts, vectors=vectors, variant=variant)
        assert found == pytest.approx(expected, abs=1e-6)


def test_wmd_equals_gensim(write):
    gensim = pytest.importorskip("gensim")
    words, rng = [f"w{i}" for i in range(40)], random.Random(0)
    path = write("v", as_text(random_vectors(words, 10), header=True))
    keyed = gensim.models.KeyedVectors.load_word2vec_format(path)
    texts = [
        [rng.choice(words), *rng.choices([*words, "unknown", "W1"], k=rng.randrange(30))]
        for _ in range(100)
    ]
    joined = list(map(" ".join, texts))
    found = tg.score(joined[:50], joined[50:], tg.metric("wmd", vectors=path))["wmd"].segments
    assert found == pytest.approx(list(map(keyed.wmdistance, texts[:50], texts[50:])), abs=1e-6)


def test_wmd_takes_the_nearest_reference(toy):
    assert score("wmd", "cat", "the", "zebra", "dog", vectors=toy) == pytest.approx(math.sqrt(0.4))


def test_greedy_matching_of_texts_longer_than_a_block(write):
    vectors = random_vectors([f"w{i}" for i in range(900)], 6)
    words, points = list(vectors), np.array([v / np.linalg.norm(v) for v in vectors.values()])
    cosines = points[:600] @ points[600:].T
    texts = " ".join(words[:600]), " ".join(words[600:])
    found = score("greedy_matching", *texts, vectors=write("v", as_text(vectors)))
    assert found == pytest.approx((cosines.max(0).mean() + cosines.max(1).mean()) / 2)


@pytest.mark.parametrize(("name", "worst"), list(zip(NAMES, [-1, -1, -1, 2, 0], strict=True)))
def test_empty_and_unknown_texts_are_reported(name, worst, toy):
    found = tg.score(
        ["cat", "", "Cat Runs dog"], ["cat"] * 3, tg.metric(name, vectors=toy, lowercase=False)
    )
    assert found[name].segments[1] == worst
    said = "\n".join(found.warnings)
    assert f"segment 2. The score there is the worst, {worst}" in said
    assert "no vector for 2 of the 7 words" in said
    assert "unknown to the vectors in segment 3" in said


def test_stop_words(toy, write):
    assert score("sms", "The cat , 42", "cat", vectors=toy) == 1
    assert score("sms", "the cat", "cat", vectors=toy, stopwords="none") == pytest.approx(
        1 / math.e
    )
    assert score("sms", "बिल्ली", "cat", vectors=toy) == pytest.approx(1 / math.e)
    assert score("wmd", "the cat", "cat", vectors=toy) == pytest.approx(1)
    metric = tg.metric("wmd", vectors=toy, stopwords=write("stop", ["Runs"]))
    found = tg.score(["cat runs"], ["cat"], metric)["wmd"]
    assert found.score == 0
    write("stop", ["dog"])
    with pytest.raises(tg.InputError, match="revision"):
        tg.score(["cat runs"], ["cat"], found.signature)


def test_the_signature_holds_the_content_and_opens_no_file(toy):
    signature = tg.score(["cat"], ["dog"], tg.metric("wmd", vectors=toy))["wmd"].signature
    toy.write_text("cat 1 0\ndog 0 1\n")
    with pytest.raises(tg.InputError, match="revision"):
        tg.score(["cat"], ["dog"], signature)
    toy.unlink()
    assert tg.metric(signature).signature == signature
    with pytest.raises(tg.InputError, match="not both"):
        tg.metric("wmd", vectors=toy, model="other")


@pytest.mark.parametrize("name", ["wmd", "yisi"])
def test_a_pair_over_the_limit_is_named(name, write):
    vectors = random_vectors([f"w{i}" for i in range(4001)], 2)
    texts = ["w1", " ".join(vectors)]
    with pytest.raises(tg.InputError, match="4001 in segment 2"):
        tg.score(texts, texts, tg.metric(name, vectors=write("v", as_text(vectors))))


def test_explanation(toy):
    corpus = build_corpus({"a": ["dog runs zebra"]}, references=[["the", "cat runs"]])
    (found,) = tg.metric("wmd", vectors=toy).explain(corpus, 1)
    assert [(s.start, s.end, s.kind, s.note) for s in found.hypothesis.spans] == [
        (0, 3, "partial", "0.80 with 'cat'"),
        (4, 8, "match", ""),
        (9, 14, "unsupported", "no vector"),
    ]
    assert [bool(reference.spans) for reference in found.references] == [False, True]
    assert found.details["moves"] == [f"dog → cat ({math.sqrt(0.4) / 2:.3f})"]


def test_the_default_vectors_are_the_means_of_the_input_embeddings():
    transformers = pytest.importorskip("transformers")
    checkpoint = locate(DEFAULT_MODEL)
    tokenizer = transformers.AutoTokenizer.from_pretrained(checkpoint.folder)
    table = transformers.AutoModel.from_pretrained(checkpoint.folder).get_input_embeddings().weight
    words = ["cat", "Unbelievably", "zzqx"]
    pieces = tokenizer(words, add_special_tokens=False)["input_ids"]
    expected = np.array([table[ids].mean(0).tolist() for ids in pieces])
    assert vectors_of(checkpoint).look_up(words) == pytest.approx(expected, abs=1e-6)
    assert not vectors_of(checkpoint).look_up(["😀", "\ud800", "\0"]).any()


def test_the_default_vectors_warn_of_another_language():
    english, russian = ["the ferry left at dawn"], ["паром вышел на рассвете"]
    assert not any("English" in w for w in tg.score(english, english, "greedy_matching").warnings)
    assert any("English" in w for w in tg.score(russian, russian, "greedy_matching").warnings)


def test_no_pytorch_is_needed(toy):
    program = f"""
import sys

class Absent:
    def find_spec(self, name, *_):
        if name in ("torch", "transformers"):
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, Absent())
import textgauge as tg
for options in ({{"vectors": {str(toy)!r}}}, {{}}):
    metrics = [tg.metric(name, **options) for name in {[*NAMES, "yisi"]}]
    print(*(round(found.score, 6) for found in tg.score(["cat"], ["cat"], metrics).values()))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "1.0 1.0 1.0 0.0 1.0 1.0\n" * 2, done.stderr
