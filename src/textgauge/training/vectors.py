"""The settings that name word vectors, and the vocabulary that a network makes of those."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from textgauge.errors import InputError
from textgauge.metrics.options import option
from textgauge.models.classifiers.symbols import Words
from textgauge.models.word_vectors import DEFAULT_MODEL, WordVectors
from textgauge.training.session import Session
from textgauge.training.settings import MANY, Settings
from textgauge.training.vocabulary import (
    Vocabulary,
    chosen_vectors,
    pretrained_vocabulary,
    random_vocabulary,
)


@dataclass(frozen=True, kw_only=True)
class VectorSettings(Settings):
    """A kind lists this before its other base, whose defaults it then leaves alone."""

    vectors: str | None = option(None, "A word2vec, GloVe or fastText file.")
    model: str | None = option(None, f"Without one, whose embeddings: {DEFAULT_MODEL}.")
    extra_words: int = option(
        50_000, "Keep the vectors' first words too, for new texts.", bounds=(0, MANY)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.vectors and self.model:
            raise InputError("Give --vectors or --model, not both.")

    def recipe(self) -> dict[str, Any]:
        """A card travels with its model, so it has no folders. The data has the file's digest."""
        return super().recipe() | {"vectors": self.vectors and Path(self.vectors).name}


@dataclass(frozen=True, kw_only=True)
class VariantSettings(VectorSettings):
    """For a network that starts from pretrained vectors unless it is told not to."""

    #: A kind declares its own choices, of which one is "random".
    variant: str

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.variant == "random" and (self.vectors or self.model):
            raise InputError("--variant random uses no vectors. Leave them out, or choose another.")


class StartingVectors:
    """The vectors that the settings name. `origin` describes them for the card."""

    def __init__(self, settings: VariantSettings) -> None:
        self._settings = settings
        self._source: WordVectors | None = None
        self.origin: dict[str, str] = {}
        if settings.variant != "random":
            self._source, self.origin = chosen_vectors(settings.vectors, settings.model)

    def vocabulary(
        self, splitter: Words, train: Sequence[str], dev: set[str], dimensions: int, job: Session
    ) -> Vocabulary:
        """For these training and development words. `dimensions` is the size of random vectors."""
        extra, seed = self._settings.extra_words, self._settings.seed
        if self._source is None:
            return random_vocabulary(train, dimensions, seed)
        known = pretrained_vocabulary(self._source, splitter, train, dev, extra, seed)
        job.warn(*self._source.warnings, *known.cautions())
        return known

    def notes(self, known: Vocabulary) -> list[str]:
        if self._source is None:
            return []
        name = self.origin["vectors"]
        return [f"{known.coverage:.0%} of the training words had a vector in {name}."]
