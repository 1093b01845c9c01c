"""The languages that text is translated into and back from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Final, NamedTuple

from textgauge.models.bleurt.translation import Translator
from textgauge.models.checkpoints import locate
from textgauge.models.runtime import Runtime


class Pivot(NamedTuple):
    language: str
    #: The models into that language and out of it.
    forward: str
    back: str


DEFAULT_PIVOTS: Final = tuple(
    Pivot(language, "google-t5/t5-small", "google/flan-t5-base")
    for language in ("German", "French")
)


@dataclass
class RoundTrip:
    """Its models are loaded when they are first used, which a cached run never does."""

    pivot: Pivot
    language: str
    runtime: Runtime

    def __post_init__(self) -> None:
        self._checkpoints = [locate(name, archives=True) for name in self.pivot[1:]]
        models = " and ".join(f"{own.name}@{own.revision}" for own in self._checkpoints)
        self.recipe = f"{self.language} to {self.pivot.language} and back by {models}"

    @cached_property
    def forward(self) -> Translator:
        return Translator(self._checkpoints[0], self.runtime, self.language, self.pivot.language)

    @cached_property
    def back(self) -> Translator:
        return Translator(self._checkpoints[1], self.runtime, self.pivot.language, self.language)
