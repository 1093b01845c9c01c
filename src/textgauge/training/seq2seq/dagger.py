"""DAgger (Ross et al. 2011): an oracle labels the model's own outputs, and all of them are kept."""

import math
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from textgauge.models.seq2seq.vocabulary import END, NOTHING, UNKNOWN
from textgauge.stats.correlation import Indices
from textgauge.training.seq2seq.likelihood import TeacherForcing
from textgauge.training.seq2seq.oracle import Oracle
from textgauge.training.task import Step


class Rollout(NamedTuple):
    """A batch of examples, the tokens that were written for them, and the oracle's advice."""

    batch: Indices
    written: Tensor
    advice: Tensor


class Dagger(TeacherForcing):
    """The references are the first data set. Rounds at even intervals add to it."""

    def build(self) -> Any:
        self.rounds = 0
        self.collected: list[Rollout] = []
        return super().build()

    def loss(self, batch: Indices, step: Step) -> Tensor:
        while self.rounds < int(step.progress * (self.settings.rounds + 1)):
            self.rounds += 1
            self._collect(step.random)
        # Every batch of the aggregated data set is as likely as any other.
        original = math.ceil(len(self.examples) / self.settings.batch_size)
        if (drawn := step.random.integers(original + len(self.collected))) < original:
            return super().loss(batch, step)
        own = self.collected[drawn - original]
        sources = self.numbered([self.examples[i] for i in own.batch])[0]
        return self.surprise(sources, own.written.to(self.device), own.advice.to(self.device))

    def state(self) -> Any:
        return {"rounds": self.rounds, "collected": self.collected}

    def restore(self, state: Any) -> None:
        self.rounds, self.collected = state["rounds"], [Rollout(*own) for own in state["collected"]]

    def _collect(self, random: np.random.Generator) -> None:
        batches = self.batches(0, random)
        with torch.no_grad(), self.without_dropout():
            for batch in batches[: math.ceil(self.settings.rollouts * len(batches))]:
                self.collected.append(self.roll_out(batch, self.settings.expert**self.rounds))

    def roll_out(self, batch: Indices, expert: float) -> Rollout:
        """Each token is the oracle's with the chance `expert`, and otherwise the model's best."""
        sources, references = self.numbered([self.examples[i] for i in batch])
        state, oracle = self.network.encode(sources), Oracle(references)
        last = torch.full_like(references[:, 0], END)
        ended = torch.zeros_like(last, dtype=torch.bool)
        written, advice = list[Tensor](), list[Tensor]()
        while not ended.all() and len(written) < 2 * references.shape[1]:
            found, state = self.network(state, last[:, None])
            best = oracle.advice()
            taught = torch.rand(len(last), device=last.device) < expert
            scores = found.everything()[:, 0]
            scores[:, UNKNOWN] = -math.inf  # as in any search
            last = torch.where(taught, best, scores.argmax(1))
            written.append(last)
            advice.append(best.masked_fill(ended, NOTHING))
            ended |= last == END
            oracle.follow(last)
        return Rollout(batch, torch.stack(written, dim=1).cpu(), torch.stack(advice, dim=1).cpu())
