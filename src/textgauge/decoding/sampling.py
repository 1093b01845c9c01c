"""Searches that follow each sequence by itself: the best token every time, or a random one."""

import math
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from textgauge.decoding.controls import NO_CONTROLS, Controls
from textgauge.decoding.frontier import Child, Frontier, dead_end, gumbel_noise
from textgauge.decoding.problem import Hypothesis, Problem
from textgauge.decoding.truncation import Truncation, tempered

#: An input's number, and the number of one of its sequences.
_Path = tuple[int, int]


def greedy(problem: Problem, *, controls: Controls = NO_CONTROLS) -> list[list[Hypothesis]]:
    """One sequence an input, of the most probable token at every step."""
    return _follow(problem, controls, 1, lambda scores, paths, position: scores)


def sample(
    problem: Problem,
    *,
    seeds: Sequence[int],
    count: int = 1,
    temperature: float = 1,
    truncations: Sequence[Truncation] = (),
    controls: Controls = NO_CONTROLS,
) -> list[list[Hypothesis]]:
    """`count` independent samples for each input, which depend on its own seed alone.

    The controls come first, then the temperature, then each truncation in turn.
    """

    # The best score after Gumbel noise is a sample. Unlike a place in the cumulative distribution,
    # it hardly ever moves when another batch size rounds the probabilities differently.
    def perturbed(scores: Tensor, paths: Sequence[_Path], position: int) -> Tensor:
        scores = tempered(scores, temperature)
        for keep in truncations:
            scores = scores.masked_fill(~keep(scores.log_softmax(1)), -math.inf)
        keys = [(position, number, seeds[owner]) for owner, number in paths]
        return scores + gumbel_noise(keys, scores.shape[1]).to(scores)

    return _follow(problem, controls, count, perturbed)


def _follow(
    problem: Problem,
    controls: Controls,
    count: int,
    rate: Callable[[Tensor, Sequence[_Path], int], Tensor],
) -> list[list[Hypothesis]]:
    """Extend each sequence by the token that `rate` puts highest."""
    frontier, inputs = Frontier(problem, controls), range(len(problem.first))
    paths = [(owner, number) for owner in inputs for number in range(count)]
    rows, done = [owner for owner, _ in paths], {}
    with torch.no_grad():
        while paths:
            scores = frontier.controlled(frontier.predict()[0])
            best = rate(scores if frontier.length else scores[rows], paths, frontier.length).max(1)
            children = map(Child, rows, best.indices.tolist(), best.values.tolist())
            going = {}
            for path, child in zip(paths, children, strict=True):
                if child.score == -math.inf:
                    raise dead_end()
                if frontier.is_final(child):
                    done[path] = frontier.hypothesis(child)
                else:
                    going[path] = child
            frontier.advance(list(going.values()))
            paths, rows = list(going), list(range(len(going)))
    return [[done[owner, number] for number in range(count)] for owner in inputs]
