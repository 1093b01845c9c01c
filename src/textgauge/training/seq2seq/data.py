"""The pairs that a generator learns from, and those that judge it."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Final

import numpy as np

from textgauge.errors import InputError, counted, listed
from textgauge.io.files import digest
from textgauge.io.parallel import Parallel, ParallelReading, read_parallel
from textgauge.models.seq2seq.tokens import LONGEST, Input, Source, as_input, linearise, split
from textgauge.run.notices import announce
from textgauge.training.splits import held_out

#: With fewer inputs, none is held out unasked.
_FEWEST_TO_SPLIT: Final = 20
_FEW_PAIRS: Final = 200


@dataclass(frozen=True)
class Item:
    """One input, with all its references."""

    given: Input
    references: tuple[str, ...]
    place: str

    @cached_property
    def source(self) -> Source:
        return linearise(self.given)

    @cached_property
    def targets(self) -> list[list[str]]:
        return list(map(split, self.references))


@dataclass(frozen=True, kw_only=True)
class PairFiles(ParallelReading):
    data: tuple[str, ...]
    #: The outputs of plain lines: any number of files for one file of inputs, or one for each.
    references: tuple[str, ...] = ()
    dev: tuple[str, ...] = ()
    dev_references: tuple[str, ...] = ()

    def read(self, dev_share: float, seed: int) -> "Pairs":
        if self.dev_references and not self.dev:
            raise InputError(
                "--dev-reference has the outputs of --dev. Give its inputs with --dev."
            )
        pairs = Pairs(self)
        pairs.train = pairs.usable(self._rows(self.data, self.references, pairs), "training")
        if self.dev:
            pairs.dev = pairs.usable(self._rows(self.dev, self.dev_references, pairs), "--dev")
            held = {item.source for item in pairs.dev}
            pairs.train = pairs.without(
                pairs.train, lambda item: item.source in held, "is also in --dev", "training"
            )
        elif dev_share and len(items := pairs.train) >= _FEWEST_TO_SPLIT:
            parts = held_out(np.arange(len(items)), dev_share, seed)
            pairs.train, pairs.dev = ([items[i] for i in part] for part in parts)
        texts = [item.place for item in pairs.train if isinstance(item.given, str)]
        if 0 < len(texts) < len(pairs.train) / 2:
            pairs.warn(
                f"Most inputs are tables, but {len(texts):,} could be read only as text "
                f"({listed(texts, 2)})."
            )
        if pairs.count < _FEW_PAIRS:
            pairs.warn(
                f"Training has only {counted(pairs.count, 'pair')}. A useful generator needs "
                "thousands."
            )
        return pairs

    def _rows(
        self, inputs: Sequence[str], outputs: Sequence[str], pairs: "Pairs"
    ) -> list[Parallel]:
        if outputs and len(inputs) not in (1, len(outputs)):
            raise InputError(
                f"There are {counted(len(outputs), 'file')} of references for "
                f"{counted(len(inputs), 'file')} of inputs. Give one for each, in the same order."
            )
        rows, warnings = list[Parallel](), list[str]()
        for i, path in enumerate(inputs):
            own = outputs if len(inputs) == 1 else outputs[i : i + 1]
            rows += _with_tables(read_parallel(path, own, self, warnings))
        pairs.warn(*warnings)
        return rows


def _with_tables(rows: Sequence[Parallel]) -> Sequence[Parallel]:
    """A file's texts are the tables that they spell only if most do: "in Rome.[1]" spells one."""
    texts = {row.given for row in rows if isinstance(row.given, str) and row.given.strip()}
    read: dict[Input, Input] = {text: as_input(text) for text in texts}
    # Where ||| parts the turns of a dialogue, every line spells a record, but none has a tab.
    sure = (text for text in texts if "|||" not in text or "\t" in text)
    if 2 * sum(read[text] != text for text in sure) <= len(texts):
        return rows
    return [replace(row, given=read.get(row.given, row.given)) for row in rows]


def _spaced(given: Input) -> Input:
    return " ".join(given.split()) if isinstance(given, str) else given


@dataclass
class Pairs:
    files: PairFiles
    train: list[Item] = field(default_factory=list)
    dev: list[Item] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def count(self) -> int:
        return sum(len(item.references) for item in self.train)

    def warn(self, *texts: str) -> None:
        self.warnings += announce(texts)

    def usable(self, rows: Iterable[Parallel], part: str) -> list[Item]:
        """Rows with one input become one item."""
        items = [Item(_spaced(row.given), tuple(row.references), row.place) for row in rows]
        items = self.without(items, lambda item: not item.references, "has no output", part)
        groups: dict[Input, list[Item]] = {}
        for item in self.without(items, lambda item: not item.given, "is empty", part):
            groups.setdefault(item.given, []).append(item)
        items = [
            Item(given, tuple(text for item in own for text in item.references), own[0].place)
            for given, own in groups.items()
        ]
        return self.without(
            items,
            lambda item: max(map(len, [item.source.words, *item.targets])) > LONGEST,
            f"has over {LONGEST:,} tokens, or an output that long",
            part,
        )

    def without(
        self, items: Sequence[Item], unfit: Callable[[Item], bool], fault: str, part: str
    ) -> list[Item]:
        kept, places = [], []
        for item in items:
            if unfit(item):
                places.append(item.place)
            else:
                kept.append(item)
        if not kept:
            where = f" ({listed(places, 1)})" if places else ""
            raise InputError(f"Every {part} input {fault}{where}. Give other pairs.")
        if places:
            self.warn(
                f"Left out {len(places):,} of {counted(len(items), f'{part} input')}, since each "
                f"{fault} ({listed(places, 2)})."
            )
        return kept

    def describe(self) -> dict[str, Any]:
        files = self.files
        parts = {
            "train": (self.train, files.data + files.references),
            "dev": (self.dev, files.dev + files.dev_references),
        }
        return {
            part: {
                "files": [Path(path).name for path in paths],
                "inputs": len(items),
                "pairs": sum(len(item.references) for item in items),
                "digest": digest(json.dumps([[i.given, i.references] for i in items]).encode()),
            }
            for part, (items, paths) in parts.items()
        }
