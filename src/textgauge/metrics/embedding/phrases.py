"""The weighted similarity of two phrases, on which YiSi and MEANT are built (Lo 2017, 2019)."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from textgauge.metrics.base import Array, ratio
from textgauge.metrics.options import option
from textgauge.models.word_vectors import WordVectors

_Float = TypeVar("_Float", np.float32, np.float64)


def order_option(default: int) -> int:
    """The field `order`."""
    description = "The length of the phrases that are matched."
    return option(default, description, bounds=(1, 100), aliases=["ngram"])


def unit(vectors: NDArray[_Float]) -> NDArray[_Float]:
    """Each row at length 1; a row of zeros stays as it is."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / lengths.clip(np.finfo(vectors.dtype).tiny), dtype=vectors.dtype)


def directions(vectors: WordVectors, words: Sequence[str]) -> Array:
    """The unit vector of each word, or else of its lower-case form, or else zeros."""
    found = vectors.look_up(words)
    lacking = np.flatnonzero(~found.any(axis=1)).tolist()
    found[lacking] = vectors.look_up([words[i].lower() for i in lacking])
    return unit(found)


def same_words(
    first: Sequence[str], second: Sequence[str], fold: Callable[[str], str] = str.lower
) -> Array:
    """1 for each pair of words that are equal once folded, and 0 for the others."""
    numbers: dict[str, int] = {}
    a, b = ([numbers.setdefault(fold(w), len(numbers)) for w in side] for side in (first, second))
    same: Array = np.equal.outer(a, b).astype(np.float64)
    return same


def substring_similarities(first: Sequence[str], second: Sequence[str]) -> Array:
    """YiSi-0's: the longest common substring over the mean length, in bytes of UTF-8.

    >>> substring_similarities(["cats"], ["cats", "bats", "dog"]).tolist()
    [[1.0, 0.75, 0.0]]
    """
    rows, columns = ([w.encode("utf-8", "surrogatepass") for w in side] for side in (first, second))
    found = [_shared_substring(a, b) for a in rows for b in columns]
    return np.array(found, dtype=np.float64).reshape(len(rows), len(columns))


@lru_cache(maxsize=1 << 16)
def _shared_substring(a: bytes, b: bytes) -> float:
    if a == b:
        return 1.0
    short, long = (a, b) if len(a) <= len(b) else (b, a)
    # A window as long as the best so far moves along, and grows whenever it can.
    start = 0
    for end in range(1, len(short) + 1):
        start += short[start:end] not in long
    return 2 * (len(short) - start) / (len(a) + len(b))


def coverage(similarities: Array, weights: Array, ngram: int) -> float:
    """How well the rows' n-grams are matched, each by the best n-gram of the columns.

    `weights` belong to the rows. The order shrinks to fit the shorter side; an empty side gives 0.
    """
    rows, columns = similarities.shape
    order = min(ngram, rows, columns)
    if not order:
        return 0.0
    weighted = similarities * weights[:, None]
    height, width = rows - order + 1, columns - order + 1
    matched, total = np.zeros((height, width)), np.zeros(height)
    for k in range(order):
        matched += weighted[k : k + height, k : k + width]
        total += weights[k : k + height]
    return float(matched.max(axis=1).sum() / total.sum())


def phrase_similarity(
    similarities: Array, hypothesis_weights: Array, reference_weights: Array, ngram: int
) -> tuple[float, float]:
    """Precision and recall, from the similarities of words, indexed [hypothesis, reference].

    >>> phrase_similarity(np.array([[1.0, 0.5]]), np.ones(1), np.ones(2), ngram=2)
    (1.0, 0.75)
    """
    return (
        coverage(similarities, hypothesis_weights, ngram),
        coverage(similarities.T, reference_weights, ngram),
    )


def f_alpha(precision: Array, recall: Array, alpha: float) -> Array:
    """Their harmonic mean, in which recall has the weight alpha."""
    return ratio(precision * recall, alpha * precision + (1 - alpha) * recall)
