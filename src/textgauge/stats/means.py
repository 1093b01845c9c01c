"""Systems' mean ratings. Raters differ in leniency, and in their taste for each system."""

import math
from collections.abc import Iterator

import numpy as np

from textgauge.stats.correlation import Array, Indices
from textgauge.stats.crossed import Component, Estimates, effective, gram, joint, over_items, summed


def mean_estimates(
    systems: Indices, outputs: Indices, items: Indices, raters: Indices, values: Array
) -> Estimates:
    """Each system's mean over its outputs of the mean over their raters.

    There is one entry for each rating. `items` may be documents; an unknown rater is -1.
    """
    count = int(systems.max()) + 1
    weights = 1 / np.bincount(outputs)[outputs]
    weights /= np.bincount(systems, weights)[systems]
    means = np.array([_mean(outputs[systems == k], values[systems == k]) for k in range(count)])
    residuals = values - means[systems]
    covariance, freedom = over_items(systems, items, weights * residuals, weights)
    components = []
    if (known := raters >= 0).any():
        system, item, rater = systems[known], items[known], joint(raters[known])
        taste, leniency = _variances(joint(system), item, rater, residuals[known])
        # The items' part has what a rater adds to one item, less the share that all items have.
        overlap = 1 + gram(items, systems, weights, count)
        for groups, found in ((joint(rater, system), taste), (rater, leniency)):
            whole, alone = (
                gram(g, system, weights[known], count) for g in (groups, joint(groups, item))
            )
            components += [Component(*found, whole * overlap - alone)] if found else []
    return Estimates(means, covariance, freedom, components)


def _mean(outputs: Indices, values: Array) -> float:
    """The same in any order, so that systems with equal ratings stay tied."""
    own = joint(outputs)
    means = np.bincount(own, values) / np.bincount(own)
    return math.fsum(means) / len(means)


def _variances(
    systems: Indices, items: Indices, raters: Indices, values: Array
) -> Iterator[tuple[float, float, float] | None]:
    """Of taste and then of leniency, as a `Component` has them; None if it cannot be seen.

    They come from the sums of squares of rater x system and of raters, by fitting constants. The
    noise in each is what the items give one at a time, so it needs no model.
    """
    count, size = int(systems.max()) + 1, len(values)
    table = summed(raters, systems, np.ones(size), count).toarray()
    of_rater, of_system = table.sum(axis=1), table.sum(axis=0)
    mix = table / of_rater[:, None]
    # The systems' normal equations, once the raters' constants are eliminated.
    roots, axes = np.linalg.eigh(np.diag(of_system) - table.T @ mix)
    kept = roots > 1e-9 * size
    inverse = (axes[:, kept] / roots[kept]) @ axes[:, kept].T
    constants, cells = len(table) + int(kept.sum()), joint(raters, systems)

    def explained(groups: Indices, own: Array, parts: Indices) -> float:
        """The sum of squares between groups, summed over each part of the values on its own."""
        pieces = joint(groups, parts)
        return float(np.bincount(pieces, own)[pieces] @ (own / np.bincount(groups)[groups]))

    def adjusted(own: Array, parts: Indices) -> Array:
        sums = summed(parts, systems, own, count).toarray()
        return np.asarray(sums - summed(parts, raters, own, len(table)) @ mix)

    def additive(own: Array, parts: Indices) -> float:
        sums = adjusted(own, parts)
        return explained(raters, own, parts) + float((sums @ inverse * sums).sum())

    def apart(groups: Indices) -> Array:
        """For each group, the share of its pairs of ratings that are of different items."""
        pieces = joint(groups, items)
        return 1 - np.bincount(groups, np.bincount(pieces)[pieces]) / np.bincount(groups) ** 2

    whole = np.zeros(size, dtype=np.intp)
    centred = values - (np.bincount(systems, values) / of_system)[systems]
    strays = centred - (inverse @ adjusted(centred, whole)[0])[systems]
    strays -= (np.bincount(raters, strays) / of_rater)[raters]
    pulls = np.diag(inverse) - 2 * mix @ inverse + (mix @ inverse * mix).sum(axis=1, keepdims=True)
    leverage, filled = mix + table * pulls, table > 0
    reach = table[filled] * apart(cells)
    others = effective(of_rater) - 1

    taste, slope = 0.0, float(reach @ (1 - leverage[filled]))
    if (freedom := int(filled.sum()) - constants) > 0 and slope > 1e-6:
        square = explained(cells, strays, whole)
        noise = explained(cells, strays, items) - additive(strays, items)
        taste = max(0, square - noise * size / (size - constants)) / slope
        yield taste, square / slope, max(1, min(freedom, others * (count - 1)))
    else:
        yield None
    spill = float(reach @ (leverage - table / of_system)[filled])
    slope = float((table - table**2 / of_system).sum(axis=1) @ apart(raters))
    if (freedom := constants - count) > 0 and slope > 1e-6:
        square = additive(centred, whole)
        noise = additive(centred, items) - explained(systems, centred, items)
        leniency = max(0, square - noise * size / (size - count) - taste * spill) / slope
        yield leniency, square / slope, max(1, min(freedom, others))
    else:
        yield None
