"""Why one output got its score, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

#: match: it earned credit. partial: it earned some (a stem, a synonym, a shifted phrase).
#: unsupported: it is in the output, and neither the references nor the table give it credit.
#: missing: it is in a reference, and the output lacks it.
Kind = Literal["match", "partial", "unsupported", "missing"]


@dataclass(frozen=True, slots=True)
class Span:
    """Half-open offsets, in code points, into the text as the user gave it."""

    start: int
    end: int
    kind: Kind
    #: A few words, such as "synonym of 'car'" or "in the table".
    note: str = ""


@dataclass(frozen=True)
class Marked:
    text: str
    #: In order, and never overlapping.
    spans: tuple[Span, ...] = ()


@dataclass(frozen=True)
class RecordUse:
    """One record of a table, and how much of it the output mentions, from 0 to 1."""

    record: tuple[str, ...]
    coverage: float
    #: Left out, it follows from the coverage: match for all of the record, and missing for none.
    kind: Kind | None = None

    def __post_init__(self) -> None:
        usual = {0.0: "missing", 1.0: "match"}.get(self.coverage, "partial")
        object.__setattr__(self, "kind", self.kind or usual)


@dataclass(frozen=True)
class Explanation:
    hypothesis: Marked
    #: All of the segment's references; only those that the output was held against have spans.
    references: tuple[Marked, ...] = ()
    records: tuple[RecordUse, ...] = ()
    #: The metric's own account in JSON's types, such as BLEU's precisions or TER's edits.
    details: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Similarity:
    """Each text's tokens, without the model's special ones, and their cosines."""

    hypothesis: tuple[str, ...]
    reference: tuple[str, ...]
    #: Indexed [token of the hypothesis, token of the reference].
    values: NDArray[np.float64]
