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

_PAIRS_AT_ONCE = 1 << 14

#: An output's tree, and then its references'.
Group = Sequence[Encoded]


def grade_distributions(network: TreeNetwork, groups: Sequence[Group]) -> Tensor:
    """groups x GRADES, as log-probabilities, each against the reference that it is nearest to."""
    trees = [tree for group in groups for tree in group]
    roots = _roots(network, trees)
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
    outputs = [group[0] for group in groups]
    return _rated(expected_grade(grade_distributions(network, groups)), outputs, low, high)


def _roots(network: TreeNetwork, trees: Sequence[Encoded]) -> Tensor:
    return torch.cat(list(map(network.roots, in_parts(trees))))


def _rated(
    expected: Tensor, outputs: Sequence[Encoded], low: float, high: float
) -> NDArray[np.float64]:
    grades = expected.float().cpu().numpy()
    filled = [bool(output.shape.tokens[0].form) for output in outputs]
    return np.where(filled, np.interp(grades, (1, GRADES), (low, high)), low)


class RevalModel(TreeModel):
    """`config` also has `ratings`: those that the lowest and the highest grade stand for."""

    def scores(self, groups: Sequence[Group]) -> NDArray[np.float64]:
        with inference(1):
            return ratings_of(self.network, groups, *self.config["ratings"])

    def pair_scores(
        self, trees: Sequence[Encoded], outputs: NDArray[np.intp], references: NDArray[np.intp]
    ) -> NDArray[np.float64]:
        """For pairs of places in `trees`, each of which is read once."""
        with inference(1):
            roots = _roots(self.network, trees)
            blocks = (slice(i, i + _PAIRS_AT_ONCE) for i in range(0, len(outputs), _PAIRS_AT_ONCE))
            grades = [
                expected_grade(
                    self.network.relatedness(roots[outputs[own]], roots[references[own]])
                )
                for own in blocks
            ]
            return _rated(torch.cat(grades), [trees[i] for i in outputs], *self.config["ratings"])
