"""Trains VD-CNN."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Final, Literal

from textgauge.errors import InputError
from textgauge.metrics.options import option
from textgauge.models.classifiers.symbols import Characters
from textgauge.models.runtime import neural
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
from textgauge.training.settings import LoopSettings, Optimizer, default
from textgauge.training.task import weights_of
from textgauge.training.vocabulary import distinct_symbols

if TYPE_CHECKING:
    from textgauge.models.classifiers.convolutional import CharacterCnn

_NETWORK: Final = ("depth", "pooling", "shortcut", "dimensions", "maps", "k", "hidden")
_MOMENTUM: Final = 0.9


@dataclass(frozen=True, kw_only=True)
class VdCnnSettings(ClassifierSettings):
    depth: int = option(9, "Convolutions in all: 9, 17, 29 or 49.")
    length: int = option(1024, "Texts are cut or padded to these characters.", bounds=(16, 65_536))
    pooling: Literal["max", "kmax", "stride"] = option("max", "How each stage halves the text.")
    shortcut: bool = option(False, "Add each block's input to its output.")
    dimensions: int = option(16, "The size of a character's vector.", bounds=(1, 1024))
    maps: int = option(64, "Maps of the first stage; each later one doubles.", bounds=(1, 512))
    k: int = option(8, "Values kept of each of the last maps.", bounds=(1, 128))
    hidden: int = option(2048, "Units in each of the two dense layers.", bounds=(1, 16_384))
    epochs: int = default("epochs", 15)
    batch_size: int = default("batch_size", 128)
    optimizer: Optimizer = default("optimizer", "sgd")
    learning_rate: float = default("learning_rate", 0.01)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.depth not in (9, 17, 29, 49):
            raise InputError(f"--depth cannot be {self.depth}. It takes 9, 17, 29 or 49.")
        if self.length < 8 * self.k:
            raise InputError(
                f"Three halvings of --length {self.length} leave fewer than --k {self.k} values. "
                f"Give a length of at least {8 * self.k}, or a smaller k."
            )


def train_vdcnn(files: LabelledFiles, settings: VdCnnSettings, destination: Destination) -> Trained:
    neural("torch")
    from textgauge.models.classifiers.convolutional import CharacterCnn

    data = files.read(settings.dev_share, settings.test_share, settings.seed)
    with session("vdcnn", destination, settings, data.describe(), data.warnings) as job:
        splitter = Characters((), settings.lowercase, settings.length)
        config = {
            "labels": data.labels,
            "lowercase": settings.lowercase,
            "length": settings.length,
            "network": {name: getattr(settings, name) for name in _NETWORK},
            "vocabulary": distinct_symbols(splitter, (one.text for one in data.train)),
        }
        model = CharacterCnn(os.fspath(destination.folder), config)
        task = _VdCnn(model, data, settings, job)
        if (longest := max(map(len, task.train))) <= settings.length // 4 >= 8 * settings.k:
            job.warn(
                f"The longest training text has {longest} characters, and each is padded to "
                f"{settings.length}. A smaller --length would train several times as fast."
            )
        fit(task, settings, job)
        weights = weights_of(task.network)
        return job.finish(config, weights, **judge(model.load(weights), data, job))


class _VdCnn(ClassifierTask):
    def __init__(
        self, model: "CharacterCnn", data: Labelled, settings: VdCnnSettings, job: Session
    ) -> None:
        super().__init__(data, *model_inputs(model.symbols, data, job), settings)
        self.model = model

    def build(self) -> Any:
        return self.model.build({})

    def logits(self, texts: Sequence[Any]) -> Any:
        return self.model.logits(self.network, texts)

    def optimizer(self, settings: LoopSettings) -> Any:
        optimizer = super().optimizer(settings)
        if settings.optimizer == "sgd":
            optimizer.param_groups[0]["momentum"] = _MOMENTUM
        return optimizer
