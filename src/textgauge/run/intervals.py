"""The intervals of a corpus's scores, computed together when one is first asked for."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from textgauge.corpus import Corpus
from textgauge.engine.progress import progress_bar
from textgauge.metrics.base import Array, Metric
from textgauge.run.notices import announce
from textgauge.run.sampling import SAMPLES, SEED, Coverage, samples_of
from textgauge.stats import resampling


@dataclass(frozen=True, eq=False)
class Intervals:
    corpus: Corpus
    metrics: Mapping[str, Metric]
    #: By system, then by metric.
    statistics: Mapping[str, Mapping[str, Array]]

    def of(self, system: str, key: str) -> tuple[float, float] | None:
        reason = self.metrics[key].not_additive
        reason = reason and f"It is not a sum over segments: {reason}."
        if reason or len(self.corpus) < 2:
            announce([f"{key} has no interval. {reason or 'One segment cannot be resampled.'}"])
            return None
        return self._all[system, key]

    @cached_property
    def _all(self) -> dict[tuple[str, str], tuple[float, float]]:
        metrics = {key: m for key, m in self.metrics.items() if not m.not_additive}
        systems = [(own, Coverage(self.corpus)) for own in self.statistics.values()]
        samples = samples_of(metrics, systems, "document")
        units = samples[0].units
        with progress_bar("Resampling", SAMPLES * units) as advance:
            drawn = resampling.bootstrap(samples, SAMPLES, SEED, advance)
        return {
            (system, key): resampling.interval(scores, units)
            for key, own in zip(metrics, drawn, strict=True)
            for system, scores in zip(self.statistics, own, strict=True)
        }
