"""What pre-training and fine-tuning share: an encoder that reads pairs, and its settings."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Final, Self

import numpy as np
from numpy.typing import NDArray

from textgauge.errors import InputError, counted
from textgauge.metrics.options import option
from textgauge.models.bleurt.layouts import LENGTH_KEY, Layout, head_of
from textgauge.models.bleurt.packing import Packed, Packer
from textgauge.models.deberta import skip_unused_work
from textgauge.models.runtime import neural
from textgauge.training.settings import MANY, LoopSettings, Schedule, default
from textgauge.training.task import Task

Batch = NDArray[np.intp]

#: A small data set is gone through until there have been this many steps, within these epochs.
_ENOUGH_STEPS: Final = 150
_EPOCHS: Final = (2, 10)
#: The learning rate for at most so many layers. The last is the paper's.
_RATES: Final = ((6, 1e-4), (12, 4e-5), (math.inf, 1e-5))
#: A plain encoder has none of these.
_ABOVE_THE_LAYERS: Final = ("classifier.", "pooler.", "head.")


@dataclass(frozen=True, kw_only=True)
class EncoderSettings(LoopSettings):
    model: str = option(
        "cross-encoder/nli-deberta-v3-small",
        "What to start from: an encoder, a released BLEURT, or a folder that was trained here.",
    )
    max_length: int | None = option(
        None, "The most pieces in a pair. By default the model's, up to 512.", bounds=(8, 1 << 16)
    )
    frozen_layers: int | None = option(
        None,
        "Layers that stay as they are, with the embeddings. By default the lowest third; -1 trains "
        "the embeddings too.",
        bounds=(-1, 1000),
    )
    dropout: float = option(0.0, "The encoder's dropout.", bounds=(0, 0.9))
    # `settled` fills these two in.
    epochs: int | None = option(  # type: ignore[assignment]
        None, "Passes over the data. By default 2, or up to 10 over few rows.", bounds=(1, MANY)
    )
    learning_rate: float | None = option(  # type: ignore[assignment]
        None,
        "The rate at its peak. By default 1e-4 for up to 6 layers, 4e-5 for 12, and then 1e-5.",
        bounds=(1e-12, 1000),
    )
    batch_size: int = default("batch_size", 16)
    schedule: Schedule = default("schedule", "linear")
    warmup: float = default("warmup", 0.1)
    clip: float | None = default("clip", 1.0)

    def settled(self, layout: Layout, examples: int) -> Self:
        """With the defaults that depend on the model and the data."""
        depth = layout.config.num_hidden_layers
        if (self.frozen_layers or 0) > depth:
            raise InputError(
                f"The model {self.model} has {counted(depth, 'layer')}, so {self.frozen_layers} "
                "cannot be frozen. Lower --frozen-layers."
            )
        batches = math.ceil(examples / self.batch_size)
        epochs = int(np.clip(math.ceil(_ENOUGH_STEPS / batches), *_EPOCHS))
        return replace(
            self,
            epochs=self.epochs or (math.ceil(self.steps / batches) if self.steps else epochs),
            learning_rate=self.learning_rate or next(r for most, r in _RATES if depth <= most),
            frozen_layers=depth // 3 if self.frozen_layers is None else self.frozen_layers,
        )


class EncoderTask(Task[Batch]):
    """All of a network's outputs come from one linear layer on its pooled vector."""

    def __init__(self, layout: Layout, settings: EncoderSettings) -> None:
        self.layout, self.settings = layout, settings
        self.packer: Packer = layout.packer(settings.max_length)

    def load(self) -> Any:
        """The starting network, with whatever head it has."""
        torch, frozen = neural("torch"), self.settings.frozen_layers
        assert frozen is not None
        network = self.layout.network(_ABOVE_THE_LAYERS).to(self.device).eval()
        modules = list(network.base_model.named_modules())
        stacks = (own for _, own in modules if isinstance(own, torch.nn.ModuleList))
        # ALBERT has one layer that it repeats, and so none to freeze.
        layers: Any = next((s for s in stacks if len(s) == network.config.num_hidden_layers), [])
        if frozen >= 0:
            embeddings = [own for name, own in modules if name.endswith("embeddings")]
            for module in (*embeddings, *layers[:frozen]):
                module.requires_grad_(False)
        for module in network.modules():
            if isinstance(module, torch.nn.Dropout):
                module.p = 0
        for _, module in modules:
            if isinstance(module, torch.nn.Dropout):
                module.p = self.settings.dropout
        skip_unused_work(network)
        return network

    def forward(self, packed: Sequence[Packed]) -> Any:
        return self.network(**self.packer.tensors(packed, self.device)).logits

    def write(self, folder: Path) -> None:
        """As `save_pretrained` would, but always under the names of the class that it now has."""
        config = self.network.config
        config.architectures = [type(self.network).__name__]
        setattr(config, LENGTH_KEY, self.packer.limit)
        config.save_pretrained(folder)
        self.packer.save(folder)
        weights = {name: own.cpu().contiguous() for name, own in self.network.state_dict().items()}
        content = neural("safetensors.torch").save(weights, {"format": "pt"})
        (folder / "model.safetensors").write_bytes(content)

    def cautions(self, packed: Sequence[Packed]) -> list[str]:
        found = []
        if cut := sum(one.cut for one in packed):
            found.append(
                f"Of {counted(len(packed), 'pair')} of texts, {cut} had over {self.packer.limit} "
                "pieces, and the end of the longer text was not read. Use shorter segments, or a "
                "higher --max-length."
            )
        if unknown := sum(one.unknown for one in packed):
            found.append(
                f"The model does not know most of the pieces of a text in {unknown} of "
                f"{counted(len(packed), 'pair')}. Choose a model for this language with --model."
            )
        return found


def set_head(network: Any, names: Sequence[str], weight: Any = None, bias: Any = None) -> None:
    """Gives the network these outputs, by default from small random weights."""
    torch, head = neural("torch"), head_of(network)
    if weight is None:
        weight, bias = 0.02 * torch.randn(len(names), head.in_features), torch.zeros(len(names))
    head.weight, head.bias = (
        torch.nn.Parameter(own.detach().to(head.weight)) for own in (weight, bias)
    )
    head.out_features = network.num_labels = len(names)
    network.config.id2label = dict(enumerate(names))
    network.config.label2id = {name: i for i, name in enumerate(names)}
    network.config.problem_type = None
