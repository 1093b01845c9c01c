"""An encoder and a decoder, with See et al.'s (2017) pointer-generator and coverage on top."""

import math
from collections.abc import Sequence
from typing import Final, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from textgauge.models.seq2seq.blocks import Dropout
from textgauge.models.seq2seq.decoders import Decoder, Past
from textgauge.models.seq2seq.encoders import Encoder
from textgauge.models.seq2seq.shape import Shape
from textgauge.models.seq2seq.vocabulary import END, NOTHING, Numbered, Vocabulary

#: The least probability of a token in training, so that its logarithm is finite.
_FLOOR: Final = 1e-30


class Memory(NamedTuple):
    """The encoded sources. All but `summary` are (batch, source position, ...)."""

    states: Tensor
    summary: Tensor
    real: Tensor
    words: Tensor
    copies: Tensor


class State(NamedTuple):
    """All that the next token depends on, besides the last one."""

    memory: Memory
    offers: tuple[Tensor, ...]
    pasts: tuple[Past, ...]
    #: The attention that each source position has had.
    covered: Tensor

    def select(self, rows: Tensor) -> "State":
        def picked(parts: Sequence[Tensor]) -> tuple[Tensor, ...]:
            return tuple(part.index_select(0, rows) for part in parts)

        memory, pasts = Memory(*picked(self.memory)), tuple(map(picked, self.pasts))
        return State(memory, picked(self.offers), pasts, self.covered.index_select(0, rows))


class Prediction(NamedTuple):
    """Of the next token, after each token read. All but `copies` are (batch, time, ...)."""

    #: Log-probabilities of the writable words, given that nothing is copied.
    written: Tensor
    attention: Tensor | None = None
    #: The probability of copying each source position, and that of copying none.
    pointed: Tensor | None = None
    unpointed: Tensor | None = None
    copies: Tensor | None = None

    def everything(self) -> Tensor:
        """Log-probabilities of the writable words and, with copying, of each source's others."""
        if self.pointed is None or self.copies is None:
            return self.written
        chances = functional.pad(self.written.exp() * self.unpointed, (0, self.copies.shape[1]))
        places = self.copies.clamp(min=0)[:, None].expand_as(self.pointed)
        return chances.scatter_add(2, places, self.pointed).log()

    def of(self, outputs: Tensor) -> Tensor:
        """The log-probabilities of these outputs (batch, time), and 0 where there is `NOTHING`."""
        writable, wanted = self.written.shape[2], outputs[..., None]
        found = self.written.gather(2, wanted.clamp(0, writable - 1))
        if self.pointed is not None and self.copies is not None:
            copied = (self.pointed * (self.copies[:, None] == wanted)).sum(2, keepdim=True)
            written = found.exp() * self.unpointed * (wanted < writable)
            found = (written + copied).clamp(min=_FLOOR).log()
        return found[..., 0] * (outputs != NOTHING)


class Network(nn.Module):
    def __init__(self, shape: Shape, vocabulary: Vocabulary) -> None:
        super().__init__()
        size = shape.size
        self.shape, self.writable = shape, vocabulary.writable
        # One table serves the source, the output so far and the softmax.
        self.embedding = nn.Parameter(torch.randn(len(vocabulary.words), size) / math.sqrt(size))
        self.bias = nn.Parameter(torch.zeros(self.writable))
        self.dropout = Dropout()
        self.encoder, self.decoder = Encoder(shape), Decoder(shape)
        self.bridge = nn.Linear(size, size)
        seen = size * (1 + shape.attention)
        self.readout = nn.Linear(seen, size)
        self.query = nn.Linear(size, size) if shape.attention else None
        self.aversion = nn.Linear(size, 1) if shape.coverage else None
        self.gate = nn.Linear(seen, 1) if shape.copy else None

    def padded(self, rows: Sequence[Sequence[int]]) -> Tensor:
        table = np.full((len(rows), max(map(len, rows))), NOTHING, dtype=np.int64)
        for place, row in zip(table, rows, strict=True):
            place[: len(row)] = row
        return torch.from_numpy(table).to(self.bias.device)

    def encode(self, sources: Sequence[Numbered]) -> State:
        words, roles, copies = map(self.padded, zip(*sources, strict=True))
        real = words != NOTHING
        states, summary = self.encoder(self.dropout(self._embed(words) + self._embed(roles)), real)
        memory = Memory(states, self.bridge(summary), real, words, copies)
        pasts = ((),) * self.shape.layers
        return State(memory, self.decoder.offers(states), pasts, states.new_zeros(real.shape))

    def forward(self, state: State, tokens: Tensor) -> tuple[Prediction, State]:
        """Reads further tokens (batch, time), which are outputs, and predicts what follows each."""
        memory = state.memory
        copied = memory.words.gather(1, (tokens - self.writable).clamp(min=0))
        inputs = self.dropout(self._embed(torch.where(tokens < self.writable, tokens, copied)))
        states, pasts = self.decoder(
            inputs + memory.summary[:, None], state.offers, memory.real, state.pasts
        )
        attention, covered = None, state.covered
        if self.query is not None:
            attention, covered = self._attend(states, self.query(states), memory, covered)
            states = torch.cat([states, attention.to(states.dtype) @ memory.states], dim=-1)
        return self._predict(states, attention, memory), state._replace(
            pasts=pasts, covered=covered
        )

    def forced(self, state: State, outputs: Tensor) -> Prediction:
        """A prediction for each of these outputs (batch, time), from the ones before it."""
        prediction: Prediction = self(state, functional.pad(outputs[:, :-1], (1, 0), value=END))[0]
        return prediction

    def _embed(self, words: Tensor) -> Tensor:
        return functional.embedding(words.clamp(min=0), self.embedding) * math.sqrt(self.shape.size)

    def _attend(
        self, states: Tensor, queries: Tensor, memory: Memory, covered: Tensor
    ) -> tuple[Tensor, Tensor]:
        scores = queries @ memory.states.transpose(1, 2) / math.sqrt(self.shape.size)
        scores = scores.float().masked_fill(~memory.real[:, None], -math.inf)
        if self.aversion is None:
            return scores.softmax(-1), covered
        # Each step decides how far to avoid what has been attended to.
        aversions = functional.softplus(self.aversion(states).float())
        weights = []
        for score, aversion in zip(scores.unbind(1), aversions.unbind(1), strict=True):
            weights.append(torch.addcmul(score, aversion, covered, value=-1).softmax(-1))
            covered = covered + weights[-1]
        return torch.stack(weights, dim=1), covered

    def _predict(self, states: Tensor, attention: Tensor | None, memory: Memory) -> Prediction:
        features = self.dropout(self.readout(states).tanh())
        logits = functional.linear(features, self.embedding[: self.writable], self.bias)
        written = logits.log_softmax(-1, dtype=torch.float32)
        if self.gate is None or attention is None:
            return Prediction(written, attention)
        # Attention on a marker, which cannot be copied, goes back to the writable words.
        gate, marker = self.gate(states).float(), (memory.copies == NOTHING)[:, None]
        offered = attention * gate.sigmoid()
        unpointed = (-gate).sigmoid() + (offered * marker).sum(2, keepdim=True)
        return Prediction(written, attention, offered * ~marker, unpointed, memory.copies)
