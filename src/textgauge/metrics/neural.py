"""The base of metrics that run a neural model."""

from dataclasses import dataclass, replace
from typing import Self

from textgauge.metrics.base import Metric
from textgauge.metrics.options import option
from textgauge.models.checkpoints import Checkpoint, locate
from textgauge.models.runtime import Device, Precision, Runtime


def model_option(default: str) -> str:
    """The field `model`, with a subclass's default."""
    return option(default, "A name on the Hugging Face hub, or a folder.")


def device_option() -> Device | None:
    """The field `device`, also for a metric that runs a model only under some options."""
    return option(None, "Where the model runs. By default a GPU, if there is one.")


def precision_option() -> Precision | None:
    """The field `precision`."""
    return option(
        None, "By default float16 on a GPU and float32 on a CPU, where int8 is faster but drifts."
    )


@dataclass(frozen=True, kw_only=True)
class NeuralMetric(Metric):
    """Its signature records the model's revision, and once it has run, the device and precision."""

    percent = False
    chunk_characters = 40_000

    model: str = model_option("")
    device: Device | None = device_option()
    precision: Precision | None = precision_option()

    def checkpoint(self) -> Checkpoint:
        return locate(self.model)

    def runtime(self) -> Runtime:
        return Runtime.choose(self.device, self.precision)

    def resource_digest(self) -> str | None:
        return self.checkpoint().revision

    def pinned(self) -> Self:
        runtime = self.runtime().signed
        return replace(super().pinned(), device=runtime.device, precision=runtime.precision)


def unknown_warning(metric: str, model: str, segments: str) -> str:
    return (
        f"Most tokens of a text are unknown to {model} in {segments}. They all look alike to it, "
        f"so {metric} means little there. Use a model for the language."
    )
