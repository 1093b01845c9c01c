"""Reads rated outputs as `correlate` does, and parts them for training."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Final

import numpy as np

from textgauge.errors import InputError, listed, quoted
from textgauge.io.inputs import Inputs
from textgauge.io.ratings import Sheet
from textgauge.io.warning_kinds import Incomparable, UnreadNumbers
from textgauge.run.correlate.gathering import NothingGivenError, fields_of_numbers, gather
from textgauge.run.correlate.joining import Given
from textgauge.run.correlate.layout import Layout
from textgauge.run.correlate.measures import mean
from textgauge.run.notices import announce
from textgauge.run.scored import Scored
from textgauge.training.rated.fields import grouped, input_keys, input_mark, labels_of, matching
from textgauge.training.rated.rows import LEAST_ROWS, Rated, Row, Rows, cite
from textgauge.training.rated.sources import open_rated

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
    #: Ratings that are better when lower, besides those that the files say are.
    lower: tuple[str, ...] = ()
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
            taken = set(matching(every, conditions, f"--{part}-where") if conditions else ())
            held[part] = [row for row in rest if row in taken]
            rest = [row for row in rest if row not in taken]
            if paths:
                try:
                    held[part] += reader.rows(self._beside(paths), None, ())
                except InputError as error:
                    raise InputError(f"--{part}: {error}") from None
        if not (held["test"] or any(c.lower().startswith("split") for c in self.where)):
            reader.note_splits(rest)
        # Any of the files may be the one that gives the direction, and it holds for all of them.
        sign = reader.direction()
        train, dev, test = (
            grouped(rows, self.item, sign) for rows in (rest, held["dev"], held["test"])
        )
        dev = reader.apart(dev, "development", test, "test")
        train = reader.apart(train, "training", test, "test")
        train = reader.apart(train, "training", dev, "development")
        reader.note_direction(train, sign)
        assert reader.rating is not None
        return Rated(
            rating=reader.rating,
            train=train,
            dev=dev,
            test=test,
            origin=self._origin() | ({"lower": True} if sign < 0 else {}),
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
        chosen = ("item", "where", "dev_where", "test_where")
        origin = names | {name: getattr(self, name) for name in chosen}
        return {key: value for key, value in origin.items() if value}


class _Reader:
    def __init__(self, files: RatedFiles) -> None:
        self.files, self.rating = files, files.rating
        self.falling: set[str] = set()
        self.warnings: list[str] = []

    def warn(self, *warnings: str) -> None:
        self.warnings += announce(text for text in warnings if text not in self.warnings)

    def rows(self, inputs: Inputs, ratings: str | None, where: Sequence[str]) -> list[Row]:
        names = [self.rating] if self.rating else []
        corpora, sheet = open_rated(inputs, ratings, names, self.files.join)
        self.warn(*(w for c in corpora for w in c.warnings if not isinstance(w, Incomparable)))
        unscored = Scored.of(corpora, {}, {name: {} for c in corpora for name in c.systems}, [])
        self.rating, given = self._ratings(layout := Layout(unscored, ()), sheet, names)
        if given.lower_is_better:
            self.falling.add(self.rating.casefold())
        if given.systems:
            raise InputError(
                f"The rating {quoted(self.rating)} is of whole systems. Training needs a rating "
                "for each output."
            )
        rows, unrated = [], set()
        for i, system, corpus in layout:
            for k, j in enumerate(layout.columns[i].tolist()):
                numbers = given.cells.get((i, j))
                rows.append(Row(corpus, system, k, mean(numbers) if numbers else 0.0))
                if not numbers:
                    unrated.add(rows[-1])
        rows = matching(rows, where, "--where")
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

    def _ratings(
        self, layout: Layout, sheet: Sheet | str | None, names: Sequence[str]
    ) -> tuple[str, Given]:
        notes: list[str] = []
        try:
            found = gather(layout, "rating", sheet, names, self.files.join, notes)
        except InputError as error:
            read = (warning for corpus in layout.corpora for warning in corpus.warnings)
            causes = [warning for warning in read if isinstance(warning, UnreadNumbers)]
            fields = [] if causes or sheet else fields_of_numbers(layout)
            if names or len(fields) != 1:
                absent = isinstance(error, NothingGivenError) and not (causes or fields)
                gaps = ["NaN and null count as no rating."] if absent else []
                raise InputError(" ".join([*causes, str(error), *gaps])) from None
            found = gather(layout, "rating", None, fields, None, notes)
            notes.append(
                f"The one field of numbers, {quoted(fields[0])}, was taken as the rating. Name it "
                "with --rating to be sure."
            )
        self.warn(*notes)
        if len(found) > 1:
            raise InputError(
                f"There are several ratings: {listed(list(found), 20)}. Choose one with --rating."
            )
        return next(iter(found.items()))

    def direction(self) -> int:
        """-1 if the rating is better when lower, once every file has been read."""
        assert self.rating is not None
        rating, told = self.rating.casefold(), {name.casefold() for name in self.files.lower}
        if told and rating not in told:
            raise InputError(
                f"--lower names {listed([quoted(name) for name in self.files.lower])}, and the "
                f"rating to learn is {quoted(self.rating)}. Name that one, or leave --lower out."
            )
        if rating in self.falling and not told:
            self.warn(f"A lower {quoted(self.rating)} is better, so the model learns its negative.")
        return -1 if told or rating in self.falling else 1

    def note_direction(self, rows: Rows, sign: int) -> None:
        """A model that learned errors as merit would have good figures, and rank in reverse."""
        rows = Rows(row for row in rows if row.references)
        if len(rows) < LEAST_ROWS:
            return
        rho = rows.agreement(rows.chrf(1))["spearman"]
        if rho < -max(0.1, 2 / math.sqrt(len(rows))):
            taken, other = ("lower", "higher") if sign < 0 else ("higher", "lower")
            remedy = "leave out --lower" if sign < 0 else f"give --lower {self.rating}"
            self.warn(
                f"A {taken} {quoted(self.rating)} is taken to be better, yet it goes with outputs "
                f"that are less like their references (Spearman's rho {rho:.2f} with chrF). If "
                f"{other} is better, {remedy}, or the model will rank outputs in reverse."
            )

    def _plausible(self, rows: list[Row]) -> list[Row]:
        """A spreadsheet's row of totals, or one wild rating, would decide a least-squares fit."""
        textless = [row for row in rows if not (row.hypothesis.strip() or input_mark(row))]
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
        labels = labels_of(rows, "split")
        tests = [row for row, label in zip(rows, labels, strict=True) if label.lower() == "test"]
        if tests:
            self.warn(
                f"Training uses {cite(tests)} whose field 'split' says 'test'. To hold them out, "
                "give --test-where split=test."
            )

    def apart(self, rows: Rows, part: str, held: Rows, held_part: str) -> Rows:
        """The rows without those that are held out too."""
        item, marks = self.files.item, {row.mark for row in held}
        inputs = {key for own in input_keys(held, item) for key in own}
        kept = Rows(row for row in rows if row.mark not in marks)
        if same := [row for row in rows if row.mark in marks]:
            overlap = f"The {part} and {held_part} rows overlap: {cite(same)} came in both"
            if len(same) > len(kept):
                raise InputError(f"{overlap}. Give {held_part} rows that are not {part} rows.")
            self.warn(f"{overlap}, and will count only as {held_part} rows.")
        shared = zip(kept, input_keys(kept, item), strict=True)
        if akin := [row for row, own in shared if inputs.intersection(own)]:
            self.warn(
                f"The {part} and {held_part} inputs overlap: {cite(akin)} for {part} came from "
                f"inputs that the {held_part} rows have too. The {held_part} figures may be "
                "better than those on new inputs."
            )
        return kept
