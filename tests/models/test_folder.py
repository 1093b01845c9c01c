"""The folder of a trained model."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import textgauge as tg
from tests.support.bleurt import simulated
from textgauge.models.adem import AdemModel, Embedded
from textgauge.models.bleurt.layouts import Layout, locate_bleurt
from textgauge.models.bleurt.model import outputs
from textgauge.models.folder import open_model, revision_of
from textgauge.models.folder_writing import check_destination, save_model

FORMAT_1 = Path(__file__).parent / "format-1"


def save(path, value=1.0, card=None, **options):
    arrays = {"weights.safetensors": {"w": (value * np.arange(6.0)).reshape(2, 3).T}}
    return save_model(path, "toy", {"size": 3}, card=card or {}, arrays=arrays, **options)


def edit(folder, **changes):
    file = folder / "model.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


def test_what_is_saved_comes_back(tmp_path):
    card = {"results": [{"r": np.float32(0.5), "p": float("nan")}]}
    save(tmp_path / "new" / "m", card=card, write=lambda to: (to / "words.txt").write_text("a"))
    model = open_model(tmp_path / "new" / "m", "toy")
    assert model.arrays()["w"].tolist() == [[0, 3], [1, 4], [2, 5]]
    assert (model.config, model.card) == ({"size": 3}, {"results": [{"r": 0.5, "p": None}]})
    assert list(model.files) == ["weights.safetensors", "words.txt"]


def test_the_revision_follows_the_model_and_not_its_place_or_card(tmp_path):
    first = save(tmp_path / "a").revision
    assert save(tmp_path / "b", card={"note": "x"}).revision == first
    assert save(tmp_path / "c", 2.0).revision != first


def flip(file):
    content = file.read_bytes()
    file.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))


OUTSIDE = {"../x": "0"}
TOO_LONG = {"w" * 5000: ""}


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "no model folder"),
        (lambda m: (m / "model.json").unlink(), "has no model.json"),
        (lambda m: (m / "model.json").write_bytes(b"\xff{"), "damaged: model.json is not JSON"),
        (lambda m: (m / "model.json").write_text("[]"), "damaged: .* no JSON object"),
        (lambda m: (m / "weights.safetensors").unlink(), "weights.safetensors is missing"),
        (lambda m: flip(m / "weights.safetensors"), "weights.safetensors has changed"),
        (lambda m: edit(m, config={"size": 4}), "model.json has changed"),
        (lambda m: edit(m, files=None), "lacks its kind, config or files"),
        (lambda m: edit(m, version="1"), "damaged"),
        (lambda m: edit(m, version=2), "version 2 .* Upgrade"),
        (
            lambda m: edit(m, files=OUTSIDE, revision=revision_of("toy", {"size": 3}, OUTSIDE)),
            "outside the folder",
        ),
        (
            lambda m: edit(m, files=TOO_LONG, revision=revision_of("toy", {"size": 3}, TOO_LONG)),
            "is missing",
        ),
    ],
)
def test_damage_is_named(tmp_path, damage, message):
    save(tmp_path / "m")
    damage(tmp_path / "m")
    with pytest.raises(tg.InputError, match=message):
        open_model(tmp_path / "m")


def test_another_kind_is_refused(tmp_path):
    with pytest.raises(tg.InputError, match="kind 'toy', not blend"):
        tg.score(["a"], ["a"], tg.metric("blend", model=save(tmp_path / "m").path))


def test_only_a_model_is_overwritten_and_only_when_asked(tmp_path, write):
    folder = tmp_path / "m"
    folder.mkdir()
    first = save(folder).revision
    with pytest.raises(tg.InputError, match="--overwrite"):
        save(folder, 2.0)
    assert open_model(folder).revision == first
    (folder / "model.json").write_text("damaged")
    assert save(folder, 2.0, overwrite=True).revision != first
    assert list(tmp_path.iterdir()) == [folder]
    write("m/notes.txt", "mine")
    write("other/weights.safetensors", "mine")
    for path in (folder, tmp_path / "other", folder / "notes.txt", folder / "notes.txt" / "m"):
        with pytest.raises(tg.InputError, match="Choose another"):
            check_destination(path, overwrite=True)


def test_a_failure_while_writing_keeps_the_old_model(tmp_path):
    def full(_):
        raise OSError(28, "No space left on device")

    first = save(tmp_path / "m").revision
    with pytest.raises(tg.InputError, match="No space left"):
        save(tmp_path / "m", 2.0, overwrite=True, write=full)
    assert open_model(tmp_path / "m").revision == first
    assert list(tmp_path.iterdir()) == [tmp_path / "m"]


def test_a_blend_of_format_1_scores_as_it_did_without_pytorch():
    program = (
        "import sys, textgauge as tg; metric = tg.metric('blend', model=sys.argv[1]);"
        "found = tg.score([sys.argv[2]], [sys.argv[3]], metric);"
        "print(found['blend'].score, 'torch' in sys.modules, 'trained on 1' in found.warnings[0])"
    )
    texts = (
        "river zebra ship door fish lamp road zebra zebra lamp zebra zebra b",
        "river lamp ship door fish lamp road door town lamp barn hill",
    )
    command = [sys.executable, "-c", program, FORMAT_1 / "blend", *texts]
    score, *flags = subprocess.run(command, capture_output=True, check=True).stdout.split()
    assert (float(score), flags) == (pytest.approx(3.4615319), [b"False", b"True"])


def test_a_bleurt_of_format_1_scores_as_it_did():
    pytest.importorskip("torch")
    metric = tg.metric("bleurt", model=FORMAT_1 / "bleurt", device="cpu")
    found = tg.score(["the bad sat", "the cat sat", ""], ["the cat sat"] * 3, metric, threads=1)
    assert found["bleurt"].segments == pytest.approx([55.10098, 55.21725, 50], abs=1e-3)


def test_an_adem_of_format_1_scores_as_it_did():
    context, reference, response = np.eye(8)[:3, None]
    embedded = Embedded(context, reference, response, np.array([False]), [])
    model = AdemModel.read(open_model(FORMAT_1 / "adem", "adem"))
    assert model.scores(embedded) == pytest.approx([2.8906725])


def test_a_pretrained_bleurt_of_format_1_predicts_as_it_did_and_can_be_tuned(tmp_path):
    pytest.importorskip("torch")
    layout = Layout(locate_bleurt(str(start := FORMAT_1 / "bleurt-pretrain")))
    packer = layout.packer(None)
    (found,) = outputs(layout.network(), packer, packer.pack([("the cat sat", "the bad sat")]))
    assert found == pytest.approx([-0.1241, 1.6904, -2.124, 1.8545], abs=1e-3)
    still = {"steps": 1, "learning_rate": 1e-9, "threads": 1}
    tuned = tg.train("bleurt", simulated(30, seed=1), tmp_path / "m", model=start, **still)
    assert tuned.results[0]["pearson"] > 0.8


@pytest.mark.parametrize(
    ("kind", "negative"), [("treernn", 5.9472e-6), ("rntn", 4.8516e-6), ("treelstm", 8.8683e-6)]
)
def test_a_tree_network_of_format_1_labels_as_it_did(kind, negative):
    pytest.importorskip("torch")
    tree = "(2 (2 (2 the) (2 barn)) (2 (2 rain) (2 (2 not) (2 salt))))"
    found = tg.classify(FORMAT_1 / kind, [tree])
    assert found.probabilities[0, 0] == pytest.approx(negative, rel=1e-3)


def test_a_treernn_of_format_1_parses_as_it_did():
    pytest.importorskip("torch")
    (tree,) = tg.parse(FORMAT_1 / "treernn", ["the barn is not bad"]).trees
    assert tree == "(X (X (X the) (X barn)) (X (X is) (X (X not) (X bad))))\n"


def test_a_reval_of_format_1_scores_as_it_did():
    pytest.importorskip("torch")
    metric = tg.metric("reval", model=FORMAT_1 / "reval", parser=FORMAT_1 / "biaffine")
    found = tg.score(["the rain fell on salt"], ["the ferry left on salt"], metric)
    assert found["reval"].score == pytest.approx(2.35993, abs=1e-4)
