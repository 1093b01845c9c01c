"""The layers that encoders and decoders share. Every tensor has its batch first."""

import math
from typing import Final

import torch
from torch import Tensor, nn

from textgauge.models.seq2seq.shape import HEADS

CELLS: Final = {"rnn": nn.RNN, "lstm": nn.LSTM, "gru": nn.GRU}


def positions(start: int, inputs: Tensor) -> Tensor:
    """Sinusoids to add to inputs (batch, time, size) whose first position is `start`."""
    _, length, size = inputs.shape
    rates = 10000 ** -(torch.arange(0, size, 2, device=inputs.device) / size)
    angles = torch.arange(start, start + length, device=inputs.device)[:, None] * rates
    return torch.cat([angles.sin(), angles.cos()], dim=-1).to(inputs.dtype)


class Dropout(nn.Dropout):
    """One mask for all positions of a row. A mask for each takes a tenth of a CPU's time."""

    def __init__(self) -> None:
        super().__init__(0.0)  # training sets the share

    def forward(self, states: Tensor) -> Tensor:
        if not (self.training and self.p):
            return states
        return states * super().forward(torch.ones_like(states[:, :1]))


class Attention(nn.Module):
    """Scaled dot products in several heads, added to the states that ask."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.norm, self.dropout = nn.LayerNorm(size), Dropout()
        self.query, self.result = nn.Linear(size, size), nn.Linear(size, size)
        self.key_value = nn.Linear(size, 2 * size)

    def offer(self, states: Tensor) -> Tensor:
        """Their keys and values, (batch, time, 2 * size), which need computing only once."""
        return self.key_value(states)

    def forward(self, states: Tensor, offered: Tensor, allowed: Tensor) -> Tensor:
        """`allowed` broadcasts to (batch, heads, asking, offered)."""
        parts = (self.query(self.norm(states)), *offered.chunk(2, dim=-1))
        query, key, value = (part.unflatten(-1, (HEADS, -1)).transpose(1, 2) for part in parts)
        scores = query @ key.transpose(2, 3) / math.sqrt(query.shape[3])
        found = scores.masked_fill(~allowed, -math.inf).softmax(-1) @ value
        return states + self.dropout(self.result(found.transpose(1, 2).flatten(2)))


class FeedForward(nn.Sequential):
    def __init__(self, size: int) -> None:
        wide, narrow = nn.Linear(size, 2 * size), nn.Linear(2 * size, size)
        super().__init__(nn.LayerNorm(size), wide, nn.ReLU(), narrow, Dropout())

    def forward(self, states: Tensor) -> Tensor:
        return states + super().forward(states)
