from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from textgauge.stats import randomness
from textgauge.stats.prediction_powered import Inference, Series, difference, mean
from textgauge.stats.ridge import held_out_slopes


def population(size, correlation, seed=0):
    scores, noise = np.random.default_rng(seed).normal(size=(2, size))
    return correlation * scores + np.sqrt(1 - correlation**2) * noise, scores[:, None]


def sample(ratings, scores, kept):
    return Series(np.where(kept, ratings, np.nan), scores)


def draws(size, count, rounds=400, seed=1):
    rng = np.random.default_rng(seed)
    return [rng.permutation(size) < count for _ in range(rounds)]


def coverage(found, truth):
    return np.mean([own.interval[0] <= truth <= own.interval[1] for own in found])


def test_the_mean_over_every_possible_sample_is_the_truth():
    ratings, scores = population(13, 0.9)
    ratings, scores = np.exp(ratings), np.column_stack([scores, np.arange(13) % 3])
    scores[0, 0] = 1e9
    series = [
        sample(ratings, scores, np.isin(range(13), kept)) for kept in combinations(range(13), 10)
    ]
    helped = [mean(own).value for own in series]
    assert np.mean(helped) == pytest.approx(ratings.mean(), abs=1e-9)
    assert helped != pytest.approx([mean(own.alone()).value for own in series])


def test_a_slope_ignores_its_own_row_and_nears_least_squares():
    ratings, scores = population(500, 0.8)
    scores = np.column_stack([scores, np.ones(500), population(500, 0, seed=5)[1]])
    slopes = held_out_slopes(scores, ratings)
    assert slopes[0] == pytest.approx([np.polyfit(scores[:, 0], ratings, 1)[0], 0, 0], abs=0.04)
    ratings[0], scores[0] = 1e6, 1e9
    assert held_out_slopes(scores, ratings)[0] == pytest.approx(slopes[0])


@pytest.mark.parametrize("correlation", [-0.8, 0])
@pytest.mark.parametrize("size", [60, 1000])
def test_a_good_metric_helps_and_a_useless_one_does_no_harm(correlation, size):
    ratings, scores = population(size, correlation)
    series = [sample(ratings, scores, kept) for kept in draws(size, 40)]
    helped, plain = [mean(own) for own in series], [mean(own.alone()) for own in series]
    errors = [np.mean([(own.value - ratings.mean()) ** 2 for own in f]) for f in (helped, plain)]
    unexplained = 1 - np.corrcoef(ratings, scores[:, 0])[0, 1] ** 2
    assert errors[0] / errors[1] < min(unexplained + 0.08, 1.02)
    assert 0.925 < coverage(helped, ratings.mean()) < 0.985


def test_wild_scores_cannot_carry_it_away():
    ratings, scores = population(400, 0.8)
    scores[:8] = 1e9
    found = [mean(sample(ratings, scores, kept)) for kept in draws(400, 30, 200)]
    assert max(abs(own.value - ratings.mean()) for own in found) < 0.7
    assert coverage(found, ratings.mean()) > 0.92


def test_beyond_the_test_set():
    kept = draws(50, 30, 1)[0]
    found = [mean(sample(*population(50, 0.8, seed), kept), beyond=True) for seed in range(400)]
    assert 0.925 < coverage(found, 0) < 0.985
    whole = Series(np.arange(20.0), np.zeros((20, 1)))
    expected = stats.ttest_1samp(whole.ratings, 0).confidence_interval()
    assert mean(whole, beyond=True).interval == pytest.approx(expected)
    assert mean(whole).interval == (9.5, 9.5)


@pytest.mark.parametrize("shift", [0, 5, 30, 40], ids=["same", "most", "some", "none"])
def test_differences_cover_however_the_samples_overlap(shift):
    (first, ours), (own, theirs) = population(120, 0.7), population(120, 0.7, seed=3)
    second, rng, found = first + own / 2, np.random.default_rng(0), []
    for _ in range(300):
        order = rng.permutation(120)
        a, b = order < 40, (order >= shift) & (order < 40 + shift)
        found.append(difference(sample(first, ours, a), sample(second, ours + theirs / 2, b)))
    assert 0.91 < coverage(found, first.mean() - second.mean()) < 0.99


@pytest.mark.parametrize("lean", [-0.1, 0, 0.1])
def test_p_is_five_percent_where_the_interval_touches_zero(lean):
    for end in Inference(0, 2, 20, lean).interval:
        assert Inference(-end, 2, 20, lean).p_value == pytest.approx(0.05)


def test_constant_ratings_have_no_interval():
    found = mean(sample(np.full(50, 0.1), population(50, 0)[1], np.arange(50) < 20))
    assert (found.value, found.interval) == (pytest.approx(0.1), None)


def test_stretches_against_enumeration():
    masks = [np.isin(range(9), kept) for kept in combinations(range(9), 4)]
    stretches = np.array([np.sum(np.diff(mask * 1, prepend=0) == 1) for mask in masks])
    exact = [np.mean(stretches <= own) for own in stretches]
    assert list(map(randomness.scattered, masks)) == pytest.approx(exact)


def test_random_samples_look_alike():
    values = population(300, 0)[0].round()
    assert np.mean([randomness.alike(values, kept) < 0.05 for kept in draws(300, 40)]) < 0.05
    assert randomness.alike(values, values > 0) < 1e-9
