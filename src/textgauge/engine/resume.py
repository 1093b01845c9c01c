"""Keeps the statistics of metrics that run a model, so that stopped scoring goes on."""

import json
import logging
from functools import cache
from typing import Self

import numpy as np

from textgauge.corpus import Corpus
from textgauge.engine.fingerprint import fingerprint
from textgauge.errors import InputError
from textgauge.io.finished import FinishedChunks, resume_limit
from textgauge.io.resources import noting
from textgauge.metrics.base import Array, Metric


class KeptRows:
    """Keyed on a chunk's content and on the metric's options, revision and fitted state.

    A metric draws its warnings and details from its rows, so those come back with them.
    """

    def __init__(self, pinned: Metric, chunks: FinishedChunks) -> None:
        self._metric, self._chunks = pinned, chunks

    @classmethod
    def of(cls, metric: Metric) -> Self | None:
        """None for a metric that is quick anyway, or that runs code from outside textgauge."""
        with noting() as used:
            pinned = metric.pinned()
        models = sorted(str(own.path) for own in used.values() if own.kind != "data")
        if not (models and resume_limit() and (state := fingerprint(pinned))):
            return None
        # A BLEURT's folder may state its length in its name alone.
        return cls(pinned, FinishedChunks("scores", [pinned.signature, state, models]))

    def read(self, chunk: Corpus) -> Array | None:
        content = fingerprint(chunk)
        if content is None or (parts := self._chunks.read(self._chunks.key(content))) is None:
            return None
        self._chunks.announce(self._metric.name)
        return np.frombuffer(parts[1], "<f8").reshape(json.loads(parts[0])).astype(np.float64)

    def write(self, chunk: Corpus, rows: Array) -> None:
        self._check_unchanged()
        if (content := fingerprint(chunk)) is not None:
            parts = [json.dumps(rows.shape).encode(), rows.astype("<f8").tobytes()]
            self._chunks.write(self._chunks.key(content), parts)
            for warning in self._chunks.warnings:
                _warn_once(warning)

    def _check_unchanged(self) -> None:
        """Some metrics look their model up for each chunk, and would follow a replaced one."""
        try:
            self._metric.pinned()
        except InputError as error:
            raise InputError(
                f"The files or the model of {self._metric.name} changed while it was scoring. Run "
                "it again once they are settled."
            ) from error


@cache
def _warn_once(warning: str) -> None:
    logging.getLogger("textgauge").warning("%s", warning)
