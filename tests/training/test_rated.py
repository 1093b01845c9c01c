"""Rated data: how it is read, filtered, split and refused."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textgauge as tg
from tests.support.every_protocol import every_protocol
from tests.support.rated import as_lines, simulated
from textgauge.io.options import Inputs
from textgauge.study.files.archive import archive_text
from textgauge.training import splits
from textgauge.training.rated_files import RatedFiles


@pytest.fixture
def read(write):
    def read_records(*files, **options):
        paths = tuple(str(write(f"{k}.jsonl", as_lines(own))) for k, own in enumerate(files))
        for part in {"dev", "test"} & options.keys():
            options[part] = (str(write(f"{part}.jsonl", as_lines(options[part]))),)
        return RatedFiles(inputs=Inputs(hypotheses=paths), **options).read()

    return read_records


def rated(records, rating):
    return [own | {"ratings": {"quality": rating(i)}} for i, own in enumerate(records)]


def test_rows_keep_their_own_texts_and_mean_ratings(read):
    records = rated(simulated(8) + simulated(9, seed=1), lambda i: [i, i + 2])
    data = read(records[:24][::-1], records[24:], lower=True)
    found = {(row.id, row.hypothesis, row.references, row.rating) for row in data.train}
    assert found == {
        (r["id"], r["hypothesis"], tuple(r["references"]), -i - 1) for i, r in enumerate(records)
    }
    assert (data.warnings, data.describe()["train"]["inputs"]) == ((), 17)


def test_plain_files_with_ratings_beside_them(write):
    records = simulated(25)[::3]
    inputs = Inputs(
        hypotheses=(str(write("a.txt", [r["hypothesis"] for r in records])),),
        references=(str(write("ref.txt", [r["references"][0] for r in records])),),
    )
    sheet = write("r.csv", ["line,quality", *(f"{n},{n * n}" for n in range(25, 0, -1))])
    data = RatedFiles(inputs=inputs, ratings=str(sheet)).read()
    assert data.train.ratings.tolist() == [n * n for n in range(1, 26)]


def test_a_study_feeds_training_by_every_route(cli, write, tmp_path):
    study = str(write("study.json", archive_text(every_protocol(8))))
    records, run = str(tmp_path / "r.jsonl"), str(tmp_path / "r.tg")
    cli("study", "export", study, "-o", records)
    cli("score", records, "-m", "chrf", "-o", run)
    routes = [(records, {"lower": True}), (study, {}), (run, {"ratings": study})]
    found = [
        RatedFiles(inputs=Inputs(hypotheses=(path,)), rating="redundancy", **options).read()
        for path, options in routes
    ]
    assert len({data.describe()["train"]["digest"] for data in found}) == 1
    assert found[1].train.ratings.max() < 0
    assert "learns its negative" in found[1].warnings[-1]


def test_conditions(read):
    data = read(
        simulated(60),
        where=("system!=c",),
        test_where=("domain=news",),
        dev_where=("domain=chat,news", "system=a"),
    )
    assert [len(rows) for rows in data.parts().values()] == [60, 20, 40]
    assert {row.corpus.tags["domain"][row.segment] for row in data.test} == {"news"}
    assert "inputs overlap: 20 rows" in data.warnings[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": ("domain!=nws",)}, "no row has 'nws'.*Did you mean 'news'"),
        ({"where": ("domian=news",)}, "'domian', which no row has. Did you mean 'domain'"),
        ({"test_where": ("domain",)}, "--test-where takes FIELD=VALUE"),
        ({"where": ("domain=news", "domain=chat")}, "No row meets"),
        ({"item": "topic"}, "--item names the field 'topic'"),
        ({"rating": "qualty"}, "Did you mean 'quality'"),
        ({"test_where": ("id=0-1",)}, "too few test ratings of 'quality': 3 rows"),
        ({"test": simulated(12)}, "training and test rows overlap: 36 rows .*'0-0' of a"),
    ],
)
def test_refused_requests(read, options, message):
    with pytest.raises(tg.InputError, match=message):
        read(simulated(12), **options)


@pytest.mark.parametrize(
    ("records", "message"),
    [
        (simulated(6), "too few training ratings of 'quality': 18 rows on 6 inputs"),
        (rated(simulated(9), lambda i: 3), "'quality' is constant"),
        (rated(simulated(9), lambda i: math.nan), "no ratings.*NaN"),
        (rated(simulated(9), lambda i: 1e200 if i == 4 else i), "beyond .*'0-1' of b"),
        (rated(simulated(9), lambda i: math.inf if i == 4 else i), "finite"),
        (rated(simulated(9), lambda i: "good" if i == 4 else i), "line 5.*good"),
        ([r | {"ratings": {"x": 1, "y": 2}} for r in simulated(9)], "several ratings: x, y"),
    ],
)
def test_refused_ratings(read, records, message):
    with pytest.raises(tg.InputError, match=message):
        read(records)


def test_gaps_are_left_out_and_named(read):
    data = read(rated(simulated(9), lambda i: {0: None, 4: math.nan}.get(i, i)))
    assert len(data.train) == 25
    assert "not finite in 2 rows (segment '0-0' of a, '0-1' of b)" in data.warnings[-1]


def test_a_row_of_totals_is_left_out_and_a_wild_rating_named(read):
    records = rated(simulated(20), lambda i: 555 if i == 4 else i % 5)
    total = records[0] | {"id": "Total", "hypothesis": "", "references": [""], "context": []}
    data = read([*records, total])
    assert len(data.train) == 60
    assert "no text at all in 1 row (segment 'Total' of a)" in data.warnings[-2]
    assert "far from all others in 1 row (segment '0-1' of b)" in data.warnings[-1]


def test_rows_that_are_held_out_too_are_not_trained_on(read):
    records = simulated(20)
    again = [r | {"id": f"x{r['id']}", "hypothesis": r["hypothesis"].upper()} for r in records[:6]]
    data = read(records, test=again + simulated(3, seed=1))
    assert len(data.train) == 54
    assert "training and test rows overlap: 6 rows (segment '0-0' of a" in data.warnings[0]


def test_a_test_split_among_the_training_rows_is_flagged(read):
    records = [r | {"split": "test" if i < 9 else "train"} for i, r in enumerate(simulated(20))]
    assert "--test-where split=test" in read(records).warnings[0]
    assert read(records, test_where=("split=test",)).warnings == ()


def test_no_input_is_on_both_sides_of_a_split(read):
    # As in GRADE, each row has an id of its own, and only the texts show what belongs together.
    records = [r | {"id": i, "topic": i // 6} for i, r in enumerate(simulated(40))]
    data = read(records).with_test(0.2, 0).with_dev(0.25, 0)
    inputs = [{row.references for row in rows} for rows in data.parts().values()]
    assert list(map(len, inputs)) == [24, 8, 8]
    assert len(set.union(*inputs)) == 40
    assert len(set(read(records, item="topic").train.groups)) == 20


@given(st.lists(st.integers(0, 12), min_size=2), st.integers(2, 6), st.floats(0, 1), st.integers(0))
def test_splits_keep_groups_whole(groups, count, share, seed):
    groups = np.array([*groups, 20])
    fold = splits.folds(groups, count, seed)
    assert len(set(zip(groups, fold, strict=True))) == len(set(groups))
    assert len(set(fold)) == min(count, len(set(groups)))
    kept, held = splits.held_out(groups, share, seed)
    assert sorted([*kept, *held]) == list(range(len(groups)))
    assert min(len(kept), len(held)) > 0
    assert set(groups[kept]).isdisjoint(groups[held])


def test_the_digest_follows_the_data(read):
    records = simulated(9)
    changed = [records[0] | {"context": ["other"]}, *records[1:]]
    found = [read(own).describe() for own in (records, records, changed, rated(records, float))]
    assert found[0] == found[1]
    assert len({own["train"]["digest"] for own in found}) == 3
