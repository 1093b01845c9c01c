"""Strengths from comparisons: the odds that one system beats another are exp(their difference)."""

from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np

from textgauge.stats.correlation import Array, Indices
from textgauge.stats.crossed import Component, Estimates, effective, gram, joint, over_items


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

    The errors are a sandwich over items, so the pairs that one ranking implies do not count as
    independent, with a component for the raters' tastes. An unknown rater is -1.
    """
    count = int(max(first.max(), second.max())) + 1
    won = np.zeros((count, count))
    np.add.at(won, (first, second), wins)
    np.add.at(won, (second, first), 1 - wins)
    if not _connected(won, "weak"):
        return Fit(None)
    if separated := not _connected(won, "strong"):
        won += 0.5 * (won + won.T > 0)
    strengths, inverse = _maximize(won, np.zeros(count))

    chances = _chances(strengths)[first, second]
    systems, items, raters = np.concatenate([first, second]), np.tile(items, 2), np.tile(raters, 2)
    surprises = np.concatenate([wins - chances, chances - wins])
    scores, freedom = over_items(systems, items, surprises, 1 / np.bincount(systems)[systems])
    tastes = []
    if (known := raters >= 0).any():
        rivals, slopes = np.concatenate([second, first]), np.tile(chances * (1 - chances), 2)
        entries = (own[known] for own in (systems, rivals, items, raters, surprises, slopes))
        tastes = _tastes(*entries, inverse=inverse)
    floor = inverse if separated else None
    covariance = inverse @ scores @ inverse
    correction = partial(_likelihood_over_wald, won, strengths, inverse)
    return Fit(Estimates(strengths, covariance, freedom, tastes, floor, correction), separated)


def _likelihood_over_wald(
    won: Array, strengths: Array, inverse: Array, first: int, second: int
) -> float:
    """What turns Wald's statistic into the root of the likelihood ratio's, for equal strengths.

    Wald's falls again as wins near 100%, so it would doubt a system that never lost.
    """
    gap = abs(strengths[first] - strengths[second])
    if gap < 0.1:  # where the two agree
        return 1.0
    merged = np.arange(len(won))
    merged[second] = first
    members = np.eye(len(won) - 1)[joint(merged)]
    start = strengths @ members / members.sum(axis=0)
    equal = members @ _maximize(members.T @ won @ members, start)[0]
    variance = inverse[first, first] + inverse[second, second] - 2 * inverse[first, second]
    return float(np.sqrt(2 * max(0, _loss(won, equal) - _loss(won, strengths)) * variance) / gap)


def _loss(won: Array, strengths: Array) -> float:
    return float((won * np.logaddexp(0, strengths - strengths[:, None])).sum())


def _tastes(*entries: Any, inverse: Array) -> list[Component]:
    """How much each rater's own strengths stray from everyone's, if that can be seen."""
    systems, rivals, items, raters, surprises, slopes = entries
    count, sizes = len(inverse), np.bincount(joint(raters))
    cells = joint(raters, systems)

    def moved(groups: Indices) -> Array:
        """What a taste of variance 1 in each group does to the sums of surprises."""
        sides = np.concatenate([systems, rivals])
        return gram(np.tile(groups, 2), sides, np.concatenate([slopes, -slopes]), count)

    alone = joint(cells, items)
    exposure = moved(cells) - moved(alone)
    # The fit takes up one rater's share of the tastes.
    left = 1 - 1 / effective(sizes)
    if (slope := left * float(np.trace(exposure))) < 1e-9:
        return []
    square, noise = (float((np.bincount(g, surprises) ** 2).sum()) for g in (cells, alone))
    noise -= _shared(systems, items, surprises, raters)
    freedom = max(1, (effective(sizes) - 1) * (count - 1))
    variance = max(0, square - noise) / slope
    return [Component(variance, square / slope, freedom, inverse @ exposure @ inverse)]


def _shared(systems: Indices, items: Indices, surprises: Array, raters: Indices) -> float:
    """The part of the items' noise that falls on all raters alike, and so is not in their sums."""
    cells, outputs = joint(raters, systems), joint(items, systems)
    shares = np.bincount(cells)[cells] / np.bincount(systems)[systems]
    squares = np.bincount(systems, shares) / np.maximum(np.bincount(systems), 1)
    whole = np.bincount(outputs, surprises)[outputs]
    return float(surprises @ (whole * (2 * shares - squares[systems])))


def _connected(won: Array, how: Literal["weak", "strong"]) -> bool:
    from scipy.sparse.csgraph import connected_components

    return bool(connected_components(won > 0, connection=how)[0] == 1)


def _chances(strengths: Array) -> Array:
    chances: Array = 0.5 + 0.5 * np.tanh((strengths[:, None] - strengths) / 2)
    return chances


def _maximize(won: Array, start: Array) -> tuple[Array, Array]:
    """By Newton's method. Also gives the inverse of the information."""
    met, strengths = won + won.T, start.copy()

    for _ in range(200):
        chances = _chances(strengths)
        links = met * chances * chances.T
        # Adding a constant fixes the sum, which the likelihood leaves free.
        inverse = np.linalg.inv(np.diag(links.sum(axis=1)) - links + 1 / len(won)) - 1 / len(won)
        step = inverse @ (won - met * chances).sum(axis=1)
        if np.abs(step).max() < 1e-11:
            break
        while np.abs(step).max() > 0.1 and _loss(won, strengths + step) > _loss(won, strengths):
            step /= 2
        strengths += step
    return strengths, inverse
