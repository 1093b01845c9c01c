"""Each segment's different candidates, and the weighted texts that they are held against."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Final, Self

import numpy as np

from textgauge.corpus import Corpus, References, Texts
from textgauge.metrics.base import Array
from textgauge.metrics.pairs import POOLED

#: A chunk's statistics then stay in the processor's cache, more or less.
_PAIRS_IN_A_CHUNK: Final = 1 << 17


@dataclass(frozen=True, eq=False, kw_only=True)
class Pool:
    """No text is repeated among a segment's candidates, nor among its pseudo-references."""

    #: Ids, sources, tables and the like. Its one system is each segment's longest candidate.
    segments: Corpus
    candidates: References
    pseudo_references: References
    #: By segment: the weight of each pseudo-reference, with those of its copies added in.
    weights: tuple[Array, ...]
    #: By segment: what is left of each weight without one copy; None if a candidate judges itself.
    #: The pseudo-references are then the candidates.
    other_copies: tuple[Array, ...] | None

    def __len__(self) -> int:
        return len(self.candidates)

    def select(self, segments: Sequence[int]) -> Self:
        copies = self.other_copies
        return replace(
            self,
            segments=self.segments.select(segments),
            candidates=self.candidates.select(segments),
            pseudo_references=self.pseudo_references.select(segments),
            weights=tuple(self.weights[i] for i in segments),
            other_copies=copies and tuple(copies[i] for i in segments),
        )

    def chunks(self, characters: int) -> Iterator[Self]:
        """Runs of whole segments, each a fraction of a second's work if a segment is no more."""
        start, size, pairs = 0, 0, 0
        for i, (ours, theirs) in enumerate(
            zip(self.candidates, self.pseudo_references, strict=True)
        ):
            size += sum(map(len, ours)) + sum(map(len, theirs))
            pairs += len(ours) * len(theirs)
            if size >= characters or pairs >= _PAIRS_IN_A_CHUNK or i + 1 == len(self):
                yield self.select(range(start, i + 1))
                start, size, pairs = i + 1, 0, 0

    def rectangles(self) -> Iterator[tuple[list[int], Corpus]]:
        """The segments that have equally many candidates, with a system for each place."""
        counts = self.candidates.counts
        for count in np.unique(counts):
            members = np.flatnonzero(counts == count).tolist()
            places = zip(*(self.candidates[i] for i in members), strict=True)
            corpus = replace(
                self.segments.select(members),
                systems={str(k): Texts(texts) for k, texts in enumerate(places)},
                references=self.pseudo_references.select(members),
            )
            yield members, corpus

    def one_by_one(self) -> Corpus:
        """A segment for each candidate, known in messages by the segment that it belongs to."""
        owners = np.repeat(np.arange(len(self)), self.candidates.counts).tolist()
        known = self.segments.ids or [str(i + 1) for i in range(len(self))]
        pairs = zip(owners, self.candidates.texts, strict=True)
        ids = tuple(f"{known[i]}: {text[:20]}" for i, text in pairs)
        systems = {POOLED: self.candidates.texts}
        return replace(self.segments.select(owners), systems=systems, ids=ids)

    def with_choices(self, choices: Sequence[int]) -> Corpus:
        """The chosen candidates, with every text of their segments as a reference."""
        groups = zip(self.pseudo_references, self.candidates, strict=True)
        return replace(
            self.segments,
            systems={
                POOLED: Texts(own[k] for own, k in zip(self.candidates, choices, strict=True))
            },
            references=References.of(list(dict.fromkeys(theirs + ours)) for theirs, ours in groups),
        )
