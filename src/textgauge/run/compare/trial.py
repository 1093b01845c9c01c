"""Resamples the systems, for their intervals and for a test of each pair."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from textgauge.engine.measuring import measure
from textgauge.engine.progress import progress_bar
from textgauge.errors import counted
from textgauge.metrics.base import Array
from textgauge.run.compare.records import Pair, Settings
from textgauge.run.sampling import Coverage, Unit, samples_of
from textgauge.run.scored import Scored
from textgauge.stats import power, resampling

#: Systems, each with its share of the same segments in the same order.
_Aligned = dict[str, Coverage]


def _why_no_test(scored: Scored, key: str) -> str | None:
    if not all(math.isfinite(own[key].score) for own in scored.scores.values()):
        return "Some of its scores are undefined or infinite."
    reason = scored.metrics[key].not_additive
    return reason and f"It is not a sum over segments: {reason}."


def _rounds(
    samples: Sequence[resampling.Sample], pairs: Sequence[tuple[int, int]], settings: Settings
) -> tuple[list[Array], Array | None]:
    """The bootstrap's scores, and the randomisation test's p-values if it is to be run."""
    rounds, seed = settings.samples, settings.seed
    swaps = bool(pairs) and settings.test == "randomization"
    with progress_bar("Resampling", (1 + swaps) * rounds * samples[0].units) as advance:
        drawn = resampling.bootstrap(samples, rounds, seed, advance)
        if not swaps:
            return drawn, None
        return drawn, resampling.randomization(samples, pairs, rounds, seed, advance)


class Trial:
    """The intervals and uncorrected tests of the whole run or of a slice."""

    def __init__(self, scored: Scored, settings: Settings, covered: Mapping[str, Coverage]) -> None:
        self.scored, self.settings, self.covered = scored, settings, covered
        self.declined = {key: _why_no_test(scored, key) for key in scored.metrics}
        self.additive = {key: m for key, m in scored.metrics.items() if not self.declined[key]}
        self.pairs: dict[tuple[str, str, str], Pair] = {}
        self.intervals: dict[tuple[str, str], tuple[float, float]] = {}
        self.constant: list[str] = []
        self.units: list[int] = []
        self.unit: Unit = "segment"
        self.wanted: list[tuple[str, str]]
        if settings.baseline is None:
            self.wanted = list(combinations(covered, 2))
        else:
            others = [s for s in covered if s != settings.baseline and settings.baseline in covered]
            self.wanted = [(system, settings.baseline) for system in others]
        self._run()

    def _run(self) -> None:
        groups: dict[Coverage, _Aligned] = {}
        for system, coverage in self.covered.items():
            groups.setdefault(coverage, {})[system] = coverage
        for group in groups.values():
            inside = [pair for pair in self.wanted if set(pair) <= group.keys()]
            self._resample(group, inside, are_whole=True)
        across: dict[tuple[Coverage, Coverage], list[tuple[str, str]]] = {}
        for a, b in self.wanted:
            if self.covered[a] != self.covered[b]:
                across.setdefault((self.covered[a], self.covered[b]), []).append((a, b))
        for (ours, theirs), pairs in across.items():
            shared = ours.shared_with(theirs)
            aligned = {pair[side]: shared[side] for pair in pairs for side in (0, 1)}
            self._resample(aligned, pairs, are_whole=False)

    def _resample(
        self, aligned: _Aligned, pairs: Sequence[tuple[str, str]], *, are_whole: bool
    ) -> None:
        """Tests for the pairs; also each system's interval, if these are all its segments."""
        settings, names = self.settings, list(aligned)
        first = aligned[names[0]]
        segments, documents = len(first), first.documents() if settings.unit == "document" else None
        units = len(set(documents)) if documents else segments
        if are_whole:
            self.units.append(units)
            self.unit = "document" if documents else self.unit
        for key in self.scored.metrics:
            for a, b in pairs:
                gap = (
                    self.score(a, key, aligned[a]) - self.score(b, key, aligned[b])
                    if segments
                    else None
                )
                reason = self.declined[key]
                if units < 2:
                    reason = (
                        f"The two systems share {counted(segments, 'segment')}, too few to test."
                    )
                self.pairs[a, b, key] = Pair(a, b, key, segments, gap, undefined=reason)
        if units < 2 or not self.additive:
            return

        statistics = [{k: s.statistics for k, s in self.scored.scores[n].items()} for n in names]
        systems = list(zip(statistics, aligned.values(), strict=True))
        samples = samples_of(self.additive, systems, settings.unit)
        indices = [(names.index(a), names.index(b)) for a, b in pairs]
        drawn, swapped = _rounds(samples, indices, settings)

        for m, key in enumerate(self.additive):
            observed = samples[m].observed()
            for i, name in enumerate(names if are_whole else ()):
                self.intervals[name, key] = resampling.interval(drawn[m][i], units)
                if resampling.is_constant(drawn[m][i], observed[i]):
                    self.constant.append(f"{key} for {name}")
            for k, ((a, b), (i, j)) in enumerate(zip(pairs, indices, strict=True)):
                gaps = drawn[m][i] - drawn[m][j]
                identical = samples[m].are_identical(i, j)
                if identical:
                    gaps = np.zeros_like(gaps)  # exactly, however the matrix product rounded
                if swapped is None:
                    p_value = resampling.bootstrap_p_value(observed[i], observed[j], gaps, units)
                else:
                    p_value = float(swapped[m, k])
                self.pairs[a, b, key] = replace(
                    self.pairs[a, b, key],
                    interval=resampling.interval(gaps, units),
                    p_value=p_value,
                    detectable_difference=(
                        None
                        if resampling.is_constant(gaps, np.abs(observed).max())
                        else power.detectable_difference(gaps, units, settings.alpha)
                    ),
                    identical=identical,
                )

    def score(self, system: str, key: str, coverage: Coverage) -> float:
        score = self.scored.scores[system][key]
        if coverage.chosen is None:
            return score.score
        metric = score.metric
        if not metric.not_additive:
            return float(metric.from_totals(coverage.rows(score.statistics).sum(axis=0)))
        # Its rows may depend on the other segments, so it is measured anew on these alone.
        corpus = replace(coverage.corpus, systems={system: coverage.corpus.systems[system]})
        found = measure({key: metric}, corpus.select(coverage.chosen), 1, lambda amount: None)
        return found[key].summaries[0][0]
