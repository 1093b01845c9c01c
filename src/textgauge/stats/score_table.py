"""One number for each system and segment, with gaps: a metric's scores, or people's ratings."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class ScoreTable:
    systems: Sequence[str]
    segments: Sequence[str]
    #: systems x segments, with NaN in the gaps.
    values: Array

    @classmethod
    def of(
        cls,
        systems: Sequence[str],
        segments: Sequence[str],
        cells: Iterable[tuple[int, int, float]],
    ) -> Self:
        """From (system, segment, value), by index. A value that is not finite is a gap."""
        values = np.full((len(systems), len(segments)), np.nan)
        for system, segment, value in cells:
            values[system, segment] = value
        values[np.isinf(values)] = np.nan
        return cls(systems, segments, values)

    @property
    def present(self) -> Mask:
        return ~np.isnan(self.values)

    def by_system(self, cells: Mask, summarize: Callable[[list[float]], float]) -> Array:
        """Each system's summary of its values in these cells; NaN if it has none."""
        rows = (row[own] for row, own in zip(self.values, cells & self.present, strict=True))
        return np.array([summarize(row.tolist()) if row.size else np.nan for row in rows])
