"""Ratings in a file of their own, joined to the outputs."""

import json

import pytest

from tests.support.rated_outputs import (
    MEANS,
    OUTPUTS,
    RATERS,
    REFERENCES,
    SYSTEMS,
    by_scipy,
    entry,
    three,
)


@pytest.fixture
def with_file(cli, write):
    def command(name, lines, *flags):
        files = [write(f"{system}.txt", texts) for system, texts in OUTPUTS.items()]
        inputs = [*files, "-r", write("ref.txt", REFERENCES), "-m", "bleu"]
        return cli("correlate", *inputs, "--ratings", write(name, lines), *flags, "-f", "json")

    return command


_CELLS = [(name, i + 1, r) for name in SYSTEMS for i in range(12) for r in RATERS[name][i]]


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("wide.csv", ["system,id,rater,q", *(f"{s},{i},7,{r}" for s, i, r in _CELLS[::-1])]),
        ("zero.tsv", ["system\tline\tq", *(f"{s}\t{i - 1}\t{r}" for s, i, r in _CELLS)]),
        ("long.csv", ["system,id,dimension,score", *(f"{s},{i},q,{r}" for s, i, r in _CELLS)]),
        ("columns.csv", ["a,b,c,d,e", *(",".join(map(str, row)) for row in MEANS.T)]),
        (
            "r.jsonl",
            [json.dumps({"system": s, "id": i, "ratings": {"q": r}}) for s, i, r in _CELLS],
        ),
    ],
)
def test_every_layout_of_a_ratings_file_joins_alike(with_file, run, name, lines):
    found = entry(with_file(name, lines).json, level="segment")
    assert found["pearson"] == pytest.approx(run.correlate(RATERS).get("bleu").pearson)


def test_ratings_of_whole_systems_and_those_that_match_nothing(with_file, run):
    lines = [
        f"{value} 7 {name}.{k}"
        for k, (name, value) in enumerate(zip("abcdz", "53412", strict=True))
    ]
    done = with_file("ranking.csv", lines, "--rating", "column1")
    expected = by_scipy([run[name]["bleu"].score for name in "abcd"], [5, 3, 4, 1])
    assert three(entry(done.json, level="system")) == pytest.approx(expected)
    assert "whole systems" in entry(done.json, level="segment")["reason"]
    assert "'z.4'" in done.err
    assert "a in segment '99'" in with_file("r.csv", ["system,id,q", "a,1,3", "a,99,4"]).err


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["system,id,q", "a,1,3", "a,2,good", "a,3,4"], "line 3"),
        (["system,id,q", "a,x,3"], "Nothing in"),
        (["id,q", "1,3"], "which system"),
        (["system,id,q", "a,1,inf"], "not a finite number"),
        ([], "empty"),
    ],
)
def test_bad_ratings_are_refused(with_file, lines, message):
    assert message in with_file("r.csv", lines).refusal


def test_an_id_that_numbers_systems_is_not_joined_to_segments(with_file):
    lines = ["system,id,q", *(f"{name},{k + 1},{9 - k}" for k, name in enumerate(SYSTEMS))]
    assert entry(with_file("r.csv", lines).json, level="segment")["n"] == 0
    assert entry(with_file("r.csv", lines, "--join", "id").json, level="segment")["n"] == 5


def judged(name, i):
    return MEANS[SYSTEMS.index(name), i]


def test_dimensions_are_never_pooled_silently(with_file):
    cells = [(name, i) for name in SYSTEMS for i in range(12)]
    lines = [f"{s},{i + 1},{d},{judged(s, i) if d == 'q' else i},1" for s, i in cells for d in "qr"]
    found = with_file("a.csv", ["system,id,dimension,ann,bob", *lines]).json
    expected = with_file(
        "b.csv", ["system,id,q", *(f"{s},{i + 1}.0,{judged(s, i)}" for s, i in cells)]
    )
    own = entry(found, rating="q/ann", level="segment")
    assert three(own) == three(entry(expected.json, level="segment"))
    pooled = with_file("c.csv", ["system,id,facet,ann,bob", *lines]).json
    assert any("differ in 'facet'" in warning for warning in pooled["warnings"])


def test_a_join_that_may_be_shifted_is_flagged(with_file):
    lines = [f"{s},{i},{judged(s, i)},{OUTPUTS[s][i]}" for s in SYSTEMS for i in range(1, 12)]
    found = with_file("a.csv", ["system,id,q,note", *lines]).json
    assert any("might count from 0" in warning for warning in found["warnings"])
    assert "hold other outputs" in with_file("b.csv", ["system,id,q,hypothesis", *lines]).refusal
