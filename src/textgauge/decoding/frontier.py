"""The unfinished sequences of a search, kept in step with the model's state."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from textgauge.decoding.controls import Controls
from textgauge.decoding.problem import Hypothesis, Problem
from textgauge.errors import InputError


class Child(NamedTuple):
    """A row of the frontier with one more token, and its score in the search."""

    row: int
    token: int
    score: float


class Frontier:
    """A search calls `predict`, chooses children, and calls `advance`, until no row is left.

    It starts with one row an input, so a prompt is read once however many sequences follow it.
    """

    def __init__(self, problem: Problem, controls: Controls) -> None:
        self._problem, self._controls = problem, controls
        self._state, self._last = problem.state, problem.first
        #: The input that each row belongs to. An input's rows are next to each other.
        self.owners = list(range(len(problem.first)))
        #: How many tokens each row has.
        self.length = 0
        #: The attention that each row has paid to each source position so far, if it is known.
        self.coverage: Tensor | None = None
        self._tokens: list[tuple[int, ...]] = [()] * len(self.owners)
        self._paid: list[tuple[float, ...]] = [()] * len(self.owners)
        self._logprobs = torch.empty(0)

    def predict(self) -> tuple[Tensor, Tensor]:
        """The logits and log-probabilities of each row's next token."""
        logits, self._state, attention = self._problem.step(self._last, self._state)
        if attention is not None:
            self.coverage = attention.float() + (0 if self.coverage is None else self.coverage)
        logits = logits.float()
        self._logprobs = logits.log_softmax(-1)
        # One value that is not a number makes its whole row so.
        if self._logprobs[:, 0].isnan().any():
            raise InputError(
                "The model gave a probability that is not a number. Its weights may be damaged; "
                "on a GPU, use --precision float32."
            )
        return logits, self._logprobs

    def controlled(self, scores: Tensor) -> Tensor:
        """A copy of these scores, with the penalties and with minus infinity where forbidden."""
        problem, scores = self._problem, scores.clone()
        if (forced := problem.forced.get(self.length)) is not None:
            scores.fill_(-torch.inf)[:, forced] = 0
            return scores
        before = problem.context or [()] * len(problem.first)
        rows = zip(self.owners, self._tokens, strict=True)
        self._controls.discourage_repeats(scores, [(*before[i], *tokens) for i, tokens in rows])
        early = problem.ends if self.length < self._controls.min_tokens else ()
        scores[:, [*problem.banned, *early]] = -torch.inf
        return scores

    def groups(self) -> Iterator[tuple[int, range]]:
        """Each input that is still being searched, and its rows."""
        start = 0
        for owner, rows in groupby(self.owners):
            stop = start + len(list(rows))
            yield owner, range(start, stop)
            start = stop

    def is_final(self, child: Child) -> bool:
        return child.token in self._problem.ends or self.length + 1 >= self._problem.limit

    def hypothesis(self, child: Child, score: float | None = None) -> Hypothesis:
        tokens = (*self._tokens[child.row], child.token)
        logprobs = (*self._paid[child.row], *self._costs([child]))
        finished = child.token in self._problem.ends and self.length not in self._problem.forced
        return Hypothesis(tokens, logprobs, finished, score)

    def advance(self, children: Sequence[Child]) -> None:
        """Make these the rows."""
        rows = [child.row for child in children]
        if rows and rows != list(range(len(self.owners))):
            index = self._tensor(rows)
            self._state = self._state.select(index)
            self.coverage = None if self.coverage is None else self.coverage[index]
        costs = zip(rows, self._costs(children), strict=True)
        self._paid = [(*self._paid[row], cost) for row, cost in costs]
        self._tokens = [(*self._tokens[child.row], child.token) for child in children]
        self._last = self._tensor([child.token for child in children])
        self.owners = [self.owners[row] for row in rows]
        self.length += 1

    def _costs(self, children: Sequence[Child]) -> list[float]:
        if self.length in self._problem.forced:
            return [0.0] * len(children)
        rows, tokens = [child.row for child in children], [child.token for child in children]
        return list(self._logprobs[rows, tokens].tolist())

    def _tensor(self, values: Sequence[int]) -> Tensor:
        return torch.tensor(values, dtype=torch.long, device=self._problem.first.device)


def best_children(scores: Tensor, rows: range, count: int) -> list[Child]:
    """The highest scores in these rows, best first, without the impossible ones."""
    flat, size = scores[rows.start : rows.stop].flatten(), scores.shape[1]
    values, places = (part.tolist() for part in flat.topk(min(count, len(flat))))
    return [
        Child(rows.start + place // size, place % size, value)
        for value, place in zip(values, places, strict=True)
        if value > -np.inf
    ]


def gumbel_noise(keys: Sequence[tuple[int, ...]], size: int) -> Tensor:
    """A row of standard Gumbel noise for each key, the same whatever the other rows are.

    It is drawn in double precision: single precision gives one token in millions infinite luck.
    """
    noise = np.empty((len(keys), size))
    for row, key in zip(noise, keys, strict=True):
        np.random.default_rng(key).standard_exponential(out=row)
    return torch.from_numpy(noise).log_().neg_()


def dead_end() -> InputError:
    return InputError(
        "The decoder's settings forbid every next token. Raise no_repeat_ngram or lower min_tokens."
    )
