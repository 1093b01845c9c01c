"""Corpora arranged for scoring every hypothesis against every reference of its segment."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Final

import numpy as np

from textgauge.corpus import Corpus, References, Texts

#: The name of all hypotheses together, where pairs are fitted for or scored.
POOLED: Final = "the candidates"

_PAIRS_AT_ONCE: Final = 1 << 20  # bounds the memory that their statistics take


def one_each(texts: Sequence[str]) -> References:
    """Each text as the sole reference of a segment."""
    return References(Texts(texts), np.arange(len(texts) + 1))


def each_pair_alone(corpus: Corpus) -> Corpus:
    """A segment for each pair, system by system, with the source, table and so on of its own."""
    assert corpus.references is not None
    owners = np.repeat(np.arange(len(corpus)), corpus.references.counts).tolist()
    bare = replace(corpus, systems={}, references=None, unit_labels={})
    return replace(
        bare.select(owners * len(corpus.systems)),
        systems={POOLED: Texts(texts[i] for texts in corpus.systems.values() for i in owners)},
        references=one_each(corpus.references.texts * len(corpus.systems)),
    )


def blocks_of_systems(corpus: Corpus) -> Iterator[Corpus]:
    assert corpus.references is not None
    systems = list(corpus.systems.items())
    step = max(1, _PAIRS_AT_ONCE // len(corpus.references.texts))
    for start in range(0, len(systems), step):
        yield replace(corpus, systems=dict(systems[start : start + step]))


def distinct(texts: Sequence[str]) -> tuple[list[str], list[int]]:
    """The different texts in the order that they come, and the place of each text among them.

    >>> distinct(["b", "a", "b"])
    (['b', 'a'], [0, 1, 0])
    """
    places: dict[str, int] = {}
    found = [places.setdefault(text, len(places)) for text in texts]
    return list(places), found
