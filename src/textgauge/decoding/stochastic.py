"""Stochastic beam search (Kool et al. 2019): sequences sampled without replacement."""

import math
from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from textgauge.decoding.controls import NO_CONTROLS, Controls
from textgauge.decoding.frontier import Child, Frontier, best_children, dead_end, gumbel_noise
from textgauge.decoding.problem import Hypothesis, Problem
from textgauge.decoding.truncation import tempered

#: A finished sequence's key, its log-probability in the distribution that is sampled, and itself.
_Leaf = tuple[float, float, Hypothesis]


def stochastic_beam_search(
    problem: Problem,
    *,
    seeds: Sequence[int],
    count: int,
    temperature: float = 1,
    controls: Controls = NO_CONTROLS,
) -> list[list[Hypothesis]]:
    """`count` different sequences for each input (fewer if fewer exist), in the order drawn.

    The sum of weight * f(sequence) is an unbiased estimate of the mean of f over the sequences
    that `sample` gives with the same temperature and controls.
    """
    frontier = Frontier(problem, controls)
    leaves: list[list[_Leaf]] = [[] for _ in seeds]
    width = count + 1  # the key after the last sample sets the weights
    totals = torch.zeros(len(seeds), dtype=torch.float64)
    # The weights are unbiased only if the root's key is random too.
    keys = gumbel_noise([(0, 0, seed) for seed in seeds], 1)[:, 0]
    with torch.no_grad():
        while frontier.owners:
            scores = tempered(frontier.controlled(frontier.predict()[0]), temperature)
            logprobs = scores.cpu().double() + totals[:, None]
            tokens, child_keys = _best_keys(logprobs + _noise(frontier, seeds, scores), keys, width)
            kept: list[Child] = []
            for owner, rows in frontier.groups():
                ranked = best_children(child_keys, rows, width)
                children = [c._replace(token=int(tokens[c.row, c.token])) for c in ranked]
                leaves[owner], going = _compete(frontier, leaves[owner], children, logprobs, width)
                kept += going
            frontier.advance(kept)
            totals = logprobs[[child.row for child in kept], [child.token for child in kept]]
            keys = totals.new_tensor([child.score for child in kept])
    if not all(leaves):
        raise dead_end()
    return [_weighted(found, count) for found in leaves]


def _noise(frontier: Frontier, seeds: Sequence[int], scores: Tensor) -> Tensor:
    keys = [
        (frontier.length + 1, place, seeds[owner])
        for owner, rows in frontier.groups()
        for place in range(len(rows))
    ]
    return gumbel_noise(keys, scores.shape[1])


def _best_keys(perturbed: Tensor, parents: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Each row's best tokens, and their keys given that the best inherits its parent's."""
    drawn, tokens = perturbed.topk(min(count, perturbed.shape[1]))
    parents = parents[:, None]
    gap = parents - drawn + torch.log(-torch.expm1(drawn - drawn[:, :1]))
    keys = parents - gap.clamp(min=0) - torch.log1p(torch.exp(-gap.abs()))
    return tokens, keys.masked_fill(drawn == -math.inf, -math.inf)


def _compete(
    frontier: Frontier, leaves: list[_Leaf], children: list[Child], logprobs: Tensor, width: int
) -> tuple[list[_Leaf], list[Child]]:
    """The finished sequences and the unfinished children that have the highest keys of all."""
    keys = sorted([*(leaf[0] for leaf in leaves), *(child.score for child in children)])
    lowest = keys[-width] if len(keys) > width else -math.inf
    children = [child for child in children if child.score >= lowest]
    new = [
        (child.score, float(logprobs[child.row, child.token]), frontier.hypothesis(child))
        for child in filter(frontier.is_final, children)
    ]
    going = [child for child in children if not frontier.is_final(child)]
    return [leaf for leaf in leaves if leaf[0] >= lowest] + new, going


def _weighted(leaves: Sequence[_Leaf], count: int) -> list[Hypothesis]:
    ranked = sorted(leaves, key=lambda leaf: -leaf[0])
    threshold = ranked[count][0] if len(ranked) > count else -math.inf
    return [
        replace(hypothesis, score=key, weight=_weight(logprob, threshold))
        for key, logprob, hypothesis in ranked[:count]
    ]


def _weight(logprob: float, threshold: float) -> float:
    """A sequence's probability over the chance that its key exceeds the threshold.

    >>> round(_weight(math.log(0.2), -math.inf), 3), round(_weight(-2000, math.log(0.5)), 3)
    (0.2, 0.5)
    """
    margin = logprob - threshold
    if margin < -30:  # both are too small to compute, and the chance is exp(margin)
        return math.exp(threshold)
    return math.exp(logprob) / -math.expm1(-math.exp(min(margin, 30)))
