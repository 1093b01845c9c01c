"""Cuts a chunk into pieces of a few seconds, where a network on a CPU would take long over it.

Sizes follow from the model and the texts, never from a clock, so every run has the same batches.
"""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final, Self

import numpy as np

from textgauge.corpus import Corpus
from textgauge.engine.resume import models_of
from textgauge.errors import InputError
from textgauge.metrics.base import Array, Metric
from textgauge.models.runtime import Runtime

#: The bytes of the largest model for which a metric's own chunk is a few seconds of one core.
_SMALL_MODEL: Final = 200_000_000
#: A model reads these again beside each output.
_BESIDE_EACH: Final = ("sources", "tables", "contexts", "units")


@dataclass(frozen=True)
class Pieces:
    characters: int
    #: Those that some metric reads.
    columns: frozenset[str]

    @classmethod
    def of(cls, metrics: Sequence[Metric]) -> Self | None:
        """None if no metric runs a network."""
        if not (sizes := list(filter(None, map(_characters, metrics)))):
            return None
        read = (name for m in metrics for name in (*m.requires, *m.requires_any, *m.also_reads))
        return cls(min(sizes), frozenset(read))

    def cut(self, chunk: Corpus) -> list[list[int]]:
        """The segments of each piece. Texts of like length go together, and need little padding."""
        texts, others = self._lengths(chunk, ["references"]), self._lengths(chunk, _BESIDE_EACH)
        texts += np.sum([list(map(len, own)) for own in chunk.systems.values()], axis=0)
        order = np.argsort(texts, kind="stable")
        costs = (texts + len(chunk.systems) * others + 1)[order]
        count = max(1, round(costs.sum() / self.characters))
        piece = (costs.cumsum() - costs / 2) * count // costs.sum()
        return [sorted(own.tolist()) for own in np.split(order, np.flatnonzero(np.diff(piece)) + 1)]

    def _lengths(self, chunk: Corpus, names: Sequence[str]) -> Array:
        columns = filter(None, (getattr(chunk, name) for name in names if name in self.columns))
        return sum((np.array(list(map(_length, own))) for own in columns), np.zeros(len(chunk)))


def _length(value: Any) -> int:
    return len(value) if isinstance(value, str) else sum(map(_length, value))


def main_model(metric: Metric) -> Path | None:
    """The largest model of a metric that runs a network."""
    sizes = _model_sizes(metric)
    return max(sizes, key=sizes.__getitem__, default=None)


def _model_sizes(metric: Metric) -> dict[Path, int]:
    """A metric without the option `device` runs no network: a model only lends it word vectors."""
    models = models_of(metric) if hasattr(metric, "device") else ()
    return {model.path: sum(file.stat().st_size for file in model.files) for model in models}


def _characters(metric: Metric) -> int | None:
    if not (size := sum(_model_sizes(metric).values())):
        return None
    device = getattr(metric, "device", None)
    if device not in (None, "cpu") or (size > _SMALL_MODEL and not (device or _is_cpu_first())):
        return sys.maxsize  # a GPU needs a whole chunk to keep it busy
    return max(1, metric.chunk_characters * _SMALL_MODEL // max(size, _SMALL_MODEL))


def _is_cpu_first() -> bool:
    try:
        return Runtime.choose(None, None).signed.device == "cpu"
    except InputError:  # no PyTorch, so the model only lends its word vectors
        return False
