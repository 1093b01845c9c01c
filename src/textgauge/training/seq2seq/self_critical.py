"""REINFORCE, with the reward of the greedy output as its baseline (Rennie et al. 2017)."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from textgauge.decoding.sampling import sample
from textgauge.models.seq2seq.network import Prediction
from textgauge.models.seq2seq.vocabulary import NOTHING, UNKNOWN
from textgauge.stats.correlation import Indices
from textgauge.training.seq2seq.likelihood import Example, TeacherForcing
from textgauge.training.task import Step


class SelfCritical(TeacherForcing):
    def loss(self, batch: Indices, step: Step) -> Tensor:
        """As many samples are drawn as the batch has pairs, so the two terms are of like size."""
        share, count = self.settings.likelihood, max(1, len(batch) // self.settings.samples)
        chosen = [self.examples[i] for i in step.random.permutation(batch)[:count]]
        loss = (1 - share) * self.reinforce(chosen, step.random)
        return loss + share * super().loss(batch, step) if share else loss

    def reinforce(self, examples: Sequence[Example], random: np.random.Generator) -> Tensor:
        model, count = self.model, self.settings.samples
        sources, items = [e.source for e in examples], [e.item for e in examples]
        seeds = random.integers(2**32, size=len(sources)).tolist()
        with self.without_dropout():
            samples = sample(model.problem(sources, model.default_limit), seeds=seeds, count=count)
            greedy = self.write(sources)
        drawn = [hypothesis.tokens for own in samples for hypothesis in own]
        owners = np.arange(len(sources)).repeat(count)
        texts = [model.text(sources[i], own) for i, own in zip(owners, drawn, strict=True)]
        rewards = self.judge(greedy + texts, items + [items[i] for i in owners])
        advantages = rewards[len(sources) :] - rewards[owners]
        # So that one learning rate and one share of likelihood suit a reward on any scale.
        advantages /= np.sqrt(np.mean(advantages**2)) or 1
        numbered, outputs = list(map(model.vocabulary.read, sources)), self.network.padded(drawn)

        def part(rows: list[int], width: int) -> Tensor:
            distinct, places = np.unique(owners[rows], return_inverse=True)
            with self.without_dropout(), self.precision():
                state = self.network.encode([numbered[i] for i in distinct])
                repeated = state.select(torch.from_numpy(places).to(self.device))
                found = self.network.forced(repeated, outputs[rows, :width])
            logprobs = as_sampled(found, outputs[rows, :width]).sum(1)
            return -(logprobs * logprobs.new_tensor(advantages[rows])).sum()

        return self.summed(part, [numbered[i] for i in owners], outputs) / self.tokens


def as_sampled(found: Prediction, outputs: Tensor) -> Tensor:
    """Log-probabilities given that the unknown word is never drawn.

    Most samples do worse than the greedy output. With the model's own probabilities, it would learn
    to make them all less likely by favouring that word.
    """
    unknown = found.of(torch.full_like(outputs, UNKNOWN)).clamp(max=-1e-6)
    return found.of(outputs) - (-unknown.expm1()).log() * (outputs != NOTHING)
