from itertools import combinations, product

import numpy as np
import pytest
from scipy import stats

from tests.support.shared import oracle
from textgauge.stats import accuracy, correlation, metric_tests, resampling
from textgauge.stats.correlation import COEFFICIENTS
from textgauge.stats.grouping import Groups, resampled_flat, resampled_ratio


def by_scipy(x, y):
    found = stats.pearsonr(x, y), stats.spearmanr(x, y), stats.kendalltau(x, y)
    return [own.statistic for own in (*found, stats.kendalltau(x, y, variant="c"))]


def sample(size, levels, seed=0):
    generator = np.random.default_rng([size, levels, seed])
    x = generator.integers(levels, size=size).astype(float)
    x[:2] = 0, 1
    y = x // 2 + generator.integers(levels // 2 + 1, size=size)
    y[:2] = 1, 0
    return x, y


def calibrated_by_brute_force(x, y, labels):
    groups = [list(combinations(np.flatnonzero(labels == own), 2)) for own in set(labels)]

    def right(i, j, epsilon):
        return np.sign(x[i] - x[j]) * (abs(x[i] - x[j]) > epsilon) == np.sign(y[i] - y[j])

    epsilons = sorted({0, *(abs(x[i] - x[j]) for pairs in groups for i, j in pairs)})
    found = [
        np.mean([np.mean([right(i, j, epsilon) for i, j in pairs]) for pairs in groups if pairs])
        for epsilon in epsilons
    ]
    return next((a, e) for a, e in zip(found, epsilons, strict=True) if a > max(found) - 1e-12)


@pytest.mark.parametrize(("size", "levels"), list(product([3, 9, 128, 129, 2000], [2, 7, 5000])))
def test_coefficients_equal_scipys(size, levels):
    x, y = sample(size, levels)
    for a, b in ((x, y), (y, x), (x * 1e200, y + 1e9)):
        found = correlation.by_row(COEFFICIENTS, a[None], b[None])[:, 0]
        assert found == pytest.approx(by_scipy(x, y), abs=1e-12)


@pytest.mark.parametrize("levels", [3, 40, 5000])
def test_weights_repeat_points(levels):
    x, y = sample(60, levels)
    weights = np.random.default_rng(0).integers(4, size=(5, 60))
    found = np.array([correlation.weighted(name, x, y, weights * 1.0) for name in COEFFICIENTS])
    for own, counts in zip(found.T, weights, strict=True):
        assert own == pytest.approx(by_scipy(x.repeat(counts), y.repeat(counts)), abs=1e-12)


@pytest.mark.parametrize("size", [5, 300])
def test_a_constant_side_has_no_coefficient(size):
    x, y = np.full((1, size), 0.1), np.arange(size)[None] * 1.0
    assert np.isnan([correlation.by_row(COEFFICIENTS, *pair) for pair in ((x, y), (y, x))]).all()


@pytest.mark.parametrize("seed", range(30))
def test_tie_calibration_is_exact_however_coarse_the_bins(seed, monkeypatch):
    monkeypatch.setattr(accuracy, "_BINS", [2, 8, 1 << 16][seed % 3])
    monkeypatch.setattr(accuracy, "BLOCK", 20)
    generator = np.random.default_rng(seed)
    y = generator.integers(3, size=16) * 1.0
    x = (y + generator.normal(size=16) / 2).round(1 + seed % 2)
    labels = generator.integers(1 + seed % 4, size=16)
    found = accuracy.calibrated_accuracy(x, y, Groups.of(labels))
    assert found == pytest.approx(calibrated_by_brute_force(x, y, labels))


@pytest.mark.parametrize("case", oracle("wmt_meta.jsonl"))
def test_equal_to_mt_metrics_eval(case):
    human, metric, second = (np.array(case[name]) for name in ("human", "metric", "metric2"))
    x, y, z, expected = metric.ravel(), human.ravel(), second.ravel(), dict(case["expected"])
    items = Groups.of(np.tile(np.arange(human.shape[1]), len(human)))
    right, wrong = (own.sum() for own in accuracy.darr_counts(x, y, items, 25))
    flat = correlation.by_row(
        ["pearson", "kendall", "accuracy"], np.array([x, z]), np.array([y, y])
    )
    means = metric.mean(axis=1)[None], human.mean(axis=1)[None]
    found = {
        "darr_concordant": right,
        "darr_discordant": wrong,
        "darr_tau": (right - wrong) / (right + wrong),
        "system_pairwise_accuracy": correlation.by_row(["accuracy"], *means)[0, 0],
        "flat_pearson": flat[0, 0],
        "flat_pearson_metric2": flat[0, 1],
        "flat_tau_b": flat[1, 0],
        "flat_acc_eq_eps0": flat[2, 0],
        "williams_p_one_sided": metric_tests.williams(x, z, y),
    }
    for name, groups in (("flat", Groups.single(len(x))), ("by_item", items)):
        best = accuracy.calibrated_accuracy(x, y, groups)
        found[f"{name}_acc_eq_calibrated"], found[f"{name}_epsilon"] = best
    soft = accuracy.soft_pairwise_accuracy(metric, human, 100_000, 0)
    assert soft == pytest.approx(expected.pop("soft_pairwise_accuracy_200k"), abs=0.005)
    if case["id"] == "case8":  # 1 and 5 are equally good, and rounding gave the original 5
        expected["by_item_epsilon"] = 1
    assert found == pytest.approx(expected, abs=1e-9)


def test_the_permutation_test_approaches_every_assignment():
    y, a, b = np.random.default_rng(3).normal(size=(3, 8))
    a, b = stats.zscore(a + 2 * y), stats.zscore(b)
    gaps = [
        np.corrcoef(np.where(swap, b, a), y)[0, 1] - np.corrcoef(np.where(swap, a, b), y)[0, 1]
        for swap in product([0, 1], repeat=8)
    ]
    exact = np.mean(np.array(gaps) >= abs(gaps[0]) - 1e-12)
    found = metric_tests.permutation("pearson", 9 * a, b + 4, y, Groups.single(8), 20_000, 0)
    assert found == pytest.approx(exact, abs=0.01)
    assert metric_tests.permutation("kendall", a, a, y, Groups.single(8), 100, 0) == 1


def test_intervals_cover_and_tests_hold_their_level_when_outputs_share_inputs():
    generator, items, systems, trials = np.random.default_rng(0), 60, 5, 500
    units = Groups.of(np.arange(items).repeat(systems))
    covered = rejected = 0
    for trial in range(trials):
        parts = generator.normal(size=(3, items, systems)) + generator.normal(size=(3, items, 1))
        y, *noise = parts.reshape(3, -1)
        metrics = [0.6 * y + 0.8 * own for own in noise]
        a, b = (resampled_flat("pearson", x, y, units, 400, trial) for x in metrics)
        low, high = resampling.interval(a, items)
        covered += low <= 0.6 <= high
        observed = [np.corrcoef(x, y)[0, 1] for x in metrics]
        rejected += metric_tests.paired_bootstrap(*observed, a - b, items) <= 0.05
    assert 0.92 <= covered / trials <= 0.98
    assert 0.02 <= rejected / trials <= 0.08


@pytest.mark.parametrize("name", ["pearson", "spearman", "kendall"])
def test_fishers_interval_covers_with_ten_systems(name):
    y, noise = np.random.default_rng(0).normal(size=(2, 4000, 10))
    truth = {"pearson": 0.6, "spearman": 6 / np.pi * np.arcsin(0.3)}
    truth = truth.get(name, 2 / np.pi * np.arcsin(0.6))
    values = correlation.by_row([name], 0.6 * y + 0.8 * noise, y)[0]
    ends = [correlation.fisher_interval(name, value, 10) or (1, 1) for value in values]
    coverage = np.mean([low <= truth <= high for low, high in ends])
    assert 0.93 <= coverage <= 0.98


def test_the_interval_of_a_mean_over_items_covers():
    y, noise = np.random.default_rng(0).normal(size=(2, 1000 * 40, 5))
    taus = correlation.by_row(["kendall"], 0.6 * y + 0.8 * noise, y).reshape(1000, 40)
    rounds = (resampled_ratio(own, np.ones(40), 400, seed) for seed, own in enumerate(taus))
    ends = [resampling.interval(own, 40) for own in rounds]
    coverage = np.mean([low <= 2 / np.pi * np.arcsin(0.6) <= high for low, high in ends])
    assert 0.93 <= coverage <= 0.97
