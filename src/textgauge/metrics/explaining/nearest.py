"""Marks each word by how alike it is to its partner in the other text."""

from collections.abc import Sequence
from statistics import fmean
from typing import Final

import numpy as np

from textgauge.errors import quoted
from textgauge.explanation import Kind
from textgauge.metrics.base import Array
from textgauge.metrics.explaining.marking import MATCH, Label

# From which similarity a word is shown as matched by itself, or partly by any. No score uses them.
_SAME: Final = 0.8
_ALIKE: Final = 0.5

#: A text's words, and for each of the units that were compared, the word that it belongs to.
Owned = tuple[list[str], list[int | None]]


def _nearest(word: str, others: Sequence[str], similarities: Array) -> tuple[str, float]:
    """The most similar of the others, which is the word itself if that is as good as any."""
    if not others:
        return "", 0.0
    highest = float(similarities.max())
    tied = [others[j] for j in np.flatnonzero(similarities >= highest - 1e-9).tolist()]
    return word if word in tied else tied[0], highest


def _label(word: str, partner: str, similarity: float, lacking: Kind) -> Label:
    """`lacking` is the kind of a word that is like nothing on the other side."""
    if word == partner and similarity >= _SAME:
        return MATCH
    kind: Kind = "partial" if similarity >= _ALIKE else lacking
    return kind, f"{similarity:.2f} with {quoted(partner, 30)}" if similarity > 0 else ""


def nearest_labels(
    words: Sequence[str], others: Sequence[str], similarities: Array, lacking: Kind
) -> list[Label]:
    """`similarities` is indexed [word, other]."""
    rows = zip(words, similarities, strict=True)
    return [_label(word, *_nearest(word, others, row), lacking) for word, row in rows]


def labels_of_words(own: Owned, other: Owned, similarities: Array, lacking: Kind) -> list[Label]:
    """Labels from the similarities of units, which may be pieces of words.

    A word has the mean of its units' best similarities, and the partner of the first of them.
    """
    (words, owners), (others, other_owners) = own, other
    partners = ["" if owner is None else others[owner] for owner in other_owners]
    found: dict[int, list[tuple[str, float]]] = {}
    for owner, row in zip(owners, similarities, strict=True):
        if owner is not None:
            found.setdefault(owner, []).append(_nearest(words[owner], partners, row))
    labels: list[Label] = [None] * len(words)
    for owner, matches in found.items():
        similarity = fmean(value for _, value in matches)
        labels[owner] = _label(words[owner], matches[0][0], similarity, lacking)
    return labels
