"""A translation model in one direction: its best translation, and the likelihood of any."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Final

from textgauge.errors import InputError
from textgauge.models.batches import BUDGETS, in_batches
from textgauge.models.checkpoints import Checkpoint
from textgauge.models.runtime import (
    Runtime,
    inference,
    load_config,
    load_model,
    load_tokenizer,
    loading,
    neural,
)

#: The most tokens that are read of a text.
LIMIT: Final = 512

_PROMPTED: Final = ("t5", "mt5", "umt5")
_IGNORED: Final = -100  # transformers' label for padding


class Translator:
    """T5 is asked for the languages by name. Any other model must translate one way only."""

    def __init__(self, checkpoint: Checkpoint, runtime: Runtime, source: str, target: str) -> None:
        config = load_config(checkpoint)
        self._tokenizer = load_tokenizer(checkpoint)
        if not config.is_encoder_decoder or hasattr(self._tokenizer, "src_lang"):
            raise InputError(
                f"The model {checkpoint.name} cannot be told to translate {source} to {target}. "
                "Choose a T5, or a model for that direction alone, like Helsinki-NLP/opus-mt-en-de."
            )
        prompted = config.model_type in _PROMPTED
        self._prompt = f"translate {source} to {target}: " if prompted else ""
        self._limit = min(LIMIT, getattr(config, "max_position_embeddings", LIMIT))
        self._checkpoint, self._device = checkpoint, runtime.device
        self._model = _network(checkpoint, runtime)

    def _ids(self, **texts: list[str]) -> list[list[int]]:
        return list(self._tokenizer(**texts, truncation=True, max_length=self._limit)["input_ids"])

    def _inputs(self, rows: Sequence[list[int]]) -> Any:
        return self._tokenizer.pad({"input_ids": rows}, return_tensors="pt").to(self._device)

    def translate(self, texts: Sequence[str], beams: int, threads: int) -> list[str]:
        distinct = list(dict.fromkeys(texts))
        sources = self._ids(text=[self._prompt + text for text in distinct])
        # A model that falls into a loop is stopped at a length that depends on the text alone.
        most = [min(2 * len(ids), self._limit - 1) for ids in sources]

        def run(batch: Sequence[int]) -> list[str]:
            found = self._model.generate(
                **self._inputs([sources[i] for i in batch]),
                num_beams=beams,
                do_sample=False,
                max_new_tokens=most[batch[0]],
            )
            rows = [row[: 1 + most[i]] for i, row in zip(batch, found.tolist(), strict=True)]
            return list(self._tokenizer.batch_decode(rows, skip_special_tokens=True))

        with inference(threads), loading(self._checkpoint):
            found = in_batches(list(map(len, sources)), 2 * BUDGETS[self._device] // beams, run)
        translations = dict(zip(distinct, found, strict=True))
        return [translations[text].strip() for text in texts]

    def likelihoods(
        self, texts: Sequence[str], outputs: Sequence[str], threads: int
    ) -> list[float]:
        """The log-probability of each output given its text, per token, with the end token."""
        torch = neural("torch")
        sources = self._ids(text=[self._prompt + text for text in texts])
        targets = self._ids(text_target=list(outputs))

        def run(batch: Sequence[int]) -> list[float]:
            width = max(len(targets[i]) for i in batch)
            rows = [targets[i] + [_IGNORED] * (width - len(targets[i])) for i in batch]
            labels = torch.tensor(rows, device=self._device)
            logits = self._model(
                **self._inputs([sources[i] for i in batch]),
                decoder_input_ids=self._model.prepare_decoder_input_ids_from_labels(labels),
                use_cache=False,
            ).logits.float()
            losses = torch.nn.functional.cross_entropy(
                logits.flatten(0, 1), labels.flatten(), reduction="none"
            )
            return list((-losses.view_as(labels).sum(1) / (labels != _IGNORED).sum(1)).tolist())

        lengths = [len(a) + len(b) for a, b in zip(sources, targets, strict=True)]
        with inference(threads):
            return in_batches(lengths, BUDGETS[self._device], run)


@lru_cache(maxsize=2)
def _network(checkpoint: Checkpoint, runtime: Runtime) -> Any:
    """One model may serve several languages."""
    return runtime.place(load_model(checkpoint, "AutoModelForSeq2SeqLM"))
