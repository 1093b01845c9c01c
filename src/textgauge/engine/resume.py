"""Keeps what metrics that run a model have computed, so that a stopped job goes on."""

import io
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from textgauge.engine.fingerprint import fingerprint
from textgauge.engine.spread import cluster_warnings
from textgauge.errors import InputError
from textgauge.io.finished import FinishedChunks, resume_limit
from textgauge.io.resources import Resource, noting
from textgauge.metrics.base import Metric


def models_of(metric: Metric) -> list[Resource]:
    """The models and parsers that it reads, which pinning finds."""
    with noting() as used:
        metric.pinned()
    return [own for own in used.values() if own.kind != "data"]


class Kept:
    """Arrays, keyed on a chunk's content and on the metrics' options, revisions and fitted state.

    A metric draws its warnings and details from its rows, so those come back with them.
    """

    def __init__(self, pinned: Sequence[Metric], chunks: FinishedChunks) -> None:
        self._metrics, self._chunks = pinned, chunks

    @classmethod
    def of(cls, metrics: Sequence[Metric], use: object = None) -> Self | None:
        """None for metrics that are quick anyway, or that run code from outside textgauge.

        `use` is whatever else the arrays depend on.
        """
        # A BLEURT's folder may state its length in its name alone.
        models = sorted(str(model.path) for metric in metrics for model in models_of(metric))
        if not (models and resume_limit()):
            return None
        pinned = [metric.pinned() for metric in metrics]
        if (state := fingerprint((pinned, use))) is None:
            return None
        return cls(pinned, FinishedChunks("scores", [state, models]))

    @property
    def warnings(self) -> list[str]:
        return self._chunks.warnings

    def read(self, chunk: object) -> list[NDArray[Any]] | None:
        content = fingerprint(chunk)
        if content is None or (parts := self._chunks.read(self._chunks.key(content))) is None:
            return None
        self._chunks.announce(" with ".join(metric.name for metric in self._metrics))
        return [np.load(io.BytesIO(part)) for part in parts]

    def write(self, chunk: object, arrays: Sequence[NDArray[Any]]) -> None:
        """What workers with other libraries computed must not pass for this machine's work."""
        for metric in self._metrics:
            _check_unchanged(metric)
        if not cluster_warnings() and (content := fingerprint(chunk)) is not None:
            self._chunks.write(self._chunks.key(content), list(map(_as_bytes, arrays)))


def _as_bytes(array: NDArray[Any]) -> bytes:
    np.save(file := io.BytesIO(), array, allow_pickle=False)
    return file.getvalue()


def _check_unchanged(metric: Metric) -> None:
    """Some metrics look their model up for each chunk, and would follow a replaced one."""
    try:
        metric.pinned()
    except InputError as error:
        raise InputError(
            f"The files or the model of {metric.name} changed while it was scoring. Run it again "
            "once they are settled."
        ) from error
