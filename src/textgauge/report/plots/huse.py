"""HUSE's plot: where people's and a model's texts lie, and how the classifier divides them."""

from collections.abc import Callable

import numpy as np
from matplotlib.figure import Figure as Picture

from textgauge.io.files import AnyPath
from textgauge.report.pictures import BLUE, ORANGE, save_picture, styled
from textgauge.stats.score_table import Array, Mask

#: Label, marker, ink and the tint of its region. The shapes tell them apart without colour.
_SIDES = (("people", "o", BLUE, "#e6f0fc"), ("model", "^", ORANGE, "#fdebde"))
_GRID = 160


def save_huse(
    features: Array, by_model: Mask, classify: Callable[[Array], Mask], title: str, path: AnyPath
) -> None:
    """`features` is texts x (log-probability a word, typicality), as are the points to classify."""
    with styled():
        save_picture(_draw(features, by_model, classify, title), path)


def _draw(
    features: Array, by_model: Mask, classify: Callable[[Array], Mask], title: str
) -> Picture:
    picture = Picture(figsize=(3.6, 3.0))
    plot = picture.add_axes((0, 0, 1, 1))
    margin = np.ptp(features, axis=0) / 25
    ends = features.min(axis=0) - margin, features.max(axis=0) + margin
    x, y = np.meshgrid(*np.linspace(*ends, _GRID).T)
    regions = classify(np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)
    tints = [tint for *_, tint in _SIDES]
    plot.contourf(x, y, regions * 1.0, levels=[-0.5, 0.5, 1.5], colors=tints)
    for own, (label, marker, ink, _) in zip((~by_model, by_model), _SIDES, strict=True):
        across, up = features[own].T
        plot.scatter(across, up, 14, ink, marker=marker, alpha=0.75, linewidths=0, label=label)
    plot.set_xlabel("Log-probability per word, under the model")
    plot.set_ylabel("Mean typicality")
    plot.set_title(title)
    plot.legend(
        title="Shading: the classifier's verdict",
        loc="upper center",
        bbox_to_anchor=(0.5, -0.14),
        ncols=2,
        frameon=False,
    )
    return picture
