"""A network of transformers' that gives a logit for each class of a text, or of a pair of texts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textgauge.errors import InputError
from textgauge.models.batches import BUDGETS, in_batches
from textgauge.models.checkpoints import Checkpoint
from textgauge.models.deberta import skip_unused_work
from textgauge.models.limits import USUAL_LIMIT, has_vocabulary, positions_of, stated_limit
from textgauge.models.runtime import Runtime, inference, load_model, load_tokenizer, neural

#: What the tokeniser gives for one text or pair.
Inputs = dict[str, list[int]]


class SequenceClassifier:
    def __init__(self, checkpoint: Checkpoint, runtime: Runtime) -> None:
        self._name, self._device = checkpoint.name, runtime.device
        self._model = runtime.place(load_model(checkpoint, "AutoModelForSequenceClassification"))
        skip_unused_work(self._model)
        self.config = self._model.config
        self.tokenizer = load_tokenizer(checkpoint, truncation_side="right")
        if not has_vocabulary(self.tokenizer):
            raise InputError(f"The model {self._name} lacks its tokeniser. Save that beside it.")
        stated = stated_limit(self.tokenizer) or USUAL_LIMIT
        #: The most tokens in an input, with the special ones.
        self.limit = min(stated, positions_of(self.config) or stated)
        # A decoder finds its last token by the padding that its config names, and a model that is
        # padded on the left may read whatever comes last. Those take one input at a time.
        pad = self.tokenizer.pad_token_id
        self._pads = (
            pad is not None
            and pad == self.config.pad_token_id
            and self.tokenizer.padding_side == "right"
        )

    def logits(self, inputs: Sequence[Inputs], threads: int) -> NDArray[np.float64]:
        """inputs x classes"""
        lengths = [len(own["input_ids"]) for own in inputs]
        budget = BUDGETS[self._device] if self._pads else 1
        with inference(threads):
            rows = in_batches(lengths, budget, lambda batch: self._run([inputs[i] for i in batch]))
        found = np.array(rows, dtype=np.float64).reshape(-1, self.config.num_labels)
        if not np.isfinite(found).all():
            raise InputError(
                f"The model {self._name} gave numbers that are not finite. Use precision=float32."
            )
        return found

    def _run(self, batch: Sequence[Inputs]) -> Any:
        """The first is the longest."""
        tensors = {}
        for name, longest in batch[0].items():
            pad = self.tokenizer.pad_token_id if name == "input_ids" else 0
            rows = [own[name] + [pad] * (len(longest) - len(own[name])) for own in batch]
            tensors[name] = neural("torch").tensor(rows, device=self._device)
        return self._model(**tensors).logits.float().tolist()
