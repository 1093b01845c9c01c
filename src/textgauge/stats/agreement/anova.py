"""The analysis of variance by items and raters, with gaps (the method of fitting constants).

On a complete table it is the textbook analysis.
"""

from dataclasses import dataclass

import numpy as np

from textgauge.stats.agreement.records import centred, sums
from textgauge.stats.correlation import Array, Indices


@dataclass(frozen=True)
class Effect:
    """A mean square whose expectation is the noise's variance + `size` x the effect's own."""

    square: float
    freedom: int
    size: float = 1

    def variance(self, noise: "Effect") -> float:
        """Unbiased, and so at times negative."""
        return (self.square - noise.square) / self.size


def one_way(groups: Indices, values: Array) -> tuple[Effect, Effect]:
    """The groups and the noise. It needs two groups, and more values than groups."""
    sizes, count = np.bincount(groups), len(values)
    within = _squares(centred(groups, values))
    between = max(_squares(values - values.mean()) - within, 0)
    freedom, left = len(sizes) - 1, count - len(sizes)
    size = (count - float(sizes @ sizes) / count) / freedom
    return Effect(between / freedom, freedom, size), Effect(within / left, left)


def two_way(items: Indices, raters: Indices, values: Array) -> tuple[Effect, Effect, Effect] | None:
    """The items, the raters and the noise; None if too few ratings cross to tell them apart."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    count, rows, columns = len(values), int(items.max()) + 1, int(raters.max()) + 1
    links = coo_array((np.ones(count), (items, rows + raters)), shape=(rows + columns,) * 2)
    islands = int(connected_components(links, directed=False)[0])
    left = count - rows - columns + islands
    if min(left, rows - islands, columns - islands) < 1:
        return None
    noise = _squares(centred(items, values - _leniency(items, raters, values)[raters]))

    def effect(levels: int, others: Indices, other_levels: int) -> Effect:
        freedom, explained = levels - islands, max(_squares(centred(others, values)) - noise, 0)
        return Effect(explained / freedom, freedom, (count - other_levels) / freedom)

    return effect(rows, raters, columns), effect(columns, items, rows), Effect(noise / left, left)


def _leniency(items: Indices, raters: Indices, values: Array) -> Array:
    """The raters' constants in the least-squares fit of item + rater."""
    from scipy.sparse.linalg import LinearOperator, lsqr

    scale = 1 / np.sqrt(np.bincount(raters))
    design = LinearOperator(
        shape=(len(values), len(scale)),
        dtype=np.float64,
        matvec=lambda constants: centred(items, (scale * constants)[raters]),
        rmatvec=lambda strays: scale * sums(raters, centred(items, strays)),
    )
    limit = 10 * len(scale) + 100
    solution = lsqr(design, centred(items, values), atol=1e-10, btol=1e-10, iter_lim=limit)[0]
    return np.asarray(scale * solution, dtype=np.float64)


def _squares(values: Array) -> float:
    return float(values @ values)
