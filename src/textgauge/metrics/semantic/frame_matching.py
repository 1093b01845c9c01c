"""How well the frames of one text are matched by those of another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from textgauge.metrics.base import Array
from textgauge.metrics.embedding.phrases import coverage
from textgauge.metrics.semantic.frames import Role

#: Words, as rows or columns of a table of similarities.
Phrase = list[int]

_TIE_BREAK = 1e-9


@dataclass(frozen=True)
class NumberedFrame:
    predicate: Phrase
    arguments: list[tuple[Role, Phrase]]

    @cached_property
    def words(self) -> Phrase:
        return self.predicate + [word for _, phrase in self.arguments for word in phrase]


@dataclass(frozen=True)
class Side:
    """One direction of a comparison: the rows' text is matched by the columns'."""

    similarities: Array
    #: Those of the rows.
    weights: Array
    ngram: int

    def phrase(self, own: Phrase, other: Phrase) -> float:
        table = self.similarities[own][:, other]
        return coverage(table, self.weights[own], self.ngram)

    def structure(
        self,
        own: Sequence[NumberedFrame],
        others: Sequence[NumberedFrame],
        roles: Mapping[Role, float],
    ) -> float:
        """The mean score of the frames, by the words that each covers; 0 if there are none."""
        if not own or not others:
            return 0.0
        predicates = self._predicates(own, others)
        # Of two equal predicates, the one with the more similar words around it is the partner.
        best = np.stack([self.similarities[:, b.words].max(axis=1, initial=0) for b in others], 1)
        around = np.array([self.weights[a.words] @ best[a.words] for a in own])
        around /= max(1, around.max())
        total = 0.0
        for i, j in _paired(predicates + _TIE_BREAK * around):
            ours, theirs = own[i].arguments, others[j].arguments
            fillers = np.array(
                [[self.phrase(a, b) if r == s else 0 for s, b in theirs] for r, a in ours]
            ).reshape(len(ours), len(theirs))
            earned = roles["did"] * predicates[i, j]
            earned += sum(roles[ours[k][0]] * fillers[k, m] for k, m in _paired(fillers))
            total += len(own[i].words) * earned / (roles["did"] + sum(roles[r] for r, _ in ours))
        return total / max(1, sum(len(frame.words) for frame in own))

    def _predicates(self, own: Sequence[NumberedFrame], others: Sequence[NumberedFrame]) -> Array:
        similarity = cache(lambda a, b: self.phrase(list(a), list(b)))
        rows, columns = ([tuple(frame.predicate) for frame in side] for side in (own, others))
        return np.array([[similarity(a, b) for b in columns] for a in rows])


def _paired(table: Array) -> list[tuple[int, int]]:
    from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(table, maximize=True)
    return list(zip(rows.tolist(), columns.tolist(), strict=True))
