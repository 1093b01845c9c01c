"""Ridge regression whose penalty is chosen on held-out rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Final

import numpy as np
from numpy.typing import NDArray

from textgauge.models.blend import BlendModel
from textgauge.stats.correlation import Array, Indices, standardized
from textgauge.training.splits import folds

#: The weight of the squared weights beside the mean squared error. A tie goes to the first.
PENALTIES: Final = (10.0, 3.0, 1.0, 0.3, 0.1, 0.03, 0.01, 3e-3, 1e-3, 3e-4, 1e-4)


def ridge(figures: Array, ratings: Array, penalties: Sequence[float]) -> list[BlendModel]:
    """A model for each penalty. `figures` is rows x figures, and need not all be finite."""
    finite = np.ma.masked_invalid(figures)
    centres, spreads = finite.mean(axis=0).filled(0), finite.std(axis=0).filled(0)
    spreads[spreads <= 1e-9 * np.abs(centres)] = 0
    blank = BlendModel(centres, spreads, np.zeros_like(centres), 0.0, float(ratings.min()))
    x = blank.standardized(figures)
    middle, level = x.mean(axis=0), ratings.mean()
    x -= middle
    covariance, fit = x.T @ x / len(x), x.T @ (ratings - level) / len(x)
    solved = (np.linalg.solve(covariance + own * np.eye(len(fit)), fit) for own in penalties)
    return [replace(blank, weights=own, intercept=float(level - middle @ own)) for own in solved]


def out_of_fold(figures: Array, ratings: Array, fold: Indices, penalties: Sequence[float]) -> Array:
    """penalties x rows: each row's score by a model that saw none of its fold."""
    scores = np.empty((len(penalties), len(ratings)))
    for held in (fold == k for k in np.unique(fold)):
        models = ridge(figures[~held], ratings[~held], penalties)
        scores[:, held] = [model.scores(figures[held]) for model in models]
    return scores


def least_error(scores: Array, ratings: Array) -> float:
    """The one of PENALTIES whose row of scores is closest to the ratings."""
    return PENALTIES[int(np.square(scores - ratings).sum(axis=1).argmin())]


def best_penalty(figures: Array, ratings: Array, groups: Indices, count: int, seed: int) -> float:
    fold = folds(groups, count, seed)
    return least_error(out_of_fold(figures, ratings, fold, PENALTIES), ratings)


def cross_validated(
    figures: Array,
    ratings: Array,
    groups: Indices,
    count: int,
    seed: int,
    penalty: float | None,
    empty: NDArray[np.bool_] | bool = False,
) -> Array:
    """Each row's score by a model that saw no rating of its fold, not even to choose its penalty.

    Each model's scores are standardised over all the rows, which takes no ratings. Otherwise a
    fold of high ratings would meet a low intercept, and small data would seem to defeat any model.
    """
    scores, fold = np.empty(len(ratings)), folds(groups, count, seed)
    for held in (fold == k for k in np.unique(fold)):
        x, y = figures[~held], ratings[~held]
        (model,) = ridge(x, y, [penalty or best_penalty(x, y, groups[~held], count, seed)])
        scores[held] = standardized(model.scores(figures, empty))[held]
    return scores.round(10)  # or rounding errors would break ties between folds
