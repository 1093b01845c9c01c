"""The CKY chart for trees of labelled spans.

`scores[sentence, span, label]` has the spans in the order of `spans`. Label 0 is the empty one,
which lets a phrase have more than two children. A left child of several words may not be empty,
so each tree is built in just one way: sums count it once, and k-best lists have no repeats.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from textgauge.models.parsers.ranking import Numbers, Scores, join, parts, top

#: A label, a start and an end.
Span = tuple[int, int, int]


def spans(n: int) -> tuple[Numbers, Numbers]:
    """The starts and ends of all spans of n words, the narrowest first."""
    widths, starts = np.nonzero(np.add.outer(np.arange(n), np.arange(n)) < n)
    return starts, starts + widths + 1


def span_number(start: Any, end: Any, n: int) -> Any:
    narrower = end - start - 1
    return narrower * n - narrower * (narrower - 1) // 2 + start


def inside(scores: Any, lengths: Any, total: Callable[..., Any]) -> Any:
    """With `torch.logsumexp`, the log of the sum over all trees; with `torch.amax`, the best score.

    The backward pass through this is the outside algorithm: the gradient is the probability of
    each labelled span, or for the maximum 1 on the spans of the best tree.
    """
    n = int(lengths.max())
    sizes = list(range(n, 0, -1))
    phrase, either = total(scores[..., 1:], 2).split(sizes, 1), total(scores, 2).split(sizes, 1)
    # Left children by their start and width, and right ones by their end and reversed width.
    left, right = scores.new_zeros(len(scores), n, n), scores.new_zeros(len(scores), n, n)
    left[:, :, 0] = right[:, :, -1] = either[0]
    for w in range(1, n):
        m = n - w
        children = total(left[:, :m, :w] + right[:, w:, m:], 2)
        left[:, :m, w] = children + phrase[w]
        right[:, w:, m - 1] = children + either[w]
    return right[range(len(scores)), lengths - 1, n - lengths]


def best_trees(
    scores: Scores, lengths: Sequence[int], k: int
) -> list[list[tuple[float, list[Span]]]]:
    """The score and the labelled spans of each sentence's k best trees."""
    count, n = len(scores), max(lengths)
    phrase, phrase_labels = top(scores[..., 1:], k)
    either, either_labels = top(scores, k)
    left, right = np.full((2, count, n, n, k), -np.inf, dtype=scores.dtype)
    left[:, :, 0] = right[:, :, -1] = either[:, :n]
    back = np.zeros((count, 3, n, n, k), dtype=np.int32)  # as a left child, a right one; the split
    for w in range(1, n):
        m, first = n - w, span_number(0, w + 1, n)
        children, back[:, 2, :m, w] = join(left[:, :m, :w], right[:, w:, m:])
        own = np.s_[:, first : first + m, None]
        left[:, :m, w], back[:, 0, :m, w] = join(phrase[own], children[:, :, None])
        right[:, w:, m - 1], back[:, 1, :m, w] = join(either[own], children[:, :, None])
    labels = np.stack([phrase_labels + 1, either_labels], axis=1)
    return [
        [
            (float(score), _spans(back[i], labels[i], length, rank))
            for rank, score in enumerate(right[i, length - 1, n - length])
            if score > -np.inf
        ]
        for i, length in enumerate(lengths)
    ]


def _spans(back: Any, labels: Numbers, length: int, rank: int) -> list[Span]:
    n, k = back.shape[-2:]
    found, waiting = [], [(1, 0, length, rank)]
    while waiting:
        side, start, end, rank = waiting.pop()
        if w := end - start - 1:
            _, rank, below = parts(back[side, start, w, rank], k)
            split, a, b = parts(back[2, start, w, below], k)
            waiting += [(0, start, start + split + 1, a), (1, start + split + 1, end, b)]
        if label := int(labels[side if w else 1, span_number(start, end, n), rank]):
            found.append((label, start, end))
    return found
