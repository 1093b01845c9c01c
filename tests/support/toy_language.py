"""A language model so small that all of its sequences can be listed."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch

from textgauge.decoding.problem import Problem, Step

END, START, SIZE, LIMIT, SOURCE = 0, 9, 4, 3, 3


@cache
def logits(prefix: tuple[int, ...]) -> np.ndarray:
    """They depend on the whole prefix, so a search that loses track of its state goes wrong."""
    return np.random.default_rng([len(prefix), *prefix]).normal(size=SIZE).astype(np.float32)


@cache
def attention(prefix: tuple[int, ...]) -> np.ndarray:
    """Over a source whose last position is padding."""
    weights = np.random.default_rng([99, len(prefix), *prefix]).dirichlet([0.3] * (SOURCE - 1))
    return np.append(weights, 0).astype(np.float32)


def softmax(scores) -> np.ndarray:
    weights = np.exp(np.asarray(scores, dtype=float) - np.max(scores))
    return weights / weights.sum()


@dataclass
class Prefixes:
    rows: list[tuple[int, ...]]

    def select(self, rows):
        return Prefixes([self.rows[row] for row in rows.tolist()])


def _step(tokens, state):
    rows = [(*row, token) for row, token in zip(state.rows, tokens.tolist(), strict=True)]
    scores, weights = (torch.tensor(np.stack(list(map(f, rows)))) for f in (logits, attention))
    return Step(scores, Prefixes(rows), weights)


def problem(starts=(START,), **changes) -> Problem:
    fields = {
        "step": _step,
        "state": Prefixes([()] * len(starts)),
        "first": torch.tensor(starts),
        "ends": (END,),
        "limit": LIMIT,
        "source_mask": (torch.arange(SOURCE) < SOURCE - 1).expand(len(starts), -1),
    }
    return Problem(**fields | changes)


def sequences(next_token=lambda scores, tokens: softmax(scores), *, ends=(END,)):
    """Every sequence with its probability, given a rule from logits to probabilities."""
    found, stack = {}, [((), 1.0)]
    while stack:
        tokens, chance = stack.pop()
        if len(tokens) == LIMIT or (tokens and tokens[-1] in ends):
            found[tokens] = chance
            continue
        chances = next_token(logits((START, *tokens)).astype(float), tokens)
        stack += [((*tokens, token), chance * p) for token, p in enumerate(chances) if p > 0]
    assert math.isclose(sum(found.values()), 1)
    return found
