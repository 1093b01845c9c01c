"""Ridge regression that weighs its own penalty, fitted once without each observation."""

from typing import Final

import numpy as np

from textgauge.stats.score_table import Array

#: The inverse penalties, on standardised data. The first ignores the predictors altogether.
_FREEDOMS: Final = np.array([0, *np.logspace(-1, 4, 6)])
#: It starts with half of the belief, so that predictors count only as far as they prove themselves.
_LOG_PRIOR: Final = np.log([1 / 2, 1 / 4, 1 / 8, 1 / 16, 1 / 32, 1 / 64, 1 / 64])


def held_out_slopes(predictors: Array, outcomes: Array) -> Array:
    """Observations x predictors. Row i is the posterior mean slope given all observations but i."""
    data = np.column_stack([predictors, outcomes])
    data -= np.median(data, axis=0)  # a column that is constant without one row is then exactly 0
    count, totals = len(data) - 1, _without_each(data)
    products = _without_each(_outer(data)) - _outer(totals) / count
    spreads = np.sqrt(np.maximum(np.einsum("ikk->ik", products), 0))
    inverse = np.divide(1, spreads, out=np.zeros_like(spreads), where=spreads > 0)
    correlations = products * _outer(inverse)

    sizes, axes = np.linalg.eigh(correlations[:, :-1, :-1])
    along = np.einsum("ijk,ij->ik", axes, correlations[:, :-1, -1])[:, None]
    inflation = 1 + _FREEDOMS[:, None] * np.maximum(sizes, 0)[:, None]
    slopes = along * _FREEDOMS[:, None] / inflation  # observations x penalties x axes
    unexplained = np.maximum(1 - np.sum(along * slopes, axis=2), np.finfo(float).eps)
    evidence = _LOG_PRIOR - (np.log(inflation).sum(axis=2) + (count - 1) * np.log(unexplained)) / 2
    belief = np.exp(evidence - evidence.max(axis=1, keepdims=True))
    averaged = np.einsum("ip,ipk->ik", belief / belief.sum(axis=1, keepdims=True), slopes)
    result: Array = np.einsum("ijk,ik->ij", axes, averaged) * inverse[:, :-1] * spreads[:, -1:]
    return result


def _outer(rows: Array) -> Array:
    return rows[:, :, None] * rows[:, None, :]


def _without_each(values: Array) -> Array:
    """The sum of the others, added up afresh: a subtraction would lose them beside an outlier."""
    others = np.zeros_like(values)
    others[1:] += values.cumsum(axis=0)[:-1]
    others[:-1] += values[::-1].cumsum(axis=0)[-2::-1]
    return others
