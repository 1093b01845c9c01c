"""How related two sentences are, from their roots' states (Tai et al. 2015, section 4.2)."""

from typing import Final

import torch
from torch import Tensor, nn

GRADES: Final = 5


class Relatedness(nn.Module):
    """A distribution over the grades 1 to 5, from the states' products and distances."""

    def __init__(self, size: int, hidden: int) -> None:
        super().__init__()
        self.compare = nn.Linear(2 * size, hidden)
        self.grade = nn.Linear(hidden, GRADES)

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        """pairs x GRADES, as log-probabilities"""
        features = torch.cat([first * second, (first - second).abs()], dim=1)
        return torch.log_softmax(self.grade(self.compare(features).sigmoid()), dim=1)


def expected_grade(log_probabilities: Tensor) -> Tensor:
    return log_probabilities.exp() @ torch.arange(1, GRADES + 1).to(log_probabilities)


def target_distribution(grades: Tensor) -> Tensor:
    """The one on the two nearest whole grades that has this expectation.

    >>> target_distribution(torch.tensor([3.25, 5.0])).tolist()
    [[0.0, 0.0, 0.75, 0.25, 0.0], [0.0, 0.0, 0.0, 0.0, 1.0]]
    """
    return (1 - (grades[:, None] - torch.arange(1, GRADES + 1).to(grades)).abs()).clamp(min=0)
