"""The settings of each parser. The defaults are smaller than the papers', to suit a laptop."""

from dataclasses import dataclass
from typing import Literal

from textgauge.metrics.options import option
from textgauge.training.settings import LoopSettings, Schedule, default
from textgauge.training.vectors import VectorSettings


@dataclass(frozen=True, kw_only=True)
class TreebankSettings(LoopSettings):
    dev_share: float = option(
        0.1, "Without --dev, the share that picks the epoch.", bounds=(0, 0.5)
    )
    schedule: Schedule = default("schedule", "linear")


@dataclass(frozen=True, kw_only=True)
class ParserSettings(VectorSettings, TreebankSettings):
    vectors: str | None = option(None, "A word2vec, GloVe or fastText file. By default none.")
    model: str | None = option(None, "Or a model whose embeddings serve as word vectors.")
    extra_words: int = default("extra_words", 30_000, VectorSettings)
    dimensions: int = option(128, "The size of a word's embedding.", bounds=(1, 4096))
    hidden: int = option(128, "The size of each direction of the BiLSTM.", bounds=(1, 4096))
    layers: int = option(2, "Layers of the BiLSTM.", bounds=(1, 16))
    dropout: float = option(0.2, "The share of features dropped.", bounds=(0, 0.99))
    learning_rate: float = default("learning_rate", 5e-3)
    warmup: float = default("warmup", 0.03)
    clip: float | None = default("clip", 5.0)


@dataclass(frozen=True, kw_only=True)
class BiaffineSettings(ParserSettings):
    loss: Literal["local", "crf"] = option("local", "Each word's head alone, or whole trees.")
    decoder: Literal["mst", "eisner"] = option(
        "mst", "Chu-Liu-Edmonds lets arcs cross. A CRF always takes Eisner."
    )
    arc_size: int = option(128, "The size of a word's views for arcs.", bounds=(1, 4096))
    label_size: int = option(48, "The size of its views for labels.", bounds=(1, 512))


@dataclass(frozen=True, kw_only=True)
class ShiftReduceSettings(ParserSettings):
    units: int = option(200, "The size of the layer that is cubed.", bounds=(1, 4096))
    hidden: int = default("hidden", 64, ParserSettings)
    dimensions: int = default("dimensions", 64, ParserSettings)
    layers: int = default("layers", 1, ParserSettings)
    learning_rate: float = default("learning_rate", 3e-3)
    epochs: int = default("epochs", 5)


@dataclass(frozen=True, kw_only=True)
class SpanSettings(ParserSettings):
    loss: Literal["crf", "margin"] = option("crf", "A tree's probability, or its lead over others.")
    units: int = option(128, "The size of the layer that scores a span.", bounds=(1, 4096))
    batch_size: int = default("batch_size", 16)
