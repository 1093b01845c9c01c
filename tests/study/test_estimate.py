import json

import numpy as np
import pytest

import textgauge as tg

SIZE = 200
KEPT = np.random.default_rng(1).permutation(SIZE) < 50
REFERENCES = [" ".join(f"w{i:03}x{k}" for k in range(10)) for i in range(SIZE)]


def simulated(name, skill):
    """Outputs with some words wrong, and ratings that count the right ones."""
    rng = np.random.default_rng(list(name.encode()))
    right = rng.random((SIZE, 10)) < skill
    texts = [
        " ".join(word if good else "errors" for word, good in zip(text.split(), own, strict=True))
        for text, own in zip(REFERENCES, right, strict=True)
    ]
    return texts, right.sum(axis=1) + rng.normal(0, 0.5, SIZE)


SYSTEMS = {"weak": simulated("weak", 0.6), "strong": simulated("strong", 0.7)}


def rated(kept=KEPT):
    return {name: np.where(kept, own, None).tolist() for name, (_, own) in SYSTEMS.items()}


@pytest.fixture(scope="module")
def run():
    return tg.evaluate({name: texts for name, (texts, _) in SYSTEMS.items()}, REFERENCES, "rouge1")


def test_narrower_intervals_that_hold_the_truth(run):
    found = tg.estimate(run, {"quality": rated()})
    assert [own.system for own in found.systems] == ["strong", "weak"]
    assert found.warnings == run.warnings
    for name, (_, ratings) in SYSTEMS.items():
        own = found.system(name)
        assert own.interval[0] < ratings.mean() < own.interval[1]
        assert own.plain_mean == pytest.approx(ratings[KEPT].mean())
        assert np.ptp(own.interval) < np.ptp(own.plain_interval) / 2
        assert (own.rated, own.segments, own.worth > 120) == (50, SIZE, True)
    pair = found.pair("weak", "strong")
    assert pair.interval[0] < SYSTEMS["weak"][1].mean() - SYSTEMS["strong"][1].mean()
    assert pair.interval[0] < pair.difference < pair.interval[1] < 0
    assert pair.adjusted_p_value < 0.001
    wider = tg.estimate(run, {"quality": rated()}, generalize=True).system("weak")
    assert np.ptp(wider.interval) > np.ptp(found.system("weak").interval)
    with pytest.raises(tg.InputError, match="only strong, weak"):
        found.system("other")


def test_every_way_in_gives_the_same(run, cli, write, tmp_path):
    expected = json.loads(json.dumps(tg.estimate(run, {"quality": rated()}).to_dict()))
    run.save(tmp_path / "run.tg")
    lines = [f"{s},{i + 1},{own[i]}" for s, own in rated().items() for i in np.flatnonzero(KEPT)]
    sheet = write("ratings.csv", ["system,line,quality", *lines])
    rows = [
        {"id": i, "system": name, "hypothesis": texts[i], "references": [REFERENCES[i]]}
        | ({"ratings": {"quality": own[i]}} if KEPT[i] else {})
        for name, (texts, own) in SYSTEMS.items()
        for i in range(SIZE)
    ]
    records = write("rated.jsonl", rows)
    for arguments in ([tmp_path / "run.tg", "--ratings", sheet], [records, "-m", "rouge1"]):
        found = cli("study", "estimate", *arguments, "-f", "json").json
        assert (found["systems"], found["differences"]) == (
            expected["systems"],
            expected["differences"],
        )
    assert "Differences in quality" in cli("study", "estimate", records).out
    assert "estimate low" in cli("study", "estimate", records, "-f", "csv").out
    assert "no ratings" in cli("study", "estimate", tmp_path / "run.tg").refusal


def test_join_names_the_segment_in_a_batch_of_mechanical_turk(run, cli, write, tmp_path):
    run.save(tmp_path / "run.tg")
    lines = [
        f"h{i},w,Approved,{s},{i + 1},{own[i]}"
        for s, own in rated().items()
        for i in np.flatnonzero(KEPT)
    ]
    header = "HITId,WorkerId,AssignmentStatus,Input.system,Input.place,Answer.quality"
    batch = "--ratings", write("batch.csv", [header, *lines]), "--join", "Input.place"
    found = cli("study", "estimate", tmp_path / "run.tg", *batch, "-f", "json").json
    expected = tg.estimate(run, {"quality": rated()}).to_dict()["systems"]
    assert found["systems"] == json.loads(json.dumps(expected))


def test_outside_scores_with_gaps(run):
    oracle = {name: [None, *own[1:]] for name, (_, own) in SYSTEMS.items()}
    found = tg.estimate(run, {"quality": rated()}, outside={"oracle": oracle})
    assert found.system("weak").mean == pytest.approx(SYSTEMS["weak"][1].mean(), abs=0.03)
    assert "oracle has no score for 2 outputs" in found.warnings[-1]


@pytest.mark.parametrize(
    ("ratings", "warning"),
    [
        (rated(np.arange(SIZE) < 50), "unbroken stretches"),
        (rated(SYSTEMS["weak"][1] > 7), "for weak: the rated segments do not look like a random"),
        (rated(np.arange(SIZE) % 40 == 0), "metrics were not used"),
        (rated(np.arange(SIZE) % 10 == 0), "under 30"),
        (rated(np.arange(SIZE) == 3), "no two ratings differ"),
        (rated(True), "every segment is rated"),
        ({"weak": rated()["weak"]}, "no output of strong is rated"),
    ],
)
def test_warnings(run, ratings, warning):
    found = tg.estimate(run, {"quality": ratings})
    assert any(warning in text for text in found.warnings)
    assert "quality" in repr(found)


def test_ratings_of_whole_systems_are_refused(run):
    with pytest.raises(tg.InputError, match="whole systems"):
        tg.estimate(run, {"quality": {"weak": 3, "strong": 4}})
