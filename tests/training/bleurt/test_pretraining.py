"""Pre-training on simulated signals."""

import json

import numpy as np
import pytest

import textgauge as tg
from tests.support.bleurt import simulated
from textgauge.training.bleurt import pretraining


@pytest.fixture
def signals(write):
    """Only a third of the pairs have the likelihood."""
    rows = []
    for i, row in enumerate(simulated(100)):
        good = row["ratings"]["quality"] / 10 - 5
        own = {"bleu": [100 * good], "rouge": [good, 1 - good, 7], "backtranslation": [1, 0]}
        own["entailment"] = [good, 0, 1 - good]
        own |= {} if i % 3 else {"likelihood_german_reference": [-3 * good]}
        pair = {"reference": row["references"][0], "hypothesis": row["hypothesis"]}
        rows.append(json.dumps(pair | {"signals": own}))
    return write("signals.jsonl", rows)


def test_it_gives_no_scores_but_a_head_start(cli, signals, encoder, tmp_path):
    settings = ("--learning-rate", 0.01, "--epochs", 3, "--frozen-layers", -1, "--threads", 1)
    command = ("train", "bleurt-pretrain", signals, "--model", encoder, *settings, "-f", "json")
    found = cli(*command, "--weights", "likelihood=0.5,rouge=0", "-o", tmp_path / "pre").json
    results = {row["signal"]: row for row in found["results"]}
    weights = {name: row["weight"] for name, row in results.items()}
    assert weights == {"bleu": 1, "entailment": 1, "likelihood_german_reference": 0.5}
    assert results["bleu"]["pearson"] > 0.8
    assert "backtranslation is the same in all" in found["warnings"][0]

    def kept(start):
        still = {"steps": 1, "learning_rate": 1e-9, "overwrite": True, "threads": 1}
        rows = simulated(30, seed=1)
        return tg.train("bleurt", rows, output=tmp_path / "m", model=start, **still)

    assert kept(tmp_path / "pre").results[0]["pearson"] > 0.85 > kept(encoder).results[0]["pearson"]
    # One signal of one number has the shape of a head for ratings.
    alone = "likelihood=0,rouge=0,entailment=0"
    assert cli(*command, "--weights", alone, "--steps", 2, "-o", tmp_path / "one").status == 0
    for name in ("pre", "one"):
        with pytest.raises(tg.InputError, match="no head that was trained on ratings"):
            tg.score(["a"], ["a"], tg.metric("bleurt", model=tmp_path / name))


def test_the_loss_is_the_weighted_sum_of_the_definition():
    import torch

    task = object.__new__(pretraining._Pretraining)
    task.targets = [
        pretraining._Target("rouge", 2, slice(0, 3), np.array([[1.0, 2, 3], [np.nan] * 3])),
        pretraining._Target("backtranslation", 0.5, slice(3, 5), np.array([[1.0, 0], [0, 1]])),
    ]
    predicted = torch.tensor([[0, 0, 0, 0, np.log(3)], [9, 9, 9, 0, np.log(3)]])
    first, second = 2 * (1 + 4 + 9) / 3 + 0.5 * np.log(4), 0.5 * np.log(4 / 3)
    assert task._total(predicted, np.arange(2)).item() == pytest.approx((first + second) / 2)


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ("blue=1", "Did you mean 'bleu'"),
        ("bleu=-1", "The weight of bleu"),
        ("bleu", "The weight of bleu"),
        ("bleu=0,rouge=0,entailment=0,likelihood=0", "No weighted signal varies"),
    ],
)
def test_bad_weights_are_refused(cli, signals, tmp_path, weights, message):
    command = ("train", "bleurt-pretrain", signals, "-o", tmp_path / "m")
    assert message in cli(*command, "--weights", weights).refusal


def test_pairs_that_cannot_teach_are_refused(cli, write, tmp_path):
    pair = {"reference": "a", "hypothesis": "b"}
    for more, message in (({}, "no signals"), ({"signals": {"bleu": [1]}}, "from 1 text")):
        path = write("pairs.jsonl", [json.dumps(pair | more)] * 30)
        assert message in cli("train", "bleurt-pretrain", path, "-o", tmp_path / "m").refusal
