"""Ratings that are given as Python's values."""

import pytest
from scipy import stats

import textgauge as tg
from tests.support.rated_outputs import MEANS, OUTPUTS, RATERS, REFERENCES, SYSTEMS


def test_ratings_in_python_take_several_shapes(run):
    shapes = {"q": RATERS}, RATERS, {name: {"q": own} for name, own in RATERS.items()}
    assert len({run.correlate(ratings=own).get("bleu").kendall for own in shapes}) == 1
    sole = tg.evaluate({"a": OUTPUTS["a"]}, REFERENCES, ["bleu"]).correlate({"q": MEANS[0]})
    expected = stats.pearsonr(run["a"]["bleu"].segments, MEANS[0]).statistic
    assert sole.get("BLEU").pearson == pytest.approx(expected)
    by_line = {name: dict(enumerate(own, start=1)) for name, own in RATERS.items()}
    assert run.correlate(by_line).get("bleu").n == run.correlate({"q": by_line}).get("bleu").n == 60
    with pytest.raises(tg.InputError, match="2 entries for 12 segments"):
        run.correlate({"q": {"a": [1, 2]}})
    with pytest.raises(tg.InputError, match="which system"):
        run.correlate({"q": MEANS[0]})


def test_a_shuffled_series_is_refused(run):
    pandas = pytest.importorskip("pandas")
    ratings = {
        name: pandas.Series(own).sort_values() for name, own in zip(SYSTEMS, MEANS, strict=True)
    }
    with pytest.raises(tg.InputError, match="order of the segments"):
        run.correlate({"q": ratings})


@pytest.mark.parametrize("ids", [[f"s{i}" for i in range(12)], list(range(11, -1, -1))])
def test_a_pivot_table_that_sorted_the_ids_is_not_read_by_position(ids):
    pandas = pytest.importorskip("pandas")
    run = tg.evaluate(OUTPUTS, REFERENCES, "bleu", ids=list(map(str, ids)))
    plain = pandas.DataFrame(MEANS.T, columns=SYSTEMS)
    pivot = plain.set_axis(ids).rename_axis("id").sort_index()
    with pytest.raises(tg.InputError, match="order of the segments"):
        run.correlate(pivot)
    by_id, in_order = (run.correlate(given).get("bleu") for given in (pivot.to_dict(), plain))
    assert by_id.pearson == in_order.pearson > 0.5
