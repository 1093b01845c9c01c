"""Resampling by tiles, which very many units get, against theory and against the plain way."""

import numpy as np
import pytest

from textgauge.stats import resampling
from textgauge.stats.resampling import Sample

UNITS = 150


@pytest.fixture
def in_tiles(monkeypatch):
    def start():
        monkeypatch.setattr(resampling, "_MOST_UNTILED", 100)
        monkeypatch.setattr(resampling, "_TILE", 64)
        monkeypatch.setattr(resampling, "_ROUNDS_A_PASS", 1500)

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
