"""The log-probability of given sequences, by the same steps that a search takes."""

from collections.abc import Sequence

import torch

from textgauge.decoding.controls import NO_CONTROLS
from textgauge.decoding.frontier import Child, Frontier
from textgauge.decoding.problem import Hypothesis, Problem


def follow_given(
    problem: Problem, sequences: Sequence[Sequence[Sequence[int]]]
) -> list[list[Hypothesis]]:
    """`sequences[i]` holds any number of sequences for input `i`."""
    frontier = Frontier(problem, NO_CONTROLS)
    paths = [(owner, n) for owner, own in enumerate(sequences) for n in range(len(own))]
    done = dict.fromkeys(paths, Hypothesis((), (), finished=False))
    rows = {(owner, n): owner for owner, n in paths if sequences[owner][n]}
    with torch.no_grad():
        while rows:
            frontier.predict()
            going = {}
            for (owner, number), row in rows.items():
                tokens = sequences[owner][number]
                child = Child(row, tokens[frontier.length], 0)
                if frontier.length + 1 == len(tokens):
                    done[owner, number] = frontier.hypothesis(child)
                else:
                    going[owner, number] = child
            frontier.advance(list(going.values()))
            rows = {path: row for row, path in enumerate(going)}
    return [[done[owner, n] for n in range(len(own))] for owner, own in enumerate(sequences)]
