"""The bases of metrics that read a folder written by `textgauge train`."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from textgauge.corpus import Corpus
from textgauge.errors import InputError
from textgauge.metrics.base import Array, Metric
from textgauge.metrics.encoding import cache_option
from textgauge.metrics.neural import device_option
from textgauge.metrics.options import internal, option
from textgauge.models.folder import ModelFolder, open_model
from textgauge.models.runtime import Device
from textgauge.models.seen import seen_warnings


@dataclass(frozen=True, kw_only=True)
class LearnedMetric(Metric):
    """It warns when it scores rows that its model was trained on."""

    #: What there is to say of the training rows among a whole run's, once that has been seen.
    overlap: tuple[str, ...] | None = internal(None, compare=False)

    @abstractmethod
    def folder(self) -> ModelFolder | None:
        """None for a model that was trained elsewhere, on rows that are not known."""

    def settled(self, corpora: Sequence[Corpus]) -> Self:
        folder = self.folder()
        found = seen_warnings(self.name, folder, corpora) if folder else ()
        return replace(self, overlap=tuple(found))

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        settled = self.settled([corpus]) if self.overlap is None else self
        yield from settled.overlap or ()


@dataclass(frozen=True, kw_only=True)
class TrainedMetric(LearnedMetric):
    """A row starts with the segment's score and a 1, so a saved run opens without the folder."""

    #: As in `textgauge train KIND`.
    kind: ClassVar[str]

    scale = (-math.inf, math.inf)
    percent = False
    chunk_characters = 40_000

    model: str | None = option(None, "The folder that `textgauge train` wrote.")
    device: Device | None = device_option()
    cache: bool | None = cache_option()

    def folder(self) -> ModelFolder:
        if self.model is None:
            raise InputError(
                f"{self.name} needs a trained model. Make one with `textgauge train {self.kind} "
                f"RECORDS -o FOLDER`, and give {self.name}:model=FOLDER."
            )
        return open_model(self.model, self.kind)

    def known_config(self) -> Mapping[str, Any] | None:
        """The folder's config, or None if the folder is gone or now holds another model."""
        try:
            folder = self.folder()
        except InputError:
            return None
        return folder.config if self.revision in (None, folder.revision) else None

    def resource_digest(self) -> str | None:
        return None if self.model is None else self.folder().revision

    def pinned(self) -> Self:
        self.folder()
        return super().pinned()

    def from_totals(self, totals: Array) -> Array:
        return totals[..., 0] / totals[..., 1]
