"""A study's ratings reach `correlate`, `report` and whatever reads rated records."""

import numpy as np
import pytest

import textgauge as tg
from tests.support.every_protocol import SYSTEMS, every_protocol
from textgauge.io.inputs import Inputs, read_inputs

QUICK = ("-m", "chrf", "--rating", "redundancy", "--samples", "100", "--format", "json")


@pytest.fixture
def run():
    items = every_protocol().items.values()
    outputs = {system: [item.outputs[system] for item in items] for system in SYSTEMS}
    references = [item.references for item in items]
    return tg.evaluate(outputs, references, metrics="chrf", ids=[item.id for item in items])


def test_every_route_to_correlate_agrees(cli, archive, run, tmp_path):
    study, records, table, saved = archive(), *(tmp_path / n for n in ("r.jsonl", "t.csv", "r.tg"))
    for path in (records, table):
        cli("study", "export", study, "-o", path)
    run.save(saved)
    routes = [[study], [table], [saved, "--ratings", study], [saved, "--ratings", table]]
    routes.append([records, "--lower", "redundancy"])
    found = [
        cli("correlate", *route, *QUICK).json["correlations"][0]["pearson"] for route in routes
    ]
    given = tg.study_results(study, "redundancy").by_output()
    found.append(next(iter(run.correlate(given, lower="redundancy", samples=100))).pearson)
    assert found == pytest.approx([found[0]] * 6)
    assert abs(found[0]) > 0.8
    with pytest.raises(tg.InputError, match="by_output"):
        run.correlate(table)


@pytest.mark.parametrize(
    ("field", "usual", "mark"),
    [("kind", "ordinary", "attention"), ("type", "SYSTEM", "BAD_REF"), ("excluded", "0", "1")],
)
def test_correlate_counts_the_rows_of_a_table_that_a_study_counts(write, field, usual, mark):
    run = tg.evaluate({"a": ["a b c", "a b x", "a x x", "x x x"]}, ["a b c"] * 4, metrics="chrf")
    ratings = [5, 4, 2, 1]
    rows = [f"{i},a,u,{value},{usual}" for i, value in enumerate(ratings, start=1)]
    table = write("r.csv", [f"id,system,rater,q,{field}", *rows, f"1,a,v,1,{mark}"])
    found = run.correlate(table, samples=100)
    expected = np.corrcoef(run["a"]["chrf"].segments, ratings)[0, 1]
    assert [own.pearson for own in found if own.pearson] == pytest.approx([expected])
    assert "such as line 6, did not count" in " ".join(found.warnings)
    assert tg.study_results(table).standings()[0].mean == 3


def test_the_readers_find_the_counted_ratings_in_an_export(cli, archive, tmp_path):
    cli("study", "export", archive(), "-o", tmp_path / "r.jsonl")
    (corpus,) = read_inputs(Inputs(hypotheses=(str(tmp_path / "r.jsonl"),)))
    assert corpus.ratings["good"]["ranking"] == ((1, 1, 1),) * 6
    scores = cli("score", tmp_path / "r.jsonl", "-m", "pyramid", "--format", "json").json
    majority = tg.study_results(archive(), "pyramid").standings()[0].majority
    assert scores["systems"][0]["scores"]["pyramid"]["score"] == pytest.approx(100 * majority)


@pytest.mark.parametrize("beside_run", [False, True])
def test_the_report_describes_the_study(cli, archive, run, tmp_path, beside_run):
    study, page = tmp_path / "one.json", tmp_path / "report.html"
    cli("study", "export", archive(), "--rating", "redundancy", "-o", study)
    run.save(tmp_path / "r.tg")
    inputs = [tmp_path / "r.tg", "--ratings", study] if beside_run else [study, "-m", "chrf"]
    assert cli("report", *inputs, "--samples", "200", "-o", page).status == 0
    text = page.read_text(encoding="utf-8")
    for part in ("What people said", "Do the metrics agree", "by direct assessment", "contrary"):
        assert part in text
