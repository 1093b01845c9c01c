"""Computes metrics' statistics over a corpus, a chunk at a time."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice, starmap

import numpy as np

from textgauge.corpus import Corpus
from textgauge.engine.pieces import Pieces
from textgauge.engine.progress import Advance
from textgauge.engine.resume import Kept
from textgauge.engine.spread import Work, cluster_warnings, divided, spread
from textgauge.metrics.base import Array, Metric

#: Some segments, and the places among the metrics of those that have yet to read them.
_Task = tuple[Corpus, list[int]]
#: A piece, and for each metric its rows, in a list, if they were kept.
_Known = tuple[Corpus, list[list[Array] | None]]


def chunk_statistics(
    metrics: Sequence[Metric],
    chunks: Iterable[Corpus],
    threads: int,
    advance: Advance,
    warnings: list[str],
) -> Iterator[list[Array]]:
    """For each chunk, in order, every fitted metric's statistics. Chunks are read as needed.

    What an earlier run finished is read from the cache, and the rest goes to the cluster, if any.
    Once the last has been given, `warnings` gains what went wrong with either.
    """
    cutter, stores = Pieces.of(metrics), [Kept.of([metric]) for metric in metrics]
    cuts: deque[list[list[int]]] = deque()

    def pieces() -> Iterator[Corpus]:
        for chunk in map(_bare, chunks):
            cuts.append(cut := cutter.cut(chunk) if cutter else [])
            yield from map(chunk.select, cut) if cut[1:] else [chunk]

    tasks = divided(pieces(), whole=cutter is not None)
    found = _piece_statistics(metrics, stores, tasks, threads, advance)
    for first in found:
        if (cut := cuts.popleft())[1:]:
            order = np.argsort(np.concatenate(cut))
            by_metric = zip(first, *islice(found, len(cut) - 1), strict=True)
            yield [_joined(parts).take(order, axis=1) for parts in by_metric]
        else:
            yield first
    warnings += [text for store in stores if store for text in store.warnings]
    warnings += cluster_warnings()


def _piece_statistics(
    metrics: Sequence[Metric],
    stores: Sequence[Kept | None],
    pieces: Iterable[tuple[Corpus, list[slice]]],
    threads: int,
    advance: Advance,
) -> Iterator[list[Array]]:
    def plan(piece: Corpus, parts: list[slice]) -> tuple[_Known, list[_Task]]:
        kept = [store.read(piece) if store else None for store in stores]
        lacking = [k for k, rows in enumerate(kept) if rows is None]
        shares = map(piece.select, parts) if parts[1:] else [piece]
        return (piece, kept), [(share, lacking) for share in shares if lacking]

    work = Work(partial(_rows, metrics), partial(signatures, metrics))
    for (piece, kept), parts in spread(work, starmap(plan, pieces), threads):
        fresh, found = map(_joined, zip(*parts, strict=True)), []
        for store, rows in zip(stores, kept, strict=True):
            found += rows or [next(fresh)]
            if store and not rows:
                store.write(piece, found[-1:])
        advance(len(metrics) * len(piece) * len(piece.systems))
        yield found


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
