"""Published figures, through the command."""

import pytest


@pytest.fixture
def analysed(cli, data):
    return lambda path, *flags: cli("study", "results", data / path, *flags, "-f", "json").json


def means(found, rating):
    return {system["name"]: system["ratings"][rating]["mean"] for system in found["systems"]}


def test_summeval_alpha(analysed):
    found = analysed("summeval/rated.jsonl.gz", "--rating", "coherence")
    assert found["agreement"]["coherence"]["alpha"] == pytest.approx(0.559128, abs=5e-7)


def test_mqm_means_equal_the_released_segment_scores(analysed, data):
    released = {}
    lines = (data / "mqm-ted-zh-en/mqm_ted_zhen.avg_seg_scores.tsv").read_text().splitlines()
    for system, score, _ in map(str.split, lines[1:]):
        if score != "None":
            released.setdefault(system.replace("ref-A", "ref").replace("ref-B", "refB"), []).append(
                float(score)
            )
    found = means(analysed("mqm-ted-zh-en/mqm_ted_zhen.tsv.gz"), "mqm")
    assert len(found) == 15
    assert found == pytest.approx({k: sum(v) / len(v) for k, v in released.items()}, abs=1e-6)


def test_pyramid_scores_from_presence_labels(analysed):
    found = analysed("realsumm/rated.jsonl.gz")
    assert means(found, "pyramid") == pytest.approx(means(found, "litepyramid_recall"))
    assert means(found, "pyramid")["abs_bart_out"] == pytest.approx(0.48349483849483854)


def test_e2e_is_unbounded(analysed):
    assert "as far out as 111111" in str(analysed("e2e/human/quality.csv.gz")["warnings"])
