"""Rewards inside the real trainers of TRL and transformers, on untrained models."""

import os
import random

import numpy as np
import pytest

import textgauge as tg
from tests.support.tiny_models import LANGUAGE_WITHOUT_Z

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

PROMPTS = ["rain", "the ferry", "noon", "a heron"]
ANSWERS = ["it fell", "left the harbour", "clocks stop", "stood"]
METRIC = "chrf:char_order=1"
QUIET = {"use_cpu": True, "report_to": "none", "disable_tqdm": True, "save_strategy": "no"}


@pytest.fixture(autouse=True)
def _same_generators_afterwards():
    """A Trainer seeds them all."""
    python, numpy = random.getstate(), np.random.get_state()  # noqa: NPY002
    with torch.random.fork_rng():
        yield
    random.setstate(python)
    np.random.set_state(numpy)  # noqa: NPY002


@pytest.fixture
def tokenizer():
    folder = os.fspath(LANGUAGE_WITHOUT_Z)
    return transformers.AutoTokenizer.from_pretrained(folder, eos_token="<s>", pad_token="<s>")


@pytest.fixture
def causal_model():
    return transformers.AutoModelForCausalLM.from_pretrained(os.fspath(LANGUAGE_WITHOUT_Z))


def score(texts, references, spec=METRIC):
    return tg.score([text.strip() for text in texts], references, spec)[spec.split(":")[0]]


@pytest.mark.parametrize("conversational", [False, True])
def test_grpo_trainer(tokenizer, causal_model, tmp_path, conversational):
    trl, datasets = pytest.importorskip("trl"), pytest.importorskip("datasets")
    tokenizer.chat_template = "{% for message in messages %}{{ message.content }}{% endfor %}"
    prompts = [[{"role": "user", "content": p}] for p in PROMPTS] if conversational else PROMPTS
    expected = []

    def witness(completions, references, **_):
        texts = [c[0]["content"] for c in completions] if conversational else completions
        expected.append(np.mean(score(texts, references).segments))
        return [0.0] * len(texts)

    sizes = {"per_device_train_batch_size": 8, "num_generations": 4, "max_completion_length": 12}
    trainer = trl.GRPOTrainer(
        causal_model,
        reward_funcs=[tg.reward(METRIC), tg.reward("cider", ANSWERS), witness],
        args=trl.GRPOConfig(tmp_path, max_steps=2, logging_steps=1, bf16=False, **sizes, **QUIET),
        train_dataset=datasets.Dataset.from_dict(
            {"prompt": prompts, "references": [[a] for a in ANSWERS]}
        ),
        processing_class=tokenizer,
    )
    trainer.train()
    logs = trainer.state.log_history[:2]
    assert [log["rewards/chrf/mean"] for log in logs] == pytest.approx(expected, rel=1e-5)
    assert max(expected) > 0
    assert "rewards/cider/mean" in logs[0]


def test_trainer_with_a_causal_models_logits(tokenizer, causal_model, tmp_path):
    rows, texts = [], []
    for prompt, answer in zip(PROMPTS, ANSWERS, strict=True):
        start, end = (tokenizer(text)["input_ids"] for text in (prompt, answer))
        rows.append({"input_ids": start + end, "labels": [-100] * len(start) + end})
        logits = causal_model(torch.tensor([start + end])).logits[0, len(start) - 1 : -1]
        texts.append(tokenizer.decode(logits.argmax(-1), skip_special_tokens=True))
    for preprocess in (None, lambda logits, _: logits.argmax(-1)):
        found = transformers.Trainer(
            causal_model,
            transformers.TrainingArguments(tmp_path, per_device_eval_batch_size=3, **QUIET),
            data_collator=transformers.DataCollatorForSeq2Seq(tokenizer),
            compute_metrics=tg.reward(METRIC, tokenizer=tokenizer, causal=True),
            preprocess_logits_for_metrics=preprocess,
        ).evaluate(rows)
        assert found["eval_chrf"] == pytest.approx(score(texts, ANSWERS).score)
        assert found["eval_reward"] == pytest.approx(np.mean(score(texts, ANSWERS).segments))


@pytest.mark.parametrize("generate", [True, False])
def test_seq2seq_trainer(tokenizer, tmp_path, generate):
    torch.manual_seed(0)
    sizes = {"d_model": 8, "d_kv": 8, "d_ff": 8, "num_layers": 1, "num_heads": 1}
    marks = {"pad_token_id": 0, "eos_token_id": 0, "decoder_start_token_id": 0}
    model = transformers.T5ForConditionalGeneration(
        transformers.T5Config(vocab_size=257, **sizes, **marks)
    ).eval()
    letters = tokenizer("aeiost")["input_ids"]
    model.generation_config.suppress_tokens = [i for i in range(257) if i not in letters]
    rows, texts = [], []
    for prompt, answer in zip(PROMPTS, ANSWERS, strict=True):
        ids, labels = (
            tokenizer(text, return_tensors="pt")["input_ids"] for text in (prompt, answer)
        )
        rows.append({"input_ids": ids[0].tolist(), "labels": labels[0].tolist()})
        own = (
            model.generate(ids, max_length=9)
            if generate
            else model(ids, labels=labels).logits.argmax(-1)
        )
        texts.append(tokenizer.decode(own[0], skip_special_tokens=True))
    reward = tg.reward([METRIC, "ter"], tokenizer=tokenizer, causal=None if generate else False)
    several = [[answer, "toast"] for answer in ANSWERS]
    options = {"predict_with_generate": generate, "generation_max_length": 9, **QUIET}
    for compute, references in ((reward, ANSWERS), (reward.against(several), several)):
        found = transformers.Seq2SeqTrainer(
            model,
            transformers.Seq2SeqTrainingArguments(
                tmp_path, per_device_eval_batch_size=3, **options
            ),
            data_collator=transformers.DataCollatorForSeq2Seq(tokenizer),
            compute_metrics=compute,
        ).evaluate(rows)
        assert found["eval_chrf"] == pytest.approx(score(texts, references).score)
        assert found["eval_chrf"] > 0
        assert found["eval_ter"] == pytest.approx(score(texts, references, "ter").score)


IDS = np.array([[5, 6, 7]])


@pytest.mark.parametrize(
    ("predictions", "labels", "causal", "message"),
    [
        (np.zeros((1, 3, 9)), IDS, None, "causal=True for a decoder-only"),
        (IDS, np.array([[-100, 6, 7]]), None, "mask a prompt"),
        (IDS[:, :2], IDS, False, "leave causal out"),
        (np.zeros((1, 3)), IDS, None, "neither token ids nor their logits"),
        ([IDS], [IDS], None, "batch_eval_metrics"),
        (IDS, None, None, "needs references"),
    ],
)
def test_predictions_that_would_be_misread(tokenizer, predictions, labels, causal, message):
    with pytest.raises(tg.InputError, match=message):
        tg.reward("bleu", tokenizer=tokenizer, causal=causal)(
            transformers.EvalPrediction(predictions, labels)
        )


def test_ids_need_a_tokenizer():
    with pytest.raises(tg.InputError, match="tokenizer=tokenizer"):
        tg.reward("bleu")(transformers.EvalPrediction(IDS, IDS))


def evaluation(tokenizer, texts, labels, start=()):
    """As Seq2SeqTrainer gives them: padded to one length."""

    def ids(rows, start, padding):
        rows = [[*start, *tokenizer(text)["input_ids"]] for text in rows]
        return np.array([row + [padding] * (30 - len(row)) for row in rows])

    return transformers.EvalPrediction(
        ids(texts, start, tokenizer.pad_token_id), ids(labels, (), -100)
    )


def test_generated_ids_are_not_cut_to_the_labels_by_causal_false(tokenizer):
    texts = [f"{answer} at last" for answer in ANSWERS]
    reward = tg.reward(METRIC, tokenizer=tokenizer, causal=False)
    found = reward(evaluation(tokenizer, texts, ANSWERS, start=[tokenizer.pad_token_id]))
    assert found["chrf"] == pytest.approx(score(texts, ANSWERS).score)
    assert "leave causal out" in reward.warnings[0]


def test_real_references_never_give_way_to_the_labels_in_silence(tokenizer):
    given = evaluation(tokenizer, ANSWERS, PROMPTS)
    named = tg.reward("chrf", tokenizer=tokenizer, columns={"references": "answer"})
    for spelling in ("answer", "references", "reference"):
        assert named.against(**{spelling: ANSWERS})(given)["chrf"] == 100
    with pytest.raises(tg.InputError, match="no input called 'refs'"):
        named.against(refs=ANSWERS)
    mistaken = tg.reward("chrf", ANSWERS, tokenizer=tokenizer)
    assert mistaken.against(ANSWERS)(given)["chrf"] == 100
    assert not mistaken.warnings
    assert mistaken(given)["chrf"] < 100
    assert "against the decoded labels" in mistaken.warnings[0]
