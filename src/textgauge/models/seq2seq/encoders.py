"""Encoders. Each is a stack of residual layers, and none lets padding reach a real position."""

from typing import Final

import torch
from torch import Tensor, nn
from torch.nn import functional

from textgauge.models.seq2seq.blocks import CELLS, Attention, Dropout, FeedForward, positions
from textgauge.models.seq2seq.shape import Shape

#: The most pairs of positions that attend to each other at once.
_PAIRS: Final = 1 << 22


class Encoder(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        kind = {"conv": _Convolution, "transformer": _Transformer}.get(shape.encoder, _Recurrent)
        self.recurrent = kind is _Recurrent
        self.layers = nn.ModuleList(kind(shape) for _ in range(shape.layers))
        self.norm = nn.LayerNorm(shape.size)

    def forward(self, states: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        """A state for each position, and their mean, which is all that is read without attention.

        `states` are embeddings (batch, time, size), and `real` is false at the padding.
        """
        if not self.recurrent:
            states = states + positions(0, states)
        for layer in self.layers:
            states = layer(states, real)
        states = self.norm(states)
        return states, (states * real[..., None]).sum(1) / real.sum(1, keepdim=True)


class _Recurrent(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        cell = CELLS[shape.encoder.removeprefix("bi")]
        count = 1 + shape.encoder.startswith("bi")
        self.directions = nn.ModuleList(
            cell(shape.size, shape.size // count, batch_first=True) for _ in range(count)
        )
        self.dropout = Dropout()

    def forward(self, states: Tensor, real: Tensor) -> Tensor:
        found = self.directions[0](states)[0]
        if len(self.directions) == 2:
            # Each row is reversed in place: packed sequences would miss the CPU's fused kernel.
            steps = torch.arange(real.shape[1], device=real.device)
            mirror = torch.where(real, real.sum(1, keepdim=True) - 1 - steps, steps)[..., None]
            backward = self.directions[1](states.gather(1, mirror.expand_as(states)))[0]
            found = torch.cat([found, backward.gather(1, mirror.expand_as(backward))], dim=-1)
        return states + self.dropout(found)


class _Convolution(nn.Module):
    """Five positions wide, with a gated linear unit."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.filters = nn.Conv1d(shape.size, 2 * shape.size, 5, padding="same")
        self.dropout = Dropout()

    def forward(self, states: Tensor, real: Tensor) -> Tensor:
        found = self.filters((states * real[..., None]).transpose(1, 2))
        return states + self.dropout(functional.glu(found, dim=1).transpose(1, 2))


class _Transformer(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.attention = Attention(shape.size)
        self.feed_forward = FeedForward(shape.size)

    def forward(self, states: Tensor, real: Tensor) -> Tensor:
        rows = max(1, _PAIRS // real.shape[1] ** 2)
        if len(real) > rows:
            return torch.cat(list(map(self, states.split(rows), real.split(rows))))
        offered = self.attention.offer(self.attention.norm(states))
        return self.feed_forward(self.attention(states, offered, real[:, None, None]))
