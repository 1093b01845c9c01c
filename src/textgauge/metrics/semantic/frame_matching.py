"""How well the frames of one text are matched by those of another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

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

    def phrase(self, own: Phrase, other: Phrase, ngram: int | None = None) -> float:
        table = self.similarities[own][:, other]
        return coverage(table, self.weights[own], ngram or self.ngram)

    def structure(
        self,
        own: Sequence[NumberedFrame],
        others: Sequence[NumberedFrame],
        roles: Mapping[Role, float],
    ) -> float:
        """The mean score of the frames, by the words that each covers; 0 if there are none."""
        if not own or not others:
            return 0.0
        predicates = np.array(
            [[self.phrase(a.predicate, b.predicate) for b in others] for a in own]
        )
        # Of two equal predicates, the one with the more similar words around it is the partner.
        around = np.array([[self.phrase(a.words, b.words, 1) for b in others] for a in own])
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


def _paired(table: Array) -> list[tuple[int, int]]:
    from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(table, maximize=True)
    return list(zip(rows.tolist(), columns.tolist(), strict=True))
