"""Searches against transformers' `generate`, and log-probabilities against its loss."""

import os
from functools import cache

import pytest
import torch
import transformers

import textgauge as tg
from tests.support.generators import TINY_BART, TINY_CAUSAL, TINY_POSITIONAL
from textgauge.models.checkpoints import locate

GPT, T5 = "distilbert/distilgpt2", "google-t5/t5-small"
PROMPTS = ["Hi", "The cat sat on the", "a b a b a", "When it rains, the old streets"]
SOURCES = [f"translate English to German: {text}" for text in ("No, no, no!", "It is a big house.")]
SETTINGS = {
    "greedy": {},
    "greedy:repetition_penalty=1.4,no_repeat_ngram=2,min_tokens=3": {
        "repetition_penalty": 1.4,
        "no_repeat_ngram_size": 2,
        "min_new_tokens": 3,
    },
    "beam:k=3,n=3": {"num_beams": 3, "num_return_sequences": 3},
    "beam:k=3,n=2,length_penalty=2,repetition_penalty=1.4,no_repeat_ngram=2": {
        "num_beams": 3,
        "num_return_sequences": 2,
        "length_penalty": 2.0,
        "repetition_penalty": 1.4,
        "no_repeat_ngram_size": 2,
    },
    "beam:k=1": {"num_beams": 1},
    "beam:k=4,length_penalty=0": {"num_beams": 4, "length_penalty": 0.0},
    "beam:k=4,length_penalty=-1": {"num_beams": 4, "length_penalty": -1.0},
    "beam:k=2,early_stopping=true": {"num_beams": 2, "early_stopping": True},
    "beam:k=2,early_stopping=never": {"num_beams": 2, "early_stopping": "never"},
}


@cache
def peer(name):
    folder = locate(os.fspath(name)).folder
    has_encoder = transformers.AutoConfig.from_pretrained(folder).is_encoder_decoder
    kind = transformers.AutoModelForSeq2SeqLM if has_encoder else transformers.AutoModelForCausalLM
    return kind.from_pretrained(folder), transformers.AutoTokenizer.from_pretrained(folder)


def expected(name, prompt, limit, options):
    """The texts and the token counts that transformers gives for one prompt, with no padding."""
    model, tokenizer = peer(name)
    ids = torch.tensor([tokenizer(prompt)["input_ids"]])
    whole = model.generate(ids, attention_mask=ids * 0 + 1, max_new_tokens=limit, **options)
    ends = torch.tensor(model.generation_config.eos_token_id).flatten().tolist()
    for row in whole[:, 1 if model.config.is_encoder_decoder else ids.shape[1] :].tolist():
        stop = next((i for i, token in enumerate(row) if token in ends), limit)
        yield tokenizer.decode(row[:stop], skip_special_tokens=True), min(stop + 1, limit)


def assert_same(name, prompts, spec, limit):
    found = tg.generate(name, prompts, spec, max_new_tokens=limit, threads=1)
    ours = [[(output.text, output.tokens) for output in own] for own in found.outputs]
    assert ours == [list(expected(name, prompt, limit, SETTINGS[spec])) for prompt in prompts]


@pytest.mark.parametrize("spec", SETTINGS)
@pytest.mark.parametrize("model", [TINY_CAUSAL, TINY_BART], ids=["causal", "bart"])
def test_small_models_with_several_ends_and_forced_tokens(model, spec):
    assert_same(model, PROMPTS, spec, 12)


@pytest.mark.parametrize("spec", ["greedy", "beam:k=3,n=3"])
def test_a_model_that_cannot_be_told_its_positions_is_not_padded(spec):
    assert_same(TINY_POSITIONAL, [*PROMPTS, "Ho"], spec, 6)


def test_characters_that_a_model_lacks_are_warned_of_wherever_they_stand():
    inputs = [f"translate English to German: {text}" for text in ("Yes.", "Привет")]
    found = tg.generate(T5, inputs, references=["東京", "Hallo"], max_new_tokens=8, threads=1)
    said = [text for text in found.warnings if "unknown" in text]
    wanted = "1 input, first at inputs[1]", "1 output, first at inputs[1]", "first for inputs[0]"
    assert all(part in text for part, text in zip(wanted, said, strict=True))
    assert [own.get("unknown") for [own] in found.to_dict()["outputs"]] == [None, 1]


@pytest.mark.parametrize(("name", "prompts"), [(GPT, PROMPTS[:2]), (T5, SOURCES)])
def test_real_models(name, prompts):
    for spec in list(SETTINGS)[:4]:
        assert_same(name, prompts, spec, 7)

    # An output and a reference that are one text have one log-probability: minus the loss.
    model, tokenizer = peer(name)
    options = {"max_new_tokens": 7, "threads": 1}
    texts = tg.generate(name, prompts, **options).texts
    found = tg.generate(
        name, prompts, references=[t.lstrip(" ") for t in texts], **options
    ).to_dict()
    for prompt, [output], described in zip(prompts, found["outputs"], found["inputs"], strict=True):
        given = tokenizer(prompt)["input_ids"]
        written = tokenizer(output["text"])["input_ids"][: output["tokens"]]
        ids, labels = (
            (given, written) if name == T5 else (given + written, [-100] * len(given) + written)
        )
        with torch.no_grad():
            loss = model(input_ids=torch.tensor([ids]), labels=torch.tensor([labels])).loss
        assert output["logprob"] == pytest.approx(-float(loss) * len(written), abs=1e-3)
        assert described["references"][0]["logprob"] == pytest.approx(output["logprob"], abs=1e-3)
