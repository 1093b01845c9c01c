"""The validated corpus that every metric reads."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice
from typing import Any, Final, Self, cast

import numpy as np
from numpy.typing import NDArray

from textgauge import _native
from textgauge.errors import listed, quoted
from textgauge.spool import Spooled

#: The most characters in one text: about 170,000 English words.
LONGEST_TEXT: Final = 1_000_000

# Short texts fill no budget of characters, but each still has its row of statistics.
_MOST_IN_A_CHUNK = 1 << 16

#: Records, each (attribute, value) or (head, relation, tail).
Table = tuple[tuple[str, ...], ...]

#: For each content unit of a segment, its raters' votes on whether one output holds it.
Votes = tuple[tuple[float, ...], ...]


class Trait:
    """What one pass over a column notes about each text, as bits."""

    NOT_TEXT: Final = 1
    BLANK: Final = 2
    TOO_LONG: Final = 4
    BEYOND_LATIN: Final = 8  # holds a combining mark or a letter of another script
    NOT_ASCII: Final = 16
    MAY_DECOMPOSE: Final = 32  # without this, it is surely in normal form C


class Texts(tuple[str, ...]):
    """A column of texts that can find its unusual ones without a loop in Python."""

    @cached_property
    def _survey(self) -> tuple[NDArray[np.uint8], int]:
        return _native.survey(self, LONGEST_TEXT)

    @property
    def characters(self) -> int:
        return self._survey[1]

    def having(self, traits: int) -> NDArray[np.intp]:
        """The indices of the texts that have any of these `Trait` bits."""
        return np.flatnonzero((self._survey[0] & traits) != 0)


class SpooledTexts(Spooled[str]):
    """Stands in for `Texts` in a corpus too large to hold. Compiled loops take only its chunks."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._traits, self.characters = bytearray(), 0
        super().__init__(texts)

    def _write(self, block: tuple[str, ...]) -> int:
        traits, characters = _native.survey(block, LONGEST_TEXT)
        self._traits += traits.tobytes()
        self.characters += characters
        return super()._write(block)

    def having(self, traits: int) -> NDArray[np.intp]:
        return np.flatnonzero(np.frombuffer(self._traits, np.uint8) & traits)

    def __reduce__(self) -> tuple[Any, ...]:
        return Texts, (tuple(self),)


def texts_like(model: Sequence[object], texts: Iterable[str]) -> Texts:
    """A column that is spooled if the sequence that it was made from is."""
    return cast(Texts, SpooledTexts(texts)) if isinstance(model, Spooled) else Texts(texts)


@dataclass(frozen=True, eq=False)
class References:
    """Ragged references: `references[i]` is the tuple of segment `i`."""

    texts: Texts
    offsets: NDArray[np.int64]

    @classmethod
    def of(cls, groups: Iterable[Sequence[str]]) -> Self:
        lists = groups if isinstance(groups, Spooled) else list(groups)
        offsets = np.fromiter(chain([0], map(len, lists)), np.int64).cumsum()
        return cls(texts_like(lists, chain.from_iterable(lists)), offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, segment: int) -> tuple[str, ...]:
        segment = range(len(self))[segment]
        return self.texts[self.offsets[segment] : self.offsets[segment + 1]]

    def __iter__(self) -> Iterator[tuple[str, ...]]:
        texts = iter(self.texts)
        return (tuple(islice(texts, count)) for count in self.counts.tolist())

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        """How many references each segment has."""
        return np.diff(self.offsets)

    def segment_of(self, indices: NDArray[np.intp]) -> NDArray[np.intp]:
        """The segment that owns each of these indices into `texts`."""
        return np.searchsorted(self.offsets, indices, side="right") - 1

    def select(self, segments: slice | Sequence[int]) -> Self:
        if not isinstance(segments, slice):
            return self.of(self[i] for i in segments)
        offsets = self.offsets[segments.start : segments.stop + 1]
        return type(self)(Texts(self.texts[offsets[0] : offsets[-1]]), offsets - offsets[0])


#: The optional columns with one value for each segment.
COLUMNS: Final = ("ids", "sources", "tables", "contexts", "units", "unit_weights", "documents")


@dataclass(frozen=True, eq=False, kw_only=True)
class Corpus:
    """The outputs of one or more systems on the same segments, and what is known of each segment.

    `systems` maps a name to its hypotheses; every other column is None or has one value a segment.
    textgauge builds and checks a corpus, and a metric only reads it. The columns of a large one are
    spooled: they can be iterated, indexed and sliced like tuples, and a selection is in memory.

    Public are its length, `systems`, `references`, `ids`, `sources`, `tables`, `contexts`, `units`,
    `unit_weights`, `unit_labels`, `documents` and `tags`. The other members, and those that a
    column has beyond a sequence's, serve the engine and may change.
    """

    systems: Mapping[str, Texts]
    references: References | None = None
    ids: tuple[str, ...] | None = None
    sources: tuple[str, ...] | None = None
    tables: tuple[Table, ...] | None = None
    contexts: tuple[tuple[str, ...], ...] | None = None
    units: tuple[tuple[str, ...], ...] | None = None
    unit_weights: tuple[tuple[float, ...], ...] | None = None
    #: By system, for those that have any. The metric that reads them checks that they fit `units`.
    unit_labels: Mapping[str, tuple[Votes, ...]] = field(default_factory=dict)
    documents: tuple[str, ...] | None = None
    tags: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    #: By system, then by dimension: each segment's ratings, one a rater, and none if it is unrated.
    ratings: Mapping[str, Mapping[str, tuple[tuple[float, ...], ...]]] = field(default_factory=dict)
    #: By system, then by name: each segment's score from another tool, or NaN.
    outside_scores: Mapping[str, Mapping[str, tuple[float, ...]]] = field(default_factory=dict)
    #: The ratings that their files mark as better when lower.
    lower_is_better: tuple[str, ...] = ()
    #: What was changed or guessed on the way in.
    warnings: tuple[str, ...] = ()
    #: Where a run's systems cover different segments, all of those. See `test_set`.
    pool: "Corpus | None" = field(default=None, repr=False)
    #: Work that several metrics share while they read this chunk; None if only one does. A copy
    #: made with `replace` starts without it, since its texts may differ.
    shared_work: dict[object, Any] | None = field(default=None, init=False, repr=False)

    def __len__(self) -> int:
        return len(next(iter(self.systems.values())))

    @property
    def test_set(self) -> "Corpus":
        """The references, sources and tables to learn weights from: the same for all systems."""
        return self if self.pool is None else self.pool

    def select(self, segments: slice | Sequence[int]) -> Self:
        """The corpus of a range of segments (with explicit bounds) or of a list of them."""

        def pick(column: tuple[Any, ...]) -> tuple[Any, ...]:
            if isinstance(segments, slice):
                return column[segments]
            return tuple(column[i] for i in segments)

        def pick_each(columns: Mapping[str, tuple[Any, ...]]) -> dict[str, tuple[Any, ...]]:
            return {name: pick(column) for name, column in columns.items()}

        columns: dict[str, Any] = {
            name: pick(column) for name in COLUMNS if (column := getattr(self, name)) is not None
        }
        return replace(
            self,
            systems={name: Texts(pick(texts)) for name, texts in self.systems.items()},
            references=self.references.select(segments) if self.references else None,
            unit_labels=pick_each(self.unit_labels),
            tags=pick_each(self.tags),
            ratings={name: pick_each(own) for name, own in self.ratings.items()},
            outside_scores={name: pick_each(own) for name, own in self.outside_scores.items()},
            **columns,
        )

    def chunks(self, budget: int) -> Iterator[Self]:
        """Consecutive parts in memory, of about this many characters of outputs and references.

        Every chunk holds all the systems, so that its references are prepared once.
        """
        characters = sum(texts.characters for texts in self.systems.values())
        if self.references is not None:
            characters += self.references.texts.characters
        step = max(1, min(budget * len(self) // max(1, characters), _MOST_IN_A_CHUNK))
        if step >= len(self):
            yield self._in_memory()
            return
        for start in range(0, len(self), step):
            yield self.select(slice(start, min(start + step, len(self))))

    def _in_memory(self) -> Self:
        """Itself if no column is spooled, since a metric may know its texts from fitting."""
        families = (self.systems, self.unit_labels, self.tags, *self.ratings.values())
        columns = chain(
            *(own.values() for own in (*families, *self.outside_scores.values())),
            (getattr(self, name) for name in COLUMNS),
            [self.references and self.references.texts],
        )
        spooled = any(isinstance(column, Spooled) for column in columns)
        return self.select(slice(0, len(self))) if spooled else self

    def sharing_work(self) -> Self:
        """A copy that several metrics are about to read in turn."""
        copy = replace(self)
        object.__setattr__(copy, "shared_work", {})
        return copy

    def cite(self, segments: Sequence[int] | NDArray[np.intp]) -> str:
        """Name some segments in a message: by id if there are ids, else by number from 1."""
        most = 5
        names = [quoted(self.ids[i]) if self.ids else str(i + 1) for i in segments[:most]]
        noun = "segment" if len(segments) == 1 else "segments"
        return f"{noun} {listed(names + [''] * (len(segments) - len(names)), most)}"

    def cite_alike(self, marked: Mapping[str, NDArray[np.intp]]) -> list[tuple[str, str]]:
        """The systems that have marked segments, and those. Systems with the same go together."""
        groups: dict[bytes, list[str]] = {}
        for name, segments in marked.items():
            if segments.size:
                groups.setdefault(segments.tobytes(), []).append(name)
        return [(listed(own, len(own)), self.cite(marked[own[0]])) for own in groups.values()]
