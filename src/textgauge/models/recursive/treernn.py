"""The plain recursive network (Socher et al. 2011)."""

import torch
from torch import Tensor, nn

from textgauge.models.recursive.forest import BinaryNetwork


class TreeRnn(BinaryNetwork):
    """parent = tanh(W [left; right] + b)

    Words and phrases share one space, so word vectors of another size are projected into it.
    """

    def __init__(self, dimensions: int, size: int) -> None:
        super().__init__()
        self.size = size
        self.project = nn.Identity() if dimensions == size else nn.Linear(dimensions, size)
        self.join = nn.Linear(2 * size, size)
        with torch.no_grad():  # a parent starts near the mean of its children
            self.join.weight.mul_(0.5).add_(torch.eye(size).repeat(1, 2), alpha=0.5)

    def leaf(self, vectors: Tensor) -> Tensor:
        return torch.tanh(self.project(vectors))

    def compose(self, pairs: Tensor) -> Tensor:
        return torch.tanh(self.join(pairs))
