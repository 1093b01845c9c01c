"""The recursive neural tensor network (Socher et al. 2013)."""

import torch
from torch import Tensor, nn

from textgauge.models.recursive.treernn import TreeRnn


class Rntn(TreeRnn):
    """parent[k] = tanh(x' V[k] x + (W x)[k] + b[k]), where x = [left; right]

    The tensor V lets one child multiply the other, as "not" and "very" do to what follows them.
    """

    def __init__(self, dimensions: int, size: int) -> None:
        super().__init__(dimensions, size)
        self.tensor = nn.Parameter(torch.empty(size, 2 * size, 2 * size))
        nn.init.uniform_(self.tensor, -1 / (4 * size), 1 / (4 * size))

    def compose(self, pairs: Tensor) -> Tensor:
        halves = (pairs @ self.tensor.flatten(0, 1).T).view(len(pairs), self.size, -1)  # V[k] x
        return torch.tanh((halves * pairs[:, None]).sum(dim=2) + self.join(pairs))
