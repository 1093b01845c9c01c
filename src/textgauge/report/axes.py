"""The geometry that the page's plots and the saved figures share."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from textgauge.results import Figure

_MARGIN = 0.05


@dataclass(frozen=True)
class Axis:
    low: float
    high: float

    @classmethod
    def around(cls, values: Iterable[float]) -> Self:
        """A range that holds the finite values with room to spare, and is never empty."""
        finite = [value for value in values if math.isfinite(value)] or [0.0]
        low, high = min(finite), max(finite)
        size = max(abs(low), abs(high))
        room = _MARGIN * (high - low if high - low > 1e-9 * size else size or 1)
        return cls(low - room, high + room)

    @classmethod
    def of_figures(cls, figures: Iterable[Figure]) -> Self:
        return cls.around(end for f in figures for end in (f.value, *(f.interval or ())))

    def share(self, value: float) -> float:
        """How far along the axis a value lies, from 0 to 1."""
        return (value - self.low) / (self.high - self.low)

    def percent(self, value: float) -> str:
        return f"{100 * self.share(value):.2f}%"

    def ticks(self, most: int = 6) -> list[tuple[float, str]]:
        """Round values, with their labels.

        >>> [label for _, label in Axis(-0.03, 0.75).ticks()]
        ['0.0', '0.2', '0.4', '0.6']
        """
        least = (self.high - self.low) / most
        power = 10.0 ** math.floor(math.log10(least))
        step = next(power * k for k in (1, 2, 5, 10) if power * k >= least)
        digits = max(0, -math.floor(math.log10(step) + 1e-9))
        steps = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return [(k * step, f"{k * step:.{digits}f}") for k in steps]


@dataclass(frozen=True)
class Cloud:
    """Many points, gathered into the cells of a grid."""

    x: Axis
    y: Axis
    #: The mean position of each cell's points, and their number as a share of the fullest cell's.
    cells: Sequence[tuple[float, float, float]]
    #: How many points lie so far out that the plot leaves them out.
    outside: int

    @classmethod
    def of(cls, xs: Sequence[float], ys: Sequence[float], bins: int = 28) -> Self:
        points = np.array([xs, ys], dtype=np.float64)
        inside = np.logical_and.reduce([_not_far_out(values) for values in points])
        x, y = points[:, inside]
        across, up = Axis.around(x.tolist()), Axis.around(y.tolist())
        column, row = (
            ((values - axis.low) / (axis.high - axis.low) * bins).astype(np.intp)
            for values, axis in ((x, across), (y, up))
        )
        _, cell, counts = np.unique(column * bins + row, return_inverse=True, return_counts=True)
        means = (np.bincount(cell, values) / counts for values in (x, y))
        cells = list(zip(*means, counts / counts.max(initial=1), strict=True))
        return cls(across, up, cells, int((~inside).sum()))

    @property
    def note(self) -> str:
        far = f" {self.outside:,} far out are counted but not drawn." * (self.outside > 0)
        return f"Larger dots hold more outputs.{far}"


def _not_far_out(values: np.ndarray) -> np.ndarray:
    """One rating of 111111 among hundreds would otherwise flatten the whole plot."""
    low, high = np.quantile(values, [0.02, 0.98])
    reach = high - low or math.inf
    return np.asarray((values >= low - reach) & (values <= high + reach))


def ems(text: str) -> float:
    """About how wide a label is, in units of its font's size."""
    return sum(1.0 if c > "\u2e7f" else 0.7 if c.isupper() else 0.56 for c in text)


Box = tuple[float, float, float, float]


class Spot(NamedTuple):
    """The middle of the edge of a label that faces its point."""

    x: float
    y: float
    #: Whether the label runs to the left from there.
    leftwards: bool


def place_labels(
    points: Sequence[tuple[float, float]], widths: Sequence[float], height: float, frame: Box
) -> Iterator[Spot | None]:
    """For each point, the nearest place clear of the points and the other labels, if any is."""
    half = height / 2
    dot = 0.7 * half
    taken: list[Box] = [(x - dot, y - dot, x + dot, y + dot) for x, y in points]
    steps = product((0.6, 1.5, 3), (0, -0.6, 0.6, -1.2, 1.2, -2, 2, -3, 3, -4, 4, -5, 5), (1, -1))
    nearest = sorted(steps, key=lambda step: math.hypot(*step[:2]))

    def is_free(box: Box) -> bool:
        within = frame[0] <= box[0] and frame[1] <= box[1]
        within = within and box[2] <= frame[2] and box[3] <= frame[3]
        return within and not any(
            box[0] < other[2] and other[0] < box[2] and box[1] < other[3] and other[1] < box[3]
            for other in taken
        )

    def place(x: float, y: float, width: float) -> Spot | None:
        for across, down, side in nearest:
            spot = Spot(x + side * across * height, y + down * height, side < 0)
            left = spot.x - width * spot.leftwards
            if is_free(box := (left, spot.y - half, left + width, spot.y + half)):
                taken.append(box)
                return spot
        return None

    return (place(*point, width) for point, width in zip(points, widths, strict=True))
