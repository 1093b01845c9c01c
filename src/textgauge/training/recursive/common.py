"""What the training of every tree network shares: its word vectors and their optimiser."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from textgauge.metrics.options import option
from textgauge.models.classifiers.symbols import Words
from textgauge.models.folder import Arrays
from textgauge.models.recursive.parser_path import parser_entries
from textgauge.models.recursive.shapes import Shape, spelling
from textgauge.models.runtime import neural
from textgauge.models.syntax.parsing import DEFAULT_PARSER
from textgauge.models.word_vectors import DEFAULT_MODEL
from textgauge.stats.correlation import Indices
from textgauge.text.english import looks_english
from textgauge.training.session import Destination, Session
from textgauge.training.settings import LoopSettings, Optimizer, default
from textgauge.training.task import Task, optimizer_of, shuffled_batches, weights_of
from textgauge.training.vectors import StartingVectors, VariantSettings
from textgauge.training.vocabulary import (
    Vocabulary,
)


@dataclass(frozen=True, kw_only=True)
class TreeSettings(VariantSettings, LoopSettings):
    size: int = option(150, "The numbers in a node's state.", bounds=(1, 2048))
    parser: str = option(
        DEFAULT_PARSER, "For raw text: a spaCy pipeline, a .conllu file or a trained parser."
    )
    variant: Literal["random", "static", "non-static"] = option(
        "non-static", "Word vectors: from nothing, frozen, or tuned."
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

    def config(self, cell: str, known: Vocabulary, destination: Destination) -> dict[str, Any]:
        """Of the model folder, but for the network's heads."""
        return {
            "cell": cell,
            "size": self.size,
            "lowercase": self.lowercase,
            **parser_entries(self.parser, destination.folder),
            "vocabulary": known.words,
        }


def tree_vocabulary(
    vectors: StartingVectors,
    shapes: Mapping[str, Sequence[Shape]],
    settings: TreeSettings,
    job: Session,
) -> Vocabulary:
    """From the trees under "train" and "dev"."""
    splitter = Words((), settings.lowercase, 0)

    def words(part: str) -> set[str]:
        forms = {token.form for shape in shapes[part] for token in shape.tokens}
        return {spelling(splitter, form) for form in forms if form}

    texts = (" ".join(token.form for token in shape.tokens) for shape in shapes["train"])
    by_default = vectors.origin.get("vectors") == DEFAULT_MODEL or settings.parser == DEFAULT_PARSER
    if by_default and not looks_english(tuple(texts)):
        job.warn(
            "The default vectors and parser are English, and the texts do not look English. "
            "Give --vectors and --parser for their language."
        )
    return vectors.vocabulary(splitter, sorted(words("train")), words("dev"), settings.size, job)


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
        from textgauge.training.row_optimizers import RowAdagrad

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
        found = weights_of(self.network)
        return found | {"words.weight": self.known.completed(found["words.weight"])}
