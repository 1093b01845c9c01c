"""From `study create`, by way of simulated raters, to a plan, an estimate and HUSE."""

import numpy as np
import pytest

import textgauge as tg
from tests.support.simulated_study import room_for
from textgauge.study.design.file import load_study

SIZE = 120
_RNG = np.random.default_rng(0)
#: Each output's right words, of which a simulated rater counts up to four.
RIGHT = {"a": _RNG.integers(1, 5, SIZE), "b": _RNG.integers(0, 4, SIZE)}


def text(line, right):
    return " ".join(f"good{line}x{k}" if k < right else "wrong" for k in range(4))


@pytest.fixture
def files(write):
    outputs = [write(f"{s}.txt", list(map(text, range(SIZE), own))) for s, own in RIGHT.items()]
    return [*outputs, "-r", write("ref.txt", [text(line, 4) for line in range(SIZE)])]


@pytest.fixture
def rated(cli, files, tmp_path):
    def conduct(protocol):
        path = tmp_path / "study.toml"
        flags = "--items", 30, "-k", 2, "--no-checks", "--protocol", protocol
        assert cli("study", "create", *files, "-o", path, *flags).status == 0
        with room_for(load_study(path), path) as room:
            for name in room.tokens:
                while "done" not in (page := room.view(name)):
                    counts = [own.count("good") for own in page["texts"]]
                    ranks = [1 + (own < max(counts)) for own in counts]
                    reply = {"ranks": ranks} if len(counts) > 1 else {"value": 1 + counts[0]}
                    room.answer(name, page, reply)
        return path

    return conduct


def test_scales(cli, files, rated, write):
    study = rated("likert")
    found = cli("study", "estimate", *files, "-m", "rouge1", "--ratings", study, "-f", "json").json
    for system in found["systems"]:
        own = system["ratings"]["quality"]
        assert own["mean"] == pytest.approx(1 + RIGHT[system["name"]].mean(), abs=0.01)
        assert (own["rated"], own["segments"]) == (30, SIZE)
    assert not any("random" in warning for warning in found["warnings"])
    assert "--ratings" in cli("study", "estimate", study).refusal
    longer = [write(f"more/{f.name}", f.read_text() + "x\n") if f != "-r" else f for f in files]
    assert "from 120 segments, but 121" in cli("study", "estimate", *longer, "--ratings", study).err
    spread = tg.plan_study(study, difference=0.5).variance
    assert (spread.items, spread.noise) == (pytest.approx(2.5, abs=1), pytest.approx(0))


def test_preferences(cli, files, rated):
    study = rated("pairwise")
    assert "preference" in cli("study", "estimate", *files, "--ratings", study).refusal
    designs = tg.plan_study(study, win_rate=0.6).designs
    assert len({design.least_items for design in designs}) == 1  # the raters never disagree


def test_typicality(cli, rated, write):
    study = rated("typicality")
    rows = [
        {"id": line + 1, "system": system, "logprob": -10 * (system == "human") - line / SIZE - 1}
        for line in range(SIZE)
        for system in ("human", "b")
    ]
    path = write("logprobs.jsonl", rows)
    found = cli("study", "huse", study, "--system", "b", "--logprobs", path, "-f", "json").json
    assert (found["huse"], found["texts"]) == (0, 30)
