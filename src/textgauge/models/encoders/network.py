"""An encoder's weights, loaded up to one layer, and a batch's pass through them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from textgauge.errors import InputError, quoted
from textgauge.models.checkpoints import Checkpoint
from textgauge.models.encoders.tokens import Ids, vocabulary_of
from textgauge.models.runtime import Runtime, load_config, load_model, neural

Vectors = NDArray[np.float32]

_ENCODER_ALONE: Final = ("t5", "mt5", "umt5")
_SETTINGS_BY_LAYER: Final = ("layer_types", "attention_window")


class Network:
    def __init__(self, checkpoint: Checkpoint, runtime: Runtime, depth: int) -> None:
        config = load_config(checkpoint)
        for name in _SETTINGS_BY_LAYER:
            if isinstance(values := getattr(config, name, None), list):
                setattr(config, name, values[:depth])
        config.num_hidden_layers = depth
        config.use_cache = False
        if hasattr(config, "decoder_layers"):
            config.decoder_layers = 0
        kind = "AutoModelForTextEncoding" if config.model_type in _ENCODER_ALONE else "AutoModel"
        model = load_model(checkpoint, kind, unused=("pooler", "decoder"), config=config)
        self._model: Any = runtime.place(
            model.get_encoder() if hasattr(model, "decoder") else model
        )
        self._checkpoint, self._runtime, self._depth = checkpoint, runtime, depth

    def run(self, inputs: Sequence[Ids], layers: Sequence[int]) -> list[list[Vectors]]:
        """For each input and each layer, tokens x dimensions."""
        torch = neural("torch")
        lengths = np.array([len(ids) for ids in inputs])
        mask = np.arange(lengths.max()) < lengths[:, None]
        padded = np.full(mask.shape, vocabulary_of(self._checkpoint).padding, dtype=np.int64)
        padded[mask] = np.concatenate(inputs)
        try:
            output = self._model(
                input_ids=torch.from_numpy(padded).to(self._runtime.device),
                attention_mask=torch.from_numpy(mask).long().to(self._runtime.device),
                output_hidden_states=min(layers) < self._depth,
            )
        except (IndexError, TypeError, ValueError) as error:
            raise InputError(
                f"The model {self._checkpoint.name} could not encode the text "
                f"({quoted(str(error), 200)}). Choose a text encoder with its own tokenizer."
            ) from error
        states = [
            output.last_hidden_state if layer == self._depth else output.hidden_states[layer]
            for layer in layers
        ]
        arrays = [state.float().cpu().numpy() for state in states]
        # Copies, so that keeping one text does not keep its whole batch.
        found = [[array[i, :n].copy() for array in arrays] for i, n in enumerate(lengths)]
        if not all(np.isfinite(vectors).all() for own in found for vectors in own):
            raise InputError(
                f"The model {self._checkpoint.name} gave numbers that are not finite in "
                f"{self._runtime.precision}. Use precision=float32, or another model."
            )
        return found


network_of = lru_cache(maxsize=3)(Network)
