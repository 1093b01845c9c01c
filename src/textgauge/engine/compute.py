"""Computes metrics' statistics over a corpus, a chunk at a time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import starmap

import numpy as np

from textgauge.corpus import Corpus
from textgauge.engine.resume import KeptRows
from textgauge.engine.spread import Work, divided, spread
from textgauge.metrics.base import Array, Metric

#: Some segments, and the places among the metrics of those that have yet to read them.
_Task = tuple[Corpus, list[int]]
#: A chunk, and each metric's rows if they were kept.
_Known = tuple[Corpus, list[Array | None]]


def chunk_statistics(
    metrics: Sequence[Metric], chunks: Iterable[Corpus], threads: int
) -> Iterator[tuple[Corpus, list[Array]]]:
    """Each chunk, in order, with every fitted metric's statistics. Chunks are read as needed.

    What an earlier run finished is read from the cache, and the rest goes to the cluster, if any.
    """
    stores = [KeptRows.of(metric) for metric in metrics]

    def plan(chunk: Corpus, parts: list[slice]) -> tuple[_Known, list[_Task]]:
        bare = _bare(chunk)
        kept = [store.read(bare) if store else None for store in stores]
        lacking = [k for k, rows in enumerate(kept) if rows is None]
        pieces = map(bare.select, parts) if len(parts) > 1 else [bare]
        return (chunk, kept), [(piece, lacking) for piece in pieces if lacking]

    work = Work(partial(_rows, metrics), partial(signatures, metrics))
    for (chunk, kept), parts in spread(work, starmap(plan, divided(chunks)), threads):
        fresh, found = map(_joined, zip(*parts, strict=True)), []
        for store, rows in zip(stores, kept, strict=True):
            if rows is None:
                rows = next(fresh)
                if store:
                    store.write(_bare(chunk), rows)
            found.append(rows)
        yield chunk, found


def _rows(metrics: Sequence[Metric], task: _Task, threads: int) -> list[Array]:
    chunk, wanted = task
    shared = chunk.sharing_work() if len(wanted) > 1 else chunk
    return [fitted_statistics(metrics[k], shared, threads) for k in wanted]


def signatures(metrics: Sequence[Metric]) -> list[str]:
    """What identifies these metrics' work. Pinning finds every file and model that they read."""
    return [metric.pinned().signature for metric in metrics]


def _bare(chunk: Corpus) -> Corpus:
    """Without what it holds of the whole corpus, which only fitting reads."""
    return replace(chunk, pool=None, warnings=()) if chunk.pool or chunk.warnings else chunk


def _joined(parts: Sequence[Array]) -> Array:
    return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1)


def fitted_statistics(metric: Metric, chunk: Corpus, threads: int) -> Array:
    """One fitted metric's statistics, checked for their shape."""
    rows = np.asarray(metric.statistics(chunk, threads), dtype=np.float64)
    if rows.ndim != 3 or rows.shape[:2] != (len(chunk.systems), len(chunk)):
        raise TypeError(
            f"{type(metric).__name__}.statistics returned the shape {rows.shape}, "
            f"not ({len(chunk.systems)}, {len(chunk)}, k)."
        )
    return rows
