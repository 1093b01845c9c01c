"""Typed settings. Their fields are checked here, and become the flags of `textgauge train`."""

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Final, Literal, TypeVar

from textgauge.metrics.options import Option, option, options_of
from textgauge.models.runtime import Device

T = TypeVar("T")
Optimizer = Literal["adam", "adamw", "sgd", "adagrad", "adadelta"]
Schedule = Literal["constant", "linear", "cosine", "inverse_sqrt"]

#: The upper bound of a count that has no natural one.
MANY: Final = 10**9
#: These say how the work is done, not what it is, and may change when training resumes.
_CIRCUMSTANCES: Final = ("threads", "device", "checkpoint_seconds")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A kind of model subclasses this, or `LoopSettings`, and adds fields made with `option`."""

    seed: int = option(0, "Decides every random choice.", bounds=(0, 2**32 - 1))
    threads: int | None = option(None, "All cores by default.", bounds=(1, 1024))

    def __post_init__(self) -> None:
        for declared in self.declared():
            value = declared.read(getattr(self, declared.attribute), "train")
            object.__setattr__(self, declared.attribute, value)

    @classmethod
    def declared(cls) -> Iterable[Option]:
        """Its own settings first, then those that it inherits."""
        kind: type = cls
        return options_of(kind).values()

    def recipe(self) -> dict[str, Any]:
        """The settings that decide the result."""
        names = (f.name for f in dataclasses.fields(self) if f.name not in _CIRCUMSTANCES)
        return {name.removesuffix("_"): getattr(self, name) for name in names}


@dataclass(frozen=True, kw_only=True)
class LoopSettings(Settings):
    """For a model that is trained by gradient descent."""

    epochs: int = option(10, "The most passes over the data.", bounds=(1, MANY))
    steps: int | None = option(None, "The most batches, over all epochs.", bounds=(1, MANY))
    batch_size: int = option(32, "Examples in a batch.", bounds=(1, MANY))
    optimizer: Optimizer = option("adam", "The rule that updates the weights.")
    learning_rate: float = option(1e-3, "The rate at its peak.", bounds=(1e-12, 1000))
    schedule: Schedule = option("constant", "How the rate falls after the warm-up.")
    warmup: float = option(0.0, "The share of training in which the rate rises.", bounds=(0, 1))
    weight_decay: float = option(0.0, "The optimiser's weight decay.", bounds=(0, 1000))
    clip: float | None = option(None, "The largest norm of a gradient.", bounds=(1e-12, MANY))
    evaluate_every: int | None = option(
        None, "Steps between held-out evaluations. By default each epoch.", bounds=(1, MANY)
    )
    patience: int | None = option(
        None, "Stop after this many evaluations without a gain.", bounds=(1, MANY)
    )
    checkpoint_seconds: float = option(
        60.0, "Seconds between checkpoints: the most work that a kill loses.", bounds=(0, MANY)
    )
    device: Device | None = option(None, "Where to train. By default a GPU, if there is one.")


def default(name: str, value: T, base: type[Settings] = LoopSettings) -> T:
    """An inherited field with another default: `epochs: int = default("epochs", 200)`."""
    (inherited,) = (field for field in dataclasses.fields(base) if field.name == name)
    return dataclasses.field(default=value, metadata=inherited.metadata)
