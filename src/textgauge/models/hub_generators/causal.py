"""A left-to-right language model, which continues a prompt."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Final, Self

import torch

from textgauge.corpus import Table
from textgauge.decoding.problem import Problem, Step
from textgauge.errors import InputError
from textgauge.io.files import digest
from textgauge.models.checkpoints import Checkpoint
from textgauge.models.hub_generators.base import HubGenerator, Tokens
from textgauge.models.limits import positions_of
from textgauge.models.runtime import Runtime, loading
from textgauge.text.encodable import encodable

#: From here on, Unicode's scripts are mostly written without spaces.
_FIRST_IDEOGRAPH: Final = "\u2e80"


@dataclass
class _Past:
    #: Rows x tokens so far, 0 at the padding on the left.
    mask: Any
    #: Tokens that the model has yet to read: at first the prompt without its last, and then none.
    unread: Any
    cache: Any = None

    def select(self, rows: Any) -> Self:
        self.mask, self.unread = self.mask[rows], self.unread[rows]
        self.cache.reorder_cache(rows)
        return self


class CausalGenerator(HubGenerator):
    """With `chat`, each input is a user's message. None is as False, but warns of a template."""

    default_limit = 64

    def __init__(self, checkpoint: Checkpoint, runtime: Runtime, chat: bool | None) -> None:
        super().__init__(checkpoint, runtime, "AutoModelForCausalLM")
        self._window = positions_of(self._model.config.get_text_config())
        # One that cannot be told its positions may count the padding among them.
        self.takes_padding = "position_ids" in self._arguments
        self._chat = bool(chat)
        if chat and not self._tokenizer.chat_template:
            raise InputError(f"The model {self._name} has no chat template. Leave --chat out.")
        if chat:  # a template may be edited, or hold today's date
            with loading(checkpoint):
                self.revision += f"+chat-{digest(self._as_message('').encode())}"
        elif chat is None and self._tokenizer.chat_template:
            self.warnings = [
                *self.warnings,
                f"{self._name} has a chat template, but was given the inputs as they are. --chat "
                "makes each a user's message, and --no-chat ends this warning.",
            ]

    def _as_message(self, text: str) -> str:
        turns = [{"role": "user", "content": text}]
        options = {"add_generation_prompt": True, "tokenize": False}
        return str(self._tokenizer.apply_chat_template(turns, **options))

    def prepare(self, source: str | Table) -> Tokens:
        text = self._text_of(source)
        if self._chat:
            tokens = self._encode(self._as_message(text), add_special_tokens=False)
        else:
            tokens = self._encode(text) or self._start()
        if self._window and len(tokens) >= self._window:
            raise InputError(
                f"the prompt has {len(tokens)} tokens, and {self._name} has a limit of "
                f"{self._window} for a prompt and its output together. Shorten it."
            )
        return tokens

    def _start(self) -> Tokens:
        marks = self._settings.bos_token_id, self._tokenizer.bos_token_id, *self._ends
        if start := [mark for mark in marks if mark is not None][:1]:
            return tuple(start)
        raise InputError(f"the prompt is empty, and {self._name} has no start token. Add a word.")

    def room(self, prepared: Tokens) -> int | None:
        return self._window - len(prepared) if self._window else None

    def problem(self, batch: Sequence[Tokens], limit: int, *, attention: bool) -> Problem:
        if attention:
            raise InputError(
                f"coverage_penalty needs attention over a source, and {self._name} is a causal "
                "model, which has none. Leave the option out."
            )
        ids, mask = self._padded(batch, left=True)
        return Problem(
            step=self._step,
            state=_Past(mask[:, :-1], ids[:, :-1]),
            first=ids[:, -1],
            ends=self._ends,
            limit=limit,
            context=batch,
            banned=self._banned,
            forced=self._forced_end(limit),
        )

    def _step(self, tokens: Any, past: _Past) -> Step:
        ids = torch.cat([past.unread, tokens[:, None]], 1)
        mask = torch.nn.functional.pad(past.mask, (0, 1), value=1)
        positions = (mask.cumsum(1) - 1).clamp(min=0)[:, -ids.shape[1] :]
        inputs: dict[str, Any] = {"input_ids": ids}
        if self.takes_padding:
            inputs |= {"attention_mask": mask, "position_ids": positions}
        if "logits_to_keep" in self._arguments:
            inputs["logits_to_keep"] = 1
        output, cache = self._forward(past.cache, **inputs)
        return Step(output.logits[:, -1], _Past(mask, ids[:, :0], cache))

    def tokens(self, prepared: Tokens, text: str) -> list[int]:
        """A line of a file has lost the space between it and its prompt, which is put back."""
        before = "" if self._chat else self._decode(prepared)
        if before[-1:].strip() and text[:1].isalnum() and text[0] < _FIRST_IDEOGRAPH:
            text = f" {text}"
        own, whole = (
            self._encode(part, add_special_tokens=False, split_special_tokens=True)
            for part in (before, before + encodable(text))
        )
        if whole[: len(own)] == own:
            return list(whole[len(own) :])
        return list(self._encode(encodable(text), add_special_tokens=False))

    def text(self, prepared: Tokens, tokens: Sequence[int]) -> str:
        """Some tokenisers drop a text's first space, so it is decoded behind its prompt."""
        prompt, whole = self._decode(prepared), self._decode([*prepared, *tokens])
        return whole[len(prompt) :] if whole.startswith(prompt) else self._decode(tokens)

    def _decode(self, tokens: Sequence[int]) -> str:
        options = {"skip_special_tokens": True, "clean_up_tokenization_spaces": False}
        return str(self._tokenizer.decode(list(tokens), **options))
