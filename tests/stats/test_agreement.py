import math

import krippendorff
import numpy as np
import pytest
from statsmodels.stats import inter_rater

from tests.support.shared import records
from textgauge import InputError
from textgauge.stats.agreement import (
    ICC_FORMS,
    LEVELS,
    Ratings,
    alpha,
    cohen_kappa,
    fleiss_kappa,
    icc,
    kappa,
    krippendorff_alpha,
)
from textgauge.stats.agreement.anova import two_way

NAN = math.nan
COEFFICIENTS = {
    **{level: lambda r, level=level: krippendorff_alpha(r, level) for level in LEVELS},
    **{f"cohen {w}": lambda r, w=w: cohen_kappa(r, w) for w in (None, "linear", "quadratic")},
    "fleiss": fleiss_kappa,
    **{f"icc {form}": lambda r, form=form: icc(r, form) for form in ICC_FORMS},
}


def simulated(seed, raters=4, items=30, gaps=0.3, whole=True):
    rng = np.random.default_rng(seed)
    values = 2 + rng.normal(size=items) + rng.normal(0, 0.8, (raters, items))
    values = np.clip(values.round(0 if whole else 1), 0, 4)
    return np.where(rng.random(values.shape) < gaps, NAN, values)


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("seed", range(6))
def test_alpha_equals_the_krippendorff_package(level, seed):
    matrix = simulated(seed, raters=2 + seed, whole=seed % 2)
    if seed == 4:
        matrix = matrix**9  # many orders of magnitude
    expected = krippendorff.alpha(matrix, level_of_measurement=level)
    found = krippendorff_alpha(Ratings.of_matrix(matrix), level)
    assert found.value == pytest.approx(expected, abs=1e-12)
    assert found.interval[0] < found.value < found.interval[1] <= 1


def test_summeval_expert_coherence(data):
    rows = records(next((data / "summeval").glob("rated.jsonl*")))
    matrix = np.array([row["ratings"]["coherence"] for row in rows]).T
    assert round(krippendorff_alpha(Ratings.of_matrix(matrix)).value, 6) == 0.559128


@pytest.mark.parametrize("weights", [None, "linear", "quadratic"])
def test_cohen_equals_statsmodels(weights):
    matrix = simulated(1, raters=2, items=900)
    both = matrix[:, ~np.isnan(matrix).any(axis=0)].astype(int)
    expected = inter_rater.cohens_kappa(inter_rater.to_table(both.T)[0], wt=weights)
    found = cohen_kappa(Ratings.of_matrix(matrix), weights)
    assert (found.value, found.items) == (pytest.approx(expected.kappa), both.shape[1])
    if weights is None:
        assert found.interval == pytest.approx((expected.kappa_low, expected.kappa_upp), abs=0.003)


def test_fleiss_equals_statsmodels():
    matrix = simulated(2, raters=5, gaps=0)
    expected = inter_rater.fleiss_kappa(inter_rater.aggregate_raters(matrix.T)[0])
    assert fleiss_kappa(Ratings.of_matrix(matrix)).value == pytest.approx(expected)


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("1,1", (0.17, -0.13, 0.72)),
        ("2,1", (0.29, 0.02, 0.76)),
        ("3,1", (0.71, 0.34, 0.95)),
        ("1,k", (0.44, -0.88, 0.91)),
        ("2,k", (0.62, 0.07, 0.93)),
        ("3,k", (0.91, 0.68, 0.99)),
    ],
)
def test_icc_on_the_example_of_shrout_and_fleiss(form, expected):
    """Their six targets and four judges; the limits are those that R's psych prints."""
    judges = [[9, 6, 8, 7, 10, 6], [2, 1, 4, 1, 5, 2], [5, 3, 6, 2, 6, 4], [8, 2, 8, 6, 9, 7]]
    found = icc(Ratings.of_matrix(judges), form)
    assert (found.value, *found.interval) == pytest.approx(expected, abs=0.005)


def test_the_analysis_with_gaps_equals_dense_least_squares():
    matrix = simulated(3, raters=8, gaps=0.2)
    matrix[:4, :15] = matrix[4:, 15:] = NAN  # two groups of raters who share nothing
    ratings = Ratings.of_matrix(matrix).pairable
    by_item, by_rater = (np.eye(x.max() + 1)[x] for x in (ratings.items, ratings.raters))

    def fit(design):
        solution, _, rank, _ = np.linalg.lstsq(design, ratings.values, rcond=1e-9)
        return np.sum((ratings.values - design @ solution) ** 2), rank

    full, rank = fit(np.hstack([by_item, by_rater]))
    items, raters, noise = two_way(ratings.items, ratings.raters, ratings.values)
    assert noise.square == pytest.approx(full / (len(ratings.values) - rank))
    for effect, other in ((items, by_rater), (raters, by_item)):
        assert effect.square == pytest.approx((fit(other)[0] - full) / (rank - fit(other)[1]))


@pytest.mark.parametrize("name", [name for name in COEFFICIENTS if "icc" not in name])
def test_the_jackknife_equals_leaving_each_item_out(name, monkeypatch):
    matrix = simulated(4, raters=2 if "cohen" in name else 4, items=60)
    matrix = matrix[:, np.sum(~np.isnan(matrix), axis=0) > 1]
    coefficient = COEFFICIENTS[name]
    slow = [
        coefficient(Ratings.of_matrix(np.delete(matrix, k, axis=1))).value
        for k in range(matrix.shape[1])
    ]
    for module in (alpha, kappa):
        monkeypatch.setattr(module, "with_interval", lambda value, left_out, raters: left_out)
    fast = coefficient(Ratings.of_matrix(matrix))
    assert fast == pytest.approx(slow, abs=1e-3 if name == "ordinal" else 1e-10)


@pytest.mark.parametrize("name", ["nominal", "ordinal", "interval", "cohen linear", "icc 2,1"])
def test_intervals_cover(name):
    raters, coefficient = 2 if "cohen" in name else 4, COEFFICIENTS[name]
    truth = coefficient(Ratings.of_matrix(simulated(0, raters, 50_000))).value
    found = [coefficient(Ratings.of_matrix(simulated(s, raters, 50))) for s in range(1, 301)]
    assert 0.92 <= np.mean([f.interval[0] <= truth <= f.interval[1] for f in found]) <= 0.985


@pytest.mark.parametrize("name", COEFFICIENTS)
def test_what_is_undefined_is_said(name):
    def on(matrix):
        return COEFFICIENTS[name](Ratings.of_matrix(matrix))

    for matrix, reason in [
        ([[NAN, NAN]], "no item"),
        ([[1, NAN], [NAN, 2]], "no item"),
        ([[3, 3, 1], [3, 3, NAN]], "the same"),
        ([[1], [2]], "only one item"),
    ]:
        assert math.isnan(on(matrix).value)
        assert reason in on(matrix).reason
    perfect = on([[1, 2, 3.3, 4], [1, 2, 3.3, 4]])
    assert (perfect.value, perfect.interval) == (1, None)


@pytest.mark.parametrize("name", COEFFICIENTS)
def test_tiny_tables_give_a_sound_result_or_a_reason(name):
    rng = np.random.default_rng(0)
    for _ in range(60):
        matrix = rng.choice([0, 1, 1, 2, NAN], size=(rng.integers(2, 4), rng.integers(2, 6)))
        found = COEFFICIENTS[name](Ratings.of_matrix(matrix))
        assert (found.interval is None) == (found.reason is not None)
        if found.interval:
            assert found.interval[0] <= found.value <= found.interval[1] <= 1


@pytest.mark.parametrize("name", COEFFICIENTS)
def test_the_unit_of_the_scale_does_not_matter(name):
    matrix = simulated(5, raters=2)
    values = [COEFFICIENTS[name](Ratings.of_matrix(matrix * k)).value for k in (1, 1e-200, 1e200)]
    assert values == pytest.approx([values[0]] * 3)


def test_limits_of_single_coefficients():
    assert "negative" in krippendorff_alpha(Ratings.of_matrix([[-1, 2], [1, 2]]), "ratio").reason
    assert "there are 4" in cohen_kappa(Ratings.of_matrix(simulated(0))).reason
    strangers = Ratings.of(list("aabbcc"), range(6), [1, 2, 4, 4, 2, 3])
    assert "share items" in icc(strangers).reason
    assert icc(strangers, "1,1").interval
    with pytest.raises(InputError, match="twice"):
        Ratings.of(["a", "a"], ["x", "x"], [1, 2])
    with pytest.raises(InputError, match="infinite"):
        Ratings.of_matrix([[1, math.inf]])
