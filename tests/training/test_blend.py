"""Training a blend, and scoring with it."""

import json
import os
import shutil

import numpy as np
import pytest

import textgauge as tg
from tests.support.rated import ADEM, BLEND, simulated
from textgauge.training import ridge
from textgauge.training.gains import gains
from textgauge.training.rated.rows import Row, Rows

NEW = simulated(12, seed=1)


def columns(records):
    return [r["hypothesis"] for r in records], [r["references"] for r in records]


def test_it_is_ridge_regression_on_the_metrics_own_figures(tmp_path):
    def figures(records):
        found = [tg.score([h], [r], "chrf,ter") for h, r in zip(*columns(records), strict=True)]
        details = [own["chrf"].details for own in found]
        return np.array(
            [
                [own["chrf"].score, more["precision"], more["recall"], own["ter"].score]
                for own, more in zip(found, details, strict=True)
            ]
        )

    records = simulated(10)
    tg.train("blend", records, tmp_path / "m", metrics=["chrf", "ter"], penalty=0.1)
    x, y = figures(records), np.array([r["ratings"]["quality"] for r in records])
    z = (x - x.mean(axis=0)) / x.std(axis=0)
    padded = np.vstack([z, np.sqrt(0.1 * len(y)) * np.eye(4)])
    weights = np.linalg.lstsq(padded, np.r_[y - y.mean(), np.zeros(4)], rcond=None)[0]
    expected = y.mean() + (figures(NEW) - x.mean(axis=0)) / x.std(axis=0) @ weights
    found = tg.score(*columns(NEW), tg.metric("blend", model=tmp_path / "m"))["blend"]
    assert found.segments == pytest.approx(expected)
    assert found.score == pytest.approx(sum(found.details.values()))


def test_an_empty_output_gets_at_most_the_lowest_rating(tmp_path):
    # These raters like short outputs, so the weights alone would put an empty one first.
    records = [r | {"ratings": {"brevity": -len(r["hypothesis"])}} for r in simulated(10)]
    test = [r | {"ratings": {"brevity": -i}} for i, r in enumerate(NEW[:6])]
    test[0] |= {"hypothesis": " "}
    trained = tg.train("blend", records, tmp_path / "m", metrics="chrf", test=test)
    found = tg.score(*columns(test), tg.metric("blend", model=trained.folder))["blend"]
    assert found.segments[0] == min(r["ratings"]["brevity"] for r in records)
    assert found.score == pytest.approx(sum(found.details.values()))
    expected = np.corrcoef(found.segments, -np.arange(6))[0, 1]
    assert trained.results[2]["pearson"] == pytest.approx(expected)


def test_cross_validation_never_sees_the_input_that_it_scores():
    # Each figure marks one input, so a leak would give the ratings away.
    groups = np.arange(30).repeat(3)
    ratings = np.random.default_rng(0).normal(size=30)[groups]
    figures = np.eye(30)[groups]
    leaky, clean = (
        ridge.cross_validated(figures, ratings, own, 5, 0, None) for own in (np.arange(90), groups)
    )
    assert np.corrcoef(leaky, ratings)[0, 1] > 0.9
    assert np.ptp(clean) == 0


def test_a_blend_of_one_figure_agrees_as_well_as_that_figure():
    x, noise = np.random.default_rng(0).normal(size=(2, 24))
    scores = ridge.cross_validated(x[:, None], x + noise, np.arange(24), 3, 0, None)
    assert np.corrcoef(scores, x)[0, 1] == pytest.approx(1)
    tied = ridge.cross_validated(x.round()[:, None], x + noise, np.arange(24), 3, 0, None)
    assert len(set(tied)) == len(set(x.round()))


def test_the_test_of_a_gain_keeps_its_level_when_rows_repeat(monkeypatch):
    monkeypatch.setattr("textgauge.training.gains._ROUNDS", 200)
    random, groups, p_values = np.random.default_rng(0), np.arange(40).repeat(4), []
    for _ in range(60):
        y, a, b = random.normal(size=(3, 40))[:, groups]
        rows = Rows(Row(None, "", 0, *own) for own in zip(y, groups, strict=True))
        p_values.append(gains(rows, {"a": y + a, "b": y + b}, 0)[1]["p_value"])
    assert sum(p < 0.05 for p in p_values) <= 7  # by rows, it would be about 20
    _, weak, flat = gains(rows, {"a": y + a / 9, "flat": 0 * y, "b": y + 2 * b}, 0)
    assert weak["p_value"] < 0.05 < weak["low"] < weak["gain"] < weak["high"]
    assert "p_value" not in flat


def test_the_command_reports_what_correlate_finds(cli, write, tmp_path):
    train, test = write("a.jsonl", simulated()), write("b.jsonl", NEW)
    command = ["train", "blend", train, "-m", "cider,ter", "--test", test, "-o", tmp_path / "m"]
    trained = cli(*command, "--format", "json").json
    spec = f"blend:model={tmp_path / 'm'},cider,ter"
    for path, split in ((test, "test"), (train, "cross-validation")):
        found = cli("correlate", path, "-m", spec, "--samples", 100, "-f", "json").json
        theirs = {
            c["metric"]: c["pearson"] for c in found["correlations"] if c["level"] == "segment"
        }
        ours = {
            row["metric"]: row["pearson"] for row in trained["results"] if row["split"] == split
        }
        assert (ours["cider"], ours["ter"]) == pytest.approx((theirs["cider"], abs(theirs["ter"])))
        assert (ours["blend"] == pytest.approx(theirs["blend"])) == (split == "test")
        overlaps = [text for text in found["warnings"] if "trained on 120 of the 120" in text]
        assert len(overlaps) == (split != "test")
    assert "--overwrite" in cli(*command).refusal
    shown = cli(*command, "--overwrite").out
    assert "the best single metric is ter" in shown
    assert trained["revision"] in shown


def test_the_other_commands_and_a_run_that_outlives_its_model(cli, write, tmp_path):
    folder, run = shutil.copytree(BLEND, tmp_path / "m"), tmp_path / "run.tg"
    scored = cli("score", write("a.jsonl", NEW), "-m", f"blend:model={folder}", "-o", run)
    assert f"revision={BLEND.trained.revision}" in scored.out
    shown = cli("explain", run, "--segment", 1).out
    assert "from rouge1" in shown
    assert "marks are those of rouge1" in shown
    assert cli("report", run, "-o", tmp_path / "report.html").status == 0
    before = cli("compare", run, "-f", "json").json
    shutil.rmtree(folder)
    assert cli("compare", run, "-f", "json").json == before


def test_a_retrained_model_does_not_answer_to_the_old_signature(tmp_path):
    tg.train("blend", simulated(10), tmp_path / "m", metrics="chrf")
    signature = tg.score(*columns(NEW), f"blend:model={tmp_path / 'm'}")["blend"].signature
    tg.train("blend", simulated(11), tmp_path / "m", metrics="chrf", overwrite=True)
    with pytest.raises(tg.InputError, match="revision"):
        tg.score(*columns(NEW), signature)


def test_a_trained_metric_within_a_blend(tmp_path):
    inner = shutil.copytree(ADEM, tmp_path / "adem")
    metrics = [tg.metric("adem", model=inner), "distinct"]
    trained = tg.train("blend", simulated(10), tmp_path / "m", metrics=metrics, threads=1)
    assert any("adem: the model" in warning for warning in trained.warnings)
    blend = tg.metric("blend", model=tmp_path / "m")
    with pytest.raises(tg.InputError, match="needs contexts"):
        tg.score(*columns(NEW), blend)
    contexts = [r["context"] for r in NEW]
    assert np.ptp(tg.score(*columns(NEW), blend, contexts=contexts)["blend"].segments) > 0
    with pytest.raises(tg.InputError, match="which the blend would replace"):
        tg.train("blend", NEW, inner, metrics=metrics, overwrite=True)
    shutil.rmtree(inner)
    with pytest.raises(tg.InputError, match=r"within the blend .* no model folder"):
        tg.score(*columns(NEW), blend, contexts=contexts)


def test_a_wild_figure_is_held_and_the_parts_own_warnings_get_through():
    blend, references = tg.metric("blend", model=BLEND), ["ship rain", "red door"]
    long, longer = (tg.score(["zebra " * n, "door"], references, blend) for n in (50, 500))
    assert long["blend"].score == longer["blend"].score
    assert any("ter is over 5 standard deviations" in text for text in long.warnings)
    unspaced = ["渡轮在天亮前载着羊毛和盐离开了港口", "两个孩子在沙滩上堆了一座很高的塔"]
    own = set(tg.score(unspaced, unspaced, "ter,cider").warnings)
    found = tg.score(unspaced, unspaced, blend).warnings
    assert own
    assert own <= {text.removeprefix("Within blend: ") for text in found}


def test_an_undefined_figure_takes_its_mean():
    figures = np.array([[1, 7], [2, 7], [3, 7], [np.nan, 7], [np.inf, 7]])
    (model,) = ridge.ridge(figures, np.array([1.0, 2, 3, 2, 5]), [0.01])
    scores = model.scores(figures)
    assert (scores[3], model.weights[1]) == (scores[1], 0)
    assert np.isfinite(scores).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"kind": "blnd"}, "Did you mean 'blend'"),
        ({"penalti": 1}, "Did you mean 'penalty'"),
        ({"folds": 1}, "folds .* cannot be 1"),
        ({"data": [1, 2]}, "Give a path"),
        ({"output": None}, "output is None"),
        ({"rating": ["a", "b"]}, "one name"),
        ({"metrics": [tg.metric("bleu", tokenize=str.split)]}, "Python object"),
        ({"metrics": "parent"}, "needs tables"),
        ({"metrics": "adem"}, "textgauge train adem"),
        ({"data": [r | {"hypothesis": "zebra"} for r in NEW]}, "Every metric is constant"),
    ],
)
def test_refusals_leave_nothing(tmp_path, arguments, message):
    usual = {"kind": "blend", "data": NEW, "output": tmp_path / "m", "metrics": "rouge1"}
    with pytest.raises(tg.InputError, match=message):
        tg.train(**usual | arguments)
    assert list(tmp_path.iterdir()) == []


def test_flags_are_checked_before_the_data_is_read(cli, write):
    taken = write("taken/notes.txt", "mine").parent
    assert "notes.txt" in cli("train", "blend", "absent.jsonl", "-o", taken).refusal
    assert "--folds cannot be '1'" in cli("train", "blend", "x", "-o", "y", "--folds", 1).refusal


def test_a_data_frame_gives_the_same_model_and_a_card(tmp_path):
    frame = pytest.importorskip("pandas").DataFrame(simulated(60))
    trained = tg.train("blend", frame, tmp_path / "m", metrics="rouge1,ter,cider", penalty=1)
    assert trained.revision == BLEND.trained.revision
    card = json.loads((tmp_path / "m" / "card.json").read_text())
    assert (card["data"]["train"]["rows"], card["settings"]["penalty"]) == (180, 1)
    assert os.fspath(tmp_path) not in json.dumps(card)


def test_in_reranking_a_part_that_reads_the_source_still_reads_it(tmp_path, write):
    rng, (texts, references) = np.random.default_rng(0), columns(NEW)
    records = [r | {"source": r["references"][0]} for r in simulated(10)]
    words = sorted({word for r in records for word in r["source"].split()})
    vectors = write("vectors.txt", [" ".join([w, *map(str, rng.normal(size=4))]) for w in words])
    parts = ["chrf", f"yisi:variant=2,idf=false,vectors={vectors}"]
    trained = tg.train("blend", records, tmp_path / "m", metrics=parts, penalty=1)
    blend, sources = tg.metric("blend", model=trained.folder), texts[::-1]
    systems, judges = {"a": texts, "b": sources}, [own[:1] for own in references]
    found = tg.rerank(systems, blend, pseudo_references=judges, sources=sources)
    run = tg.evaluate(systems, judges, blend, sources=sources)
    expected = [run[name]["blend"].segments for name in systems]
    assert np.transpose(found.utilities) == pytest.approx(np.array(expected))


def test_a_blend_with_self_bleu_cannot_score_one_output_alone(tmp_path):
    trained = tg.train("blend", simulated(10), tmp_path / "m", metrics="chrf,self_bleu", penalty=1)
    reward = tg.reward(tg.metric("blend", model=trained.folder), ["a b", "c d"])
    with pytest.raises(tg.InputError, match="self_bleu scores an output against"):
        reward(["a"], ["a b"])
