import os

import numpy as np
import pytest

import textgauge as tg
from tests.support.shared import oracle
from tests.support.tiny_models import LANGUAGE_WITHOUT_Z
from textgauge.stats import huse as classifier

NAMES = ("huse", "huse_q", "huse_d")


def figures(found):
    return [found[name] if isinstance(found, dict) else getattr(found, name) for name in NAMES]


def simulated(count=30):
    rng = np.random.default_rng(0)
    return [
        {
            "id": f"s{i}",
            "system": system,
            "hypothesis": " ".join(rng.choice(["a", "be", "fizz"][: 3 - k], rng.integers(2, 7))),
            "logprob": round(float(rng.normal(4 * k - 20, 3)), 3),
            "ratings": {"typicality": rng.integers(2 - k, 7, 5).tolist()},
        }
        for i in range(count)
        for k, system in enumerate(["human", "lm"])
    ]


def expected(rows):
    return figures(
        tg.huse(
            typicality=[np.mean(row["ratings"]["typicality"]) for row in rows],
            logprobs=[row["logprob"] for row in rows],
            lengths=[len(row["hypothesis"].split()) for row in rows],
            by_model=[row["system"] != "human" for row in rows],
        )
    )


@pytest.fixture
def saved(write):
    return lambda rows, name="rated.jsonl": write(name, rows)


@pytest.mark.parametrize("case", oracle("huse.jsonl"))
def test_equals_the_authors_program(case, cli, write):
    columns = [case[name] for name in ("human_judgment", "total_log_prob", "length", "label")]
    wanted = pytest.approx(figures(case["expected"]), abs=1e-12)
    given = dict(zip(("typicality", "logprobs", "lengths", "by_model"), columns, strict=True))
    assert figures(tg.huse(**given)) == wanted
    rows = [
        f"{i},{rating},{logprob},{length},{'model' if label else 'human'}"
        for i, (rating, logprob, length, label) in enumerate(zip(*columns, strict=True))
    ]
    path = write("flat.csv", ["id,typicality,logprob,length,system", *rows])
    assert figures(cli("study", "huse", path, "-f", "json").json) == wanted


def test_summarization(data, cli):
    folder = data / "huse-summarization"
    authors = "summary_clean.csv", "--field", "system=Label", "--human", "False"
    for name, *flags in (["judgements.jsonl"], authors):
        found = cli("study", "huse", folder / name, *flags, "-f", "json").json
        assert (figures(found), found["texts"]) == (pytest.approx([0.53, 0.58, 0.95]), 100)


def test_equals_a_plain_loop_in_any_block_size(monkeypatch):
    rng = np.random.default_rng(1)
    features, by_model = rng.integers(0, 5, (60, 2)) * 1.0, np.arange(60) % 2 == 1
    scaled, wrong = features / [column.copy().std() for column in features.T], 0
    for i in range(60):
        others = [(((scaled[i] - scaled[j]) ** 2).sum(), by_model[j]) for j in range(60) if j != i]
        votes = [label for distance, label in others if distance <= sorted(others)[15][0]]
        wrong += (np.mean(votes) > 0.5) != by_model[i]
    monkeypatch.setattr(classifier, "_BLOCK", 420)
    assert classifier.twice_the_error(features, by_model) == pytest.approx(wrong / 30)


def test_logprobs_from_a_file_in_another_order(cli, saved, write):
    rows = simulated()
    lines = [f"{row['system']},{row['id']},{row['logprob']}" for row in reversed(rows)]
    logprobs = write("lp.csv", ["system,id,log_prob", *lines])
    rated = saved([row | {"logprob": -1} for row in rows])
    found = cli("study", "huse", rated, "--logprobs", logprobs, "-f", "json").json
    assert figures(found) == expected(rows)
    twice = write("twice.csv", ["system,id,logprob", *lines, "lm,s1,-99"])
    assert "two log-prob" in cli("study", "huse", rated, "--logprobs", twice).refusal
    half = write("half.csv", ["system,id,logprob", *lines[::2]])
    assert "People's texts need one" in cli("study", "huse", rated, "--logprobs", half).refusal


def test_logprobs_from_a_model(cli, saved):
    rows, model = simulated(12), os.fspath(LANGUAGE_WITHOUT_Z)
    path = saved([row | {"source": "say"} for row in rows])
    found = cli("study", "huse", path, "--model", model, "--given", "source", "-f", "json").json
    reader = tg.metric("perplexity", model=model, given="source")
    for row in rows:
        scores = tg.score([row["hypothesis"]], None, reader, sources=["say"])
        row["logprob"] = scores["perplexity"].details["log_likelihood"]
    assert figures(found) == expected(rows)
    assert "given=source" in found["signature"]
    assert "without its source" in cli("study", "huse", path, "--model", model).err


def test_unequal_sides_lose_the_unpaired_texts(cli, saved):
    rows = simulated()
    found = cli("study", "huse", saved(rows[:-1]), "-f", "json").json
    assert figures(found) == expected(rows[:-2])
    assert any("1 of the 30 of human" in text for text in found["warnings"])


def test_plot(cli, saved, tmp_path):
    path = saved(simulated())
    assert cli("study", "huse", path, "--plot", tmp_path / "huse.svg").status == 0
    assert f"HUSE {expected(simulated())[0]:.2f}" in (tmp_path / "huse.svg").read_text()
    assert ".png" in cli("study", "huse", path, "--plot", tmp_path / "huse.gif").refusal


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows[:16], "at least 9"),
        (lambda rows: rows[1::2], "--human"),
        (lambda rows: rows[::2], "alone"),
        (lambda rows: [*rows, rows[1] | {"system": "other"}], "--system"),
        (lambda rows: [row | {"logprob": 3} for row in rows], "none is above 0"),
        (lambda rows: [row | {"logprob": "much"} for row in rows], "not a finite number"),
        (lambda rows: [row | {"ratings": {"typicality": 4}} for row in rows], "same typicality"),
        (lambda rows: [{k: row[k] for k in row if k != "logprob"} for row in rows], "--logprobs"),
        (lambda rows: [{k: row[k] for k in row if k != "hypothesis"} for row in rows], "length"),
    ],
)
def test_refusals(change, message, cli, saved):
    assert message in cli("study", "huse", saved(change(simulated()))).refusal


@pytest.mark.parametrize(
    "fault",
    [{"by_model": [1] * 20}, {"lengths": [0] * 20}, {"logprobs": [-1]}, {"typicality": "a"}],
)
def test_python_refuses(fault):
    good = {"typicality": range(20), "logprobs": range(-20, 0), "lengths": [3] * 20}
    with pytest.raises(tg.InputError):
        tg.huse(**good | {"by_model": [0, 1] * 10} | fault)
