"""How a model is run, whatever the decoder."""

from dataclasses import dataclass

from textgauge.errors import InputError, quoted
from textgauge.generation.base import MANY
from textgauge.metrics.options import option, options_of
from textgauge.models.runtime import Device, Precision
from textgauge.threads import thread_count


@dataclass(frozen=True)
class Settings:
    max_new_tokens: int | None = option(None, "The longest output.", bounds=(1, MANY))
    seed: int = option(0, "Decides every sample.", bounds=(0, 2**63))
    prefix: str = ""
    chat: bool | None = None
    batch_size: int | None = option(None, "Inputs at once.", bounds=(1, MANY))
    device: Device | None = None
    precision: Precision | None = None
    threads: int | None = None

    def __post_init__(self) -> None:
        thread_count(self.threads)
        if not isinstance(self.prefix, str):
            raise InputError(f"prefix cannot be {quoted(self.prefix)}. Give a text.")
        for declared in options_of(Settings).values():
            if declared.name != "prefix":
                value = declared.read(getattr(self, declared.name), "generate")
                object.__setattr__(self, declared.name, value)
