"""From a model's name or folder to a generator."""

from typing import Any

from textgauge.errors import InputError
from textgauge.models.checkpoints import locate
from textgauge.models.folder import is_model, open_model
from textgauge.models.generator import Generator
from textgauge.models.runtime import Runtime


def load_generator(model: str, runtime: Runtime, *, chat: bool | None) -> Generator[Any]:
    if is_model(model):
        return _trained(model, runtime, chat)
    from textgauge.models.hub_generators.loading import hub_generator

    # Many translation models, Marian's among them, were published without safetensors.
    checkpoint = locate(model, archives=True, also=("chat_template.jinja",))
    return hub_generator(checkpoint, runtime, chat)


def _trained(model: str, runtime: Runtime, chat: bool | None) -> Generator[Any]:
    from textgauge.models.seq2seq.generator import Seq2Seq

    generator = Seq2Seq.read(open_model(model, "seq2seq"))
    if chat:
        raise InputError(f"{model} is a baseline generator, which has no chat. Leave --chat out.")
    runtime.place(generator.network)
    return generator
