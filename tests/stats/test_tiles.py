"""Resampling by tiles, which very many units get, against theory and against the plain way."""

import tracemalloc

import numpy as np
import pytest

from textgauge.stats import resampling, weighted_sums
from textgauge.stats.resampling import Sample

UNITS = 150


@pytest.fixture
def in_tiles(monkeypatch):
    def start():
        monkeypatch.setattr(weighted_sums, "_MOST_UNTILED", 100)
        monkeypatch.setattr(weighted_sums, "_TILE", 64)
        monkeypatch.setattr(weighted_sums, "_ROUNDS_A_PASS", 1500)

    return start


def test_each_round_draws_as_many_units_as_there_are_each_as_likely(in_tiles):
    in_tiles()
    indicators = Sample(np.eye(UNITS)[:, :, None], lambda totals: totals[..., 0])
    (counts,) = resampling.bootstrap([indicators], 4000, seed=0)
    assert (counts.sum(axis=0) == UNITS).all()
    assert counts.mean(axis=1) == pytest.approx(np.ones(UNITS), abs=0.07)
    share = 64 / UNITS
    assert counts[:64].sum(axis=0).var() == pytest.approx(UNITS * share * (1 - share), rel=0.08)


def test_p_values_agree(in_tiles):
    rows = np.random.default_rng(0).normal(size=(3, UNITS, 2))
    samples = [Sample(rows, lambda t: t[..., 1]), Sample(rows[..., :1], lambda t: t[..., 0])]
    pairs = [(0, 1), (0, 2), (1, 1)]
    plain = resampling.randomization(samples, pairs, 10_000, seed=0)
    in_tiles()
    assert resampling.randomization(samples, pairs, 10_000, seed=1) == pytest.approx(
        plain, abs=0.025
    )


def test_counts_of_any_size_and_fractions_are_summed_exactly():
    rng, units = np.random.default_rng(0), 70_001
    columns = [rng.integers(most + 1, size=units) for most in (1, 2048, 2049, 10**7)]
    rows = np.stack([*columns, -columns[1], columns[1] / 4 + 2**-20], axis=1)
    weights = rng.poisson(1, size=(5, units)).astype(np.uint8)
    ((sums,),) = weighted_sums.weighted_sums(
        [[rows]], 5, lambda these, tile: weights[:, tile.start : tile.stop], lambda done: None
    )
    assert np.array_equal(sums[0], weights.astype(float) @ rows)


@pytest.mark.parametrize("tiled", [False, True])
def test_progress_adds_up_and_a_round_leaves_only_its_scores(in_tiles, monkeypatch, tiled):
    monkeypatch.setattr(weighted_sums, "BLOCK", 1 << 14)
    if tiled:
        in_tiles()
    samples = [Sample(np.ones((2, UNITS, 30)), lambda totals: totals[..., 0])]

    def peak(rounds):
        steps = []
        tracemalloc.start()
        try:
            resampling.bootstrap(samples, rounds, 0, steps.append)
            resampling.randomization(samples, [(0, 1)], rounds, 0, steps.append)
            assert sum(steps) == 2 * rounds * UNITS
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(9000) - peak(3000) < 6000 * 40
