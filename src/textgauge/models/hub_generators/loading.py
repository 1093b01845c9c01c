"""Loads a pretrained model as the kind of generator that it is."""

from functools import lru_cache
from typing import Any

from textgauge.errors import InputError
from textgauge.models.checkpoints import Checkpoint
from textgauge.models.generator import Generator
from textgauge.models.hub_generators.causal import CausalGenerator
from textgauge.models.hub_generators.encoder_decoder import EncoderDecoderGenerator
from textgauge.models.runtime import Runtime, load_config


@lru_cache(maxsize=1)
def hub_generator(checkpoint: Checkpoint, runtime: Runtime, chat: bool | None) -> Generator[Any]:
    if not load_config(checkpoint).is_encoder_decoder:
        return CausalGenerator(checkpoint, runtime, chat)
    if chat:
        raise InputError(f"--chat is for causal models, and {checkpoint.name} has an encoder.")
    return EncoderDecoderGenerator(checkpoint, runtime)
