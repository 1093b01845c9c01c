"""Eisner's (1996) chart for projective dependency trees with one root.

`arcs[sentence, word, head]` is a score. Words count from 0 and heads from 1; head 0 is the root.
A complete span holds all that its head, at one end, has on that side. An open span has an arc
between its ends, and the dependent still lacks its far side. Each chart is indexed by a span's
start and width, and some also by its end and reversed width, so that all the splits are one slice.
"""

from collections.abc import Sequence
from typing import Any, Final

import numpy as np

from textgauge.models.parsers.ranking import Scores, join, parts

#: Complete with the head at the start, complete with the head at the end, and the open ones.
_RIGHT, _LEFT, _OPEN = range(3)
_KINDS: Final = 3


def inside(arcs: Any, lengths: Any) -> Any:
    """The log of the sum of exp(score) over all trees. Its gradient is each arc's probability."""
    count, n = arcs.shape[:2]
    right, left, right_end, left_end, open_right, open_left_end = (
        arcs.new_zeros(count, n, n) for _ in range(6)
    )
    for w in range(1, n):
        m = n - w  # both the number of spans, and the column of the width w - 1 when reversed
        halves = (right[:, :m, :w] + left_end[:, w:, m:]).logsumexp(dim=2)
        open_right[:, :m, w] = halves + arcs[..., 1:].diagonal(-w, 1, 2)
        open_left_end[:, w:, m - 1] = halves + arcs[..., 1:].diagonal(w, 1, 2)
        grown = (open_right[:, :m, 1 : w + 1] + right_end[:, w:, m:]).logsumexp(dim=2)
        right[:, :m, w] = right_end[:, w:, m - 1] = grown
        grown = (left[:, :m, :w] + open_left_end[:, w:, m - 1 : -1]).logsumexp(dim=2)
        left[:, :m, w] = left_end[:, w:, m - 1] = grown
    rest = lengths[:, None] - 1 - lengths.new_tensor(range(n))  # words after each possible root
    rooted = arcs[..., 0] + left[:, 0] + right.gather(2, rest.clamp(min=0)[..., None])[..., 0]
    return rooted.masked_fill(rest < 0, -np.inf).logsumexp(dim=1)


def best_trees(arcs: Scores, lengths: Sequence[int], k: int) -> list[list[tuple[float, list[int]]]]:
    """The score and the heads of each sentence's k best trees: `inside`, with lists for sums."""
    count, n = arcs.shape[:2]
    charts = np.full((6, count, n, n, k), -np.inf, dtype=arcs.dtype)
    right, left, right_end, left_end, open_right, open_left_end = charts
    charts[:2, :, :, 0, 0] = charts[2:4, :, :, -1, 0] = 0
    back = np.zeros((count, _KINDS, n, n, k), dtype=np.int32)
    for w in range(1, n):
        m = n - w
        halves, back[:, _OPEN, :m, w] = join(right[:, :m, :w], left_end[:, w:, m:])
        open_right[:, :m, w] = halves + arcs[..., 1:].diagonal(-w, 1, 2)[..., None]
        open_left_end[:, w:, m - 1] = halves + arcs[..., 1:].diagonal(w, 1, 2)[..., None]
        grown, back[:, _RIGHT, :m, w] = join(open_right[:, :m, 1 : w + 1], right_end[:, w:, m:])
        right[:, :m, w] = right_end[:, w:, m - 1] = grown
        grown, back[:, _LEFT, :m, w] = join(left[:, :m, :w], open_left_end[:, w:, m - 1 : -1])
        left[:, :m, w] = left_end[:, w:, m - 1] = grown
    found = []
    for i, length in enumerate(lengths):
        before = left[i, 0, :length] + arcs[i, :length, :1]
        ranked = zip(*join(before, right_end[i, length - 1, n - length :]), strict=True)
        found.append([(float(s), _heads(back[i], c, length)) for s, c in ranked if s > -np.inf])
    return found


def _heads(back: Any, code: int, length: int) -> list[int]:
    k, heads = back.shape[-1], [0] * length
    root, a, b = parts(code, k)
    waiting = [(_LEFT, 0, root, a), (_RIGHT, root, length - 1, b)]
    while waiting:
        kind, start, end, rank = waiting.pop()
        if start == end:
            continue
        split, a, b = parts(back[kind, start, end - start, rank], k)
        middle = start + split
        if kind == _OPEN:
            waiting += [(_RIGHT, start, middle, a), (_LEFT, middle + 1, end, b)]
        elif kind == _RIGHT:
            heads[middle + 1] = start + 1
            waiting += [(_OPEN, start, middle + 1, a), (_RIGHT, middle + 1, end, b)]
        else:
            heads[middle] = end + 1
            waiting += [(_LEFT, start, middle, a), (_OPEN, middle, end, b)]
    return heads
