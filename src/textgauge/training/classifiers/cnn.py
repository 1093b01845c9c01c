"""Trains Kim's CNN."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Final, Literal, cast

from textgauge.errors import InputError
from textgauge.metrics.options import option
from textgauge.models.batches import in_batches
from textgauge.models.classifiers.symbols import Words
from textgauge.models.runtime import neural
from textgauge.text.english import looks_english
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
from textgauge.training.vectors import StartingVectors, VariantSettings
from textgauge.training.vocabulary import Vocabulary, distinct_symbols

if TYPE_CHECKING:
    from textgauge.models.classifiers.convolutional import WordCnn

_NETWORK: Final = ("variant", "maps", "pooling", "k", "stride", "dilation", "dropout")
_WORDS_AT_ONCE: Final = 8192  # with their padding: one long text must not lengthen its whole batch


@dataclass(frozen=True, kw_only=True)
class CnnSettings(VariantSettings, ClassifierSettings):
    variant: Literal["random", "static", "non-static", "multichannel"] = option(
        "non-static", "Word vectors: from nothing, frozen, tuned, or both of those."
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


def train_cnn(files: LabelledFiles, settings: CnnSettings, destination: Destination) -> Trained:
    neural("torch")
    from textgauge.models.classifiers.convolutional import WordCnn

    data = files.read(settings.dev_share, settings.test_share, settings.seed)
    vectors = StartingVectors(settings)
    described = data.describe() | vectors.origin
    with session("cnn", destination, settings, described, data.warnings) as job:
        known = _vocabulary(data, vectors, settings, job)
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
            weights[table] = known.completed(weights[table])
        judged = judge(model.load(weights), data, job)
        judged["notes"] += vectors.notes(known)
        return job.finish(config, weights, **judged)


def _vocabulary(
    data: Labelled, vectors: StartingVectors, settings: CnnSettings, job: Session
) -> Vocabulary:
    splitter, texts = Words((), settings.lowercase, settings.length), [e.text for e in data.train]
    train = distinct_symbols(splitter, texts)
    dev = set(distinct_symbols(splitter, (one.text for one in data.dev)))
    known = vectors.vocabulary(splitter, train, dev, settings.dimensions, job)
    by_default = settings.variant != "random" and not (settings.vectors or settings.model)
    if by_default and not looks_english(tuple(texts)):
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
        from textgauge.training.row_optimizers import EPSILON, RHO, RowAdadelta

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
