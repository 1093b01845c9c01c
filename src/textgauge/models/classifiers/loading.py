"""Finds a classifier by its folder, or by its name on the hub."""

import importlib
import os
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Final, cast

from textgauge.errors import InputError
from textgauge.models.checkpoints import Checkpoint, locate
from textgauge.models.classifiers.base import Classifier
from textgauge.models.classifiers.hub import HubClassifier
from textgauge.models.folder import WEIGHTS, ModelFolder, is_model, open_model
from textgauge.models.runtime import Device, Precision, Runtime, neural
from textgauge.models.seen import SEEN

#: Each kind of `textgauge train` that classifies, as "module:Class" here. The class has `read`.
_KINDS: Final = {
    "cnn": "convolutional:WordCnn",
    "vdcnn": "convolutional:CharacterCnn",
}


@dataclass(frozen=True)
class Located:
    """A classifier's files. Finding them loads no network."""

    name: str
    revision: str
    source: ModelFolder | Checkpoint = field(compare=False)

    def runtime(self, device: Device | None, precision: Precision | None) -> Runtime | None:
        """None for a model that was trained here, which has no choice."""
        if isinstance(self.source, Checkpoint):
            return Runtime.choose(device, precision)
        if device not in (None, "cpu") or precision not in (None, "float32"):
            raise InputError(
                f"The model {self.name} runs on the CPU in float32. Leave device and precision out."
            )
        return None

    def load(self, device: Device | None = None, precision: Precision | None = None) -> Classifier:
        return _loaded(self, self.runtime(device, precision))

    def seen(self) -> set[int]:
        """The marks of the texts that it was trained on, where those are known."""
        if isinstance(self.source, ModelFolder) and SEEN in self.source.files:
            return set(self.source.arrays(SEEN)["rows"].tolist())
        return set()


def find_classifier(name: str) -> Located:
    """Weights under our file name without a manifest are a damaged folder, not the hub's."""
    ours = is_model(name) or os.path.isfile(os.path.join(name, WEIGHTS))  # noqa: PTH113, PTH118
    source = open_model(name, *_KINDS) if ours else locate(name)
    return Located(name, source.revision, source)


@lru_cache(maxsize=4)
def _loaded(found: Located, runtime: Runtime | None) -> Classifier:
    if isinstance(found.source, Checkpoint):
        assert runtime is not None
        return HubClassifier(found.source, runtime)
    neural("torch")
    module, _, name = _KINDS[found.source.kind].partition(":")
    kind = getattr(importlib.import_module(f"{__package__}.{module}"), name)
    return cast(Classifier, kind.read(found.source))
