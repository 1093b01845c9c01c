"""Intervals over items and raters, against textbook cases and by simulation."""

import numpy as np
import pytest
from scipy import optimize, stats

from tests.support.simulated_ratings import compared, coverage, rated
from textgauge.stats.bradley_terry import bradley_terry
from textgauge.stats.means import mean_estimates


def test_without_raters_it_is_the_paired_t_test():
    values = np.random.default_rng(0).normal(size=(2, 30))
    system, item = np.divmod(np.arange(60), 30)
    found = mean_estimates(system, np.arange(60), item, np.full(60, -1), values.ravel())
    test = stats.ttest_rel(*values)
    assert found.difference(0, 1).p_value == pytest.approx(test.pvalue)
    assert found.difference(0, 1).interval == pytest.approx(test.confidence_interval())


def test_on_a_full_table_the_variance_is_that_of_the_analysis_of_variance():
    rng = np.random.default_rng(1)
    table = rng.normal(size=(200, 6)) + rng.normal(size=(200, 1)) + rng.normal(size=6)
    noise = table - table.mean(0) - table.mean(1, keepdims=True) + table.mean()
    expected = table.mean(1).var(ddof=1) / 200 + table.mean(0).var(ddof=1) / 6
    expected -= (noise**2).sum() / (199 * 5) / table.size
    item, rater = np.divmod(np.arange(table.size), 6)
    found = mean_estimates(0 * item, item, item, rater, table.ravel())
    variance = found.covariance + sum(own.variance * own.exposure for own in found.components)
    assert variance.item() == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("simulate", [rated, compared])
def test_intervals_cover_only_if_they_allow_for_raters(simulate):
    design = {"items": 60, "raters": 6, "each": 2, "systems": 3, "taste": 0.6}
    assert all(0.9 <= share <= 0.99 for share in coverage(simulate, 200, **design))
    assert max(coverage(simulate, 100, **design, named=False)) < 0.85


@pytest.mark.parametrize("simulate", [rated, compared])
def test_a_real_gap_is_found(simulate):
    found = simulate(np.random.default_rng(0), items=100, raters=8, each=3, gap=2)
    assert found.difference(0, 1).p_value < 0.01


@pytest.mark.parametrize("seed", range(3))
def test_strengths_maximize_the_likelihood(seed):
    rng = np.random.default_rng(seed)
    first = rng.integers(5, size=200)
    second = (first + rng.integers(1, 5, size=200)) % 5
    wins = np.clip((first - second + rng.integers(-4, 5, size=200)) / 2 + 0.5, 0, 1)

    def loss(strengths):
        gap = strengths[first] - strengths[second]
        return (np.logaddexp(0, gap) - wins * gap).sum() + strengths.sum() ** 2

    fit = bradley_terry(first, second, wins, np.arange(200), np.full(200, -1))
    assert fit.estimates.values == pytest.approx(optimize.minimize(loss, np.zeros(5)).x, abs=1e-4)


def test_a_few_wins_without_a_loss_prove_nothing():
    sides = np.zeros(5, dtype=int), np.ones(5, dtype=int)
    fit = bradley_terry(*sides, np.ones(5), np.arange(5), np.full(5, -1))
    assert fit.separated
    assert fit.estimates.difference(0, 1).value == pytest.approx(np.log(5.5 / 0.5))
    assert fit.estimates.difference(0, 1).p_value > 0.05


def test_few_like_minded_raters_leave_their_degrees_of_freedom():
    """Chance differences between the raters must not cut them to 1, which widens intervals."""
    rng = np.random.default_rng(0)
    for _ in range(30):
        found = rated(rng, items=12, raters=5, each=3, systems=2, taste=0, leniency=0)
        low, high = found.difference(0, 1).interval
        signs = np.array([1, -1])
        parts = (part.variance * part.exposure for part in found.components)
        error = np.sqrt(signs @ sum(parts, found.covariance) @ signs)
        assert (high - low) / 2 / error < 3.2  # Student's t with 3 degrees of freedom
