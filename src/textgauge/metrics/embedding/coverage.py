"""The first columns of the statistics of every metric on word vectors, and their warnings."""

from collections.abc import Iterator, Sequence
from typing import Final

import numpy as np
from numpy.typing import NDArray

from textgauge.corpus import Corpus
from textgauge.errors import InputError, counted
from textgauge.metrics.base import Array
from textgauge.metrics.embedding.transport import MOST_PAIRS

SCORE, SEGMENTS, WORDS, UNKNOWN, MOSTLY_UNKNOWN, UNSCORED = range(6)
COLUMNS: Final = 6


def row(score: float, known: Sequence[NDArray[np.bool_]], *, scored: bool) -> list[float]:
    """`known` tells, for both texts of a pair, which words have a vector."""
    unknown = [len(words) - int(words.sum()) for words in known]
    mostly = any(2 * count > len(words) for count, words in zip(unknown, known, strict=True))
    return [score, 1, sum(map(len, known)), sum(unknown), mostly, not scored]


def coverage_warnings(
    name: str, corpus: Corpus, statistics: Array, *, fate: str, worst: float
) -> Iterator[str]:
    """`fate` completes the sentence "Each such word ..."."""
    words, unknown = (int(statistics[..., column].sum()) for column in (WORDS, UNKNOWN))
    mostly, unscored = (
        np.flatnonzero(statistics[..., column].any(axis=0)) for column in (MOSTLY_UNKNOWN, UNSCORED)
    )
    if unknown:
        yield (
            f"{name}: there is no vector for {unknown} of the {counted(words, 'word')} compared "
            f"({unknown / words:.1%}). Each such word {fate}."
        )
    if mostly.size:
        yield (
            f"{name}: most words of a text are unknown to the vectors in {corpus.cite(mostly)}, so "
            "the score means little there. Use vectors for this language, and lowercase=true if "
            "they are uncased."
        )
    if unscored.size:
        yield (
            f"{name}: a text is empty, or has no word that the metric can use, in "
            f"{corpus.cite(unscored)}. The score there is the worst, {worst:g}."
        )


def long_pairs(corpus: Corpus) -> Iterator[tuple[int, str, str]]:
    """The segment and texts of each pair that has characters enough to be over the size limit."""
    assert corpus.references is not None
    for texts in corpus.systems.values():
        for segment, (text, references) in enumerate(zip(texts, corpus.references, strict=True)):
            for reference in references:
                if 4 * len(text) * len(reference) > MOST_PAIRS:
                    yield segment, text, reference


def check_pair(name: str, first: int, second: int, place: str) -> None:
    if first * second > MOST_PAIRS:
        raise InputError(
            f"{name} would compare {first} words with {second} in {place}, which is over its limit "
            f"of {MOST_PAIRS:,} pairs. Split the texts into shorter segments."
        )
