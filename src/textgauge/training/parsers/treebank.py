"""The trees that a parser learns from, and those that judge it."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Final

import numpy as np

from textgauge.errors import InputError, counted, listed
from textgauge.io.content import read_text, shown
from textgauge.io.treebanks import Formalism, Parsed, formalism_of, parse_treebank, write_parsed
from textgauge.models.parsers.scoring import unlabelled
from textgauge.models.parsers.trained import sentence_mark
from textgauge.run.notices import announce
from textgauge.training.splits import held_out, linked

_FORMATS: Final = {"dependency": "CoNLL-U", "constituency": "bracketed trees"}
_FEW: Final = 500


@dataclass(frozen=True)
class TreebankFiles:
    data: tuple[str, ...]
    dev: tuple[str, ...] = ()
    test: tuple[str, ...] = ()

    def read(self, formalism: Formalism, dev_share: float, seed: int) -> "Treebank":
        places: dict[int, str] = {}
        train, dev, test = (
            [tree for path in paths for tree in _read(path, formalism, places)]
            for paths in (self.data, self.dev, self.test)
        )
        if not dev and dev_share and len(train) > 1:
            groups = linked([[sentence_mark(tree.words)] for tree in train])
            kept, held = held_out(groups, dev_share, seed)
            train, dev = [train[i] for i in kept], [train[i] for i in held]
        treebank = Treebank(self, train, dev, test, places)
        marks = {sentence_mark(tree.words) for tree in (*dev, *test)}
        treebank.leave_out(lambda tree: sentence_mark(tree.words) in marks, "also held out")
        treebank.warnings += announce(unlabelled([*dev, *test]))
        if len(treebank.train) < _FEW:
            treebank.warn(
                f"Training has only {counted(len(treebank.train), 'sentence')}. A useful parser "
                "needs thousands."
            )
        return treebank


@dataclass
class Treebank:
    files: TreebankFiles
    train: list[Parsed]
    dev: list[Parsed]
    test: list[Parsed]
    #: The file of each tree, by the tree's identity.
    places: dict[int, str]
    warnings: list[str] = field(default_factory=list)

    def warn(self, text: str) -> None:
        self.warnings += announce([text])

    def cite(self, trees: Sequence[Parsed]) -> str:
        return listed([f"{self.places[id(tree)]}, line {tree.line}" for tree in trees], 2)

    def leave_out(self, unfit: Callable[[Any], bool], reason: str) -> None:
        """Takes training sentences away, and says how many."""
        verdicts = np.array([unfit(tree) for tree in self.train], dtype=bool)
        if verdicts.all():
            raise InputError(f"Every training sentence is {reason}. Give other trees.")
        if dropped := [self.train[i] for i in np.flatnonzero(verdicts)]:
            self.warn(
                f"Left out of training as {reason}: {counted(len(dropped), 'sentence')} of "
                f"{len(self.train):,} ({self.cite(dropped)})."
            )
            self.train = [self.train[i] for i in np.flatnonzero(~verdicts)]

    def describe(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for part, paths in zip(("train", "dev", "test"), vars(self.files).values(), strict=True):
            trees: list[Parsed] = getattr(self, part)
            found[part] = {
                "files": [Path(path).name for path in paths],
                "sentences": len(trees),
                "digest": hashlib.sha256("".join(map(write_parsed, trees)).encode()).hexdigest(),
            }
        return found

    def seen(self) -> set[int]:
        return {sentence_mark(tree.words) for tree in self.train}


def _read(path: str, formalism: Formalism, places: dict[int, str]) -> list[Parsed]:
    text, name = read_text(path), shown(path)
    if (found := formalism_of(text, name)) not in (None, formalism):
        raise InputError(
            f"{name} holds {_FORMATS[found or formalism]}, and this parser learns from "
            f"{_FORMATS[formalism]}. `train biaffine` and `train shift-reduce` take CoNLL-U, and "
            "`train span-parser` takes bracketed trees."
        )
    trees = parse_treebank(text, name, formalism)
    if not trees:
        raise InputError(f"{name} has no sentences. Give a file of {_FORMATS[formalism]}.")
    places |= dict.fromkeys(map(id, trees), name)
    return trees
