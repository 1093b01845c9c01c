"""Runs a comparison: resamples, tests, corrects and ranks."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from textgauge.engine.measuring import measure
from textgauge.engine.progress import progress_bar
from textgauge.errors import counted, listed
from textgauge.metrics.base import Array
from textgauge.run.compare.comparison import Comparison
from textgauge.run.compare.records import Findings, Pair, Settings, Standing
from textgauge.run.compare.slices import slices_of
from textgauge.run.notices import announce
from textgauge.run.sampling import Coverage, Unit, samples_of
from textgauge.run.scored import Scored, merit, system_named
from textgauge.stats import power, resampling
from textgauge.stats.multiple import adjusted, rank_clusters

# Below this the bootstrap is rough, whatever the correction.
_FEW_UNITS = 20

#: Systems, each with its share of the same segments in the same order.
_Aligned = dict[str, Coverage]


def compare(scored: Scored, settings: Settings, by: Sequence[str]) -> Comparison:
    if settings.baseline is not None:
        system_named(settings.baseline, scored.scores)
    parts = {name: slices_of(scored, name) for name in by}
    whole = _Procedure(scored, settings, {s: Coverage(c) for s, c in scored.corpus_of.items()})
    findings = whole.run()
    warnings = list(whole.warnings(findings.pairs))
    slices = {
        name: {label: _Procedure(scored, settings, part).run() for label, part in own.items()}
        for name, own in parts.items()
    }
    for name, own in slices.items():
        if small := [label for label, part in own.items() if min(part.units) < _FEW_UNITS]:
            warnings.append(
                f"Sliced by {name}, there are under {_FEW_UNITS} {findings.unit}s in "
                f"{listed(small)}, so intervals there are rough and tests weak."
            )
        if apart := [label for label, part in own.items() if part.unit != findings.unit]:
            warnings.append(
                f"Sliced by {name}, there is only one document in {listed(apart)}, so segments "
                "were resampled there, and the tests speak of that document alone."
            )
    return Comparison(replace(findings, slices=slices), [*scored.warnings, *announce(warnings)])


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


class _Procedure:
    """One comparison, of the whole run or of a slice."""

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

    def run(self) -> Findings:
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

        pairs_of = {key: self._corrected(key) for key in self.scored.metrics}
        return Findings(
            self.settings,
            self.scored.metrics,
            list(self.covered),
            {key: self._standings(key, pairs) for key, pairs in pairs_of.items()},
            pairs_of,
            self.unit,
            self.units,
        )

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
                    self._score(a, key, aligned[a]) - self._score(b, key, aligned[b])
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

    def _score(self, system: str, key: str, coverage: Coverage) -> float:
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

    def _corrected(self, key: str) -> list[Pair]:
        pairs = [self.pairs[a, b, key] for a, b in self.wanted]
        tested = {i: pair.p_value for i, pair in enumerate(pairs) if pair.p_value is not None}
        values = adjusted(list(tested.values()), self.settings.correction)
        for i, value in zip(tested, values, strict=True):
            pair = pairs[i]
            first_leads = ((pair.difference or 0) > 0) == self.scored.metrics[key].higher_is_better
            leader = pair.first if first_leads else pair.second
            winner = leader if value <= self.settings.alpha else None
            pairs[i] = replace(pair, adjusted_p_value=value, winner=winner)
        return pairs

    def _standings(self, key: str, pairs: Sequence[Pair]) -> list[Standing]:
        scores = {s: self._score(s, key, coverage) for s, coverage in self.covered.items()}
        ranking = sorted(scores, key=lambda s: -merit(self.scored.metrics[key], scores[s]))
        clusters = {}
        # Clusters would mislead if a pair is untested, or if its test contradicts the ranking, as
        # it can when the two cover different segments.
        if (
            self.settings.baseline is None
            and pairs
            and all(
                not p.undefined and p.winner in (None, min(p.first, p.second, key=ranking.index))
                for p in pairs
            )
        ):
            apart = {frozenset((pair.first, pair.second)) for pair in pairs if pair.significant}
            groups = rank_clusters(ranking, lambda a, b: frozenset((a, b)) in apart)
            clusters = {s: number for number, group in enumerate(groups, start=1) for s in group}
        return [
            Standing(
                s, scores[s], self.intervals.get((s, key)), clusters.get(s), len(self.covered[s])
            )
            for s in ranking
        ]

    def warnings(self, pairs_of: Mapping[str, Sequence[Pair]]) -> Iterator[str]:
        if len(self.covered) < 2:
            yield "There is only one system, so there are intervals but no tests."
        for key, reason in self.declined.items():
            if reason:
                yield f"{key} has no intervals and no tests. {reason}"
        if self.constant:
            yield (
                f"Every resample gives the same score ({listed(self.constant, 3)}), so its spread "
                "is undefined: the interval has no width, and does not show certainty."
            )
        if self.additive:
            yield from self._about_pairs([pairs_of[key] for key in self.additive])
            yield from self._about_size(pairs_of[next(iter(self.additive))])

    def _about_pairs(self, columns: Sequence[Sequence[Pair]]) -> Iterator[str]:
        def names(pairs: Sequence[Pair]) -> str:
            return listed([f"{pair.first} and {pair.second}" for pair in pairs], 3)

        rows = list(zip(*columns, strict=True))
        if same := [row[0] for row in rows if all(pair.identical for pair in row)]:
            yield (
                f"The systems {names(same)} are identical in every segment, as far as these "
                "metrics see, so the p-value is 1. Check that one file was not given twice."
            )
        if undefined := [pair for pair in columns[0] if pair.undefined]:
            yield f"The test is undefined for {names(undefined)}: they share under two segments."
        sizes = {system: len(coverage) for system, coverage in self.covered.items()}
        if any(0 < p.segments < max(sizes[p.first], sizes[p.second]) for p in columns[0]):
            yield (
                "The systems cover different segments. Each pair was tested on the segments that "
                "both have, so its difference need not equal that of the two overall scores."
            )

    def _about_size(self, pairs: Sequence[Pair]) -> Iterator[str]:
        settings, units = self.settings, min(self.units)
        has_documents = any(coverage.corpus.documents for coverage in self.covered.values())
        if has_documents and (settings.unit, self.unit) == ("document", "segment"):
            yield "All segments are from one document, so segments were resampled instead."
        remedy = " Use unit=segment if segments are independent." * (self.unit == "document")
        if units < 2:
            yield "One segment cannot be resampled, so its intervals are undefined."
        elif units < _FEW_UNITS:
            yield f"With only {counted(units, self.unit)}, the intervals are rough.{remedy}"

        tests = sum(pair.p_value is not None for pair in pairs)
        family = tests if settings.correction == "holm" else 1
        least = resampling.least_p_value(max(self.units), settings.samples)
        by_rounds = least == 1 / (settings.samples + 1)
        advice = " Raise samples." if by_rounds else remedy or " It takes more segments."
        if tests and least * family > settings.alpha:
            yield (
                f"No difference can be significant: the least possible p-value is {least:.2g}"
                + f", before it is corrected for {tests} pairs" * (family > 1)
                + f".{advice}"
            )
