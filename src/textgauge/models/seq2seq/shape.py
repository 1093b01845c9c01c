"""The parts that a network is made of."""

from dataclasses import dataclass
from typing import Final, Literal

from textgauge.errors import InputError

EncoderName = Literal["rnn", "lstm", "gru", "birnn", "bilstm", "bigru", "conv", "transformer"]
DecoderName = Literal["rnn", "lstm", "gru", "transformer"]

HEADS: Final = 4


@dataclass(frozen=True, kw_only=True)
class Shape:
    encoder: EncoderName = "bilstm"
    decoder: DecoderName = "lstm"
    attention: bool = True
    copy: bool = True
    coverage: bool = True
    #: Of the embeddings and of every layer.
    size: int = 128
    #: In the encoder, and again in the decoder.
    layers: int = 2

    def __post_init__(self) -> None:
        for part in ("copy", "coverage"):
            if getattr(self, part) and not self.attention:
                raise InputError(
                    f"--{part} works through attention, so it cannot go with --no-attention. "
                    "Leave out one of the two."
                )
        if self.size % (2 * HEADS):
            raise InputError(
                f"--size is {self.size}, which {HEADS} heads and two directions cannot share. "
                f"Give a multiple of {2 * HEADS}."
            )
