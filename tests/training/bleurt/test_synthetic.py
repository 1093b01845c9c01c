"""Pairs and their signals."""

import json
from collections import Counter
from itertools import product
from pathlib import Path
from random import Random

import numpy as np
import pytest

import textgauge as tg
from tests.support.bleurt import PIECES, SIZES, saved, sentences
from tests.support.tiny_models import UNDECIDED_JUDGE
from textgauge.models.bleurt.masking import MaskFiller
from textgauge.models.bleurt.translation import Translator
from textgauge.models.checkpoints import locate
from textgauge.models.runtime import Runtime
from textgauge.training.bleurt import blocks
from textgauge.training.bleurt.pair_files import read_pairs
from textgauge.training.bleurt.pairs import choose_masks, drop_words

CPU = Runtime("cpu", "float32")
FORMAT_1 = Path(__file__).with_name("format-1.jsonl")


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_masks_and_dropped_words_are_drawn_as_defined():
    random = Random(0)
    for method in ("scattered", "span"):
        draws = [choose_masks(20, method, random) for _ in range(1500)]
        sizes = Counter(map(len, draws))
        assert set(sizes) == set(range(1, 16))
        assert max(sizes.values()) < 2 * min(sizes.values())
        assert {k for own in draws for k in own} == set(range(20))
        assert all(own[-1] - own[0] + 1 == len(own) for own in draws) == (method == "span")
    every = {"", "a", "b", "c", "a b", "a c", "b c"}
    assert {drop_words("a b c", random) for _ in range(200)} == every


def test_a_wide_beam_finds_the_best_filling(encoder):
    import torch
    import transformers

    model = transformers.AutoModelForMaskedLM.from_pretrained(encoder).requires_grad_(False)
    allowed = [i for i, piece in enumerate(PIECES) if i > 4 and not piece.startswith("##")]

    def logprobs(first, place):
        words = ["[CLS]", "the", PIECES[first], "sat", "[MASK]", ".", "[SEP]"]
        return model(torch.tensor([list(map(PIECES.index, words))])).logits[0, place].log_softmax(0)

    firsts, seconds = logprobs(4, 2), {a: logprobs(a, 4) for a in allowed}
    best = max(product(allowed, allowed), key=lambda ab: firsts[ab[0]] + seconds[ab[0]][ab[1]])
    greedy = max(allowed, key=firsts.__getitem__)
    greedy = greedy, max(allowed, key=seconds[greedy].__getitem__)
    filler = MaskFiller(locate(str(encoder)), CPU)
    for beams, (a, b) in ((len(allowed), best), (1, greedy)):
        texts = ["The kittens  SAT down .", "rain", "a dog ran by the sea on a mat"]
        found = filler.fill(texts, [[1, 3], [], [0]], beams, 1)
        assert found[:2] == [f"The {PIECES[a]}  SAT {PIECES[b]} .", "rain"]


@pytest.mark.parametrize("kind", ["t5", "marian"])
def test_a_translator_equals_transformers_on_one_text_at_a_time(translator, tmp_path, kind):
    import transformers

    folder, prompt = translator, "translate English to German: "
    if kind == "marian":
        sizes = {"d_model": 16, "encoder_layers": 1, "decoder_layers": 1, "init_std": 0.5}
        sizes |= {"encoder_ffn_dim": 8, "decoder_ffn_dim": 8, "forced_eos_token_id": None}
        marks = {"decoder_start_token_id": 0, "eos_token_id": 3, "decoder_vocab_size": len(PIECES)}
        folder, prompt = tmp_path, ""
        saved(folder, kind, "AutoModelForSeq2SeqLM", **sizes, **marks)
    ours = Translator(locate(str(folder)), CPU, "English", "German")
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    texts, outputs = ["rain", "the cat sat on a mat"], ["a dog ran by", ""]
    found = zip(ours.translate(texts, 1, 1), ours.likelihoods(texts, outputs, 1), strict=True)
    for text, output, (translation, likelihood) in zip(texts, outputs, found, strict=True):
        inputs = tokenizer(prompt + text, text_target=output, return_tensors="pt")
        assert likelihood == pytest.approx(-model(**inputs).loss.item(), rel=1e-4)
        (ids,) = model.generate(inputs.input_ids, max_new_tokens=2 * inputs.input_ids.shape[1])
        assert translation == tokenizer.decode(ids, skip_special_tokens=True)


def test_pairs_are_seeded_and_resume(cli, write, encoder, tmp_path, monkeypatch):
    texts = write("texts.txt", [*sentences(12), "", *sentences(1), "long " * 300])

    def run(name, *more):
        masking = ("--masked-lm", encoder, "--method", "span", "--method", "scattered")
        return cli(
            "train", "bleurt-pairs", texts, *masking, "--threads", 1, "-o", tmp_path / name, *more
        )

    assert "Left out: 1 text of over" in run("whole.jsonl").err
    whole = lines(tmp_path / "whole.jsonl")
    kept = [(row["reference"], row["method"]) for row in whole if not row["dropped"]]
    assert kept == list(product(sentences(12), ["scattered", "span"]))
    assert 2 <= len(whole) - len(kept) <= 14

    calls, fill = [], MaskFiller.fill

    def failing_once(self, *arguments):
        calls.append(len(arguments[0]))
        if len(calls) == 3:
            raise MemoryError
        return fill(self, *arguments)

    monkeypatch.setattr(blocks, "BLOCK", 5)
    monkeypatch.setattr(MaskFiller, "fill", failing_once)
    assert run("stopped.jsonl").status == 1
    assert not (tmp_path / "stopped.jsonl").exists()
    assert run("stopped.jsonl").status == 0
    assert calls == [5, 5, 2, 2, 5, 5, 2]
    assert lines(tmp_path / "stopped.jsonl") == whole
    assert "--overwrite" in run("whole.jsonl").refusal
    assert run("whole.jsonl", "--overwrite", "--seed", 1, "-f", "json").json["counts"]["span"] == 12
    assert lines(tmp_path / "whole.jsonl") != whole


def test_all_nine_signals(cli, write, encoder, translator, tmp_path, monkeypatch):
    records = write("texts.jsonl", [json.dumps({"references": sentences(2)})])
    pairs, signals = tmp_path / "pairs.jsonl", tmp_path / "signals.jsonl"
    via = [own for name in ("A", "B") for own in ("--via", name, translator, translator)]
    via += ["--beams", 1, "--threads", 1]
    made = cli("train", "bleurt-pairs", records, "--masked-lm", encoder, *via, "-o", pairs)
    assert made.status == 0, made.err
    bertscore = f"bertscore:model={encoder},layer=1"
    command = ("train", "bleurt-signals", pairs, *via, "--bertscore", bertscore, "-o", signals)
    command += ("--entailment", Path(UNDECIDED_JUDGE), "-f", "json")
    assert len(cli(*command).json["counts"]) == 9

    rows = lines(signals)
    ours = Translator(locate(str(translator)), CPU, "English", "B")
    back = Translator(locate(str(translator)), CPU, "B", "English")
    for row in rows[0], rows[-1]:
        own, reference, hypothesis = row["signals"], row["reference"], row["hypothesis"]
        scores = tg.score([hypothesis], [reference], ["bleu", "rouge1", bertscore], threads=1)
        assert own["bleu"] == pytest.approx(scores["bleu"].segments)
        for signal, name in (("rouge", "rouge1"), ("bertscore", "bertscore")):
            parts = [scores[name].details[part] for part in ("precision", "recall", "f")]
            assert own[signal] == pytest.approx(parts, abs=1e-5)
        assert sum(own["entailment"]) == pytest.approx(1)
        expected = back.likelihoods(ours.translate([reference], 1, 1), [hypothesis], 1)
        assert own["likelihood_b_hypothesis"] == pytest.approx(expected, rel=1e-4)
    assert [rows[i]["signals"]["backtranslation"] for i in (0, -1)] == [[1, 0], [0, 1]]

    monkeypatch.delattr(Translator, "translate")
    assert cli(*command, "--overwrite").status == 0
    assert lines(signals) == rows


def test_pairs_from_elsewhere_get_the_cheap_signals(cli, write, tmp_path):
    pairs = write("pairs.csv", ["reference,hypothesis", "rain fell hard,rain fell"])
    command = ("train", "bleurt-signals", pairs, "-o", tmp_path / "signals.jsonl")
    assert "without idf" in cli(*command, "--bertscore", "bertscore:idf=true").refusal
    assert cli(*command, "--skip", "bleu").status == 2
    assert cli(*command, "--skip", "bertscore,likelihood", "--skip", "entailment").status == 0
    ((pair,), recipe) = (found := read_pairs([tmp_path / "signals.jsonl"])).pairs, found.recipe
    assert pair.signals["rouge"] == pytest.approx([100, 200 / 3, 80])
    assert pair.signals["bleu"] == pytest.approx([100 * np.exp(1 - 3 / 2)])
    assert pair.signals.keys() == recipe.keys() == {"bleu", "rouge"}


def test_each_of_several_references_gives_a_pair(write):
    path = write("rated.jsonl", [json.dumps({"hypothesis": "h", "references": ["a", "b"]})])
    assert [pair.reference for pair in read_pairs([path]).pairs] == ["a", "b"]


def test_one_signal_from_two_models_is_flagged(write):
    rows = [lines(FORMAT_1)[0] | {"recipe": {"bertscore": name}} for name in ("base", "large")]
    paths = [write(f"{k}.jsonl", [json.dumps(row)]) for k, row in enumerate(rows)]
    assert not read_pairs(paths[:1] * 2).warnings
    assert "scales may differ" in (found := read_pairs(paths)).warnings[0]
    assert found.recipe == {"bertscore": "base | large"}


def test_a_round_trip_that_loses_the_text_is_flagged(cli, write, translator, tmp_path):
    command = ("train", "bleurt-pairs", write("t.txt", ["rain fell"]), "-o", tmp_path / "p.jsonl")
    via = ("--method", "backtranslation", "--via", "German", translator, translator)
    assert "came back through German" in cli(*command, *via, "--beams", 1, "--threads", 1).err


def test_format_1_opens():
    found = read_pairs([FORMAT_1])
    assert [(p.method, p.dropped) for p in found.pairs] == [("span", False), ("span", True)]
    assert found.pairs[1].signals["entailment"] == [0.5, 0.25, 0.25]
    assert found.recipe["pairs"] == "seed 0, 8 beams"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "Upgrade textgauge"),
        ({"method": "guess"}, "line 1: the method"),
        ({"signals": [1]}, "the signals are"),
        ({"signals": {"blue": [1]}}, "no signal 'blue'"),
        ({"signals": {"rouge": [1, 2]}}, "3 long"),
        ({"signals": {"bleu": [float("nan")]}}, "finite"),
        ({"signals": {"entailment": [3, -1, -1]}}, "sum to 1"),
    ],
)
def test_a_bad_pair_is_refused(write, change, message):
    path = write("pairs.jsonl", [json.dumps(lines(FORMAT_1)[0] | change)])
    with pytest.raises(tg.InputError, match=message):
        read_pairs([path])


def test_the_wrong_kind_of_model_is_refused(cli, write, encoder, tmp_path):
    command = ("train", "bleurt-pairs", write("texts.txt", ["rain"]), "-o", tmp_path / "p.jsonl")
    via = ("--method", "backtranslation", "--via", "German", encoder, encoder)
    assert "cannot be told to translate" in cli(*command, *via).refusal
    saved(headless := tmp_path / "headless", "bert", "AutoModel", **SIZES)
    masking = ("--method", "span", "--masked-lm", headless)
    assert "no trained weights" in cli(*command, *masking).refusal
