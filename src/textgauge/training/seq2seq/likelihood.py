"""Teacher forcing, and what the other methods share with it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Final, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from textgauge.decoding.sampling import greedy
from textgauge.errors import InputError
from textgauge.models.batches import in_batches
from textgauge.models.seq2seq.blocks import Dropout
from textgauge.models.seq2seq.generator import Seq2Seq
from textgauge.models.seq2seq.network import Prediction
from textgauge.models.seq2seq.shape import HEADS
from textgauge.models.seq2seq.tokens import Source
from textgauge.models.seq2seq.vocabulary import NOTHING, Numbered
from textgauge.stats.correlation import Indices
from textgauge.training.seq2seq.data import Item, Pairs
from textgauge.training.seq2seq.rewarding import Judge
from textgauge.training.seq2seq.settings import Seq2SeqSettings
from textgauge.training.settings import LoopSettings
from textgauge.training.task import Step, Task, shuffled_batches

#: Tokens in a held-out batch.
_BUDGET: Final = 4096
#: The most scores of words and of attention that a training step holds at once.
_SCORES: Final = 1 << 26


class Example(NamedTuple):
    item: Item
    #: With its prototype, if the model has them.
    source: Source
    target: Sequence[str]


class TeacherForcing(Task[Indices]):
    """Each token of a reference is predicted from the reference's own tokens before it."""

    measure, higher_is_better = "reward", True

    def __init__(
        self, model: Seq2Seq, pairs: Pairs, judge: Judge, settings: Seq2SeqSettings
    ) -> None:
        self.model, self.network, self.judge, self.settings = model, model.network, judge, settings
        self.dropouts = [layer for layer in self.network.modules() if isinstance(layer, Dropout)]
        self.examples, self.dev = self._examples(pairs.train), self._examples(pairs.dev)
        self.lengths = [len(example.target) + 1 for example in self.examples]
        #: Every token weighs the same, whether its batch has long outputs or short ones.
        self.tokens = float(np.mean(self.lengths)) * min(settings.batch_size, len(self.lengths))

    def build(self) -> Any:
        for layer in self.dropouts:
            layer.p = self.settings.dropout
        return self.network

    def optimizer(self, settings: LoopSettings) -> Any:
        optimizer = super().optimizer(settings)
        if settings.optimizer in ("adam", "adamw"):
            for group in optimizer.param_groups:
                group.update(betas=(0.9, 0.98), fused=self.device == "cpu")
        return optimizer

    def batches(self, epoch: int, random: np.random.Generator) -> list[Indices]:
        return shuffled_batches(len(self.lengths), self.settings.batch_size, random, self.lengths)

    def loss(self, batch: Indices, step: Step) -> Tensor:
        sources, outputs = self.numbered([self.examples[i] for i in batch], step.random)
        return self.surprise(sources, outputs, outputs)

    def surprise(self, sources: Sequence[Numbered], read: Tensor, wanted: Tensor) -> Tensor:
        """The loss of predicting each `wanted` token after the tokens of `read` before it."""

        def part(rows: list[int], width: int) -> Tensor:
            with self.precision():
                state = self.network.encode([sources[i] for i in rows])
                found = self.network.forced(state, read[rows, :width])
            own = wanted[rows, :width]
            loss = -found.of(own).sum()
            if self.settings.coverage_weight:
                loss += self.settings.coverage_weight * repeated_attention(found, own)
            return loss

        return self.summed(part, sources, wanted) / self.tokens

    def summed(
        self, part: Callable[[list[int], int], Tensor], sources: Sequence[Numbered], outputs: Tensor
    ) -> Tensor:
        """A loss over all rows. `part` gives that of some, whose longest output has that length.

        Long texts go a few at a time, and are run again for their gradients, to bound the memory.
        """
        lengths = (outputs != NOTHING).sum(1).tolist()
        sizes = [
            length * self.network.writable + HEADS * (length + len(source.words)) ** 2
            for source, length in zip(sources, lengths, strict=True)
        ]
        if len(sizes) * max(sizes) <= _SCORES:
            return part(list(range(len(sizes))), outputs.shape[1])

        def shares(rows: Sequence[int]) -> list[Tensor]:
            # The other kind would keep a graph of every step. This needs an input with a gradient.
            width, anchor = max(lengths[i] for i in rows), torch.zeros((), requires_grad=True)
            loss = checkpoint(
                lambda _: part(list(rows), width), anchor.to(self.device), use_reentrant=True
            )
            return [loss / len(rows)] * len(rows)

        return torch.stack(in_batches(sizes, _SCORES, shares)).sum()

    def numbered(
        self, examples: Sequence[Example], random: np.random.Generator | None = None
    ) -> tuple[list[Numbered], Tensor]:
        """Their sources and outputs. With `random`, some words can be had only by copying."""
        sources, outputs = [], []
        for example in examples:
            source, hidden = example.source, set()
            if self.network.shape.copy and random is not None:
                shared = sorted(set(source.words).intersection(example.target))
                draws = zip(shared, random.random(len(shared)), strict=True)
                hidden = {word for word, draw in draws if draw < self.settings.hide}
            sources.append(self.model.vocabulary.read(source, hidden))
            outputs.append(self.model.outputs(example.target, source, sources[-1]))
        return sources, self.network.padded(outputs)

    def precision(self) -> Any:
        half = self.settings.precision == "bfloat16"
        return torch.autocast(self.device, torch.bfloat16, enabled=half)

    @contextmanager
    def without_dropout(self) -> Iterator[None]:
        """The policy that will write. `eval` would not do: cuDNN then gives no gradients."""
        for layer in self.dropouts:
            layer.eval()
        try:
            yield
        finally:
            for layer in self.dropouts:
                layer.train()

    def evaluate(self) -> dict[str, float]:
        if not self.dev:
            return {}
        firsts = list({id(example.item): example for example in self.dev}.values())
        texts = in_batches(
            [len(example.source.words) for example in firsts],
            _BUDGET,
            lambda rows: self.write([firsts[i].source for i in rows]),
        )
        rewards = self.judge(texts, [example.item for example in firsts])
        return {"loss": self._held_out_loss(), "reward": float(rewards.mean())}

    def write(self, sources: Sequence[Source]) -> list[str]:
        """By greedy search."""
        found = greedy(self.model.problem(sources, self.model.default_limit))
        return [self.model.text(s, own[0].tokens) for s, own in zip(sources, found, strict=True)]

    def _held_out_loss(self) -> float:
        """For a token, in nats."""

        def sums(rows: Sequence[int]) -> Any:
            sources, outputs = self.numbered([self.dev[i] for i in rows])
            found = self.network.forced(self.network.encode(sources), outputs).of(outputs)
            return torch.stack([-found.sum(1), (outputs != NOTHING).sum(1)], dim=1).tolist()

        lengths = [len(example.target) + len(example.source.words) for example in self.dev]
        total, count = np.sum(in_batches(lengths, _BUDGET, sums), axis=0)
        return float(total / count)

    def _examples(self, items: Sequence[Item]) -> list[Example]:
        examples = []
        for item in items:
            try:
                source = self.model.prepare(item.given)
            except InputError as error:
                raise InputError(f"{item.place}: {error}") from None
            examples += [Example(item, source, target) for target in item.targets]
        return examples


def repeated_attention(found: Prediction, outputs: Tensor) -> Tensor:
    """The coverage loss: how much of each step's attention went where attention had been."""
    attention: Tensor = found.attention
    overlap = torch.minimum(attention, attention.cumsum(1) - attention).sum(2)
    return (overlap * (outputs != NOTHING)).sum()
