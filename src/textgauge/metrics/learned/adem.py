"""ADEM (Lowe et al. 2017)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Final, Self

import numpy as np

from textgauge.corpus import Corpus
from textgauge.errors import InputError
from textgauge.metrics.base import Array, Details
from textgauge.metrics.encoding import FAULTS, fault_warnings, token_faults
from textgauge.metrics.learned.trained import TrainedMetric
from textgauge.metrics.options import internal, option
from textgauge.models.adem import KIND, AdemModel, Embedded, Exchange, embed
from textgauge.models.checkpoints import Checkpoint, locate
from textgauge.models.encoders.encoder import Encoder
from textgauge.models.runtime import Device, Runtime

_COLUMNS: Final = {"reference": "references", "context": "contexts"}


def sentence_encoder(checkpoint: Checkpoint, device: Device | None, cache: bool) -> Encoder:
    """In full precision on any device, and in windows, so that no text is cut."""
    return Encoder(checkpoint, Runtime.choose(device, "float32"), overflow="window", cache=cache)


def faults_of(embedded: Embedded, encoder: Encoder) -> Array:
    """exchanges x FAULTS"""
    found = [[token_faults(*text, encoder) for text in texts] for texts in embedded.texts]
    return np.array([np.any(own, axis=0) for own in found], dtype=np.float64)


@dataclass(frozen=True, kw_only=True)
class Adem(TrainedMetric):
    """A dialogue response's predicted rating, from its context and reference. Train it first.

    A row is the score, a 1, the reference's and the context's terms, and its texts' faults.
    """

    kind = KIND
    requires = tuple(_COLUMNS.values())

    encoder: str | None = option(None, "Where the encoder of its training is, if it has moved.")
    fitted: tuple[AdemModel, Encoder, int] | None = internal(None)

    def __post_init__(self) -> None:
        super().__post_init__()
        if config := self.known_config():
            self._set(requires=tuple(_COLUMNS[s] for s in _COLUMNS if s in config["terms"]))

    @property
    def learns(self) -> bool:
        return False

    def pinned(self) -> Self:
        pinned = super().pinned()
        self._checkpoint()
        return pinned

    def fit(self, corpus: Corpus, threads: int) -> Self:
        folder = self.folder()
        encoder = sentence_encoder(self._checkpoint(), self.device, bool(self.cache))
        return replace(self, fitted=(AdemModel.read(folder), encoder, folder.config["turns"]))

    def _checkpoint(self) -> Checkpoint:
        """The encoder of its training."""
        folder = self.folder()
        name, revision = folder.config["encoder"], folder.config["encoder_revision"]
        lead = f"The model {folder.name} was trained on the encoder {name}, revision {revision}."
        remedy = "Give that encoder's place as encoder=FOLDER, or train the model again."
        try:
            checkpoint = locate(self.encoder or name)
        except InputError as error:
            raise InputError(f"{lead} {error} {remedy}") from error
        if checkpoint.revision != revision:
            raise InputError(f"{lead} {checkpoint.name} is {checkpoint.revision}. {remedy}")
        return checkpoint

    def statistics(self, corpus: Corpus, threads: int) -> Array:
        assert self.fitted is not None
        model, encoder, turns = self.fitted
        contexts, references = (
            getattr(corpus, column) if column in self.requires else [()] * len(corpus)
            for column in ("contexts", "references")
        )
        exchanges = [
            Exchange(*parts)
            for texts in corpus.systems.values()
            for parts in zip(contexts, references, texts, strict=True)
        ]
        embedded = embed(encoder, exchanges, turns, threads)
        terms, ones = model.terms(embedded), np.ones(len(exchanges))
        columns = [model.scores(embedded), ones, *(terms.get(side, 0 * ones) for side in _COLUMNS)]
        rows = np.column_stack([*columns, faults_of(embedded, encoder)])
        return rows.reshape(len(corpus.systems), len(corpus), -1)

    def check_inputs(self, corpus: Corpus) -> None:
        super().check_inputs(corpus)
        if "contexts" in self.requires and corpus.contexts:
            lacking = [i for i, turns in enumerate(corpus.contexts) if not turns]
            if lacking:
                raise InputError(
                    f"{self.name} needs a context for every segment, and there is none for "
                    f"{corpus.cite(lacking)}. Add one, or train a model with --terms reference."
                )

    def details(self, totals: Array) -> Details:
        reference, context = (totals[2:4] / totals[1]).tolist()
        return {"context_term": context, "reference_term": reference}

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        assert self.fitted is not None
        yield from super().warnings(corpus, statistics)
        yield from fault_warnings(self.name, self.fitted[1], corpus, statistics[..., -FAULTS:])
