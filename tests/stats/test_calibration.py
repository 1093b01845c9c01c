"""The error rates that the statistics promise, by simulation."""

import numpy as np
import pytest

import textgauge as tg
from textgauge.stats import power, resampling
from textgauge.stats.resampling import Sample

TRIALS = 1000
# Three standard errors of a rate of 5% over that many trials.
SLACK = 3 * (0.05 * 0.95 / TRIALS) ** 0.5
BLEU = tg.metric("bleu:order=2")


def bleu_rows(rng, segments, qualities, per_document=1):
    """Statistics of simulated systems. Each has good and bad documents, and all have hard lines."""
    lengths = rng.integers(4, 40, size=segments)
    shape = (len(qualities), segments // per_document)
    luck = np.repeat(rng.uniform(-0.15, 0.15, size=shape), per_document, axis=1)
    chance = np.array(qualities)[:, None] + rng.uniform(-0.15, 0.15, size=segments) + luck
    words, pairs = rng.binomial(lengths, chance), rng.binomial(lengths - 1, chance**2)
    columns = np.broadcast_arrays(lengths, lengths, words, pairs, lengths, lengths - 1)
    return np.stack(columns, axis=-1).astype(float)


def trials(segments, qualities, per_document=1):
    rng = np.random.default_rng(0)
    for _ in range(TRIALS):
        yield Sample(bleu_rows(rng, segments, qualities, per_document), BLEU.from_totals)


def randomized(sample, seed):
    return resampling.randomization([sample], [(0, 1)], 399, seed)[0, 0]


def bootstrapped(sample, seed):
    (scores,) = resampling.bootstrap([sample], 399, seed)
    return resampling.bootstrap_p_value(*sample.observed(), scores[0] - scores[1], sample.units)


def rejection_rate(test, samples):
    return np.mean([test(sample, seed) <= 0.05 for seed, sample in enumerate(samples)])


@pytest.mark.parametrize("segments", [15, 150])
@pytest.mark.parametrize("test", [randomized, bootstrapped])
def test_five_percent_false_positives(test, segments):
    assert rejection_rate(test, trials(segments, [0.5, 0.5])) == pytest.approx(0.05, abs=SLACK)


def test_documents_must_be_resampled_whole_when_their_segments_go_together():
    samples = list(trials(200, [0.5, 0.5], per_document=10))
    assert rejection_rate(randomized, samples) > 0.25
    whole = (sample.grouped(np.arange(200) // 10) for sample in samples)
    assert rejection_rate(randomized, whole) == pytest.approx(0.05, abs=SLACK)


@pytest.mark.parametrize("segments", [15, 150])
def test_intervals_cover_ninety_five_percent(segments):
    population = bleu_rows(np.random.default_rng(1), 1_000_000, [0.55, 0.5])
    first, second = Sample(population, BLEU.from_totals).observed()
    covered = []
    for seed, sample in enumerate(trials(segments, [0.55, 0.5])):
        (scores,) = resampling.bootstrap([sample], 1000, seed)
        own, gap = (resampling.interval(v, segments) for v in (scores[0], scores[0] - scores[1]))
        covered.append([own[0] <= first <= own[1], gap[0] <= first - second <= gap[1]])
    assert np.mean(covered, axis=0) == pytest.approx([0.95, 0.95], abs=SLACK)


def test_the_segments_needed_give_eighty_percent_power():
    qualities = [0.535, 0.5]
    pilot = Sample(bleu_rows(np.random.default_rng(1), 4000, qualities), BLEU.from_totals)
    (scores,) = resampling.bootstrap([pilot], 2000, seed=0)
    detectable = power.detectable_difference(scores[0] - scores[1], 4000, alpha=0.05)
    truth = Sample(bleu_rows(np.random.default_rng(2), 1_000_000, qualities), BLEU.from_totals)
    needed = power.segments_needed(np.subtract(*truth.observed()), detectable, 4000)
    assert rejection_rate(randomized, trials(needed, qualities)) == pytest.approx(0.8, abs=0.05)
