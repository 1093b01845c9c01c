"""A sequence classifier of transformers, from the Hugging Face hub or a folder."""

from collections.abc import Sequence
from typing import Any, Final

import numpy as np

from textgauge.errors import InputError
from textgauge.models.batches import BUDGETS, in_batches
from textgauge.models.checkpoints import Checkpoint
from textgauge.models.classifiers.base import Classifier, Predictions
from textgauge.models.runtime import Runtime, inference, load_model, load_tokenizer, neural
from textgauge.text.encodable import encodable

Inputs = dict[str, list[int]]

_USUAL_LIMIT: Final = 512
_NO_LIMIT: Final = 1_000_000  # a tokeniser that knows no limit reports a huge one


class HubClassifier(Classifier):
    def __init__(self, checkpoint: Checkpoint, runtime: Runtime) -> None:
        model = load_model(checkpoint, "AutoModelForSequenceClassification")
        config, self.name = model.config, checkpoint.name
        self.labels = tuple(str(config.id2label[i]) for i in sorted(config.id2label))
        if len(self.labels) < 2 or config.problem_type == "regression":
            raise InputError(
                f"The model {self.name} predicts a number, not a class. Choose a classifier."
            )
        self.independent = config.problem_type == "multi_label_classification"
        self._tokenizer = load_tokenizer(checkpoint, truncation_side="right")
        if len(self._tokenizer) <= len(self._tokenizer.all_special_ids) + 1:
            raise InputError(f"The model {self.name} lacks its tokeniser. Save that beside it.")
        self._model, self._device = runtime.place(model), runtime.device
        stated = self._tokenizer.model_max_length
        self._most = stated if stated < _NO_LIMIT else _USUAL_LIMIT
        if (positions := getattr(config, "max_position_embeddings", None) or 0) > 0:
            self._most = min(self._most, positions)
        self.limit = f"{self._most:,} tokens"
        # A decoder finds its last token by the padding that its config names, and counts positions
        # from the left. int8 scales a whole batch at once.
        pad = self._tokenizer.pad_token_id
        self._pads = (
            pad is not None
            and pad == config.pad_token_id
            and self._tokenizer.padding_side == "right"
            and runtime.precision != "int8"
        )

    def predict(self, texts: Sequence[str], threads: int) -> Predictions:
        places = {text: i for i, text in enumerate(dict.fromkeys(texts))}
        encoded = [self._encode(text) for text in places]
        lengths = [len(own["input_ids"]) for own, _, _ in encoded]
        budget = BUDGETS[self._device] if self._pads else 1
        with inference(threads):
            found = in_batches(
                lengths, budget, lambda batch: self._run([encoded[i][0] for i in batch])
            )
        order = [places[text] for text in texts]
        logits = np.array(found, dtype=np.float64).reshape(-1, len(self.labels))[order]
        if not np.isfinite(logits).all():
            raise InputError(
                f"{self.name} gave numbers that are not finite. Use precision=float32."
            )
        cut, unknown = [encoded[i][1] for i in order], [encoded[i][2] for i in order]
        if self.independent:
            return Predictions((1 + np.tanh(logits / 2)) / 2, np.array(cut), np.array(unknown))
        return Predictions.of(logits, cut, unknown)

    def _encode(self, text: str) -> tuple[Inputs, bool, bool]:
        """The model's inputs, whether they were cut, and whether most tokens are unknown."""
        options = {"verbose": False, "split_special_tokens": True, "return_attention_mask": True}
        inputs = self._tokenizer(text := encodable(text), **options)
        if cut := len(inputs["input_ids"]) > self._most:
            inputs = self._tokenizer(text, truncation=True, max_length=self._most, **options)
        if not (tokens := inputs["input_ids"]):  # an empty text, and a tokeniser that adds no marks
            token = self._tokenizer.all_special_ids[:1] or [0]
            inputs = {name: [0] for name in inputs} | {"input_ids": token, "attention_mask": [1]}
        own = len(tokens) - self._tokenizer.num_special_tokens_to_add()
        return dict(inputs), cut, 2 * tokens.count(self._tokenizer.unk_token_id) > own > 0

    def _run(self, batch: Sequence[Inputs]) -> Any:
        """The first is the longest."""
        tensors = {}
        for name, longest in batch[0].items():
            pad = self._tokenizer.pad_token_id if name == "input_ids" else 0
            rows = [own[name] + [pad] * (len(longest) - len(own[name])) for own in batch]
            tensors[name] = neural("torch").tensor(rows, device=self._device)
        return self._model(**tensors).logits.float().tolist()
