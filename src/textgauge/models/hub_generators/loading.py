"""Loads a pretrained model as the kind of generator that it is."""

from functools import lru_cache
from typing import Any

from textgauge.errors import InputError
from textgauge.models.checkpoints import Checkpoint
from textgauge.models.generator import Generator
from textgauge.models.hub_generators.causal import CausalGenerator
from textgauge.models.hub_generators.encoder_decoder import EncoderDecoderGenerator
from textgauge.models.runtime import Runtime, loading


@lru_cache(maxsize=1)
def hub_generator(checkpoint: Checkpoint, runtime: Runtime, chat: bool | None) -> Generator[Any]:
    with loading(checkpoint) as transformers:
        config = transformers.AutoConfig.from_pretrained(checkpoint.folder, trust_remote_code=False)
    if not config.is_encoder_decoder:
        return CausalGenerator(checkpoint, runtime, chat)
    if chat:
        raise InputError(f"--chat is for causal models, and {checkpoint.name} has an encoder.")
    return EncoderDecoderGenerator(checkpoint, runtime)
