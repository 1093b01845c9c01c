import os

import numpy as np
import pytest

import textgauge as tg
from tests.support.generators import TINY_CAUSAL
from textgauge.generation.grid import grid
from textgauge.stats.tradeoffs import jackknife_interval

PROMPTS = [f"p{n}" for n in range(8)]
REFERENCES = ["the quick brown fox jumps over the lazy dog"] * 8
OPTIONS = {"max_new_tokens": 20, "threads": 1}


def test_a_grid_crosses_its_options_and_drops_repeats():
    specs = [
        "top_k:k=5/50,temperature=0.1:0.3:0.2",
        "top_k:temperature=0.30,k=5",
        "beam:k=10:20:10",
    ]
    assert list(grid(specs)) == [
        *(f"top_k:k={k},temperature={t}" for k in (5, 50) for t in (0.1, 0.3)),
        *("beam:k=10", "beam:k=20"),
    ]
    assert len(grid(None)) == 11


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (("-d", "top_p:p=0.5:1.5:0.5"), "option p of top_p cannot be '1.5'"),
        (("-d", "top_p:p=1:0:0.1"), "not a range"),
        (("-d", "top_p:p=0:1:0"), "not a range"),
        (("-d", "top_p:p=0:inf:1"), "not a range"),
        (("-m", "bleu"), "references"),
        (("-m", "bleu,chrf"), "one metric of quality"),
        (("-o", "sweep.gif"), "End the name in .png"),
    ],
)
def test_refusals_come_before_the_model_is_sought(cli, write, flags, said):
    assert said in cli("sweep", "./absent", write("in.txt", PROMPTS), *flags).refusal


def test_its_figures_are_those_of_generate_and_evaluate(cli, write, tmp_path):
    files = write("in.txt", PROMPTS), "-r", write("ref.txt", REFERENCES)
    specs, repetition = "greedy,sample:temperature=0.5/2", "repetition:order=1,tokenize=char"
    flags = "-d", specs, "--repetition", repetition, "--max-new-tokens", 20, "-f", "json"
    plot = tmp_path / "sweep.svg"
    rows = cli("sweep", os.fspath(TINY_CAUSAL), *files, *flags, "-o", plot).json["decoders"]
    systems = {s: tg.generate(TINY_CAUSAL, PROMPTS, s, **OPTIONS).texts for s in grid(specs)}
    run = tg.evaluate(systems, REFERENCES, ["chrf", "distinct", repetition])
    roles = {"quality": "chrf", "diversity": "distinct", "repetition": "repetition"}
    for row in rows:
        own = run[row["decode"]]
        assert [row[role]["score"] for role in roles] == [
            own[name].score for name in roles.values()
        ]
        assert tuple(row["quality"]["interval"]) == own["chrf"].interval
        assert row["diversity"]["interval"][0] <= own["distinct"].score <= 100
        for role, sign in (("diversity", 1), ("repetition", -1)):
            gains = [
                (
                    other["quality"]["score"] - own["chrf"].score,
                    sign * (other[role]["score"] - row[role]["score"]),
                )
                for other in rows
            ]
            assert (role in row["pareto_front"]) != any(min(g) >= 0 < max(g) for g in gains)
        assert row["decode"] in plot.read_text("utf-8")


def test_references_beside_the_inputs_are_used(cli, write):
    rows = ["mr,ref", "name[A],A is", "name[B],B is", "name[A],It is A"]
    flags = "-d", "greedy", "--max-new-tokens", 2, "--diversity", "slot_error", "-f", "json"
    found = cli("sweep", os.fspath(TINY_CAUSAL), write("dev.csv", rows), *flags).json
    assert found["metrics"]["quality"]["name"] == "chrf"
    assert any("With 2 inputs" in warning for warning in found["warnings"])


def test_without_references_quality_is_perplexity_and_one_input_has_no_interval():
    metric = tg.metric("perplexity", model=os.fspath(TINY_CAUSAL))
    found = tg.sweep(
        TINY_CAUSAL, ["a"], "top_k:n=2", metric=metric, diversity="self_bleu", **OPTIONS
    )
    assert found.decoders[0].quality.interval is None
    assert "perplexity ↓" in repr(found)
    assert any("there are no intervals" in warning for warning in found.warnings)
    assert any("first output is used" in warning for warning in found.warnings)


def test_decoders_with_the_same_empty_outputs_share_a_warning():
    systems = {"a": ["", "x"], "b": ["x", "y"], "c": [" ", "z"], "d": ["x", ""]}
    metric = tg.metric("perplexity", model=os.fspath(TINY_CAUSAL))
    said = [text for text in tg.evaluate(systems, None, [metric]).warnings if "is empty" in text]
    groups = ["of a, c is empty in segment 1", "of d is empty in segment 2"] * 2
    assert all(group in text for group, text in zip(groups, said, strict=True))


def test_a_decoder_that_the_model_rules_out_is_refused_before_any_is_run(resuming):
    with pytest.raises(tg.InputError, match="is a causal model"):
        tg.sweep(TINY_CAUSAL, PROMPTS, "greedy,beam:beta=1", references=REFERENCES, **OPTIONS)
    assert not list(resuming.glob("chunks/generate/*"))


def test_the_interval_of_distinct_covers_its_mean():
    rng = np.random.default_rng(0)
    corpora = rng.zipf(1.3, size=(300, 40, 12)) % 2000

    def distinct(texts):
        return len(np.unique(texts)) / texts.size

    mean = np.mean([distinct(texts) for texts in corpora])
    intervals = [jackknife_interval(lambda kept, c=c: distinct(c[kept]), 40, 0) for c in corpora]
    assert 0.91 < np.mean([low <= mean <= high for low, high in intervals]) < 0.99
