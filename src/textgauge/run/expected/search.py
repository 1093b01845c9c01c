"""Tries a run's metrics in their common variants, and ranks those that give a number."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Final

from textgauge.engine.progress import progress_bar
from textgauge.errors import InputError, listed
from textgauge.run.expected.readings import Reader, counting_key
from textgauge.run.expected.result import Candidate, SettingsSearch
from textgauge.run.expected.target import Target
from textgauge.run.expected.variants import Variant, variants_of
from textgauge.run.notices import announce
from textgauge.run.scored import Scored, system_named
from textgauge.threads import thread_count

_NEAREST: Final = 5
_TENFOLD: Final = "scale x10"


def search(
    scored: Scored, target: Target, system: str | None, threads: int | None
) -> SettingsSearch:
    if system is None and len(scored.scores) > 1:
        raise InputError(
            f"A published number belongs to one system, and there are {len(scored.scores)}: "
            f"{listed(list(scored.scores), 30)}. Name it with --system, or system= in Python."
        )
    name = next(iter(scored.scores)) if system is None else system_named(system, scored.scores)
    notes: list[str] = []
    scores = list(_scores(scored, name, thread_count(threads), notes))
    candidates = [
        replace(found, factor=factor, changes=found.changes + (_TENFOLD,) * (k == 2))
        for found, percent in scores
        if math.isfinite(found.score)
        for k, factor in enumerate((1.0, 0.01, 0.1) if percent else (1.0, 100.0, 10.0))
    ]
    candidates.sort(key=lambda found: len(found.changes))

    matches = list(_essential(found for found in candidates if target.matches(found.value)))
    chances = {
        most: target.chance(found.value for found in candidates if len(found.changes) <= most)
        for most in {len(found.changes) for found in matches}
    }
    matches = [replace(found, chance=chances[len(found.changes)]) for found in matches]
    nearest: list[Candidate] = []
    if not matches:
        plainest = {round(found.value, 10): found for found in reversed(candidates)}
        nearest = sorted(plainest.values(), key=lambda found: abs(found.value - target.value))
    warnings = [*scored.warnings, *announce(notes)]
    return SettingsSearch(target, name, matches, nearest[:_NEAREST], len(scores), warnings)


def _scores(
    scored: Scored, system: str, threads: int, notes: list[str]
) -> Iterator[tuple[Candidate, bool]]:
    """Each variant's result, and whether its metric is a percentage."""
    whole = scored.corpus_of[system]
    corpus = replace(whole, systems={system: whole.systems[system]}, ratings={}, outside_scores={})
    skipped: dict[str, str] = {}
    variants: dict[str, Variant] = {}
    for key, metric in scored.metrics.items():
        own = variants_of(metric, corpus, skipped)
        for variant in own:
            known = variants.setdefault(variant.spec, variant)
            variants[variant.spec] = min(known, variant, key=lambda each: len(each.changes))
        if not own:
            notes.append(f"{key} has no common variants to search, so only its scales were tried.")
            score, signature = scored.scores[system][key], metric.signature
            yield Candidate(signature, signature, (), (), score.score, 1), metric.percent
    groups: dict[object, list[Variant]] = {}
    for variant in variants.values():
        groups.setdefault(counting_key(variant.metric), []).append(variant)
    if not groups:
        return

    reader = Reader(corpus, threads)
    with progress_bar("Trying variants", len(variants)) as advance:
        for group in groups.values():
            try:
                for variant in group:
                    metric, signature = variant.metric, variant.metric.signature
                    for steps, value in reader.readings(metric):
                        changes = (*variant.changes, *steps)
                        found = Candidate(variant.spec, signature, steps, changes, value, 1)
                        yield found, metric.percent
            except InputError as error:
                skipped.setdefault(str(error), group[0].spec)
            advance(len(group))
    notes += (f"{spec} and its like were skipped: {reason}" for reason, spec in skipped.items())


def _essential(matches: Iterable[Candidate]) -> Iterator[Candidate]:
    """Leaves out a match that only adds, to a plainer one, changes that move nothing."""
    kept: list[Candidate] = []
    seen = set()
    for found in matches:
        identity = found.signature, found.procedure, round(found.value, 10)
        changes = set(found.changes)
        if identity not in seen and not any(
            changes > set(plainer.changes) and math.isclose(found.value, plainer.value)
            for plainer in kept
        ):
            kept.append(found)
            yield found
        seen.add(identity)
