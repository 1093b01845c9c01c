"""Scores a variant under each way of using the references and of averaging."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Final

import numpy as np

from textgauge.corpus import Corpus, References
from textgauge.engine.measuring import measure
from textgauge.metrics.base import Array, Metric
from textgauge.metrics.fitted import FittedMetric
from textgauge.metrics.options import options_of
from textgauge.metrics.paired import PairedMetric

MEAN: Final = "mean of segment scores"
APART: Final = "each reference as a segment of its own"
OVER_REFERENCES: Final = "mean over references"

#: Options that act only after the texts are counted. Variants that differ in them share the counts.
_AFTER_COUNTING: Final = frozenset(
    {"smooth", "smooth_value", "effective_order", "weights", "measure", "references", "beta"}
    | {"eps_smoothing", "f1_for_deletion", "paper_version", "revision"}
)


@dataclass(frozen=True)
class _Rows:
    """Statistics of the segments with all their references, and with one at a time."""

    together: Array
    #: A row for each reference, or None if no segment has two.
    apart: Array | None
    #: For each place in which every segment has a reference.
    single: list[Array]


def counting_key(metric: Metric) -> tuple[object, ...]:
    options = options_of(type(metric)).values()
    values = (getattr(metric, o.attribute) for o in options if o.name not in _AFTER_COUNTING)
    # A function need not hash.
    return metric.name, *(id(value) if callable(value) else value for value in values)


def _averages(metric: Metric, rows: Array) -> Iterator[tuple[tuple[str, ...], float]]:
    yield (), float(metric.from_totals(np.einsum("ij->j", rows)))
    yield (MEAN,), float(metric.from_rows(rows).mean())


class Reader:
    """For a corpus of one system. It keeps the counts of the last variant for the next."""

    def __init__(self, corpus: Corpus, threads: int) -> None:
        assert corpus.references is not None
        self._corpus, self._references, self._threads = corpus, corpus.references, threads
        texts, counts = self._references.texts, self._references.counts
        self._several = len(texts) > len(corpus)
        starts = self._references.offsets[:-1]
        self._places = [starts + k for k in range(counts.min() * self._several)]
        owners = np.repeat(np.arange(len(corpus)), counts).tolist()
        alone = References(texts, np.arange(len(texts) + 1))
        self._apart = replace(replace(corpus, references=None).select(owners), references=alone)
        self._key: object = None
        self._counted: Array | _Rows = np.empty(0)

    def readings(self, metric: Metric) -> Iterator[tuple[tuple[str, ...], float]]:
        """Each score, after the ways in which it departs from the usual procedure."""
        rows = self._rows(metric)
        yield from _averages(metric, rows.together)
        if rows.apart is None:
            return
        alone = []
        for k, own in enumerate(rows.single):
            found = list(_averages(metric, own))
            alone.append(found[0][1])
            yield from (((f"only reference {k + 1}", *how), value) for how, value in found)
        counts, starts = self._references.counts, self._references.offsets[:-1]
        if len(alone) == counts.max():
            yield (OVER_REFERENCES,), float(np.mean(alone))
        yield from (((APART, *how), value) for how, value in _averages(metric, rows.apart))
        sums = np.add.reduceat(metric.from_rows(rows.apart), starts)
        yield (OVER_REFERENCES, MEAN), float((sums / counts).mean())

    def _rows(self, metric: Metric) -> _Rows:
        if (key := counting_key(metric)) != self._key:
            self._counted, self._key = self._count(metric.pinned()), key
        if isinstance(self._counted, _Rows):
            return self._counted
        assert isinstance(metric, PairedMetric)
        apart = metric.pair_rows(self._counted)[0]
        if not self._several:
            return _Rows(apart, None, [])
        together = metric.combine(self._counted, self._references)[0]
        return _Rows(together, apart, [apart[places] for places in self._places])

    def _count(self, metric: Metric) -> Array | _Rows:
        metric.check_inputs(self._corpus)
        if isinstance(metric, PairedMetric) and not isinstance(metric, FittedMetric):
            return metric.pair_statistics(metric.in_normal_form(self._corpus), self._threads)
        together = self._statistics(metric, self._corpus)
        if not self._several:
            return _Rows(together, None, [])
        apart = self._statistics(metric, self._apart)
        if not isinstance(metric, FittedMetric):
            return _Rows(together, apart, [apart[places] for places in self._places])
        # Weights come from the references, so each choice of those is fitted afresh.
        parts = (self._apart.select(places.tolist()) for places in self._places)
        return _Rows(together, apart, [self._statistics(metric, part) for part in parts])

    def _statistics(self, metric: Metric, corpus: Corpus) -> Array:
        rows: Array = measure({"": metric}, corpus, self._threads, lambda _: None)[""].statistics[0]
        return rows
