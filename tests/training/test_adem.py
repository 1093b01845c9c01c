"""Training ADEM, and scoring with it."""

import os
import shutil
from collections import Counter

import numpy as np
import pytest

import textgauge as tg
from tests.support.rated import ADEM, simulated
from tests.support.tiny_models import LANGUAGE_WITHOUT_Z, UNDECIDED_JUDGE
from textgauge.models.adem import Embedded
from textgauge.models.folder import open_model
from textgauge.training.adem import AdemSettings, _Adem, balanced, starting_model
from textgauge.training.rated.rows import Row, Rows

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

NEW = simulated(12, seed=1)
QUICK = {"model": UNDECIDED_JUDGE, "dimensions": 4, "epochs": 1, "threads": 1}


def test_scores_follow_the_formula_on_transformers_own_vectors():
    tokenizer = transformers.AutoTokenizer.from_pretrained(os.fspath(UNDECIDED_JUDGE))
    network = transformers.AutoModel.from_pretrained(os.fspath(UNDECIDED_JUDGE))
    folder = open_model(ADEM)
    saved, config = folder.arrays(), folder.config

    def vector(text):
        states = network(torch.tensor([tokenizer(text)["input_ids"]])).last_hidden_state
        mean = states[0].mean(dim=0).detach().numpy()
        return (mean / np.linalg.norm(mean) - saved["centre"]) @ saved["projection"]

    reply, references = vector("wool and salt"), ["salt and wool", "a red door"]
    raw = vector("what is it ?") @ saved["context"] @ reply
    raw += np.mean([vector(text) @ saved["reference"] @ reply for text in references])
    found = tg.score(
        ["wool and salt", ""],
        [references] * 2,
        tg.metric("adem", model=ADEM),
        contexts=[["not read", "what is it ?"]] * 2,
    )
    expected = [config["offset"] + config["scale"] * raw, config["lowest"]]
    assert found["adem"].segments == pytest.approx(expected, abs=1e-4)


def test_the_start_and_the_loss_are_the_papers():
    random = np.random.default_rng(0)
    c, r, h = random.normal(size=(3, 30, 6))
    y = np.r_[1, 5, random.uniform(1, 5, 28)]
    tokens = [[("", type("Tokens", (), {"count": 1}))]] * 30
    embedded = Embedded(c, r, h, np.zeros(30, dtype=bool), tokens)
    start = starting_model(embedded, y, ("context", "reference"), 3)

    stacked = np.vstack([c, r, h])
    axes = np.linalg.svd(stacked - stacked.mean(axis=0))[2][:3].T
    c, r, h = ((own - stacked.mean(axis=0)) @ axes for own in (c, r, h))
    raw = ((c + r) * h).sum(axis=1)
    scores = 3 + 4 * (raw - raw.mean()) / np.ptp(raw)
    assert start.scores(embedded) == pytest.approx(scores)

    for unit in (1, 25):  # the scale of the ratings makes no difference
        rows = Rows(Row(None, "", 0, rating) for rating in unit * y)
        start = starting_model(embedded, unit * y, ("context", "reference"), 3)
        vectors, parts = (dict.fromkeys(["train", "dev"], own) for own in (embedded, rows))
        task = _Adem(start, vectors, parts, AdemSettings())
        task.device = "cpu"
        task.network = task.build()
        expected = np.mean((scores - y) ** 2) + 0.075 * 2 * np.sqrt(3)
        assert task.loss(np.arange(30), None).item() == pytest.approx(expected, rel=1e-5)


def test_sampling_balances_the_grades_within_each_band_of_lengths():
    random = np.random.default_rng(0)
    lengths = random.integers(60, size=300)
    grades = np.minimum(4, random.poisson(lengths / 20))
    chosen = balanced(lengths, grades, random)
    assert set(chosen) == set(range(300))
    for band in range(3):
        counts = Counter(grades[chosen][lengths[chosen] // 20 == band])
        assert len(set(counts.values())) == 1 < len(counts)


def test_training_lowers_the_held_out_error():
    dev, untrained, test, _ = ADEM.trained.results
    assert (dev["split"], dev["rows"], test["split"], test["rows"]) == ("dev", 27, "test", 27)
    assert dev["rmse"] < untrained["rmse"]


def test_the_command_reports_what_correlate_finds(cli, write, tmp_path):
    train, test = write("a.jsonl", simulated()), write("b.jsonl", NEW)
    flags = ["--model", os.fspath(UNDECIDED_JUDGE), "--epochs", 1, "--no-balance", "-f", "json"]
    trained = cli("train", "adem", train, "--test", test, "-o", tmp_path / "m", *flags).json
    assert trained["settings"]["balance"] is False
    assert any("dimensions" in warning for warning in trained["warnings"])
    run = tmp_path / "run.tg"
    assert cli("score", test, "-m", f"adem:model={tmp_path / 'm'}", "-o", run).err == ""
    assert "plain word matches" in cli("explain", run).err
    shutil.rmtree(tmp_path / "m")
    found = cli("correlate", run, "--samples", 100, "-f", "json").json["correlations"][0]
    assert found["pearson"] == pytest.approx(trained["results"][2]["pearson"], abs=1e-4)


@pytest.mark.parametrize(("terms", "other"), [("context", "references"), ("reference", "context")])
def test_one_term_needs_one_input(tmp_path, terms, other):
    records = [{k: v for k, v in record.items() if k != other} for record in simulated(20)]
    with pytest.raises(tg.InputError, match=f"adem needs {other} .* 60 rows"):
        tg.train("adem", records, tmp_path / "m", **QUICK)
    tg.train("adem", records, tmp_path / "m", terms=terms, **QUICK)
    metric = tg.metric("adem", model=tmp_path / "m")
    found = tg.score(["rain"], metrics=metric, **{f"{terms}s": [["wool"]]})["adem"]
    assert [name for name, value in found.details.items() if value] == [f"{terms}_term"]


def test_the_encoder_may_move_but_not_change(tmp_path):
    def score(**options):
        metric = tg.metric("adem", model=ADEM, **options)
        return tg.score(["rain"], ["hill"], metric, contexts=["sand"])["adem"].score

    assert score(encoder=shutil.copytree(UNDECIDED_JUDGE, tmp_path / "moved")) == score()
    for other in (LANGUAGE_WITHOUT_Z, tmp_path / "absent"):
        with pytest.raises(tg.InputError, match="was trained on the encoder"):
            score(encoder=other)


def test_a_segment_without_a_context_is_refused():
    with pytest.raises(tg.InputError, match="none for segment 2"):
        tg.score(["a", "b"], ["a", "b"], tg.metric("adem", model=ADEM), contexts=[["x"], []])
