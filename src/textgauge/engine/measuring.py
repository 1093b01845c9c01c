"""Fits metrics on a corpus, gathers their statistics chunk by chunk, and sums them up."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from textgauge.corpus import Corpus
from textgauge.engine.compute import chunk_statistics
from textgauge.engine.pieces import main_model
from textgauge.engine.progress import Advance
from textgauge.metrics.base import Array, Details, Metric
from textgauge.spill import Growing, release


@dataclass(frozen=True)
class Measured:
    """What one metric found in one corpus. The lists and the array follow the corpus's systems."""

    statistics: Array
    summaries: list[tuple[float, Details]]
    warnings: list[str]


def measure(
    metrics: Mapping[str, Metric], corpus: Corpus, threads: int, advance: Advance
) -> dict[str, Measured]:
    """Metrics that read the same chunks take each chunk in turn, and can share work on it.

    Those of different models go apart, so that no model is dropped from memory and loaded again.
    """
    groups: dict[object, list[str]] = {}
    for key, metric in metrics.items():
        shared = metric.normalize, metric.chunk_characters, main_model(metric)
        groups.setdefault(shared, []).append(key)
    found: dict[str, Measured] = {}
    for keys in groups.values():
        together = _measure_together([metrics[key] for key in keys], corpus, threads, advance)
        found.update(zip(keys, together, strict=True))
    return {key: found[key] for key in metrics}


def _measure_together(
    metrics: list[Metric], corpus: Corpus, threads: int, advance: Advance
) -> Iterator[Measured]:
    corpus = metrics[0].in_normal_form(corpus)
    metrics = [metric.fit(corpus, threads) for metric in metrics]
    parts = [Growing(len(corpus)) for _ in metrics]
    chunks = corpus.chunks(metrics[0].chunk_characters)
    faults: list[str] = []
    for found in chunk_statistics(metrics, chunks, threads, advance, faults):
        for own, rows in zip(parts, found, strict=True):
            own.add(rows)
    for metric, own in zip(metrics, parts, strict=True):
        statistics = own.whole()
        systems = zip(statistics, corpus.systems.values(), strict=True)
        summaries = [metric.summarize(rows, hypotheses) for rows, hypotheses in systems]
        warnings = [*metric.warnings(corpus, statistics), *faults]
        release(statistics)
        yield Measured(statistics, summaries, warnings)
