"""From a model's name or folder to a generator."""

from typing import Any

from textgauge.models.checkpoints import locate
from textgauge.models.generator import Generator
from textgauge.models.runtime import Runtime


def load_generator(model: str, runtime: Runtime, *, chat: bool | None) -> Generator[Any]:
    from textgauge.models.hub_generators.loading import hub_generator

    # Many translation models, Marian's among them, were published without safetensors.
    return hub_generator(locate(model, archives=True), runtime, chat)
