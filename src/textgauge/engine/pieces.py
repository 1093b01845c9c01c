"""Cuts a chunk into pieces of a few seconds, where a network on a CPU would take long over it.

Sizes follow from the model and the texts, never from a clock, so every run has the same batches.
"""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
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


def _characters(metric: Metric) -> int | None:
    """Only a metric with the option `device` can run a network. Its cost goes by its size."""
    if not (hasattr(metric, "device") and (models := models_of(metric))):
        return None
    size = sum(file.stat().st_size for model in models for file in model.files)
    is_large = size > _SMALL_MODEL
    if metric.device not in (None, "cpu") or (is_large and not (metric.device or _is_cpu_first())):
        return sys.maxsize  # a GPU needs a whole chunk to keep it busy
    return max(1, metric.chunk_characters * _SMALL_MODEL // max(size, _SMALL_MODEL))


def _is_cpu_first() -> bool:
    try:
        return Runtime.choose(None, None).signed.device == "cpu"
    except InputError:  # no PyTorch, so the model only lends its word vectors
        return False
