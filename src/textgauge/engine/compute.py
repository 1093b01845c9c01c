"""Computes metrics' statistics over a corpus, a chunk at a time."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from textgauge.corpus import Corpus
from textgauge.metrics.base import Array, Details, Metric

#: Told how many more hypotheses have been scored.
Advance = Callable[[int], None]


@dataclass(frozen=True)
class Measured:
    """What one metric found in one corpus. The lists and the array follow the corpus's systems."""

    statistics: Array
    summaries: list[tuple[float, Details]]
    warnings: list[str]


def measure(
    metrics: Mapping[str, Metric], corpus: Corpus, threads: int, advance: Advance
) -> dict[str, Measured]:
    """Metrics that read the same chunks take each chunk in turn, and can share work on it."""
    groups: dict[object, list[str]] = {}
    for key, metric in metrics.items():
        groups.setdefault((metric.normalize, metric.chunk_characters), []).append(key)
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
    parts: list[list[Array]] = [[] for _ in metrics]
    chunks = _chunks(corpus, metrics[0].chunk_characters)
    for chunk, found in chunk_statistics(metrics, chunks, threads):
        for own, rows in zip(parts, found, strict=True):
            own.append(rows)
        advance(len(metrics) * len(chunk) * len(chunk.systems))
    for metric, own in zip(metrics, parts, strict=True):
        statistics = own[0] if len(own) == 1 else np.concatenate(own, axis=1)
        own.clear()
        systems = zip(statistics, corpus.systems.values(), strict=True)
        summaries = [metric.summarize(rows, hypotheses) for rows, hypotheses in systems]
        yield Measured(statistics, summaries, list(metric.warnings(corpus, statistics)))


def chunk_statistics(
    metrics: Sequence[Metric], chunks: Iterable[Corpus], threads: int
) -> Iterator[tuple[Corpus, list[Array]]]:
    """Each chunk, in order, with every fitted metric's statistics. Chunks are read as needed."""
    for chunk in chunks:
        shared = chunk.sharing_work() if len(metrics) > 1 else chunk
        yield chunk, [fitted_statistics(metric, shared, threads) for metric in metrics]


def fitted_statistics(metric: Metric, chunk: Corpus, threads: int) -> Array:
    """One fitted metric's statistics, checked for their shape."""
    rows = np.asarray(metric.statistics(chunk, threads), dtype=np.float64)
    if rows.ndim != 3 or rows.shape[:2] != (len(chunk.systems), len(chunk)):
        raise TypeError(
            f"{type(metric).__name__}.statistics returned the shape {rows.shape}, "
            f"not ({len(chunk.systems)}, {len(chunk)}, k)."
        )
    return rows


def _chunks(corpus: Corpus, budget: int) -> Iterator[Corpus]:
    """Every chunk holds all the systems, so that its references are prepared once."""
    characters = sum(texts.characters for texts in corpus.systems.values())
    if corpus.references is not None:
        characters += corpus.references.texts.characters
    if characters <= budget:
        yield corpus
        return
    step = max(1, budget * len(corpus) // characters)
    for start in range(0, len(corpus), step):
        yield corpus.select(slice(start, min(start + step, len(corpus))))
