import math
import random

import pytest
import torch
import transformers

import textgauge as tg
from textgauge.models import causal
from textgauge.models.checkpoints import locate
from textgauge.models.runtime import Runtime
from textgauge.validation import build_corpus

DEFAULT = "distilbert/distilgpt2"
TEXTS = ["The ferry left the harbour before dawn.", "Rain fell.", "Le café était <|endoftext|>"]
LONG = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
SIZES = {"vocab_size": 50257, "hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}


@pytest.fixture(scope="module")
def tokenizer():
    return transformers.AutoTokenizer.from_pretrained(locate(DEFAULT).folder)


def saved(config, tokenizer, folder):
    torch.manual_seed(0)
    model = transformers.AutoModelForCausalLM.from_config(config).eval()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model, str(folder)


@pytest.fixture(scope="module", params=["plain logits", "scaled logits"])
def tiny(request, tokenizer, tmp_path_factory):
    kind = transformers.LlamaConfig if "plain" in request.param else transformers.CohereConfig
    config = kind(**SIZES, intermediate_size=8, initializer_range=0.5, max_position_embeddings=64)
    return saved(config, tokenizer, tmp_path_factory.mktemp("model"))


def loss(model, ids, unscored=1):
    """The summed loss, by transformers' own."""
    inputs = torch.tensor([ids])
    labels = inputs.clone()
    labels[0, :unscored] = -100
    with torch.no_grad():
        return model(inputs, labels=labels).loss.item() * (len(ids) - unscored)


def encode(tokenizer, text):
    return [tokenizer.bos_token_id, *tokenizer(text, split_special_tokens=True)["input_ids"]]


def score(texts, options=None, **columns):
    metric = tg.metric("perplexity", **options or {})
    return tg.score(texts, metrics=metric, threads=1, **columns)


def test_it_equals_the_loss_of_transformers(tokenizer):
    model = transformers.AutoModelForCausalLM.from_pretrained(locate(DEFAULT).folder)
    ids = [encode(tokenizer, text) for text in TEXTS]
    losses, counts = [loss(model, own) for own in ids], [len(own) - 1 for own in ids]
    found, total = score(TEXTS)["perplexity"], sum(losses)
    expected = [math.exp(a / b) for a, b in zip(losses, counts, strict=True)]
    assert found.segments == pytest.approx(expected, rel=1e-4)
    assert found.score == pytest.approx(math.exp(total / sum(counts)), rel=1e-4)
    assert found.details["word_perplexity"] == pytest.approx(math.exp(total / 13), rel=1e-4)
    size = len("".join(TEXTS).encode())
    assert found.details["bits_per_byte"] == pytest.approx(total / size / math.log(2), rel=1e-4)


def test_batches_and_slices_of_logits_do_not_matter(tiny, tokenizer, monkeypatch):
    model, folder = tiny
    expected = [-loss(model, encode(tokenizer, text)) for text in TEXTS]
    loaded = causal.causal_model(locate(folder), Runtime("cpu", "float32"))
    for most in (1 << 30, 3 * 50257):
        monkeypatch.setattr(causal, "_LOGITS", most)
        totals = [found.total for found in loaded.likelihoods(TEXTS)]
        assert totals == pytest.approx(expected, rel=1e-5)


def test_the_prompt_is_read_but_not_scored(tiny, tokenizer):
    model, folder = tiny
    before = encode(tokenizer, "Hello.\nHow was it?\n")
    ids = [*before, *encode(tokenizer, "Rain fell.")[1:], tokenizer.eos_token_id]
    for given, columns in (
        ("context", {"contexts": [["Hello.", "How was it?"]]}),
        ("source", {"sources": ["Hello.\nHow was it?"]}),
    ):
        options = {"model": folder, "given": given, "end": True}
        details = score(["Rain fell."], options, **columns)["perplexity"].details
        assert details["log_likelihood"] == pytest.approx(-loss(model, ids, len(before)), rel=1e-5)
        with pytest.raises(tg.InputError, match=f"needs {given}s"):
            score(["Rain fell."], options)


def test_long_text_is_windowed_or_cut(tiny, tokenizer):
    model, folder = tiny
    start, *ids = encode(tokenizer, LONG)
    first = loss(model, [start, *ids[:7]])
    rest = loss(model, [start, *ids[4:11]], 4) + loss(model, [start, *ids[8:15]], 4)
    for overflow, total, words in ("window", first + rest, 15), ("cut", first, 7):
        found = score(["one", LONG], {"model": folder, "window": 8, "overflow": overflow})
        assert found["perplexity"].statistics[1, :3] == pytest.approx([total, words, words], 1e-5)
        assert any("exceeds 8 tokens in segment 2" in warning for warning in found.warnings)
    assert "exceeds 64 tokens" in score([LONG * 5], {"model": folder}).warnings[0]


def test_windows_score_each_token_once_with_enough_before_it():
    rng = random.Random(0)
    for _ in range(300):
        width, before = rng.randint(4, 12), rng.randint(0, 20)
        prompt, ids = [*range(1, before + 1)], [*range(before + 1, before + rng.randint(1, 30))]
        windows = list(causal._windows(0, prompt, ids, width))
        assert [token for w in windows for token in w.ids[-w.scored :]] == ids
        for w in windows:
            assert len(w.ids) <= width
            assert w.ids[1] == 1 or len(w.ids) - w.scored >= width // 2


def test_an_empty_output_is_worse_than_gibberish():
    gibberish = score([*TEXTS[:2], "zq xv!! jjk wpf"])["perplexity"]
    found = score([*TEXTS[:2], " "])
    assert found["perplexity"].segments[2] == 1e9
    assert found["perplexity"].score > gibberish.score
    alone = score(TEXTS[:2])["perplexity"].score
    assert found["perplexity"].details["token_perplexity"] == pytest.approx(alone)
    assert any("worst score" in warning for warning in found.warnings)
    assert score([""], {"end": True})["perplexity"].score == 1e9


def test_a_masked_model_is_refused(tokenizer, tmp_path):
    config = transformers.BertConfig(**SIZES, intermediate_size=8, initializer_range=0.5)
    with pytest.raises(tg.InputError, match="masked"):
        score(TEXTS, {"model": saved(config, tokenizer, tmp_path)[1]})


def test_explain_marks_the_surprising_word():
    corpus = build_corpus({"a": ["  I would like a cup of xylophone, please."]})
    (found,) = tg.metric("perplexity").explain(corpus, 1)
    text = found.hypothesis.text
    assert [text[span.start : span.end] for span in found.hypothesis.spans] == ["xylophone,"]
