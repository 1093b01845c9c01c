"""A trained BLEURT: one number for a reference and a candidate."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from textgauge.errors import InputError
from textgauge.models.batches import BUDGETS, in_batches
from textgauge.models.bleurt.layouts import (
    LENGTH_KEY,
    LOWEST_KEY,
    SIGNALS_KEY,
    Layout,
    head_of,
    is_trained,
)
from textgauge.models.bleurt.packing import Packed, Packer
from textgauge.models.checkpoints import Checkpoint
from textgauge.models.deberta import skip_unused_work
from textgauge.models.runtime import Runtime, inference

_PAIRS_AT_ONCE: Final = 4096  # bounds the memory that their pieces take


class BleurtModel:
    """Get one from `bleurt_model`, which loads it once."""

    def __init__(self, checkpoint: Checkpoint, runtime: Runtime, max_length: int | None) -> None:
        layout = Layout(checkpoint)
        rates = layout.config.num_labels == 1 and not hasattr(layout.config, SIGNALS_KEY)
        if not (rates and is_trained(head_of(network := layout.network()))):
            raise InputError(
                f"The model {checkpoint.name} has no head that was trained on ratings, so its "
                "scores would mean nothing. Name a released BLEURT, or train this one: textgauge "
                f"train bleurt RECORDS --rating NAME --model {checkpoint.name} -o FOLDER"
            )
        self.packer = layout.packer(max_length)
        #: Whether anything says that it is a BLEURT, and not another model with one output.
        self.is_recognised: bool = (
            layout.is_port
            or hasattr(layout.config, LENGTH_KEY)
            or "bleurt" in checkpoint.name.rstrip("/").rpartition("/")[2].lower()
        )
        #: Whether it is one of the first released checkpoints, which know only English.
        self.is_english = layout.named_length is not None and not hasattr(layout.config, LENGTH_KEY)
        self._network = runtime.place(network)
        skip_unused_work(self._network)

    def score(self, pairs: Sequence[tuple[str, str]], threads: int) -> NDArray[np.float64]:
        """For each (reference, candidate): its score, and `Packed.cut` and `unknown` as 0 or 1."""
        distinct = list(dict.fromkeys(pairs))
        found: list[tuple[float, bool, bool]] = []
        for start in range(0, len(distinct), _PAIRS_AT_ONCE):
            packed = self.packer.pack(distinct[start : start + _PAIRS_AT_ONCE])
            with inference(threads):
                scores = ratings(self._network, self.packer, packed)
            found += [(s, one.cut, one.unknown) for s, one in zip(scores, packed, strict=True)]
        rows = dict(zip(distinct, found, strict=True))
        result = np.array([rows[pair] for pair in pairs], dtype=np.float64).reshape(-1, 3)
        if not np.isfinite(result).all():
            raise InputError(
                "The BLEURT model gave numbers that are not finite. Use precision=float32; if it "
                "was, the weights are damaged."
            )
        return result


def ratings(network: Any, packer: Packer, packed: Sequence[Packed]) -> NDArray[np.float64]:
    """Few ratings hold an empty output, so a model that was trained here is not trusted on one."""
    found = outputs(network, packer, packed)[:, 0]
    lowest = getattr(network.config, LOWEST_KEY, np.inf)
    return np.where([one.empty for one in packed], np.minimum(found, lowest), found)


def outputs(network: Any, packer: Packer, packed: Sequence[Packed]) -> NDArray[np.float64]:
    """pairs x outputs. The caller turns gradients and dropout off."""

    def run(batch: Sequence[int]) -> Any:
        inputs = packer.tensors([packed[i] for i in batch], network.device)
        return network(**inputs).logits.float().tolist()

    return np.array(in_batches([len(one.ids) for one in packed], BUDGETS[network.device.type], run))


bleurt_model = lru_cache(maxsize=2)(BleurtModel)
