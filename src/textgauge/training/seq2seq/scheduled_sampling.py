"""Scheduled sampling (Bengio et al. 2015): the decoder reads more and more of its own tokens."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from textgauge.models.seq2seq.vocabulary import END, Numbered
from textgauge.stats.correlation import Indices
from textgauge.training.seq2seq.likelihood import TeacherForcing
from textgauge.training.seq2seq.settings import Decay
from textgauge.training.task import Step


def teaching(decay: Decay, progress: float, final: float) -> float:
    """The chance of reading the reference's token, which falls from 1 to `final`.

    >>> decays = ("linear", "exponential", "inverse-sigmoid")
    >>> [round(teaching(decay, 0.25, 0.5), 3) for decay in decays]
    [0.875, 0.841, 0.976]
    """
    if decay == "exponential":
        return math.pow(final, progress)
    left = 1 - progress if decay == "linear" else 1 / (1 + math.exp(12 * progress - 6))
    return final + (1 - final) * left


class ScheduledSampling(TeacherForcing):
    def loss(self, batch: Indices, step: Step) -> Tensor:
        sources, outputs = self.numbered([self.examples[i] for i in batch], step.random)
        chance = teaching(self.settings.decay, step.progress, self.settings.final_teaching)
        with torch.no_grad(), self.without_dropout():
            read = self.mixed(sources, outputs, chance)
        return self.surprise(sources, read, outputs)

    def mixed(self, sources: Sequence[Numbered], outputs: Tensor, chance: float) -> Tensor:
        """At each position the true token or, otherwise, a sample given the mixture so far."""
        read, state = outputs.clone(), self.network.encode(sources)
        own = torch.rand(outputs.shape, device=outputs.device) >= chance
        last = torch.full_like(outputs[:, :1], END)
        for position in range(outputs.shape[1] - 1):
            found, state = self.network(state, last)
            rows = own[:, position]
            # A model that has diverged goes on to its loss, which the loop reports.
            chances = found.everything()[rows, 0].exp().nan_to_num(1)
            read[rows, position] = chances.multinomial(1)[:, 0]
            last = read[:, position : position + 1]
        return read
