"""Whether a trained model agrees with people better than single metrics do."""

from collections.abc import Mapping
from typing import Any, Final

import numpy as np

from textgauge.stats.correlation import Array, from_moments, moments, standardized
from textgauge.stats.metric_tests import paired_bootstrap
from textgauge.stats.multiple import adjusted
from textgauge.stats.resampling import interval
from textgauge.training.rated.rows import LEAST_GROUPS, Rows

_ROUNDS: Final = 2000


def gains(rows: Rows, scores: Mapping[str, Array], seed: int) -> list[dict[str, Any]]:
    """Each one's agreement with the ratings, and the first's gain in Pearson's r over the others.

    The test is a two-sided paired bootstrap over inputs, with Holm's correction.
    """
    found: list[dict[str, Any]] = [
        {"metric": name, "rows": len(rows), **rows.agreement(own)} for name, own in scores.items()
    ]
    groups = np.unique(rows.groups, return_inverse=True)[1]
    units, ratings = int(groups.max()) + 1, standardized(rows.ratings)
    sums = np.zeros((units, len(scores), 6))
    for k, own in enumerate(scores.values()):
        np.add.at(sums[:, k], groups, moments(standardized(own), ratings))
    random, flat = np.random.default_rng([seed, 3]), sums.reshape(units, -1)
    drawn = (
        np.bincount(random.integers(units, size=units), minlength=units) for _ in range(_ROUNDS)
    )
    rounds = from_moments(np.array([counts @ flat for counts in drawn]).reshape(_ROUNDS, -1, 6))

    first, tested = found[0]["pearson"], []
    for k, other in enumerate(found[1:], start=1):
        other["gain"] = first - other["pearson"]
        differences = rounds[:, 0] - rounds[:, k]
        differences = differences[~np.isnan(differences)]
        if units >= LEAST_GROUPS and 2 * len(differences) > _ROUNDS:
            other["low"], other["high"] = interval(differences, units)
            other["p_value"] = paired_bootstrap(first, other["pearson"], differences, units)
            tested.append(other)
    corrected = adjusted([other["p_value"] for other in tested], "holm")
    for other, p_value in zip(tested, corrected, strict=True):
        other["p_value"] = p_value
    return [found[0], *sorted(found[1:], key=lambda own: -np.nan_to_num(own["pearson"], nan=-2))]
