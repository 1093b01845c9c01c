"""From a study's database, with checks mixed in, to results and through an export."""

import pytest

import textgauge as tg
from tests.support.simulated_study import WORDS, room_for, study_of


@pytest.mark.parametrize("protocol", ["likert", "pairwise", "best_worst", "esa", "pyramid"])
def test_a_study_and_its_exports_agree(cli, tmp_path, protocol):
    path, checks = tmp_path / "study.toml", {"attention": 0.1, "degraded": 0.1, "repeats": 0.1}
    with room_for(study_of(protocol, 12, checks=checks), path) as room:
        assert "no ratings yet" in cli("study", "results", path).refusal
        for name in room.tokens:
            room.finish(name)
    found = tg.study_results(path)
    assert [(s.system, s.cluster) for s in found.standings()] == list(
        zip(WORDS, (1, 2, 3), strict=True)
    )
    assert found.agreement()["alpha"].value == 1
    assert all(q.checks and q.consistency == 1 and not q.flags for q in found.raters)
    for name in ("all.json", "long.csv"):
        cli("study", "export", path, "-o", tmp_path / name)
        again = tg.study_results(tmp_path / name)
        assert (again.standings(), again.raters) == (found.standings(), found.raters)
    assert "count twice" in cli("study", "results", path, tmp_path / "all.json").refusal
