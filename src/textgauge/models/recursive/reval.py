"""ReVal (Gupta et al. 2015): a child-sum Tree-LSTM reads both texts, and a head compares them."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from textgauge.models.recursive.forest import Encoded
from textgauge.models.recursive.model import TreeModel, TreeNetwork, in_parts
from textgauge.models.recursive.relatedness import GRADES, expected_grade
from textgauge.models.runtime import inference

#: An output's tree, and then its references'.
Group = Sequence[Encoded]


def grade_distributions(network: TreeNetwork, groups: Sequence[Group]) -> Tensor:
    """groups x GRADES, as log-probabilities, each against the reference that it is nearest to."""
    trees = [tree for group in groups for tree in group]
    roots = torch.cat([states[at] for states, at in map(network, in_parts(trees))])
    counts = np.array([len(group) - 1 for group in groups])
    outputs = np.cumsum(counts + 1) - counts - 1
    references = np.delete(np.arange(len(trees)), outputs)
    roots = network.dropout(roots)
    found = network.relatedness(roots[np.repeat(outputs, counts)], roots[references])
    grades = expected_grade(found.detach()).cpu().numpy()
    firsts = np.cumsum(counts) - counts
    best = [i + int(grades[i : i + n].argmax()) for i, n in zip(firsts, counts, strict=True)]
    chosen: Tensor = found[best]
    return chosen


def ratings_of(
    network: TreeNetwork, groups: Sequence[Group], low: float, high: float
) -> NDArray[np.float64]:
    """The expected grades, on the scale from `low` to `high`. An empty output has the lowest."""
    grades = expected_grade(grade_distributions(network, groups)).float().cpu().numpy()
    filled = [bool(group[0].shape.tokens[0].form) for group in groups]
    return np.where(filled, np.interp(grades, (1, GRADES), (low, high)), low)


class RevalModel(TreeModel):
    """`config` also has `ratings`: those that the lowest and the highest grade stand for."""

    def scores(self, groups: Sequence[Group]) -> NDArray[np.float64]:
        with inference(1):
            return ratings_of(self.network, groups, *self.config["ratings"])
