"""From scores to the samples that the statistics layer resamples."""

import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Final, Literal

from textgauge.corpus import Corpus
from textgauge.errors import InputError, nearest, quoted
from textgauge.metrics.base import Array, Metric
from textgauge.spill import release
from textgauge.stats.resampling import Sample

SAMPLES: Final = 10_000
SEED: Final = 0

Unit = Literal["document", "segment"]


@dataclass(frozen=True)
class Coverage:
    """The segments of one system that are being looked at."""

    corpus: Corpus
    #: Indices into the corpus; None for all of it.
    chosen: tuple[int, ...] | None = None

    def __len__(self) -> int:
        return len(self.corpus if self.chosen is None else self.chosen)

    def by_id(self) -> dict[object, int]:
        ids: Sequence[object] = self.corpus.ids or range(len(self.corpus))
        return {ids[i]: i for i in (range(len(ids)) if self.chosen is None else self.chosen)}

    def shared_with(self, other: "Coverage") -> tuple["Coverage", "Coverage"]:
        """The segments that both have, in the same order on both sides."""
        if self == other:
            return self, other
        ours, theirs = self.by_id(), other.by_id()
        both = [name for name in ours if name in theirs]
        return (
            Coverage(self.corpus, tuple(ours[name] for name in both)),
            Coverage(other.corpus, tuple(theirs[name] for name in both)),
        )

    def rows(self, statistics: Array) -> Array:
        if self.chosen is None:
            return statistics
        rows = statistics[list(self.chosen)]
        release(statistics)
        return rows

    def documents(self) -> Sequence[str] | None:
        """Each segment's document, if there are several documents."""
        labels = self.corpus.documents
        if labels is not None and self.chosen is not None:
            labels = tuple(labels[i] for i in self.chosen)
        return labels if labels and len(set(labels)) > 1 else None


def samples_of(
    metrics: Mapping[str, Metric],
    systems: Sequence[tuple[Mapping[str, Array], Coverage]],
    unit: Unit,
) -> list[Sample]:
    """A sample for each metric, from each system's statistics on the same segments."""
    documents = systems[0][1].documents() if unit == "document" else None
    samples = [
        Sample([covered.rows(own[key]) for own, covered in systems], metric.from_totals)
        for key, metric in metrics.items()
    ]
    return [sample.grouped(documents) for sample in samples] if documents else samples


def whole_number(name: str, value: object, least: int, most: int) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, numbers.Integral)
        or not least <= int(value) <= most
    ):
        raise InputError(
            f"{name} cannot be {quoted(value)}. Give a whole number from {least} to {most:,}."
        )
    return int(value)


def one_of(name: str, value: object, choices: Sequence[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(
            f"{name} cannot be {quoted(value)}.{nearest(str(value), choices)} "
            f"It takes: {', '.join(choices)}."
        )
