"""Exact optimal transport between two weighted sets of points."""

import warnings
from dataclasses import dataclass
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from textgauge.errors import InputError, import_extra
from textgauge.metrics.base import Array

#: The most pairs of points in one problem, such as 4,000 by 4,000: about a gigabyte to solve.
MOST_PAIRS: Final = 16_000_000

_MOST_PIVOTS: Final = 1_000_000_000
_OPTIMAL: Final = 1  # POT's result code
_CLOSE: Final = 1e-6  # of the squared lengths


@dataclass(frozen=True)
class Transport:
    cost: float
    #: The mass that goes from each point of the first set to each of the second. It sums to 1.
    plan: Array


def check_size(first: int, second: int) -> None:
    if first * second > MOST_PAIRS:
        raise InputError(
            f"Exact transport between texts of {first} and {second} points is over the limit of "
            f"{MOST_PAIRS:,} pairs. Split the texts into shorter segments."
        )


def distances(first: NDArray[Any], second: NDArray[Any], *, squared: bool = False) -> Array:
    """The Euclidean distance of every pair of rows, and exactly 0 for equal ones.

    >>> distances(np.array([[0, 0], [3, 4]]), np.array([[3, 4]])).tolist()
    [[5.0], [0.0]]
    """
    check_size(len(first), len(second))
    a, b = np.asarray(first, dtype=np.float64), np.asarray(second, dtype=np.float64)
    lengths = np.einsum("ij,ij->i", a, a)[:, None] + np.einsum("ij,ij->i", b, b)
    squares: Array = lengths - 2 * (a @ b.T)
    # The matrix product cancels where points nearly coincide, so those are subtracted directly.
    close = squares <= _CLOSE * lengths
    for i in np.flatnonzero(close.any(axis=1)):
        squares[i, close[i]] = np.square(b[close[i]] - a[i]).sum(axis=1)
    return squares if squared else np.sqrt(squares)


def transport(first: NDArray[Any], second: NDArray[Any], costs: NDArray[Any]) -> Transport:
    """The cheapest way to move the masses `first` onto `second`, each scaled to sum to 1.

    Masses may be zero but not negative, and each side needs some: what an empty text scores is
    for the metric to say. A cost that is not proved optimal is never returned.

    >>> transport(np.array([1, 1]), np.array([5]), np.array([[2], [4]])).cost
    3.0
    """
    check_size(len(first), len(second))
    a, b = np.asarray(first, dtype=np.float64), np.asarray(second, dtype=np.float64)
    costs = np.ascontiguousarray(costs, dtype=np.float64)
    if not all(np.isfinite(values).all() for values in (a, b, costs)):
        raise InputError(
            "The vectors or their weights are not finite, so no distance can be given. Check the "
            "vectors, or run the model with precision=float32."
        )
    if costs.shape != (len(a), len(b)) or not all(m.sum() > 0 <= m.min() for m in (a, b)):
        raise ValueError("Transport needs mass on each side, and a cost for every pair.")
    ot = import_extra("ot", extra="vectors", purpose="Exact transport")

    # The solver's tolerances are absolute, so it is given costs of about 1.
    unit = np.abs(costs).max() or 1.0
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # it only warns of a failure, which is raised below
        plan, log = ot.emd(
            a / a.sum(), b / b.sum(), costs / unit, _MOST_PIVOTS, log=True, center_dual=False
        )
    if log["result_code"] != _OPTIMAL:
        raise InputError(
            f"Exact transport between texts of {len(a)} and {len(b)} points did not converge "
            f"({log['warning']}). Split the texts into shorter segments."
        )
    return Transport(float(np.vdot(plan, costs)), plan)
