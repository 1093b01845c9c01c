"""Marks each word by how alike it is to its partner in the other text."""

from collections.abc import Sequence
from typing import Final

import numpy as np

from textgauge.errors import quoted
from textgauge.explanation import Kind
from textgauge.metrics.base import Array
from textgauge.metrics.explaining.marking import MATCH, Label

#: The similarity from which a word counts as partly matched. It changes no score.
ALIKE: Final = 0.5


def label(word: str, partner: str, similarity: float, lacking: Kind) -> Label:
    """`lacking` is the kind of a word that is like nothing on the other side."""
    if word == partner and similarity >= ALIKE:
        return MATCH
    kind: Kind = "partial" if similarity >= ALIKE else lacking
    return kind, f"{similarity:.2f} with {quoted(partner, 30)}" if similarity > 0 else ""


def nearest_labels(
    words: Sequence[str], others: Sequence[str], similarities: Array, lacking: Kind
) -> list[Label]:
    """The partner of each word is the most similar of the others, or itself if that is as good."""
    if not others:
        return [(lacking, "")] * len(words)
    places = {other: j for j, other in enumerate(others)}
    labels = []
    for word, row in zip(words, similarities, strict=True):
        best = int(np.argmax(row))
        if word in places and np.isclose(row[places[word]], row[best]):
            best = places[word]
        labels.append(label(word, others[best], row[best], lacking))
    return labels
