"""Trains Kim's CNN."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Final, Literal, cast

import numpy as np

from textgauge.errors import InputError
from textgauge.metrics.options import option
from textgauge.models.batches import in_batches
from textgauge.models.classifiers.symbols import Words
from textgauge.models.runtime import neural
from textgauge.models.word_vectors import DEFAULT_MODEL, WordVectors
from textgauge.text.english import looks_english
from textgauge.training import vocabulary
from textgauge.training.classifiers.common import (
    ClassifierSettings,
    ClassifierTask,
    judge,
    model_inputs,
)
from textgauge.training.labelled import Labelled, LabelledFiles
from textgauge.training.loop import fit
from textgauge.training.result import Trained
from textgauge.training.session import Destination, Session, session
from textgauge.training.settings import MANY, LoopSettings, Optimizer, default
from textgauge.training.task import Step, weights_of

if TYPE_CHECKING:
    from textgauge.models.classifiers.convolutional import WordCnn

_NETWORK: Final = ("variant", "maps", "pooling", "k", "stride", "dilation", "dropout")
_WORDS_AT_ONCE: Final = 8192  # with their padding: one long text must not lengthen its whole batch


@dataclass(frozen=True, kw_only=True)
class CnnSettings(ClassifierSettings):
    variant: Literal["random", "static", "non-static", "multichannel"] = option(
        "non-static", "Word vectors: from nothing, frozen, tuned, or both of those."
    )
    vectors: str | None = option(None, "A word2vec, GloVe or fastText file.")
    model: str | None = option(None, f"Without one, whose embeddings: {DEFAULT_MODEL}.")
    extra_words: int = option(
        50_000, "Keep the vectors' first words too, for new texts.", bounds=(0, MANY)
    )
    dimensions: int = option(300, "The size of random vectors.", bounds=(1, 4096))
    windows: tuple[float, ...] = option((3, 4, 5), "The filters' widths.", bounds=(1, 50))
    maps: int = option(100, "Filters of each width.", bounds=(1, 10_000))
    pooling: Literal["max", "average", "kmax"] = option("max", "What is kept of a filter.")
    k: int = option(3, "How many values kmax keeps.", bounds=(1, 1000))
    stride: int = option(1, "Words by which a filter moves on.", bounds=(1, 50))
    dilation: int = option(1, "A filter reads every Nth word.", bounds=(1, 50))
    dropout: float = option(0.5, "The share of features dropped.", bounds=(0, 0.99))
    norm_limit: float | None = option(
        3.0, "The most norm of a class's weights.", bounds=(1e-6, MANY)
    )
    length: int = option(20_000, "The most words read of a text.", bounds=(1, MANY))
    epochs: int = default("epochs", 25)
    batch_size: int = default("batch_size", 50)
    optimizer: Optimizer = default("optimizer", "adadelta")
    learning_rate: float = option(
        cast(float, None),  # filled in below
        "The rate at its peak. By default 1 for adadelta, 0.05 for sgd and adagrad, else 0.001.",
        bounds=(1e-12, 1000),
    )

    def __post_init__(self) -> None:
        if self.learning_rate is None:
            usual = {"adadelta": 1.0, "sgd": 0.05, "adagrad": 0.05}
            object.__setattr__(self, "learning_rate", usual.get(str(self.optimizer).lower(), 1e-3))
        super().__post_init__()
        if not self.windows or any(window % 1 for window in self.windows):
            raise InputError("--windows takes whole numbers, as in 3/4/5.")
        if self.vectors and self.model:
            raise InputError("Give --vectors or --model, not both.")
        if self.variant == "random" and (self.vectors or self.model):
            raise InputError("--variant random uses no vectors. Leave them out, or choose another.")

    def recipe(self) -> dict[str, Any]:
        """A card travels with its model, so it has no folders. The data has the file's digest."""
        return super().recipe() | {"vectors": self.vectors and os.path.basename(self.vectors)}  # noqa: PTH119


def train_cnn(files: LabelledFiles, settings: CnnSettings, destination: Destination) -> Trained:
    neural("torch")
    from textgauge.models.classifiers.convolutional import WordCnn

    data = files.read(settings.dev_share, settings.test_share, settings.seed)
    source, origin = _source(settings)
    with session("cnn", destination, settings, data.describe() | origin, data.warnings) as job:
        known = _vocabulary(data, source, settings, job)
        network = {name: getattr(settings, name) for name in _NETWORK}
        config = {
            "labels": data.labels,
            "lowercase": settings.lowercase,
            "length": settings.length,
            "network": network | {"windows": list(map(int, settings.windows))},
            "vocabulary": known.words,
        }
        model = WordCnn(os.fspath(destination.folder), config)
        task = _Cnn(model, known.vectors[: known.used], data, settings, job)
        fit(task, settings, job)
        weights = weights_of(task.network)
        for table in weights.keys() & {"words.weight", "frozen.weight"}:
            weights[table] = np.concatenate([weights[table], known.vectors[known.used :]])
        judged = judge(model.load(weights), data, job)
        if source is not None:
            judged["notes"].append(
                f"{known.coverage:.0%} of the training words had a vector in {origin['vectors']}."
            )
        return job.finish(config, weights, **judged)


def _source(settings: CnnSettings) -> tuple[WordVectors | None, dict[str, str]]:
    if settings.variant == "random":
        return None, {}
    return vocabulary.chosen_vectors(settings.vectors, settings.model)


def _vocabulary(
    data: Labelled, source: WordVectors | None, settings: CnnSettings, job: Session
) -> vocabulary.Vocabulary:
    splitter, texts = Words((), settings.lowercase, settings.length), [e.text for e in data.train]
    train = vocabulary.distinct_symbols(splitter, texts)
    if source is None:
        return vocabulary.random_vocabulary(train, settings.dimensions, settings.seed)
    dev = set(vocabulary.distinct_symbols(splitter, (one.text for one in data.dev)))
    known = vocabulary.pretrained_vocabulary(
        source, splitter, train, dev, settings.extra_words, settings.seed
    )
    job.warn(*source.warnings)
    if known.coverage < 0.5:
        job.warn(f"Only {known.coverage:.0%} of the training words have a vector. Check --vectors.")
    elif not (settings.vectors or settings.model or looks_english(tuple(texts))):
        job.warn(
            "The default vectors are English, and the texts do not look English. Give --vectors "
            "for their language, or --variant random."
        )
    return known


class _Cnn(ClassifierTask):
    def __init__(
        self, model: "WordCnn", vectors: Any, data: Labelled, settings: CnnSettings, job: Session
    ) -> None:
        super().__init__(data, *model_inputs(model.symbols, data, job), settings)
        self.model, self.vectors, self.limit = model, vectors, settings.norm_limit
        self.lengths = list(map(len, self.train))

    def build(self) -> Any:
        return self.model.build({"words.weight": self.vectors})

    def logits(self, texts: Sequence[Any]) -> Any:
        def run(part: Sequence[int]) -> Any:
            return self.model.logits(self.network, [texts[i] for i in part]).unbind()

        if len(texts) * max(map(len, texts)) <= _WORDS_AT_ONCE:
            return self.model.logits(self.network, texts)
        return self.torch.stack(in_batches(list(map(len, texts)), _WORDS_AT_ONCE, run))

    def optimizer(self, settings: LoopSettings) -> Any:
        from textgauge.training.adadelta import EPSILON, RHO, RowAdadelta

        if settings.optimizer != "adadelta":
            return super().optimizer(settings)
        trained = [weight for weight in self.network.parameters() if weight.requires_grad]
        if settings.weight_decay or settings.clip or self.device == "mps":  # these need every row
            rate, decay = settings.learning_rate, settings.weight_decay
            return self.torch.optim.Adadelta(trained, rate, RHO, EPSILON, decay)
        self.network.words.sparse = True
        return RowAdadelta(trained, settings.learning_rate)

    def after_step(self, step: Step) -> None:
        if self.limit is not None:
            self.network.limit_norms(self.limit)
