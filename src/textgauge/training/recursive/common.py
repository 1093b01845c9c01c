"""What the training of every tree network shares: its word vectors and their optimiser."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from textgauge.errors import InputError
from textgauge.metrics.options import option
from textgauge.models.classifiers.symbols import Words
from textgauge.models.folder import Arrays
from textgauge.models.recursive.shapes import Shape, spelling
from textgauge.models.runtime import neural
from textgauge.models.syntax.parsing import DEFAULT_PARSER
from textgauge.models.word_vectors import DEFAULT_MODEL, WordVectors
from textgauge.stats.correlation import Indices
from textgauge.text.english import looks_english
from textgauge.training.session import Session
from textgauge.training.settings import MANY, LoopSettings, Optimizer, default
from textgauge.training.task import Task, optimizer_of, shuffled_batches, weights_of
from textgauge.training.vocabulary import (
    Vocabulary,
    chosen_vectors,
    pretrained_vocabulary,
    random_vocabulary,
)


@dataclass(frozen=True, kw_only=True)
class TreeSettings(LoopSettings):
    size: int = option(150, "The numbers in a node's state.", bounds=(1, 2048))
    parser: str = option(
        DEFAULT_PARSER, "For raw text: a spaCy pipeline, a .conllu file or a trained parser."
    )
    variant: Literal["random", "static", "non-static"] = option(
        "non-static", "Word vectors: from nothing, frozen, or tuned."
    )
    vectors: str | None = option(None, "A word2vec, GloVe or fastText file.")
    model: str | None = option(None, f"Without one, whose embeddings: {DEFAULT_MODEL}.")
    extra_words: int = option(
        50_000, "Keep the vectors' first words too, for new texts.", bounds=(0, MANY)
    )
    vector_rate: float = option(
        0.2, "The word vectors' share of the learning rate.", bounds=(0, 1000)
    )
    dropout: float = option(0.0, "The share of inputs and states dropped.", bounds=(0, 0.99))
    lowercase: bool = option(True, "Ignore letter case.")
    dev_share: float = option(
        0.1, "Without --dev, the share that picks the epoch.", bounds=(0, 0.5)
    )
    test_share: float = option(0.0, "Without --test, the share that judges it.", bounds=(0, 0.5))
    batch_size: int = default("batch_size", 25)
    optimizer: Optimizer = default("optimizer", "adagrad")
    learning_rate: float = default("learning_rate", 0.05)
    weight_decay: float = default("weight_decay", 1e-4)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.vectors and self.model:
            raise InputError("Give --vectors or --model, not both.")
        if self.variant == "random" and (self.vectors or self.model):
            raise InputError("--variant random uses no vectors. Leave them out, or choose another.")

    def recipe(self) -> dict[str, Any]:
        return super().recipe() | {"vectors": self.vectors and Path(self.vectors).name}

    def config(self, cell: str, known: Vocabulary) -> dict[str, Any]:
        """Of the model folder, but for the network's heads."""
        names = ("size", "lowercase", "parser")
        return {"cell": cell, **{n: getattr(self, n) for n in names}, "vocabulary": known.words}


class Vectors:
    """The vectors that the settings name. `origin` describes them for the card."""

    def __init__(self, settings: TreeSettings) -> None:
        self.settings = settings
        self.source: WordVectors | None = None
        self.origin: dict[str, str] = {}
        if settings.variant != "random":
            self.source, self.origin = chosen_vectors(settings.vectors, settings.model)

    def vocabulary(self, train: Sequence[Shape], dev: Sequence[Shape], job: Session) -> Vocabulary:
        settings, splitter = self.settings, Words((), self.settings.lowercase, 0)

        def words(shapes: Iterable[Shape]) -> set[str]:
            forms = {token.form for shape in shapes for token in shape.tokens}
            return {spelling(splitter, form) for form in forms if form}

        usual = self.origin.get("vectors") == DEFAULT_MODEL or settings.parser == DEFAULT_PARSER
        if usual and not looks_english(tuple(" ".join(t.form for t in s.tokens) for s in train)):
            job.warn(
                "The default vectors and parser are English, and the texts do not look English. "
                "Give --vectors and --parser for their language."
            )
        if self.source is None:
            return random_vocabulary(sorted(words(train)), settings.size, settings.seed)
        known = pretrained_vocabulary(
            self.source,
            splitter,
            sorted(words(train)),
            words(dev),
            settings.extra_words,
            settings.seed,
        )
        job.warn(*self.source.warnings)
        if known.coverage < 0.5:
            job.warn(
                f"Only {known.coverage:.0%} of the training words have a vector. Check --vectors."
            )
        return known

    def notes(self, known: Vocabulary) -> list[str]:
        if not (name := self.origin.get("vectors")):
            return []
        return [f"The vectors of {name} had {known.coverage:.0%} of the training words."]


class TreeTask(Task[Indices]):
    higher_is_better = True

    def __init__(
        self, config: Mapping[str, Any], known: Vocabulary, settings: TreeSettings, examples: int
    ) -> None:
        self.torch, self.config, self.known = neural("torch"), config, known
        self.settings, self.examples = settings, examples

    def build(self) -> Any:
        from textgauge.models.recursive.model import TreeNetwork

        vectors = self.torch.tensor(self.known.vectors[: self.known.used])
        network = TreeNetwork(vectors, self.config, self.settings.dropout)
        network.words.requires_grad_(self.settings.variant != "static")
        return network

    def batches(self, epoch: int, random: np.random.Generator) -> list[Indices]:
        return shuffled_batches(self.examples, self.settings.batch_size, random)

    def optimizer(self, settings: LoopSettings) -> Any:
        """Word vectors do not decay, so a step need touch only the words of its batch."""
        from textgauge.training.recursive.adagrad import RowAdagrad

        words, rate = self.network.words, settings.learning_rate
        groups: list[dict[str, Any]] = []
        for weight in self.network.parameters():
            if weight is words.weight:
                own = {"lr": rate * self.settings.vector_rate, "weight_decay": 0}
            else:
                # Each slice of a tensor has the square of a row's weights, and they all move at
                # once. At the full rate the first steps saturate every node.
                own = {"lr": rate / len(weight) if weight.dim() == 3 else rate}
            groups += [{"params": [weight], **own}] if weight.requires_grad else []
        by_rows = settings.optimizer in ("adagrad", "sgd") and not settings.clip
        words.sparse = by_rows and self.device != "mps"
        if settings.optimizer == "adagrad":
            return RowAdagrad(groups, settings.learning_rate, settings.weight_decay)
        return optimizer_of(groups, settings)

    def weights(self) -> Arrays:
        """With the vectors that training did not need."""
        found, unused = weights_of(self.network), self.known.vectors[self.known.used :]
        return found | {"words.weight": np.concatenate([found["words.weight"], unused])}
