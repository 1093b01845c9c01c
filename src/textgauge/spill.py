"""Arrays of statistics that lie in a temporary file once they are large, and walking over them."""

from collections.abc import Iterator
from typing import IO

import numpy as np
from numpy.typing import NDArray

from textgauge.spool import scratch_file, writing_scratch

Array = NDArray[np.float64]

#: The most bytes of one array that stay in memory.
IN_MEMORY = 1 << 24

_ROWS_AT_ONCE = 1 << 15


class Growing:
    """A systems x segments x k array that arrives a chunk of segments at a time."""

    def __init__(self, segments: int) -> None:
        self.segments, self._filled = segments, 0
        self._shape = 0, 0, segments
        self._parts: list[Array] = []
        self._file: IO[bytes] | None = None

    def add(self, rows: Array) -> None:
        systems, count, width = rows.shape
        if self._filled and self._shape != (systems, width, self.segments):
            raise ValueError(f"A chunk has {width} statistics, and others had {self._shape[1]}.")
        self._shape = systems, width, self.segments
        if 8 * systems * width * self.segments <= IN_MEMORY:
            self._parts.append(rows)
        else:
            # Column by column, so that a look at one statistic reads no other into memory.
            file = self._file = self._file or scratch_file(self)
            with writing_scratch():
                for k, column in enumerate(rows.transpose(0, 2, 1).reshape(-1, count)):
                    file.seek(8 * (k * self.segments + self._filled))
                    file.write(column.tobytes())
                file.flush()
        self._filled += count

    def whole(self) -> Array:
        assert self._filled == self.segments
        if self._file is None:
            parts, self._parts = self._parts, []
            return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1)
        import mmap

        mapped = mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)
        return np.ndarray(self._shape, np.float64, mapped).transpose(0, 2, 1)


def row_blocks(rows: Array, step: int | None = None) -> Iterator[Array]:
    """Consecutive blocks along the first axis, each in memory and contiguous."""
    step = step or _ROWS_AT_ONCE
    for start in range(0, len(rows), step):
        block = np.ascontiguousarray(rows[start : start + step])
        release(rows)
        yield block


def column_sums(rows: Array) -> Array:
    """The sum of the rows, which is the same to the last bit wherever they lie."""
    blocks = (np.einsum("ij->j", block) for block in row_blocks(rows))
    total: Array = sum(blocks, np.zeros(rows.shape[1]))
    return total


def release(array: Array) -> None:
    """Give back the memory that reading a spilled array took. The array stays as it is."""
    owner: object = array
    while isinstance(owner, np.ndarray):
        owner = owner.base
    if hasattr(owner, "madvise"):
        import mmap

        owner.madvise(mmap.MADV_DONTNEED)
