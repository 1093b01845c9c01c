"""What a kind of model tells the training loop."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Final, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from textgauge.models.runtime import Device, neural
from textgauge.training.settings import LoopSettings

Batch = TypeVar("Batch")

_OPTIMIZERS: Final = {
    "adam": "Adam",
    "adamw": "AdamW",
    "sgd": "SGD",
    "adagrad": "Adagrad",
    "adadelta": "Adadelta",
}


@dataclass(frozen=True)
class Step:
    #: Both count from 0.
    number: int
    epoch: int
    #: The share of the planned training that is done halfway through this step.
    progress: float
    seed: int

    @cached_property
    def random(self) -> np.random.Generator:
        """For this step's own random choices. PyTorch's generator is seeded for it too."""
        return np.random.default_rng(self.seed)


class Task(ABC, Generic[Batch]):
    """A network, its examples and its loss.

    To resume exactly, a task takes its random choices from the generators that it is given or from
    PyTorch's, and keeps whatever else changes during training in `state`.
    """

    #: The figure of `evaluate` by which the best weights are kept and training stops early.
    measure: str = "loss"
    higher_is_better: bool = False

    #: Set by the loop: what `build` returned, on that device.
    network: Any
    device: Device

    @abstractmethod
    def build(self) -> Any:
        """The `torch.nn.Module` to train. PyTorch's generator has been seeded."""

    @abstractmethod
    def batches(self, epoch: int, random: np.random.Generator) -> Sequence[Batch]:
        """One epoch. It is asked for again on resuming, so a batch is best just some indices."""

    @abstractmethod
    def loss(self, batch: Batch, step: Step) -> Any:
        """A tensor of one number."""

    def evaluate(self) -> Mapping[str, float]:
        """Held-out figures, in evaluation mode. With none, the last weights are kept."""
        return {}

    def optimizer(self, settings: LoopSettings) -> Any:
        """Any optimiser. The schedule multiplies the rate of each of its groups."""
        trained = [weight for weight in self.network.parameters() if weight.requires_grad]
        return optimizer_of(trained, settings)

    def rate(self, step: Step, settings: LoopSettings) -> float:
        """The schedule: this step's share of the peak learning rate."""
        if step.progress < settings.warmup:
            return step.progress / settings.warmup
        if settings.schedule == "inverse_sqrt":
            peak = settings.warmup / step.progress
            return math.sqrt(max(peak, 1 / (step.number + 1)))
        fallen = (step.progress - settings.warmup) / (1 - settings.warmup)
        cosine = (1 + math.cos(math.pi * fallen)) / 2
        return {"constant": 1.0, "linear": 1 - fallen, "cosine": cosine}[settings.schedule]

    def after_step(self, step: Step) -> None:
        """Runs without gradients once the weights have moved: to limit their norms, say."""

    def state(self) -> Any:
        """Dicts and lists of tensors, arrays and JSON values, for `restore`."""
        return None

    def restore(self, state: Any) -> None:
        """Takes back what `state` gave, before `batches` is called."""


def optimizer_of(weights: Sequence[Any], settings: LoopSettings) -> Any:
    """The optimiser that the settings name, for weights or for PyTorch's groups of them."""
    kind = getattr(neural("torch").optim, _OPTIMIZERS[settings.optimizer])
    return kind(weights, lr=settings.learning_rate, weight_decay=settings.weight_decay)


def shuffled_batches(
    count: int, size: int, random: np.random.Generator, lengths: Sequence[int] | None = None
) -> list[NDArray[np.intp]]:
    """Every index once. With `lengths`, a batch holds examples of like length, to save padding."""
    order = random.permutation(count)
    if lengths is not None:
        pools = np.arange(count) // (50 * size)
        order = order[np.lexsort((np.asarray(lengths)[order], pools))]
    batches = [order[start : start + size] for start in range(0, count, size)]
    return batches if lengths is None else [batches[i] for i in random.permutation(len(batches))]


def weights_of(network: Any) -> dict[str, NDArray[Any]]:
    """A network's weights, as a model folder takes them."""
    return {name: tensor.detach().cpu().numpy() for name, tensor in network.state_dict().items()}
