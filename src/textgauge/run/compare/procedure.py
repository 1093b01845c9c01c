"""Runs a comparison, and turns its tests into verdicts and a ranking."""

from collections.abc import Sequence
from dataclasses import replace

from textgauge.run.compare.cautions import about_slices, about_whole
from textgauge.run.compare.comparison import Comparison
from textgauge.run.compare.records import Findings, Pair, Settings, Standing
from textgauge.run.compare.slices import slices_of
from textgauge.run.compare.trial import Trial
from textgauge.run.notices import announce
from textgauge.run.sampling import Coverage
from textgauge.run.scored import Scored, merit, system_named
from textgauge.stats.multiple import adjusted, rank_clusters


def compare(scored: Scored, settings: Settings, by: Sequence[str]) -> Comparison:
    if settings.baseline is not None:
        system_named(settings.baseline, scored.scores)
    parts = {name: slices_of(scored, name) for name in by}
    whole = Trial(scored, settings, {s: Coverage(c) for s, c in scored.corpus_of.items()})
    slices = {
        name: {label: _findings(Trial(scored, settings, part)) for label, part in own.items()}
        for name, own in parts.items()
    }
    findings = replace(_findings(whole), slices=slices)
    warnings = [*about_whole(whole, findings.pairs), *about_slices(findings)]
    return Comparison(findings, [*scored.warnings, *announce(warnings)])


def _findings(trial: Trial) -> Findings:
    pairs_of = {key: _corrected(trial, key) for key in trial.scored.metrics}
    return Findings(
        trial.settings,
        trial.scored.metrics,
        list(trial.covered),
        {key: _standings(trial, key, pairs) for key, pairs in pairs_of.items()},
        pairs_of,
        trial.unit,
        trial.units,
    )


def _corrected(trial: Trial, key: str) -> list[Pair]:
    pairs = [trial.pairs[a, b, key] for a, b in trial.wanted]
    tested = {i: pair.p_value for i, pair in enumerate(pairs) if pair.p_value is not None}
    values = adjusted(list(tested.values()), trial.settings.correction)
    for i, value in zip(tested, values, strict=True):
        pair = pairs[i]
        first_leads = ((pair.difference or 0) > 0) == trial.scored.metrics[key].higher_is_better
        leader = pair.first if first_leads else pair.second
        winner = leader if value <= trial.settings.alpha else None
        pairs[i] = replace(pair, adjusted_p_value=value, winner=winner)
    return pairs


def _standings(trial: Trial, key: str, pairs: Sequence[Pair]) -> list[Standing]:
    scores = {s: trial.score(s, key, coverage) for s, coverage in trial.covered.items()}
    ranking = sorted(scores, key=lambda s: -merit(trial.scored.metrics[key], scores[s]))
    clusters = {}
    # Clusters would mislead if a pair is untested, or if its test contradicts the ranking, as
    # it can when the two cover different segments.
    if (
        trial.settings.baseline is None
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
            s, scores[s], trial.intervals.get((s, key)), clusters.get(s), len(trial.covered[s])
        )
        for s in ranking
    ]
