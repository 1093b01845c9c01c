import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.spatial.distance import cdist

import textgauge as tg
from textgauge.metrics.embedding import transport as module
from textgauge.metrics.embedding.transport import distances, transport


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
def test_the_cost_is_that_of_the_linear_programme(scale):
    rng = np.random.default_rng(0)
    for _ in range(15):
        n, m = rng.integers(2, 8, size=2)
        a, b, costs = rng.random(n), rng.random(m), rng.random((n, m))
        a[0] = 0
        sums = np.vstack([np.kron(np.eye(n), np.ones(m)), np.kron(np.ones(n), np.eye(m))])
        masses = np.r_[a / a.sum(), b / b.sum()]
        found = transport(a, b, scale * costs)
        assert found.cost / scale == pytest.approx(
            linprog(costs.ravel(), A_eq=sums, b_eq=masses).fun
        )
        assert sums @ found.plan.ravel() == pytest.approx(masses)


def test_distances_do_not_cancel():
    points = np.random.default_rng(0).normal(size=(5, 300))
    near = np.vstack([points, points + 1e-9])
    assert distances(points, near) == pytest.approx(cdist(points, near), rel=1e-9, abs=0)


def test_no_cost_is_given_unless_it_is_optimal(monkeypatch):
    costs = np.random.default_rng(0).random((30, 30))
    monkeypatch.setattr(module, "_MOST_PIVOTS", 2)
    with pytest.raises(tg.InputError, match="did not converge"):
        transport(np.ones(30), np.ones(30), costs)
    with pytest.raises(tg.InputError, match="not finite"):
        transport(np.ones(30), np.ones(30), costs * np.nan)
    with pytest.raises(tg.InputError, match="over the limit"):
        distances(np.ones((5000, 1)), np.ones((4000, 1)))
