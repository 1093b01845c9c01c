"""Fine-tuning on simulated ratings."""

import json
import shutil

import numpy as np
import pytest
from scipy import stats

import textgauge as tg
from tests.support.bleurt import SIZES, released, saved, simulated
from textgauge.training.bleurt import finetuning

QUICK = {"learning_rate": 0.01, "epochs": 6, "frozen_layers": -1, "threads": 1}
STILL = {"learning_rate": 1e-9, "steps": 1, "threads": 1}
NEW = simulated(15, seed=1)


def scored(folder, rows=NEW):
    texts = ([row[key] for row in rows] for key in ("hypothesis", "references"))
    return tg.score(*texts, tg.metric("bleurt", model=folder), threads=1)


def ratings(rows):
    return np.array([row["ratings"]["quality"] for row in rows])


@pytest.fixture(scope="module")
def trained(encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained") / "model"
    return tg.train("bleurt", simulated(40), output=folder, model=encoder, test=NEW, **QUICK)


def test_it_learns_ratings_in_their_own_units(trained):
    found = scored(trained.folder)
    scores = np.array(found["bleurt"].segments)
    assert np.abs(scores - ratings(NEW)).mean() < ratings(NEW).std() / 2
    assert f"revision={trained.revision}" in found["bleurt"].signature
    assert not [text for text in found.warnings if text.startswith("bleurt")]
    (row,) = (r for r in trained.results if (r["split"], r["metric"]) == ("test", "bleurt"))
    assert row["pearson"] == pytest.approx(stats.pearsonr(scores, ratings(NEW))[0], abs=1e-5)
    assert row["pearson"] > 0.85


def test_an_empty_output_gets_at_most_the_lowest_rating(trained):
    # It was only ever taught that "bad" is bad, and an empty output has none.
    found = scored(trained.folder, [NEW[0] | {"hypothesis": text} for text in ("", "\u200b")])
    assert max(found["bleurt"].segments) <= ratings(simulated(40)).min()


def test_the_best_kendall_on_held_out_inputs_is_kept(trained):
    history = trained.card["stages"]["train"]["history"]
    assert trained.results[0]["kendall"] == pytest.approx(max(e["kendall"] for e in history))
    parts = [trained.card["data"][part] for part in ("train", "dev")]
    assert [part["rows"] for part in parts] == [2 * part["inputs"] for part in parts] == [60, 20]


def test_transformers_reads_the_folder_alike(trained):
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(trained.folder)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(trained.folder)
    inputs = tokenizer(NEW[0]["references"][0], NEW[0]["hypothesis"], return_tensors="pt")
    expected = scored(trained.folder)["bleurt"].segments[0]
    assert model(**inputs).logits.item() == pytest.approx(expected, rel=1e-5)


def test_an_earlier_result_is_carried_over_to_another_scale(trained, tmp_path):
    rows, old = simulated(40, seed=2, scale=0.01), simulated(40)[:8]
    again = tg.train("bleurt", rows, output=tmp_path / "m", model=trained.folder, test=old, **STILL)
    before, after = (scored(model.folder)["bleurt"].segments for model in (trained, again))
    assert stats.pearsonr(before, after)[0] > 0.9999
    assert np.mean(after) == pytest.approx(ratings(NEW).mean() / 1000, rel=0.02)
    assert again.card["data"]["start"]["revision"] == trained.revision
    assert any("The test rows overlap with those that" in text for text in again.warnings)
    assert any("was trained on 8 of the 8" in text for text in scored(again.folder, old).warnings)


def test_a_stopped_run_ends_as_a_whole_one_does(cli, rated, encoder, tmp_path, monkeypatch):
    def run(name, *more):
        command = ("train", "bleurt", rated(), "--rating", "quality", "--model", encoder)
        settings = ("--epochs", 2, "--dropout", 0.1, "--checkpoint-seconds", 0, "--threads", 1)
        return cli(*command, *settings, *more, "-o", tmp_path / name, "-f", "json")

    whole, loss = run("whole").json, finetuning._Finetuning.loss

    def failing(self, batch, step):
        if step.number == 5:
            raise MemoryError
        return loss(self, batch, step)

    with monkeypatch.context() as patch:
        patch.setattr(finetuning._Finetuning, "loss", failing)
        assert run("stopped").status == 1
    resumed = run("stopped")
    assert "resuming from the checkpoint at step 5" in resumed.err
    assert resumed.json["revision"] == whole["revision"]
    assert "--overwrite" in run("whole").refusal
    assert run("whole", "--overwrite", "--seed", 1).json["revision"] != whole["revision"]


@pytest.mark.parametrize("family", ["bert", "bleurt"])
def test_a_released_checkpoint_can_be_tuned(tmp_path, family):
    weights = released(start := tmp_path / "bleurt-tiny-128", family, archive=True)
    tuned = tg.train("bleurt", simulated(15), output=tmp_path / "m", model=start, **STILL)
    single = [row for row in NEW if len(row["references"]) == 1]
    before, after = (scored(folder, single)["bleurt"].segments for folder in (start, tuned.folder))
    assert len(weights) > 30
    assert abs(stats.pearsonr(before, after)[0]) > 0.99
    assert tg.metric("bleurt", model=tuned.folder).scorer().packer.limit == 128


@pytest.mark.parametrize("kind", ["roberta", "distilbert", "deberta-v2", "electra", "albert"])
def test_other_encoders_train_above_their_frozen_layers(tmp_path, kind):
    from safetensors.numpy import load_file

    sizes = SIZES | {"hidden_dim": 16, "embedding_size": 16, "pooler_hidden_size": 16}
    saved(start := tmp_path / "start", kind, "AutoModel", **sizes)
    settings = {"model": start, "steps": 2, "frozen_layers": 1, "max_length": 16, "threads": 1}
    tuned = tg.train("bleurt", simulated(15), output=tmp_path / "m", **settings)
    assert any("had over 16 pieces" in text for text in tuned.warnings)
    assert np.ptp(scored(tuned.folder)["bleurt"].segments) > 0
    before, after = (load_file(f / "model.safetensors") for f in (start, tmp_path / "m"))
    after = {key.partition(".")[2]: value for key, value in after.items()}
    moved = [key for key in before if key in after and (before[key] != after[key]).any()]
    assert moved
    assert not [key for key in moved if key.startswith("embeddings.") or ".layer.0." in key]


def test_bad_input_is_refused_before_any_training(cli, rated, encoder, translator, tmp_path):
    def refusal(rows, model, *more):
        given = ("train", "bleurt", rated(rows), "--model", model, "-o", tmp_path / "m")
        return cli(*given, *more).refusal

    rows = simulated(15)
    assert "too few" in refusal(rows[:6], encoder)
    assert "constant" in refusal([row | {"ratings": {"quality": 1}} for row in rows], encoder)
    assert "needs references" in refusal([*rows[2:], rows[0] | {"references": []}], encoder)
    assert "not an encoder" in refusal(rows, translator)
    assert "has 2 layers" in refusal(rows, encoder, "--frozen-layers", 3)
    assert not list(tmp_path.glob("m*"))


def test_a_damaged_folder_gives_no_score(trained, tmp_path):
    folder = shutil.copytree(trained.folder, tmp_path / "copy")
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"hidden_act": "relu"}))
    with pytest.raises(tg.InputError, match=r"damaged: config\.json has changed"):
        scored(folder)
