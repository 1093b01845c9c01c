"""Finds a classifier by its folder, or by its name on the hub."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pkgutil import resolve_name
from typing import Final, cast

from textgauge.errors import InputError
from textgauge.io.files import digest
from textgauge.models.checkpoints import Checkpoint, locate
from textgauge.models.classifiers.base import Classifier
from textgauge.models.classifiers.hub import HubClassifier
from textgauge.models.folder import ModelFolder, is_or_was_model, open_model
from textgauge.models.recursive.parser_path import parser_of
from textgauge.models.runtime import Device, Precision, Runtime, neural
from textgauge.models.seen import trained_on

#: Each kind of `textgauge train` that classifies, as "module:Class" here. The class has `read`.
_KINDS: Final = {
    "cnn": "convolutional:WordCnn",
    "vdcnn": "convolutional:CharacterCnn",
    **dict.fromkeys(("treernn", "rntn", "treelstm"), "recursive:TreeClassifier"),
}


@dataclass(frozen=True)
class Located:
    """A classifier's files. Finding them loads no network."""

    name: str
    revision: str
    source: ModelFolder | Checkpoint = field(compare=False)
    #: What parses raw text for a tree network.
    parser: str | None = None

    def digest(self) -> str:
        """Of all that decides an answer. Bracketed trees are read without the parser, so where that
        is missing the model alone does."""
        if self.parser is not None:
            from textgauge.models.recursive.texts import parser_revision

            with suppress(InputError):
                return digest((self.revision + parser_revision(self.parser)).encode())
        return self.revision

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
        return trained_on(self.source) if isinstance(self.source, ModelFolder) else set()


def find_classifier(name: str, parser: str | None = None) -> Located:
    source = open_model(name, *_KINDS) if is_or_was_model(name) else locate(name)
    if not (isinstance(source, ModelFolder) and "parser" in source.config):
        if parser is not None:
            raise InputError(f"The model {name} reads no trees. Leave the parser out.")
        return Located(name, source.revision, source)
    if parser is not None:
        from textgauge.models.recursive.texts import parser_revision

        parser_revision(parser)  # one that was asked for must be there
    return Located(name, source.revision, source, parser or parser_of(source))


@lru_cache(maxsize=4)
def _loaded(found: Located, runtime: Runtime | None) -> Classifier:
    if isinstance(found.source, Checkpoint):
        assert runtime is not None
        return HubClassifier(found.source, runtime)
    neural("torch")
    kind = resolve_name(f"{__package__}.{_KINDS[found.source.kind]}")
    model = cast(Classifier, kind.read(found.source))
    model.parser = found.parser
    return model
