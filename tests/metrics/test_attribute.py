"""Using a classifier: `classify`, and the metric attribute."""

import base64
import gzip
import os
import re
import shutil

import numpy as np
import pytest

import textgauge as tg
from tests.support.labelled import CNN, TINY_CNN, VDCNN, simulated
from tests.support.tiny_models import SIZES, ModelFolder

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

TEXTS = ["rain on the old zebra barn", "the ferry left a barn of salt", "zebra"]
SPEC = f"attribute:model={CNN},label=striped"


@ModelFolder
def HUB(transformers, numbers):
    labels = {"id2label": {0: "None", 1: "VERY RUDE"}, "max_position_embeddings": 40}
    config = transformers.BertConfig(**SIZES, **labels, intermediate_size=8, initializer_range=1.0)
    return transformers.BertForSequenceClassification(config)


@pytest.mark.parametrize(
    ("folder", "recorded"), [(CNN, [1.0, 0.0262, 1.0]), (VDCNN, [1.0, 0.0021, 0.9998])]
)
def test_format_1_gives_what_it_gave(folder, recorded):
    found = tg.classify(folder, TEXTS)
    assert found.probabilities[:, 1] == pytest.approx(recorded, abs=1e-4)
    assert found.labels[:2] == ["striped", "plain"]


@pytest.mark.parametrize("folder", [CNN, VDCNN, HUB], ids=["cnn", "vdcnn", "hub"])
def test_any_text_has_a_label_that_does_not_depend_on_the_others(folder):
    texts = [*TEXTS, "", "\ud800\0", "salt " * 20_001]
    together = tg.classify(folder, texts)
    alone = [tg.classify(folder, [text]).probabilities[0].tolist() for text in texts[:-1]]
    assert together.probabilities[:-1].tolist() == alone
    assert together.probabilities.sum(axis=1) == pytest.approx(1)
    assert any("only the first" in text and "texts[5]" in text for text in together.warnings)
    assert any("1 empty text (texts[3])" in text for text in together.warnings)


def test_classify_prints_a_label_a_line(cli, write):
    path = write("texts.txt", [TEXTS[0], "", TEXTS[1]])
    first, _, last = cli("classify", CNN, path).out.splitlines()
    assert (first, last) == ("striped", "plain")
    found = cli("classify", CNN, path, "--format", "json").json["predictions"][0]
    assert found["probabilities"][found["label"]] > 0.5
    assert cli("classify", CNN, path, "-f", "csv").out.startswith("label,p(plain),p(striped)")
    assert cli("classify", CNN, write("none.txt", "")).out == ""


def test_classify_names_training_texts_and_unknown_labels(cli, write):
    rows = [simulated(1)[0], {"text": "words never met", "label": "spotted"}]
    found = cli("classify", CNN, write("a.jsonl", rows), "-f", "json").json
    unknown, seen, label = found["warnings"]
    assert ("line 2" in unknown, "line 1" in seen, "'spotted'" in label) == (True, True, True)
    assert found["accuracy"] is None


def test_a_folder_that_is_no_classifier_is_refused(cli, write, tmp_path):
    path = write("a.txt", TEXTS)
    assert "kind 'blend'" in cli("classify", CNN.with_name("blend"), path).refusal
    (shutil.copytree(CNN, tmp_path / "m") / "model.json").unlink()
    assert "has no model.json" in cli("classify", tmp_path / "m", path).refusal


def test_a_hub_model_gives_what_transformers_gives(tmp_path):
    folder = shutil.copytree(os.fspath(HUB), tmp_path / "m")
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, pad_token="<s>")
    network = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    logits = torch.cat([network(**tokenizer(text, return_tensors="pt")).logits for text in TEXTS])
    tokenizer.save_pretrained(folder)  # with padding, so that the texts share a batch
    for label, column in (("very rude", 1), ("none", 0)):
        found = tg.score(TEXTS, metrics=f"attribute:model={folder},label={label}")["attribute"]
        assert found.segments == pytest.approx(logits.softmax(1)[:, column].tolist(), abs=1e-5)
        assert tg.metric(found.signature) == found.metric
    network.config.problem_type = "multi_label_classification"
    network.config.save_pretrained(folder)
    found = tg.classify(folder, TEXTS).probabilities
    assert found == pytest.approx(logits.sigmoid().detach().numpy(), abs=1e-5)
    for label, column in (("very rude", 1), ("none", 0)):
        counted = tg.score(
            TEXTS, metrics=f"attribute:model={folder},label={label},measure=accuracy"
        )
        assert list(counted["attribute"].segments) == (found[:, column] > 0.5).tolist()


def test_the_score_is_the_mean_probability_or_the_accuracy():
    expected = [*tg.classify(CNN, TEXTS).probabilities[:, 1], 0]
    found = tg.score([*TEXTS, " "], metrics=SPEC)["attribute"]
    assert (list(found.segments), found.score) == (expected, pytest.approx(np.mean(expected)))
    counted = tg.score([*TEXTS, " "], metrics=f"{SPEC},measure=accuracy")["attribute"]
    assert (list(counted.segments), counted.score) == ([1, 0, 1, 0], found.details["accuracy"])
    assert "very text of segment 1" in tg.score([simulated(1)[0]["text"]], metrics=SPEC).warnings[0]


@pytest.mark.parametrize("field", ["label", "target", "style"])
def test_each_segment_may_want_its_own_label(cli, write, field):
    rows = zip(TEXTS, ["Striped", "plain", "plain"], strict=True)
    path = write("a.csv", [f"output,{field}", *map(",".join, rows)])
    spec = f"attribute:model={CNN},tag={field},measure=accuracy"
    (system,) = cli("score", path, "-m", spec, "--segments", "-f", "json").json["systems"]
    assert system["scores"]["attribute"]["segments"] == [1, 1, 0]


def test_a_wanted_label_may_be_long_or_a_number(cli, write, tmp_path):
    long = "Society & Culture, or anything like it"
    rows = [row | {"label": 1 if "zebra" in row["text"] else long} for row in simulated(60)]
    folder = tg.train("cnn", rows, tmp_path / "m", **TINY_CNN, threads=1).folder
    path = write("a.csv", ["output,label", "zebra,1.0", f'salt,"{long}"', f'zebra,"{long}"'])
    spec = f"attribute:model={folder},tag=label,measure=accuracy"
    (system,) = cli("score", path, "-m", spec, "--segments", "-f", "json").json["systems"]
    assert system["scores"]["attribute"]["segments"] == [1, 1, 0]
    other = write("b.csv", ["output,label", "zebra,a reference of some length"])
    assert "no tag 'label'" in cli("score", other, "-m", spec).refusal


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": None, "label": "a"}, "needs a classifier"),
        ({}, "needs the label.*'plain'.*'striped'"),
        ({"label": "stripy"}, "no label 'stripy'.*striped"),
        ({"label": 1}, "no label '1'"),
        ({"tag": "styl"}, "no tag 'styl'.*style"),
        ({"tag": "style"}, "no label 'spotted'.*segment 2"),
        ({"tag": "style", "label": "plain"}, "not both"),
        ({"label": "plain", "precision": "int8"}, "on the CPU in float32"),
    ],
)
def test_refusals(options, message):
    def score():
        metric = tg.metric("attribute", **{"model": CNN} | options)
        tg.evaluate({"a": TEXTS}, metrics=metric, tags={"style": ["plain", "spotted", "plain"]})

    with pytest.raises(tg.InputError, match=message):
        score()


def test_it_is_a_metric_like_any_other(cli, write, tmp_path):
    rows = [
        {"id": i // 2, "system": row["label"], "hypothesis": row["text"], "ratings": {"z": i % 2}}
        for i, row in enumerate(simulated(40, seed=2))
    ]
    path, run = write("a.jsonl", rows), tmp_path / "a.tg"
    folder = shutil.copytree(CNN, tmp_path / "m")
    assert (
        cli("score", path, "-m", f"attribute:model={folder},label=striped", "-o", run).status == 0
    )
    assert cli("report", run, "-o", tmp_path / "r.html").status == 0
    packed = re.search(r"H4sI[\w+/=]+", (tmp_path / "r.html").read_text(encoding="utf-8"))[0]
    assert b"for striped" in gzip.decompress(base64.b64decode(packed))
    shutil.rmtree(folder)  # a saved run needs no model
    assert tg.load(run).compare().pair("plain", "striped", "attribute").p_value < 0.01
    found = cli("correlate", run, "--rating", "z", "-f", "json").json["correlations"]
    assert found[0]["pearson"] > 0.9


def test_explain_shows_the_ngrams_behind_the_decision(cli, write):
    path = write("a.txt", ["rain on the old ZEBRA barn"])
    shown = cli("explain", path, "-m", f"attribute:model={CNN},label=plain").out
    (against,) = (line for line in shown.splitlines() if line.strip().startswith("against"))
    assert "ZEBRA" in against.split(";")[0]
    assert "predicted striped" in shown
    other = cli("explain", path, "-m", f"attribute:model={VDCNN},label=plain")
    assert "cannot say which words" in other.err
