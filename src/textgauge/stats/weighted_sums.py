"""Sums of rows under many rounds of weights, as matrix products.

Very many units are taken a tile at a time, so that their rows need not be in memory together.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from textgauge.spill import Array, row_blocks

#: For some rounds and some units, a rounds x units array of counts.
Weights = Callable[[range, range], NDArray[Any]]
#: For each measure, a units x k array for each system.
Rows = Sequence[Sequence[Array] | Array]

#: Weights in one block of rounds: enough to keep the product efficient, and few enough to cache.
BLOCK: Final = 1 << 19

_LEAST_ROUNDS = 32
# With more units than this, they are taken in tiles.
_MOST_UNTILED = 1 << 16
_TILE = 1 << 12
_ROUNDS_A_PASS = 10_000
# Single precision is twice as quick, and exact for whole numbers up to 2**24. A round's weights in
# a tile add up to about `_TILE`, and twice that is 64 standard deviations away.
_SMALL = 2**24 // (2 * _TILE)


def weighted_sums(
    measures: Rows, rounds: int, weights: Weights, advance: Callable[[int], None]
) -> Iterator[list[Array]]:
    """Block by block, a systems x rounds x k array for each measure.

    `advance` is told how many weights each step has used, of rounds x units in all.
    """

    def counted(these: range, tile: range) -> NDArray[Any]:
        advance(len(these) * len(tile))
        return weights(these, tile)

    blocks = _whole_sums if len(measures[0][0]) <= _MOST_UNTILED else _tiled_sums
    for sums in blocks(measures, rounds, counted):
        yield [
            own.reshape(len(own), len(systems), -1).transpose(1, 0, 2)
            for systems, own in zip(measures, sums, strict=True)
        ]


def _whole_sums(measures: Rows, rounds: int, weights: Weights) -> Iterator[list[Array]]:
    units = range(len(measures[0][0]))
    flat = [np.ascontiguousarray(np.hstack(list(systems))) for systems in measures]
    widest = max(len(units), *(matrix.shape[1] for matrix in flat))
    for these in _ranges(range(rounds), max(_LEAST_ROUNDS, BLOCK // widest)):
        block = weights(these, units).astype(float)
        yield [block @ matrix for matrix in flat]


def _tiled_sums(measures: Rows, rounds: int, weights: Weights) -> Iterator[list[Array]]:
    arrays = [rows for systems in measures for rows in systems]
    ends = np.cumsum([len(systems) * systems[0].shape[1] for systems in measures])
    for batch in _ranges(range(rounds), _ROUNDS_A_PASS):
        sums = np.zeros((len(batch), ends[-1]))
        tiles = _ranges(range(len(arrays[0])), _TILE)
        for tile, *parts in zip(tiles, *(row_blocks(own, _TILE) for own in arrays), strict=True):
            by_precision = _by_precision(np.hstack(parts))
            for these in _ranges(batch, BLOCK // _TILE):
                block, start = weights(these, tile), these.start - batch.start
                for columns, matrix in by_precision:
                    product = block.astype(matrix.dtype, copy=False) @ matrix
                    sums[start : start + len(these), columns] += product
        yield np.split(sums, ends[:-1], axis=1)


def _by_precision(tile: Array) -> list[tuple[NDArray[np.intp], NDArray[Any]]]:
    """The columns that hold small counts, in single precision, and the others as they are."""
    are_counts = ((tile == np.rint(tile)) & (np.abs(tile) <= _SMALL)).all(axis=0)
    kinds = (are_counts, np.float32), (~are_counts, np.float64)
    return [(np.flatnonzero(own), tile[:, own].astype(kind)) for own, kind in kinds if own.any()]


def _ranges(whole: range, step: int) -> Iterator[range]:
    return (whole[start : start + step] for start in range(0, len(whole), step))
