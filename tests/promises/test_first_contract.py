"""The calls that outside programs were first written against, by their literal names.

Unlike public.txt, nothing rewrites this file.
"""

from pathlib import Path

import pytest

import textgauge as tg

RATED = Path(__file__).with_name("rated.jsonl")
FLAGS = {
    "score": "-r -m --source --tables --key --protocol --lang --segments --format -o --threads "
    "--cluster",
    "compare": "-r -m --format",
    "explain": "-r -m --format",
    "report": "-r -m -o",
    "correlate": "-m --rating --by --format",
    "study plan": "--format",
    "study create": "",
    "study serve": "",
    "study import": "",
    "study export": "",
    "study results": "--rating --format",
    "train blend": "-o --rating --seed",
    "train bleurt": "-o --model --rating --seed",
    "train cnn": "-o --vectors --seed",
    "classify": "--format",
    "parse": "--format",
    "generate": "--decode --max-new-tokens --format",
    "sweep": "--format",
    "rerank": "--format",
    "metrics": "--format",
    "demo": "",
}
METRICS = """
    bleu chrf chrf++ ter wer rouge1 rouge2 rouge3 rouge4 rouge5 rouge6 rouge7 rouge8 rouge9 rougeL
    rougeLsum rougeS rougeSU meteor meteor15 parent cider sari nist distinct self_bleu repetition
    spice spider pyramid slot_error bertscore embedding_average vector_extrema greedy_matching wmd
    moverscore sms yisi meant faithfulness perplexity bleurt adem reval blend attribute
"""


@pytest.mark.parametrize(("command", "flags"), FLAGS.items())
def test_commands(cli, command, flags):
    shown = cli(*command.split(), "--help")
    assert shown.status == 0
    assert set(flags.split()) <= set(shown.out.replace(",", " ").split())


def test_metrics_and_their_directions(cli):
    listed = {row["name"]: row for row in cli("metrics", "--format", "json").json["metrics"]}
    lower = {name for name in METRICS.split() if not listed[name]["higher_is_better"]}
    assert lower == {"slot_error", "ter", "wer", "wmd", "perplexity", "self_bleu", "repetition"}


def test_json(cli):
    scored = cli("score", RATED, "--segments", "--format", "json").json
    assert (scored["format"], type(scored["warnings"])) == (1, list)
    assert [system["name"] for system in scored["systems"]] == ["a", "b"]
    scores = scored["systems"][0]["scores"]
    assert list(scores) == ["bleu", "chrf", "rougeL"]
    assert scores["bleu"].keys() >= {"score", "signature", "segments"}

    rating = ("--rating", "fluency", "--format", "json")
    rows = cli("correlate", RATED, "-m", "chrf", *rating).json["correlations"]
    assert rows[0].keys() >= {"metric", "rating", "pearson", "spearman", "kendall"}
    assert {(row["level"], row["group"]) for row in rows} == {
        (level, None) for level in ("segment", "item", "system")
    }

    results = cli("study", "results", RATED, *rating).json
    assert 0 < results["agreement"]["fluency"]["alpha"] < 1
    means = {own["name"]: own["ratings"]["fluency"]["mean"] for own in results["systems"]}
    assert means == {"a": 4.25, "b": 2.25}


def test_python():
    a, b = ["the night ferry left late", "it rained all day"], ["a boat left", "it rained"]
    nothing = dict.fromkeys(("sources", "tables", "contexts", "units"))
    scores = tg.score(a, [[text] for text in a], metrics=["bleu", "chrf"], threads=1, **nothing)
    assert [scores["bleu"].score, *scores["bleu"].segments] == pytest.approx([100] * 3)
    assert scores["bleu"].signature.startswith("bleu:")
    assert isinstance(scores.warnings, list)

    run = tg.evaluate({"a": a, "b": b}, a, metrics=["bleu"])
    assert run["a"]["bleu"].interval == pytest.approx((100, 100))
    pair = run.compare(samples=10_000, seed=0).pair("a", "b", "bleu")
    assert 0 < pair.p_value <= pair.adjusted_p_value <= 1

    assert tg.metric("chrf").pairwise(a[:1], a)[0, 0] == pytest.approx(100)
    assert issubclass(tg.InputError, ValueError)
