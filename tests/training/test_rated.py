"""Rated data: how it is read, filtered, split and refused."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textgauge as tg
from tests.support.every_protocol import every_protocol
from tests.support.rated import simulated
from textgauge.io.options import Inputs
from textgauge.study.files.archive import archive_text
from textgauge.training import splits
from textgauge.training.rated.files import RatedFiles


@pytest.fixture
def read(write):
    def read_records(*files, **options):
        paths = tuple(str(write(f"{k}.jsonl", own)) for k, own in enumerate(files))
        for part in {"dev", "test"} & options.keys():
            options[part] = (str(write(f"{part}.jsonl", options[part])),)
        return RatedFiles(inputs=Inputs(hypotheses=paths), **options).read()

    return read_records


def rated(records, rating):
    return [own | {"ratings": {"quality": rating(i)}} for i, own in enumerate(records)]


def test_rows_keep_their_own_texts_and_mean_ratings(read):
    records = rated(simulated(8) + simulated(9, seed=1), lambda i: [i, i + 2])
    data = read(records[:24][::-1], records[24:], lower=("quality",))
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
    routes = [(records, {}), (study, {}), (run, {"ratings": study}), (run, {"ratings": records})]
    routes.append((run, {"lower": ("Redundancy",)}))
    found = [
        RatedFiles(inputs=Inputs(hypotheses=(path,)), rating="redundancy", **options).read()
        for path, options in routes
    ]
    assert len({data.describe()["train"]["digest"] for data in found}) == 1
    assert found[1].train.ratings.max() < 0
    assert all(any("learns its negative" in text for text in own.warnings) for own in found[:4])


@pytest.mark.parametrize("saved", [False, True])
def test_the_warnings_of_reading_keep_their_kind_in_a_saved_run(cli, write, tmp_path, saved):
    def read_through(records):
        path, run = write("r.jsonl", records), tmp_path / "r.tg"
        assert "not directly comparable" in cli("score", path, "-m", "chrf", "-o", run).err
        return RatedFiles(inputs=Inputs(hypotheses=(str(run if saved else path),))).read()

    uneven = simulated(12)[1:]
    assert read_through(uneven).warnings == ()
    spoilt = [{k.replace("ratings", "Expert annotations"): v for k, v in r.items()} for r in uneven]
    spoilt[3]["Expert annotations"] = {"quality": "good"}
    with pytest.raises(tg.InputError, match=r"^The field .* was left out.*line 4"):
        read_through(spoilt)


def test_a_direction_from_the_test_file_holds_for_the_training_rows(read):
    marked = [r | {"lower_is_better": ["quality"]} for r in simulated(4, seed=1)]
    data = read(simulated(12), test=marked)
    assert max(*data.train.ratings, *data.test.ratings) < 0


def test_a_rating_that_seems_reversed_is_flagged(read):
    errors = [r | {"ratings": {"errors": r["hypothesis"].count("zebra")}} for r in simulated(12)]
    assert "give --lower errors" in read(errors).warnings[0]
    assert read(errors, lower=("errors",)).warnings == ()
    assert "leave out --lower" in read(simulated(12), lower=("quality",)).warnings[0]


def flat(records):
    """With no ids, and the rating as a field of its own."""
    return [{key: r[key] for key in ("hypothesis", "references")} | r["ratings"] for r in records]


def test_the_one_field_of_numbers_is_the_rating(read):
    data = read(flat(simulated(9)))
    assert data.rating == "quality"
    assert "was taken as the rating" in data.warnings[-1]
    with pytest.raises(tg.InputError, match=r"a field of numbers: quality, words\.$"):
        read([r | {"words": 3} for r in flat(simulated(9))])


def test_line_numbers_do_not_join_the_inputs_of_two_files(read):
    data = read(flat(simulated(9)), flat(simulated(9, seed=1))[1:])
    assert data.describe()["train"]["inputs"] == 18


def test_a_shared_reference_or_item_is_a_shared_input(read):
    records = [r | {"source": f"cs {r['id']}", "topic": r["id"]} for r in simulated(12)]
    other = [r | {"id": "x" + r["id"], "source": "de", "hypothesis": "no"} for r in records[:6]]
    assert "inputs overlap: 6 rows" in read(records, test=other).warnings[-1]
    assert read(records, other).describe()["train"]["inputs"] == 12
    akin = [r | {"topic": "0-1"} for r in simulated(2, seed=1)]
    assert "inputs overlap: 3 rows" in read(records, test=akin, item="topic").warnings[-1]


def test_a_stock_phrase_does_not_join_documents(read):
    records = [r | {"talk": i // 6} for i, r in enumerate(simulated(12))]
    thanks = [r | {"id": f"end {r['id']}", "references": ["Thank you."]} for r in records[::6]]
    assert read(records + thanks, item="talk").describe()["train"]["inputs"] == 6


def test_a_random_split_is_drawn_until_both_sides_vary(read):
    data = read(rated(simulated(12), lambda i: 4 if i in (1, 4, 7) else 5))
    assert all(np.ptp(data.with_dev(0.1, seed).dev.ratings) for seed in range(10))
    with pytest.raises(tg.InputError, match="to hold dev rows out of 24 rows on 8 inputs"):
        read(simulated(8)).with_dev(0.1, 0)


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
        ({"lower": ("errors",)}, "--lower names 'errors', and the rating to learn is 'quality'"),
        ({"dev": [r | {"ratings": {"x": 1}} for r in simulated(2)]}, "--dev: There is no rating"),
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
