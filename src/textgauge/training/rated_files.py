"""Reads rated outputs as `correlate` does, and parts them for training."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Final

import numpy as np

from textgauge.errors import InputError, listed, nearest, quoted
from textgauge.io.inputs import Inputs
from textgauge.models.seen import mark
from textgauge.run.correlate.joining import gather
from textgauge.run.correlate.layout import Layout, field_of
from textgauge.run.correlate.measures import mean
from textgauge.run.notices import announce
from textgauge.run.scored import Scored
from textgauge.training.rated import Rated, Row, Rows, cite
from textgauge.training.rated_sources import open_rated
from textgauge.training.splits import linked

_CONDITION: Final = re.compile(r"([^=!]+)(!?=)([^=].*)", re.DOTALL)
#: Ends the readers' warnings about comparing systems, which training does not do.
_OF_COMPARISON: Final = "so their scores are not directly comparable."
_UNREAD: Final = re.compile(r"The field \S+ was left out")
_WILD: Final = 10  # times the range of the middle 90% of the ratings
_LARGEST: Final = 1e15  # beyond this, squared errors overflow single precision


@dataclass(frozen=True, kw_only=True)
class RatedFiles:
    """What a user says about rated data. A condition is FIELD=A,B or FIELD!=A,B."""

    inputs: Inputs
    rating: str | None = None
    #: A file of ratings that are not in the records, and its field that names the segment.
    ratings: str | None = None
    join: str | None = None
    lower: bool = False
    #: What the outputs of one input share, besides their id and their texts.
    item: str | None = None
    #: Conditions that every row of `inputs` must meet to be used.
    where: tuple[str, ...] = ()
    #: Held-out rows: further files, and conditions that pick them out of `inputs`.
    dev: tuple[str, ...] = ()
    dev_where: tuple[str, ...] = ()
    test: tuple[str, ...] = ()
    test_where: tuple[str, ...] = ()

    def read(self) -> Rated:
        reader = _Reader(self)
        rest = every = reader.rows(self.inputs, self.ratings, self.where)
        held: dict[str, list[Row]] = {}
        for part, paths, conditions in (
            ("test", self.test, self.test_where),
            ("dev", self.dev, self.dev_where),
        ):
            taken = set(_matching(every, conditions, f"--{part}-where") if conditions else ())
            held[part] = [row for row in rest if row in taken]
            rest = [row for row in rest if row not in taken]
            if paths:
                held[part] += reader.rows(self._beside(paths), None, ())
        if not (held["test"] or any(c.lower().startswith("split") for c in self.where)):
            reader.note_splits(rest)
        train, dev, test = (_grouped(rows, self.item) for rows in (rest, held["dev"], held["test"]))
        dev = reader.apart(dev, "development", test, "test")
        train = reader.apart(train, "training", test, "test")
        train = reader.apart(train, "training", dev, "development")
        assert reader.rating is not None
        return Rated(
            rating=reader.rating,
            train=train,
            dev=dev,
            test=test,
            origin=replace(self, lower=reader.lower)._origin(),
            warnings=tuple(reader.warnings),
        )

    def _beside(self, paths: tuple[str, ...]) -> Inputs:
        """Files of held-out rows are self-contained records with the same fields."""
        alone = replace(self.inputs, references=(), source=None, tables=None, documents=None)
        return replace(alone, hypotheses=paths, tags={})

    def _origin(self) -> dict[str, object]:
        """Folders are left out: a card travels with its model, and data may move."""
        files = {"files": self.inputs.hypotheses, "dev_files": self.dev, "test_files": self.test}
        names = {key: [os.path.basename(p) for p in paths] for key, paths in files.items()}  # noqa: PTH119
        chosen = ("lower", "item", "where", "dev_where", "test_where")
        origin = names | {name: getattr(self, name) for name in chosen}
        return {key: value for key, value in origin.items() if value}


class _Reader:
    def __init__(self, files: RatedFiles) -> None:
        self.files, self.rating, self.lower = files, files.rating, files.lower
        self.warnings: list[str] = []

    def warn(self, *warnings: str) -> None:
        self.warnings += announce(text for text in warnings if text not in self.warnings)

    def rows(self, inputs: Inputs, ratings: str | None, where: Sequence[str]) -> list[Row]:
        names = [self.rating] if self.rating else []
        corpora, sheet, falling = open_rated(inputs, ratings, names, self.files.join)
        self.warn(*(w for c in corpora for w in c.warnings if not w.endswith(_OF_COMPARISON)))
        unscored = Scored.of(corpora, {}, {name: {} for c in corpora for name in c.systems}, [])
        layout, notes = Layout(unscored, ()), list[str]()
        try:
            found = gather(layout, "rating", sheet, names, self.files.join, notes)
        except InputError as error:
            causes = [text for text in self.warnings if _UNREAD.match(text)]
            absent = "no rating" in str(error) and not causes
            gaps = ["NaN and null count as no rating."] if absent else []
            raise InputError(" ".join([*causes, str(error), *gaps])) from None
        self.warn(*notes)
        if len(found) > 1:
            raise InputError(
                f"There are several ratings: {listed(list(found), 20)}. Choose one with --rating."
            )
        ((self.rating, given),) = found.items()
        if given.systems:
            raise InputError(
                f"The rating {quoted(self.rating)} is of whole systems. Training needs a rating "
                "for each output."
            )
        if self.rating in falling and not self.lower:
            self.lower = True
            self.warn(f"A lower {quoted(self.rating)} is better, so the model learns its negative.")
        sign, rows, unrated = -1 if self.lower else 1, [], set()
        for i, system, corpus in layout:
            for k, j in enumerate(layout.columns[i].tolist()):
                numbers = given.cells.get((i, j))
                rows.append(Row(corpus, system, k, sign * mean(numbers) if numbers else 0.0))
                if not numbers:
                    unrated.add(rows[-1])
        rows = _matching(rows, where, "--where")
        if lacking := [row for row in rows if row in unrated]:
            self.warn(
                f"The rating {quoted(self.rating)} is missing or not finite in {cite(lacking)}, "
                "which training leaves out."
            )
        if huge := [row for row in rows if abs(row.rating) > _LARGEST]:
            raise InputError(
                f"The rating {quoted(self.rating)} is beyond {_LARGEST:g} in {cite(huge)}. Mend "
                "those rows, or rescale the ratings."
            )
        return self._plausible([row for row in rows if row not in unrated])

    def _plausible(self, rows: list[Row]) -> list[Row]:
        """A spreadsheet's row of totals, or one wild rating, would decide a least-squares fit."""
        textless = [row for row in rows if not (row.hypothesis.strip() or _input_mark(row))]
        if textless:
            self.warn(f"There is no text at all in {cite(textless)}, which training leaves out.")
            left_out = set(textless)
            rows = [row for row in rows if row not in left_out]
        low, high = np.quantile([row.rating for row in rows] or [0], [0.05, 0.95]).tolist()
        reach = _WILD * (high - low)
        if reach and (wild := [r for r in rows if not low - reach <= r.rating <= high + reach]):
            self.warn(
                f"The rating {quoted(self.rating)} is far from all others in {cite(wild)}, and "
                "will weigh heavily on the model. Check those rows."
            )
        return rows

    def note_splits(self, rows: Sequence[Row]) -> None:
        labels = _labels(rows, "split")
        tests = [row for row, label in zip(rows, labels, strict=True) if label.lower() == "test"]
        if tests:
            self.warn(
                f"Training uses {cite(tests)} whose field 'split' says 'test'. To hold them out, "
                "give --test-where split=test."
            )

    def apart(self, rows: Rows, part: str, held: Rows, held_part: str) -> Rows:
        """The rows without those that are held out too."""
        marks, inputs = {row.mark for row in held}, {_input_mark(row) for row in held} - {None}
        kept = Rows(row for row in rows if row.mark not in marks)
        if same := [row for row in rows if row.mark in marks]:
            overlap = f"The {part} and {held_part} rows overlap: {cite(same)} came in both"
            if len(same) > len(kept):
                raise InputError(f"{overlap}. Give {held_part} rows that are not {part} rows.")
            self.warn(f"{overlap}, and will count only as {held_part} rows.")
        if akin := [row for row in kept if _input_mark(row) in inputs]:
            self.warn(
                f"The {part} and {held_part} inputs overlap: {cite(akin)} for {part} are other "
                f"outputs for inputs of the {held_part} rows. The {held_part} figures may be "
                "better than those on new inputs."
            )
        return kept


def _labels(rows: Sequence[Row], field: str) -> list[str]:
    owners = {(row.corpus, row.system) for row in rows}
    columns = {owner: field_of(*owner, field) for owner in owners}
    return [own[row.segment] if (own := columns[row.corpus, row.system]) else "" for row in rows]


def _known_labels(rows: Sequence[Row], field: str, flag: str) -> list[str]:
    labels = _labels(rows, field)
    if rows and not any(labels):
        known = [*dict.fromkeys(tag for row in rows for tag in row.corpus.tags), "system", "id"]
        raise InputError(
            f"{flag} names the field {quoted(field)}, which no row has.{nearest(field, known)} "
            f"The fields are {listed(known, 20)}."
        )
    return labels


def _matching(rows: list[Row], conditions: Sequence[str], flag: str) -> list[Row]:
    tests = [_condition(rows, text, flag) for text in conditions]
    chosen = [row for i, row in enumerate(rows) if all(test(i) for test in tests)]
    if conditions and not chosen:
        raise InputError(f"No row meets {flag} {' and '.join(conditions)}. Loosen it.")
    return chosen


def _condition(rows: list[Row], text: str, flag: str) -> Callable[[int], bool]:
    """A value that no row has is refused: a slip in `lp!=de-en` would train on the test set."""
    if (parts := _CONDITION.fullmatch(text)) is None:
        raise InputError(f"{flag} takes FIELD=VALUE or FIELD!=VALUE, not {quoted(text)}.")
    field, written = parts[1].strip(), parts[3].strip()
    labels = _known_labels(rows, field, flag)
    present = dict.fromkeys(labels)
    values = {written} if written in present else {value.strip() for value in written.split(",")}
    for value in sorted(values - present.keys()):
        raise InputError(
            f"{flag}: no row has {quoted(value)} as its {quoted(field)}.{nearest(value, present)} "
            f"The values are {listed([quoted(label) for label in present], 12)}."
        )
    return lambda i: (labels[i] in values) == (parts[2] == "=")


def _input_mark(row: Row) -> int | None:
    references, context, source, table = row.input
    texts = [*sorted(references), *context, source, *(cell for record in table for cell in record)]
    return mark(*texts) if any(texts) else None


def _grouped(rows: list[Row], item: str | None) -> Rows:
    """Rows are of one input if they share an id, all its texts, or the field `item`."""
    items = _known_labels(rows, item, "--item") if item else [""] * len(rows)
    keys = [
        [key for key in (("id", row.id), ("texts", _input_mark(row)), ("item", own)) if key[1]]
        for row, own in zip(rows, items, strict=True)
    ]
    groups = linked(keys).tolist() if rows else []
    return Rows(replace(row, group=group) for row, group in zip(rows, groups, strict=True))
