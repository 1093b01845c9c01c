"""What both kinds share: the tokeniser, the key-value cache, and the model's own settings."""

import inspect
from collections.abc import Sequence
from typing import Any, Final

import torch

from textgauge.corpus import Table
from textgauge.errors import InputError, listed
from textgauge.models.checkpoints import Checkpoint
from textgauge.models.limits import has_vocabulary
from textgauge.models.runtime import Runtime, load_model, load_tokenizer
from textgauge.text.encodable import encodable

Tokens = tuple[int, ...]

#: Settings in generation_config.json that choose a decoder, each with the value that does nothing.
_PREFERENCES: Final = {
    "num_beams": 1,
    "do_sample": False,
    "temperature": 1,
    "top_k": 50,
    "top_p": 1,
    "min_p": 0,
    "typical_p": 1,
    "length_penalty": 1,
    "early_stopping": False,
    "repetition_penalty": 1,
    "no_repeat_ngram_size": 0,
    "encoder_no_repeat_ngram_size": 0,
    "min_length": 0,
    "min_new_tokens": 0,
    "begin_suppress_tokens": [],
    "sequence_bias": [],
}


class HubGenerator:
    """Of a model's generation settings, it obeys those that say what its tokens mean."""

    takes_padding = True

    def __init__(self, checkpoint: Checkpoint, runtime: Runtime, auto_class: str) -> None:
        self._name, self._device = checkpoint.name, runtime.device
        self._tokenizer = load_tokenizer(checkpoint)
        if not has_vocabulary(self._tokenizer):
            raise InputError(f"The model {self._name} has no tokeniser. Save one beside it.")
        self._model = runtime.place(load_model(checkpoint, auto_class))
        self._settings = settings = self._model.generation_config
        self._arguments = inspect.signature(self._model.forward).parameters
        # Releases of transformers 5 differ in what they call it.
        self._cache_name = "cache" if "cache" in self._arguments else "past_key_values"
        # A reference is ended by the first. A chat model lists others before that of its turns.
        usual = _ids(self._tokenizer.eos_token_id)
        ends = _ids(settings.eos_token_id) or usual
        self._ends = tuple(sorted(ends, key=lambda end: end not in usual))
        # GPT-2 can spell everything, and names its one special token for every purpose.
        marks = *self._ends, *usual, self._tokenizer.bos_token_id
        unknown = self._tokenizer.unk_token_id
        self.unknown: int | None = None if unknown in marks else unknown
        words = settings.bad_words_ids or ()
        single = [word[0] for word in words if len(word) == 1 and word[0] not in self._ends]
        self._banned = (*single, *_ids(settings.suppress_tokens))
        self.revision = checkpoint.revision
        self.warnings: Sequence[str] = _unused_settings(self._name, settings)

    def length(self, prepared: Tokens) -> int:
        return len(prepared)

    def _text_of(self, source: str | Table) -> str:
        if not isinstance(source, str):
            raise InputError(f"this is a table, and {self._name} reads text. Write it as a prompt.")
        return encodable(source)

    def _encode(self, text: str, **options: bool) -> Tokens:
        return tuple(self._tokenizer(text, verbose=False, **options)["input_ids"])

    def _forced_end(self, limit: int) -> dict[int, int]:
        forced = _ids(self._settings.forced_eos_token_id)
        return {limit - 1: forced[0]} if forced else {}

    def _padded(self, batch: Sequence[Tokens], *, left: bool) -> tuple[Any, Any]:
        """Token ids and their mask. Nothing attends to the padding, so any token will do for it."""
        width = max(map(len, batch))
        ids, mask = torch.zeros(2, len(batch), width, dtype=torch.long)
        for row, tokens in enumerate(batch):
            place = slice(width - len(tokens), None) if left else slice(len(tokens))
            ids[row, place], mask[row, place] = torch.tensor(tokens), 1
        return ids.to(self._device), mask.to(self._device)

    def _forward(self, cache: Any, **inputs: Any) -> tuple[Any, Any]:
        """The model's output, and its cache after these inputs."""
        output = self._model(**inputs, **{self._cache_name: cache}, use_cache=True)
        cache = output.get(self._cache_name)
        if not hasattr(cache, "reorder_cache"):
            raise InputError(
                f"The model {self._name} keeps no key-value cache; a masked model such as BERT has "
                "none. Choose a causal or an encoder-decoder model, such as distilbert/distilgpt2."
            )
        return output, cache


def _ids(value: int | Sequence[int] | None) -> Tokens:
    return (value,) if isinstance(value, int) else tuple(value or ())


def _unused_settings(name: str, settings: Any) -> list[str]:
    values = {key: getattr(settings, key, None) for key in _PREFERENCES}
    unused = [f"{k}={v}" for k, v in values.items() if v is not None and v != _PREFERENCES[k]]
    if any(len(word) > 1 for word in settings.bad_words_ids or ()):
        unused.append("bad_words_ids of several tokens")
    note = (
        f"The settings that come with {name} were not used: {listed(unused, len(unused))}. Only "
        "the decoder's own options count, so outputs may differ from transformers' by default."
    )
    return [note] if unused else []
