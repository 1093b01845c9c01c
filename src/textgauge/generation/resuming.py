"""Keeps each input's outputs as they are finished, so that a stopped run goes on from there."""

import json
import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import astuple
from typing import Final

from textgauge.errors import counted
from textgauge.io.finished import FinishedChunks, resume_limit
from textgauge.io.generations import Output, Outputs
from textgauge.run.notices import announce

#: Raised by any change that moves an output, so that no earlier one is resumed.
_VERSION: Final = 1

#: Takes an input's number and its outputs.
Keep = Callable[[int, Outputs], None]


class KeptOutputs:
    """The recipe is what decides the outputs of all inputs alike."""

    def __init__(self, recipe: Mapping[str, object]) -> None:
        self._chunks = FinishedChunks("generate", [_VERSION, recipe])
        #: They have been announced.
        self.warnings: list[str] = []

    def completed(
        self, contents: Iterable[object], work: Callable[[Sequence[int], Keep], None]
    ) -> list[Outputs]:
        """The outputs for each content. `work` gets the numbers of those that have none yet."""
        keys = list(map(self._chunks.key, contents))
        done = {key: _parsed(kept[0]) for key in set(keys) if (kept := self._chunks.read(key))}
        self._chunks.announce("Generation")

        def keep(index: int, outputs: Outputs) -> None:
            self._chunks.write(keys[index], [json.dumps(list(map(astuple, outputs))).encode()])
            done[keys[index]] = outputs
            # At once, while the user can still stop and make room without losing much.
            self.warnings += announce(self._chunks.warnings[len(self.warnings) :])

        try:
            work(list({key: i for i, key in enumerate(keys) if key not in done}.values()), keep)
        except KeyboardInterrupt:
            if finished := sum(key in done for key in keys):
                logging.getLogger("textgauge").info(
                    "Stopped after %s of %s. %s",
                    finished,
                    counted(len(keys), "input"),
                    self._prospect(),
                )
            raise
        return [done[key] for key in keys]

    def _prospect(self) -> str:
        if not resume_limit():
            return "None was kept, since TEXTGAUGE_RESUME_MB is 0."
        if self.warnings:
            return "The same command does again those that could not be kept."
        return "The same command goes on from there."


def _parsed(kept: bytes) -> Outputs:
    return tuple(Output(*fields) for fields in json.loads(kept))
