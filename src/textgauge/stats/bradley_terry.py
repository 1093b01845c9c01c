"""Strengths from comparisons: the odds that one system beats another are exp(their difference)."""

from typing import Literal, NamedTuple

import numpy as np

from textgauge.stats.correlation import Array, Indices
from textgauge.stats.crossed import Estimates, Spread, spreads


class Fit(NamedTuple):
    #: None if some systems never met the others, even through third ones.
    estimates: Estimates | None
    #: Whether some systems never lost to the rest, so that the likelihood has no maximum. Each
    #: pair that met was then given one tie more.
    separated: bool = False


def bradley_terry(
    first: Indices, second: Indices, wins: Array, items: Indices, raters: Indices
) -> Fit:
    """The likeliest strengths, which sum to 0. `wins` is 1, 0.5 or 0 for the first of each pair.

    The errors are a sandwich over items and raters, as in `crossed`, so the pairs that one ranking
    implies do not count as independent.
    """
    count = int(max(first.max(), second.max())) + 1
    won = np.zeros((count, count))
    np.add.at(won, (first, second), wins)
    np.add.at(won, (second, first), 1 - wins)
    if not _connected(won, "weak"):
        return Fit(None)
    if separated := not _connected(won, "strong"):
        won += 0.5 * (won + won.T > 0)
    strengths, inverse = _maximize(won)

    systems = np.concatenate([first, second])
    surprises = wins - _chances(strengths)[first, second]
    scores = spreads(
        systems,
        np.tile(items, 2),
        np.tile(raters, 2),
        np.concatenate([surprises, -surprises]),
        1 / np.bincount(systems)[systems],
    )
    sandwiches = [Spread(inverse @ own.covariance @ inverse, own.freedom) for own in scores]
    return Fit(Estimates(strengths, sandwiches, inverse if separated else None), separated)


def _connected(won: Array, how: Literal["weak", "strong"]) -> bool:
    from scipy.sparse.csgraph import connected_components

    return bool(connected_components(won > 0, connection=how)[0] == 1)


def _chances(strengths: Array) -> Array:
    chances: Array = 0.5 + 0.5 * np.tanh((strengths[:, None] - strengths) / 2)
    return chances


def _maximize(won: Array) -> tuple[Array, Array]:
    """By Newton's method. Also gives the inverse of the information."""
    met, strengths = won + won.T, np.zeros(len(won))

    def loss(own: Array) -> float:
        return float((won * np.logaddexp(0, own - own[:, None])).sum())

    for _ in range(200):
        chances = _chances(strengths)
        links = met * chances * chances.T
        # Adding a constant fixes the sum, which the likelihood leaves free.
        inverse = np.linalg.inv(np.diag(links.sum(axis=1)) - links + 1 / len(won)) - 1 / len(won)
        step = inverse @ (won - met * chances).sum(axis=1)
        if np.abs(step).max() < 1e-11:
            break
        while np.abs(step).max() > 0.1 and loss(strengths + step) > loss(strengths):
            step /= 2
        strengths += step
    return strengths, inverse
