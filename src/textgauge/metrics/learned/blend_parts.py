"""The metrics within a blend: how they are stored, and the figures that each supplies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Final, Self

import numpy as np

from textgauge.metrics import registry
from textgauge.metrics.base import Array, Metric
from textgauge.metrics.options import options_of
from textgauge.metrics.specs import format_spec, parse_spec

SCORE: Final = "score"
_DETAILS: Final = ("precision", "recall", "support", "coverage")


@dataclass(frozen=True)
class Part:
    #: Its name in results.
    key: str
    signature: str
    #: SCORE, and names of its details.
    figures: Sequence[str]

    @classmethod
    def of(cls, key: str, metric: Metric, row: Array, *, details: bool) -> Self:
        """From a metric that has been run, and any row of its statistics."""
        name, options = parse_spec(metric.signature)
        # What suits the machine that trains the blend need not suit the one that runs it.
        local = ("device", "cache", *["precision"] * (options.get("precision") == "float16"))
        signature = format_spec(name, (item for item in options.items() if item[0] not in local))
        held = metric.details(row) if details and not metric.not_additive else {}
        return cls(key, signature, [SCORE, *(n for n in _DETAILS if np.ndim(held.get(n, [])) == 0)])

    def metric(self, shared: Mapping[str, Any]) -> Metric:
        """With those of the shared options that are set and that it has."""
        known = options_of(registry.metric_class(parse_spec(self.signature)[0])[1])
        given = {name: v for name, v in shared.items() if v is not None and name in known}
        return registry.metric(self.signature, **given)

    def values(self, metric: Metric, rows: Array) -> Array:
        """segments x figures, from one system's statistics; NaN where a segment lacks one."""
        columns = [metric.from_rows(rows)]
        details = [metric.details(row) for row in rows] if len(self.figures) > 1 else []
        for name in self.figures[1:]:
            columns.append(np.array([own.get(name) for own in details], dtype=np.float64))
        return np.column_stack(columns)
