"""Beam search, which keeps, finishes and stops as transformers' does."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import torch
from torch import Tensor

from textgauge.decoding.controls import NO_CONTROLS, Controls
from textgauge.decoding.frontier import Child, Frontier, best_children, dead_end
from textgauge.decoding.problem import Hypothesis, Problem
from textgauge.errors import InputError

#: Once `width` sequences are finished: True stops; False stops if the best unfinished one would
#: lose to them as it stands; "never" stops only if it would lose at any length.
EarlyStopping = bool | Literal["never"]


@dataclass
class _Finished:
    """The best finished sequences of one input, best first, with their scores."""

    width: int
    best: list[tuple[float, Hypothesis]] = field(default_factory=list)

    def add(self, score: float, hypothesis: Hypothesis) -> None:
        ranked = sorted([*self.best, (score, hypothesis)], key=lambda entry: -entry[0])
        self.best = ranked[: self.width]

    def has_room_for(self, score: float) -> bool:
        return len(self.best) < self.width or score > self.best[-1][0]


def beam_search(
    problem: Problem,
    *,
    width: int,
    length_penalty: float = 1,
    coverage_penalty: float = 0,
    early_stopping: EarlyStopping = False,
    controls: Controls = NO_CONTROLS,
) -> list[list[Hypothesis]]:
    """Up to `width` sequences for each input, best first.

    A finished sequence scores its log-probability / length ** length_penalty, plus
    coverage_penalty times the sum over the source of log(min(attention received, 1)).
    """
    frontier = Frontier(problem, controls)
    finished = [_Finished(width) for _ in frontier.owners]
    totals = [0.0] * len(finished)
    # Enough that `width` remain even if every row's best tokens are end tokens.
    considered = width * (1 + max(1, len(problem.ends)))

    def rated(child: Child) -> float:
        score: float = child.score / (frontier.length + 1) ** length_penalty
        if coverage_penalty:
            score += coverage_penalty * _log_coverage(frontier, child.row, problem.source_mask)
        return score

    def finish(owner: int, children: Sequence[Child]) -> None:
        for child in filter(frontier.is_final, children):
            score = rated(child)
            finished[owner].add(score, frontier.hypothesis(child, score))

    def hope(child: Child) -> float:
        """The score that the stopping rule grants an unfinished sequence."""
        if early_stopping != "never":
            return -math.inf if early_stopping else rated(child)
        length = problem.limit if length_penalty > 0 else frontier.length + 1
        return float(child.score / length**length_penalty)

    with torch.no_grad():
        while frontier.owners:
            scores = frontier.controlled(frontier.predict()[1])
            scores += scores.new_tensor(totals)[:, None]
            kept: list[Child] = []
            for owner, rows in frontier.groups():
                children = best_children(scores, rows, considered)
                finish(owner, children[:width])
                going = [child for child in children if not frontier.is_final(child)][:width]
                if going and finished[owner].has_room_for(hope(going[0])):
                    kept += going
            frontier.advance(kept)
            totals = [child.score for child in kept]
    if not all(found.best for found in finished):
        raise dead_end()
    return [[hypothesis for _, hypothesis in found.best] for found in finished]


def _log_coverage(frontier: Frontier, row: int, source_mask: Tensor | None) -> float:
    if frontier.coverage is None:
        raise InputError(
            "coverage_penalty needs attention over a source, and this model has none. Leave the "
            "option out, or use an encoder-decoder model with attention."
        )
    received = frontier.coverage[row]
    if source_mask is not None:
        received = received[source_mask[frontier.owners[row]]]
    # Attention that has rounded to zero must not make all sequences equally bad.
    return float(received.clamp(torch.finfo(received.dtype).tiny, 1).log().sum())
