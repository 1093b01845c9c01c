"""Decoders. Each reads any number of further tokens, and keeps what it needs to go on from there.

Attention comes between the layers and is not fed back into the first, so that a recurrent layer
takes a whole sequence in one call.
"""

import torch
from torch import Tensor, nn

from textgauge.models.seq2seq.blocks import CELLS, Attention, Dropout, FeedForward, positions
from textgauge.models.seq2seq.shape import Shape

#: What a layer keeps of the tokens so far. It is empty before the first.
Past = tuple[Tensor, ...]


class Decoder(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.recurrent = shape.decoder != "transformer"
        kind = _Recurrent if self.recurrent else _Transformer
        self.layers = nn.ModuleList(kind(shape) for _ in range(shape.layers))
        between = shape.layers - 1 if shape.attention else 0
        self.attentions = nn.ModuleList(Attention(shape.size) for _ in range(between))
        self.norm = nn.LayerNorm(shape.size)

    def offers(self, memory: Tensor) -> tuple[Tensor, ...]:
        return tuple(attention.offer(memory) for attention in self.attentions)

    def forward(
        self, states: Tensor, offers: tuple[Tensor, ...], real: Tensor, pasts: tuple[Past, ...]
    ) -> tuple[Tensor, tuple[Past, ...]]:
        if not self.recurrent:
            states = states + positions(pasts[0][0].shape[1] if pasts[0] else 0, states)
        kept = []
        for i, (layer, past) in enumerate(zip(self.layers, pasts, strict=True)):
            states, longer = layer(states, past)
            kept.append(longer)
            if i < len(offers):
                states = self.attentions[i](states, offers[i], real[:, None, None])
        return self.norm(states), tuple(kept)


class _Recurrent(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.cell = CELLS[shape.decoder](shape.size, shape.size, batch_first=True)
        self.dropout = Dropout()

    def forward(self, states: Tensor, past: Past) -> tuple[Tensor, Past]:
        if len(past) == 2 and states.shape[1] == 1:
            # The fused LSTM lays its weights out anew at each call, which dwarfs one step.
            hidden, cell = torch.lstm_cell(states[:, 0], past, *self.cell.all_weights[0])
            return states + self.dropout(hidden[:, None]), (hidden, cell)
        before = tuple(part[None] for part in past)
        found, after = self.cell(states, before[0] if len(before) == 1 else before or None)
        parts = after if isinstance(after, tuple) else (after,)
        return states + self.dropout(found), tuple(part[0] for part in parts)


class _Transformer(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.attention = Attention(shape.size)
        self.feed_forward = FeedForward(shape.size)

    def forward(self, states: Tensor, past: Past) -> tuple[Tensor, Past]:
        offered = torch.cat([*past, self.attention.offer(self.attention.norm(states))], dim=1)
        new, total = states.shape[1], offered.shape[1]
        earlier = states.new_ones(new, total, dtype=torch.bool).tril(total - new)
        return self.feed_forward(self.attention(states, offered, earlier)), (offered,)
