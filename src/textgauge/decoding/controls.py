"""Changes to the next token's scores that every search can make."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

import torch
from torch import Tensor


@dataclass(frozen=True, kw_only=True)
class Controls:
    #: Above 1, tokens that have occurred become less likely.
    repetition_penalty: float = 1
    #: No n-gram of this length occurs twice. 0 allows all.
    no_repeat_ngram: int = 0
    #: The tokens that must come before an end token.
    min_tokens: int = 0

    def discourage_repeats(self, scores: Tensor, histories: Sequence[Sequence[int]]) -> None:
        """Lower `scores` in place, given all the tokens that each row has seen."""
        if self.repetition_penalty != 1:
            cells = _cells([list(set(history)) for history in histories], scores)
            old, penalty = scores[cells], self.repetition_penalty
            scores[cells] = torch.where(old < 0, old * penalty, old / penalty)
        if self.no_repeat_ngram:
            blocked = [_repeating(history, self.no_repeat_ngram) for history in histories]
            scores[_cells(blocked, scores)] = -torch.inf


NO_CONTROLS: Final = Controls()


def _repeating(history: Sequence[int], order: int) -> list[int]:
    """The tokens that would complete an n-gram for the second time.

    >>> _repeating([1, 2, 3, 1, 4, 1], 2), _repeating([1, 2], 1), _repeating([1], 3)
    ([2, 4], [1, 2], [])
    """
    opening = history[len(history) - order + 1 :]
    ends = range(order - 1, len(history))
    return [history[end] for end in ends if history[end - order + 1 : end] == opening]


def _cells(tokens: Sequence[Sequence[int]], scores: Tensor) -> tuple[Tensor, ...]:
    # A prompt can hold tokens that the model reads but cannot write.
    size = scores.shape[1]
    pairs = [(row, token) for row, some in enumerate(tokens) for token in some if token < size]
    return tuple(torch.tensor(pairs, dtype=torch.long, device=scores.device).view(-1, 2).T)
