"""All that a search knows of a model, and what it gives back."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, Self

from torch import Tensor


class State(Protocol):
    """What a model remembers between steps: one row for each sequence that is being extended."""

    def select(self, rows: Tensor) -> Self:
        """These rows, which may repeat, move or leave some out. The old state is not used again."""


class Step(NamedTuple):
    #: Rows x vocabulary; log-probabilities will do. The vocabulary may differ between batches.
    logits: Tensor
    state: State
    #: Rows x source positions. Only the coverage penalty reads it.
    attention: Tensor | None = None


@dataclass(frozen=True, kw_only=True)
class Problem:
    """A batch of inputs to decode. A search uses its state up, so it can be searched once."""

    #: Takes each row's last token, and the state from before that token.
    step: Callable[[Tensor, Any], Step]
    #: One row an input.
    state: State
    #: The token that each input's first step takes.
    first: Tensor
    #: Any of these ends a sequence.
    ends: tuple[int, ...]
    #: The most tokens in a sequence, its end included.
    limit: int
    #: The tokens before each input's output, which count when repetition is controlled.
    context: Sequence[Sequence[int]] | None = None
    #: Tokens that are never chosen.
    banned: tuple[int, ...] = ()
    #: The token that must stand at a position, counted from 0. It is given, so it costs nothing.
    forced: Mapping[int, int] = field(default_factory=dict)
    #: Inputs x source positions, false at padding.
    source_mask: Tensor | None = None


@dataclass(frozen=True)
class Hypothesis:
    #: With the end token, if it has one.
    tokens: tuple[int, ...]
    #: The model's own, before any temperature, truncation or penalty. Natural logarithms.
    logprobs: tuple[float, ...]
    #: False if the limit ended it.
    finished: bool
    #: What beam search ranked it by, or its key in stochastic beam search.
    score: float | None = None
    #: Its importance weight in stochastic beam search.
    weight: float | None = None

    @property
    def logprob(self) -> float:
        return math.fsum(self.logprobs)
