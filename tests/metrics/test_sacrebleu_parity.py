"""BLEU, chrF and TER against sacreBLEU, and against the official WMT22 tables."""

import csv
import io
import itertools
import random

import pytest
import sentencepiece
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU, CHRF, TER

import textgauge as tg
from tests.support import shared, texts


def assert_equal(metric, oracle, hypotheses, references, sentence_oracle=None):
    (found,) = tg.score(hypotheses, references, metric).values()
    rows = oracle._extract_corpus_statistics(hypotheses, list(itertools.zip_longest(*references)))
    assert found.statistics.tolist() == rows
    assert found.score == pytest.approx(oracle._aggregate_and_compute(rows).score, abs=1e-9)
    expected = [(sentence_oracle or oracle)._compute_score_from_stats(row).score for row in rows]
    assert found.segments == pytest.approx(expected, abs=1e-9)


def assert_bleu_equal(hypotheses, references, **options):
    sentence = BLEU(**{"effective_order": True} | options)
    assert_equal(tg.metric("bleu", **options), BLEU(**options), hypotheses, references, sentence)


@pytest.mark.parametrize("tokenize", ["13a", "intl", "zh", "char", "none"])
@given(texts.corpora, st.booleans())
def test_bleu_tokenizers(tokenize, corpus, lowercase):
    assert_bleu_equal(*corpus, tokenize=tokenize, lowercase=lowercase)


@pytest.mark.parametrize(
    ("method", "value"),
    [("exp", None), ("none", None), ("floor", None), ("floor", 0.5), ("add-k", None), ("add-k", 3)],
)
@given(texts.corpora, st.integers(1, 8), st.booleans())
def test_bleu_smoothing(method, value, corpus, order, effective):
    options = {"smooth_method": method, "smooth_value": value, "max_ngram_order": order}
    assert_bleu_equal(*corpus, effective_order=effective, **options)


@pytest.mark.parametrize("word_order", [0, 2])
@pytest.mark.parametrize("eps_smoothing", [False, True])
@given(
    texts.corpora,
    st.fixed_dictionaries(
        {},
        optional={
            "char_order": st.integers(1, 8),
            "beta": st.integers(0, 3),
            "lowercase": st.booleans(),
            "whitespace": st.booleans(),
        },
    ),
)
def test_chrf(word_order, eps_smoothing, corpus, options):
    options |= {"word_order": word_order, "eps_smoothing": eps_smoothing}
    assert_equal(tg.metric("chrf", **options), CHRF(**options), *corpus)


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize("no_punct", [False, True])
@pytest.mark.parametrize("asian_support", [False, True])
@given(texts.corpora, st.booleans())
def test_ter(normalized, no_punct, asian_support, corpus, case_sensitive):
    options = {"normalized": normalized, "no_punct": no_punct, "asian_support": asian_support}
    options["case_sensitive"] = case_sensitive
    assert_equal(tg.metric("ter", **options), TER(**options), *corpus)


def test_ter_where_its_beam_and_search_limits_bite():
    rng = random.Random(1)
    words = [f"w{i}" for i in range(260)]
    pairs = [
        *texts.word_pairs(rng, 40, 130),
        (words[30:90], words[:60]),
        (words[:60] + words[120:], words),
        *((words[k : k + size], words) for k in (0, 130, 250) for size in (1, 2, 5, 6)),
        (words, words[100:103]),
    ]
    assert_equal("ter", TER(), [" ".join(h) for h, _ in pairs], [[" ".join(r)] for _, r in pairs])


@pytest.mark.parametrize(
    ("tokenize", "hypothesis", "reference"),
    [
        ("ja-mecab", "渡し船は夜明け前に港を出ました。", " 渡し船は夜明け前に岸を離れました。"),
        ("ko-mecab", "배는 새벽 전에 항구를 떠났습니다.", "배는 새벽 전에 부두를 떠났다."),
    ],
)
def test_mecab(tokenize, hypothesis, reference):
    assert_bleu_equal([hypothesis, ""], [[reference], [reference]], tokenize=tokenize)
    awkward = f"{hypothesis}\0\ud800{reference}"
    details = tg.score([awkward], [[hypothesis]], f"bleu:tokenize={tokenize}")["bleu"].details
    assert details["hypothesis_length"] > details["reference_length"] + 5


def test_sentencepiece(write):
    hypotheses = ["the ferry left the harbour at dawn", "rain fell on the hills last night"]
    references = ["the ferry left the harbour before dawn", "rain fell on the hills all night"]
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(hypotheses + references), model_writer=model, vocab_size=25
    )
    path = write("my pieces,1.model", model.getvalue())
    found = tg.score(hypotheses, references, tg.metric("bleu:tokenize=spm", spm_model=path))["bleu"]

    encode = sentencepiece.SentencePieceProcessor(model_file=str(path)).encode
    pieces = [
        [" ".join(encode(t, out_type=str)) for t in side] for side in (hypotheses, references)
    ]
    assert found.score == pytest.approx(
        BLEU(tokenize="none").corpus_score(pieces[0], pieces[1:]).score
    )
    assert tg.score(hypotheses, references, found.signature)["bleu"].score == found.score

    path.write_bytes(b"another model")
    with pytest.raises(tg.InputError, match="revision"):
        tg.score(hypotheses, references, found.signature)
    with pytest.raises(tg.InputError, match="not a SentencePiece model"):
        tg.score(hypotheses, references, tg.metric("bleu:tokenize=spm", spm_model=path))


@pytest.mark.parametrize("pair", ["de-en", "en-zh", "en-ja"])
def test_official_wmt22_scores(data, pair):
    systems, references = shared.wmt(data / f"wmt22-{pair}")
    sets = {name: [lines] for name, lines in references.items()}
    # Of two references with the same chrF the first counts, and WMT's table has B before A.
    sets["all"] = list(references.values())[::-1]
    runs = {
        name: tg.evaluate(systems, zip(*columns, strict=True), "bleu,chrf", lang=pair)
        for name, columns in sets.items()
    }
    table = csv.DictReader(
        shared.lines(data / f"wmt22-{pair}/automatic-scores.tsv"), delimiter="\t"
    )
    rows = [row for row in table if not row["metric"].startswith("COMET")]
    assert len(rows) == 2 * len(systems) * len(runs)
    for row in rows:
        metric, against = row["metric"].split("-")
        found = runs[against][row["system"]][metric].score
        assert found == pytest.approx(float(row["score"]), abs=1e-9), row


@pytest.mark.parametrize(
    ("pair", "metric", "options"),
    [
        ("de-en", "bleu", {}),
        ("de-en", "bleu", {"tokenize": "intl", "lowercase": True}),
        ("en-zh", "bleu", {"tokenize": "zh"}),
        ("en-ja", "bleu", {"tokenize": "char"}),
        ("en-ja", "bleu", {"tokenize": "ja-mecab"}),
        ("de-en", "chrf", {"word_order": 2}),
        ("en-zh", "chrf", {}),
        ("en-ja", "chrf", {}),
        ("de-en", "ter", {}),
        ("de-en", "ter", {"normalized": True}),
    ],
)
def test_wmt22_segment_by_segment(data, pair, metric, options):
    systems, references = shared.wmt(data / f"wmt22-{pair}")
    groups = list(zip(*references.values(), strict=True))
    outputs = list(systems.values())
    # Each line from another system: every line and every system, at the cost of one file.
    hypotheses = [outputs[i % len(outputs)][i] for i in range(len(groups))]
    if metric == "bleu":
        assert_bleu_equal(hypotheses, groups, **options)
    else:
        oracle = {"chrf": CHRF, "ter": TER}[metric](**options)
        assert_equal(tg.metric(metric, **options), oracle, hypotheses, groups)
