"""Precision, recall and F, for the metrics whose corpus score is the mean of their segments'.

Their rows start with (precision, recall, F, 1).
"""

from typing import Final, Literal

from textgauge.metrics.base import Array, Details, ratio
from textgauge.metrics.options import option

Measure = Literal["f", "precision", "recall"]

MEASURES: Final = ("precision", "recall", "f")


def measure_option() -> Measure:
    """The field `measure`."""
    return option("f", "Which of the three is the score.")


def mean_measure(totals: Array, measure: Measure) -> Array:
    """The percentage of summed rows: (..., k) to (...)."""
    return 100 * ratio(totals[..., MEASURES.index(measure)], totals[..., 3])


def mean_measures(totals: Array) -> Details:
    """All three percentages of one sum of rows, by name."""
    return dict(zip(MEASURES, (100 * ratio(totals[:3], totals[3])).tolist(), strict=True))
