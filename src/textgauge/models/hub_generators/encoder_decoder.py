"""A model that reads a source and writes a new text, such as T5, BART or Marian."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import torch

from textgauge.corpus import Table
from textgauge.decoding.problem import Problem, Step
from textgauge.errors import InputError
from textgauge.models.checkpoints import Checkpoint
from textgauge.models.hub_generators.base import HubGenerator, Tokens
from textgauge.models.limits import positions_of, stated_limit
from textgauge.models.runtime import Runtime
from textgauge.text.encodable import encodable


@dataclass
class _Past:
    #: The encoder's states, and their mask.
    memory: Any
    mask: Any
    cache: Any = None

    def select(self, rows: Any) -> Self:
        self.memory, self.mask = self.memory[rows], self.mask[rows]
        self.cache.reorder_cache(rows)
        return self


class EncoderDecoderGenerator(HubGenerator):
    def __init__(self, checkpoint: Checkpoint, runtime: Runtime) -> None:
        super().__init__(checkpoint, runtime, "AutoModelForSeq2SeqLM")
        config, settings = self._model.config, self._settings
        marks = settings.decoder_start_token_id, settings.bos_token_id
        self._start = next((mark for mark in marks if mark is not None), None)
        if self._start is None:
            raise InputError(
                f"The model {self._name} does not say which token starts an output. Set "
                "decoder_start_token_id in its generation_config.json."
            )
        self._positions = positions_of(config)
        # T5 would read on past the length that it was trained for, and write nonsense.
        stated = getattr(config, "n_positions", None) or stated_limit(self._tokenizer)
        self._longest_source: int | None = self._positions or stated
        self._usual_attention = config._attn_implementation
        self.default_limit = min(256, self.room(()) or 256)

    def prepare(self, source: str | Table) -> Tokens:
        tokens = self._encode(self._text_of(source))
        if not tokens:
            raise InputError(f"the input is empty, and {self._name} cannot read that. Add a word.")
        if self._longest_source and len(tokens) > self._longest_source:
            raise InputError(
                f"the input has {len(tokens)} tokens, and {self._name} has a limit of "
                f"{self._longest_source}. Shorten it, or split it."
            )
        return tokens

    def room(self, prepared: Tokens) -> int | None:
        return self._positions - 1 if self._positions else None

    def problem(self, batch: Sequence[Tokens], limit: int, *, attention: bool) -> Problem:
        self._attend_by("eager" if attention else self._usual_attention)
        ids, mask = self._padded(batch, left=False)
        memory = self._model.get_encoder()(input_ids=ids, attention_mask=mask)[0]
        opening = self._settings.forced_bos_token_id
        return Problem(
            step=partial(self._step, attention=attention),
            state=_Past(memory, mask),
            first=torch.full_like(ids[:, 0], self._start),
            ends=self._ends,
            limit=limit,
            context=[[self._start or 0]] * len(batch),
            banned=self._banned,
            forced=({} if opening is None else {0: opening}) | self._forced_end(limit),
            source_mask=mask.bool(),
        )

    def _attend_by(self, implementation: str) -> None:
        """The fused kernels give no weights. T5's decoder has a configuration of its own."""
        self._model.get_decoder().config._attn_implementation = implementation

    def _step(self, tokens: Any, past: _Past, *, attention: bool) -> Step:
        output, cache = self._forward(
            past.cache,
            decoder_input_ids=tokens[:, None],
            encoder_outputs=(past.memory,),
            attention_mask=past.mask,
            output_attentions=attention,
        )
        # The last layer's, as the mean of its heads.
        weights = output.cross_attentions[-1][:, :, -1].mean(1) if attention else None
        return Step(output.logits[:, -1], _Past(past.memory, past.mask, cache), weights)

    def tokens(self, prepared: Tokens, text: str) -> list[int]:
        options = {"add_special_tokens": False, "verbose": False}
        own = self._tokenizer(text_target=encodable(text), **options)["input_ids"]
        opening = self._settings.forced_bos_token_id
        return list(own) if opening is None else [opening, *own]

    def text(self, prepared: Tokens, tokens: Sequence[int]) -> str:
        return str(self._tokenizer.decode(list(tokens), skip_special_tokens=True))
