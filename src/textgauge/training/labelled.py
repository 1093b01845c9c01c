"""Reads labelled texts, and parts them for training a classifier."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Final

import numpy as np

from textgauge.errors import InputError, counted, listed, nearest, quoted
from textgauge.io.files import digest
from textgauge.io.labelled import Example, Reading, cite, is_fine, phrases_of, read_examples
from textgauge.models.seen import mark
from textgauge.run.notices import announce
from textgauge.training.splits import held_out

_FEW: Final = 100
_FEWEST_HELD: Final = 10
#: How R, pandas, databases and spreadsheets write a missing value.
_MISSING: Final = ("na", "n/a", "#n/a", "<na>", "nan", "null", "\\n")


@dataclass(frozen=True, kw_only=True)
class Labelled:
    """Every example has a label, and no text is in two parts."""

    labels: tuple[str, ...]
    train: list[Example]
    dev: list[Example]
    test: list[Example]
    origin: dict[str, Any]
    warnings: list[str]

    def targets(self, examples: Sequence[Example]) -> list[int]:
        numbers: dict[str | None, int] = {label: i for i, label in enumerate(self.labels)}
        return [numbers[example.label] for example in examples]

    def describe(self) -> dict[str, Any]:
        parts = {"train": self.train, "dev": self.dev, "test": self.test}
        content = ascii([[(one.text, one.label) for one in own] for own in parts.values()])
        return self.origin | {
            "rows": {part: len(own) for part, own in parts.items()},
            "labels": dict(sorted(Counter(str(one.label) for one in self.train).items())),
            "digest": digest(content.encode()),
        }

    def seen(self) -> list[int]:
        return [mark(example.text) for example in (*self.train, *self.dev)]


@dataclass(frozen=True, kw_only=True)
class LabelledFiles(Reading):
    data: tuple[str, ...]
    dev: tuple[str, ...] = ()
    test: tuple[str, ...] = ()
    #: Whether each phrase of a training tree is an example too.
    phrases: bool = True

    def read(self, dev_share: float, test_share: float, seed: int) -> Labelled:
        """A share is held out of the training texts only for a part that has no files."""
        notes: list[str] = []
        train, dev, test = (self._read(paths, notes) for paths in (self.data, self.dev, self.test))
        if blank := [one for one in train if not one.text.strip()]:
            notes.append(f"Training leaves out {cite(blank, 'empty text')}.")
            train = [one for one in train if one.text.strip()]
        dev, test = (_held(part, notes) for part in (dev, test))
        if not self.test:
            train, test = _split(train, test_share, seed, "test", notes)
        if not self.dev:
            train, dev = _split(train, dev_share, seed + 1, "development", notes)
        dev = _apart(dev, "development", test, "test", notes)
        train = _apart(self._labelled(train), "training", test, "test", notes)
        train = _apart(train, "training", dev, "development", notes)
        labels = _labels(train, [*dev, *test], notes)
        if self.fine and not (is_fine(labels) or any(one.tree for one in train)):
            notes.append("--fine changed nothing: only TREC and trees have finer classes.")
        files = {"files": self.data, "dev_files": self.dev, "test_files": self.test}
        origin = {key: list(map(os.path.basename, paths)) for key, paths in files.items() if paths}
        return Labelled(
            labels=labels, train=train, dev=dev, test=test, origin=origin, warnings=announce(notes)
        )

    def _read(self, paths: Sequence[str], notes: list[str]) -> list[Example]:
        return [one for path in paths for one in read_examples(path, self, notes)]

    def _labelled(self, sentences: list[Example]) -> list[Example]:
        """Those that have a label, and each distinct phrase of them all once."""
        found = [one for one in sentences if one.label]
        known = {one.text for one in found}
        for sentence in sentences if self.phrases else ():
            for phrase in phrases_of(sentence, self.fine):
                if phrase.label and phrase.text not in known:
                    known.add(phrase.text)
                    found.append(phrase)
        return found


def _held(examples: list[Example], notes: list[str]) -> list[Example]:
    if neutral := [one for one in examples if not one.label]:
        notes.append(
            f"With two classes, {cite(neutral, 'neutral sentence')} cannot be judged and will be "
            "left out. --fine has five classes."
        )
    return [one for one in examples if one.label]


def _split(
    examples: list[Example], share: float, seed: int, part: str, notes: list[str]
) -> tuple[list[Example], list[Example]]:
    """That share of each class. Copies of a text stay together, and no class goes altogether."""
    marks = [mark(one.text) for one in examples]
    by_label = defaultdict(list)
    for own, example in zip(marks, examples, strict=True):
        by_label[example.label].append(own)
    taken: set[int] = set()
    for label, own_marks in by_label.items():
        if label and share * len(own_marks) >= 0.5:
            _, held = held_out(np.array(own_marks, dtype=np.uint64).view(np.intp), share, seed)
            taken.update(own_marks[i] for i in held)
    if share and len(taken) < _FEWEST_HELD:
        notes.append(f"There are too few distinct texts to hold out {part} rows. None were.")
        return examples, []
    pairs = list(zip(marks, examples, strict=True))
    kept = [one for own, one in pairs if own not in taken]
    return kept, [one for own, one in pairs if own in taken and one.label]


def _apart(
    examples: list[Example], part: str, held: list[Example], held_part: str, notes: list[str]
) -> list[Example]:
    """The examples without those that are held out too."""
    marks = {mark(one.text) for one in held}
    kept: list[Example] = []
    same: list[Example] = []
    for one in examples:
        (same if marks and mark(one.text) in marks else kept).append(one)
    if same:
        overlap = f"The {part} and {held_part} texts overlap: {cite(same)} came in both"
        if len(same) > len(kept):
            raise InputError(f"{overlap}. Give {held_part} texts that are not {part} texts.")
        notes.append(f"{overlap}, and will count only as {held_part} texts.")
    return kept


def _labels(train: list[Example], held: list[Example], notes: list[str]) -> tuple[str, ...]:
    counts = Counter(str(one.label) for one in train)
    labels = tuple(sorted(counts))
    shown = listed([quoted(label) for label in labels], 12)
    if len(labels) < 2:
        found = f"only one class, {shown}" if labels else "no class"
        raise InputError(f"The training texts have {found}. Give texts of at least two classes.")
    if len(labels) > max(10, len(train) // 2):
        raise InputError(
            f"The {len(train):,} training texts have {len(labels):,} labels ({shown}), which do "
            "not look like classes. Name the field of classes with --label-field."
        )
    if strange := [one for one in held if one.label not in counts]:
        names = list(dict.fromkeys(str(one.label) for one in strange))
        raise InputError(
            f"No training text has the label {listed([quoted(name) for name in names])}, found on "
            f"{cite(strange, 'held-out text')}.{nearest(names[0], labels)} The training labels are "
            f"{shown}. Mend the label, or add training texts for it."
        )
    spellings = Counter(label.casefold() for label in labels)
    if alike := [quoted(label) for label in labels if spellings[label.casefold()] > 1]:
        notes.append(f"The labels {listed(alike)} differ only in case, and are separate classes.")
    if missing := [one for one in train if str(one.label).lower() in _MISSING]:
        notes.append(
            f"The label {quoted(missing[0].label)}, on {cite(missing)}, is learned as a class. If "
            "it stands for a missing label, take those rows out."
        )
    if len(train) < _FEW:
        notes.append(f"There are only {counted(len(train), 'training text')}. Expect little.")
    elif rare := [quoted(label) for label in labels if counts[label] < 3]:
        notes.append(f"Under 3 training texts have the label {listed(rare)}. Check its spelling.")
    first: dict[str, str | None] = {}
    if torn := [one for one in train if first.setdefault(one.text, one.label) != one.label]:
        notes.append(f"Another label was given before to {cite(torn)}. Training uses both.")
    return labels
