"""Outputs with people's ratings, in the parts that training keeps apart."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Final, Self

import numpy as np
from numpy.typing import NDArray

from textgauge.corpus import Corpus, Table
from textgauge.errors import InputError, counted, listed, quoted
from textgauge.io.files import digest
from textgauge.models.seen import row_mark
from textgauge.stats.correlation import Array, Indices, by_row
from textgauge.training import splits
from textgauge.training.yardstick import chrf

#: The fewest rows, and inputs, to train on; and rows to judge a model by.
LEAST_ROWS: Final = 20
LEAST_GROUPS: Final = 5
LEAST_HELD_OUT: Final = 4
_FEW_ROWS: Final = 100
#: How many random splits are tried for one with enough varied rows on both sides.
_DRAWS: Final = 50


@dataclass(frozen=True, eq=False)
class Row:
    """One rated output."""

    corpus: Corpus = field(repr=False)
    system: str
    segment: int
    #: The mean of its raters' ratings, negated if lower is better.
    rating: float
    #: The same for the rows of one input, which no split may part.
    group: int = 0

    @property
    def hypothesis(self) -> str:
        return self.corpus.systems[self.system][self.segment]

    @property
    def references(self) -> tuple[str, ...]:
        return self.corpus.references[self.segment] if self.corpus.references else ()

    @property
    def context(self) -> tuple[str, ...]:
        return self.corpus.contexts[self.segment] if self.corpus.contexts else ()

    @property
    def input(self) -> tuple[tuple[str, ...], tuple[str, ...], str, Table]:
        """What the outputs of several systems would share."""
        corpus, k = self.corpus, self.segment
        source = corpus.sources[k] if corpus.sources else ""
        return self.references, self.context, source, corpus.tables[k] if corpus.tables else ()

    @property
    def id(self) -> str:
        return self.corpus.ids[self.segment] if self.corpus.ids else str(self.segment + 1)

    @cached_property
    def mark(self) -> int:
        return row_mark(self.corpus, self.system, self.segment)


def cite(rows: Sequence[Row]) -> str:
    """How many rows these are, and the first few by name."""
    names = [f"{quoted(row.id)} of {row.system}" for row in rows]
    return f"{counted(len(rows), 'row')} (segment {listed(names, 3)})"


class Rows(tuple[Row, ...]):
    @property
    def ratings(self) -> Array:
        return np.array([row.rating for row in self], dtype=np.float64)

    @property
    def groups(self) -> Indices:
        return np.array([row.group for row in self], dtype=np.intp)

    @property
    def empty(self) -> NDArray[np.bool_]:
        return np.array([not row.hypothesis.strip() for row in self])

    def select(self, indices: Iterable[int]) -> Self:
        return type(self)(self[i] for i in indices)

    def agreement(self, scores: Array) -> dict[str, float]:
        """The correlations of these scores with the ratings; NaN if either side is constant."""
        scores = np.asarray(scores, dtype=np.float64)
        names: Final = ("pearson", "spearman", "kendall")
        if not np.isfinite(scores).all():
            return dict.fromkeys(names, np.nan)
        found = by_row(names, scores[None], self.ratings[None])
        return dict(zip(names, found[:, 0].tolist(), strict=True))

    def chrf(self, threads: int) -> Array:
        return chrf((row.hypothesis for row in self), (row.references for row in self), threads)

    def corpora(self) -> tuple[list[Corpus], list[int]]:
        """The corpora cut down to these rows' systems and segments, and each row's place there."""
        rows_of: dict[Corpus, list[Row]] = {}
        for row in self:
            rows_of.setdefault(row.corpus, []).append(row)
        found, places = [], {}
        for corpus, rows in rows_of.items():
            segments = sorted({row.segment for row in rows})
            places[corpus] = {segment: k for k, segment in enumerate(segments)}
            systems = {row.system: corpus.systems[row.system] for row in rows}
            ids = corpus.ids or tuple(str(line + 1) for line in range(len(corpus)))
            found.append(replace(corpus, systems=systems, ids=ids, warnings=()).select(segments))
        return found, [places[row.corpus][row.segment] for row in self]

    def describe(self) -> dict[str, Any]:
        content = [(r.hypothesis, r.input, r.rating, r.group) for r in self]
        return {
            "rows": len(self),
            "inputs": len(set(self.groups.tolist())),
            "digest": digest(json.dumps(content).encode()),
        }


@dataclass(frozen=True, kw_only=True)
class Rated:
    """`dev` chooses among models, and `test` only judges the one chosen. Either may be empty."""

    rating: str
    train: Rows
    dev: Rows
    test: Rows
    #: The files and filters, for the card.
    origin: dict[str, Any]
    #: They have been announced.
    warnings: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self._check(self.train, "training", LEAST_ROWS, LEAST_GROUPS)
        for rows, part in ((self.dev, "development"), (self.test, "test")):
            if rows:
                self._check(rows, part, LEAST_HELD_OUT, 1)

    def _check(self, rows: Rows, part: str, least: int, least_groups: int) -> None:
        inputs = len(set(rows.groups.tolist()))
        if len(rows) < least or inputs < least_groups:
            raise InputError(
                f"There are too few {part} ratings of {quoted(self.rating)}: "
                f"{counted(len(rows), 'row')} on {counted(inputs, 'input')}. Give at least {least} "
                f"rows on {counted(least_groups, 'input')} for this part; a useful model takes "
                "hundreds."
            )
        if np.ptp(rows.ratings) <= 1e-12 * np.abs(rows.ratings).max():
            raise InputError(
                f"The rating {quoted(self.rating)} is constant: all {len(rows)} {part} rows have "
                f"{rows[0].rating:g}. Choose another with --rating, or give more varied rows."
            )

    def require(self, kind: str, *columns: str) -> None:
        """Refuse rows that lack `references` or a `context`."""
        for column in columns:
            rows = (*self.train, *self.dev, *self.test)
            if lacking := [row for row in rows if not getattr(row, column)]:
                raise InputError(
                    f"{kind} needs {column} for every rated output, and {cite(lacking)} came "
                    f"without. Add the field {quoted(column)}, or leave those rows out."
                )

    def with_dev(self, share: float, seed: int) -> Self:
        """With this share of the training rows as development rows, unless there are some."""
        return self if self.dev else self._holding_out("dev", share, seed)

    def with_test(self, share: float, seed: int) -> Self:
        """The same for test rows. A share of 0 holds none out."""
        return self if self.test or not share else self._holding_out("test", share, seed + 1)

    def _holding_out(self, part: str, share: float, seed: int) -> Self:
        share = max(share, 2 * LEAST_HELD_OUT / len(self.train))
        for draw in range(_DRAWS):
            kept, held = splits.held_out(self.train.groups, share, seed + (draw << 33))
            parts: dict[str, Any] = {"train": self.train.select(kept)}
            parts[part] = self.train.select(held)
            with suppress(InputError):
                return replace(self, **parts)
        raise InputError(
            f"There are too few ratings of {quoted(self.rating)}, or too few that differ, to hold "
            f"{part} rows out of {counted(len(self.train), 'row')} on "
            f"{counted(len(set(self.train.groups.tolist())), 'input')}: {LEAST_ROWS} rows on "
            f"{LEAST_GROUPS} inputs must be left to train on. Give more, or give --{part} FILE; a "
            "useful model takes hundreds."
        )

    def parts(self) -> dict[str, Rows]:
        """Those that have rows."""
        parts = {"train": self.train, "dev": self.dev, "test": self.test}
        return {name: rows for name, rows in parts.items() if rows}

    def doubts(self, correlation: float) -> Iterator[str]:
        """Warnings about a model with this held-out correlation."""
        if len(self.train) < _FEW_ROWS:
            yield (
                f"Only {len(self.train)} ratings were trained on, too few for a steady model or "
                "steady held-out figures. A useful model takes hundreds."
            )
        if not correlation > 0:
            yield (
                f"The model does not agree with the held-out ratings of {quoted(self.rating)} "
                f"(correlation {correlation:.3f}). Do not rely on its scores."
            )

    def seen(self) -> list[int]:
        """The marks of the rows that shape the model."""
        return [row.mark for row in (*self.train, *self.dev)]

    def describe(self) -> dict[str, Any]:
        """For the card, and to know the same data again on resuming."""
        described = {name: rows.describe() for name, rows in self.parts().items()}
        return {"rating": self.rating, **self.origin, **described}
