"""A sequence classifier of transformers, from the Hugging Face hub or a folder."""

from collections.abc import Sequence

import numpy as np

from textgauge.errors import InputError
from textgauge.models.checkpoints import Checkpoint
from textgauge.models.classifiers.base import Classifier, Predictions
from textgauge.models.runtime import Runtime
from textgauge.models.sequence_classifier import Inputs, SequenceClassifier
from textgauge.text.encodable import encodable


class HubClassifier(Classifier):
    def __init__(self, checkpoint: Checkpoint, runtime: Runtime) -> None:
        self._network = SequenceClassifier(checkpoint, runtime)
        config, self.name = self._network.config, checkpoint.name
        self.labels = tuple(str(config.id2label[i]) for i in sorted(config.id2label))
        if len(self.labels) < 2 or config.problem_type == "regression":
            raise InputError(
                f"The model {self.name} predicts a number, not a class. Choose a classifier."
            )
        self.independent = config.problem_type == "multi_label_classification"
        self.limit = f"{self._network.limit:,} tokens"

    def predict(self, texts: Sequence[str], threads: int) -> Predictions:
        places = {text: i for i, text in enumerate(dict.fromkeys(texts))}
        encoded = [self._encode(text) for text in places]
        order = [places[text] for text in texts]
        logits = self._network.logits([inputs for inputs, _, _ in encoded], threads)[order]
        cut, unknown = [encoded[i][1] for i in order], [encoded[i][2] for i in order]
        if self.independent:
            return Predictions((1 + np.tanh(logits / 2)) / 2, np.array(cut), np.array(unknown))
        return Predictions.of(logits, cut, unknown)

    def _encode(self, text: str) -> tuple[Inputs, bool, bool]:
        """The model's inputs, whether they were cut, and whether most tokens are unknown."""
        tokenizer, most = self._network.tokenizer, self._network.limit
        options = {"verbose": False, "split_special_tokens": True, "return_attention_mask": True}
        inputs = tokenizer(text := encodable(text), **options)
        if cut := len(inputs["input_ids"]) > most:
            inputs = tokenizer(text, truncation=True, max_length=most, **options)
        if not (tokens := inputs["input_ids"]):  # an empty text, and a tokeniser that adds no marks
            token = tokenizer.all_special_ids[:1] or [0]
            inputs = {name: [0] for name in inputs} | {"input_ids": token, "attention_mask": [1]}
        own = len(tokens) - tokenizer.num_special_tokens_to_add()
        return dict(inputs), cut, 2 * tokens.count(tokenizer.unk_token_id) > own > 0
