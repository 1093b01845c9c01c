"""From ratings to `StudyResults`."""

from collections.abc import Iterator

import numpy as np

from textgauge.errors import InputError, counted, listed
from textgauge.run.notices import announce
from textgauge.study.judgements import COMPARATIVE, Question, Ratings
from textgauge.study.quality import rater_quality
from textgauge.study.results import cautions
from textgauge.study.results.agreement import coefficients
from textgauge.study.results.ranking import rank, units_of
from textgauge.study.results.records import Findings, Outcome, Settings
from textgauge.study.results.study_results import StudyResults
from textgauge.study.values import Observations, observations, require_ratings


def analyse(ratings: Ratings, settings: Settings) -> StudyResults:
    require_ratings(ratings)
    warnings = list(ratings.warnings)
    outcomes: dict[str, Outcome] = {}
    habits: dict[str, dict[str, tuple[float, float | None]]] = {}
    # Warnings that several questions may share: each has {} for the names of those that do.
    shared: dict[str, list[str]] = {}
    for name, question in ratings.questions.items():
        seen = observations(ratings, name)
        if not len(seen.value):
            shared.setdefault("Nothing counts towards {} yet.", []).append(name)
            continue
        if settings.standardize:
            warnings += _check_standardizing(question, seen)
        about_scale = list(cautions.about_scale(question, seen))
        warnings += [*about_scale, *cautions.about_direction(question, seen)]
        unit, units = units_of(ratings, seen, settings)
        basis, standings, pairs = rank(ratings, question, seen, units, settings, warnings)
        outcomes[name] = Outcome(
            question=question,
            basis=basis,
            unit=unit,
            raters=len(seen.raters),
            standings=standings,
            pairs=pairs,
            agreement=coefficients(ratings, name, settings.level),
            unbounded=bool(about_scale),
        )
        found = (*cautions.about_design(question, seen), *cautions.about_outcome(outcomes[name]))
        for text in found:
            shared.setdefault(text, []).append(name)
        for rater, habit in _habits(seen) if question.protocol not in COMPARATIVE else ():
            habits.setdefault(rater, {})[name] = habit
    warnings += [text.replace("{}", listed(names, 8), 1) for text, names in shared.items()]
    raters = rater_quality(ratings)
    warnings += cautions.about_raters(ratings, raters)
    return StudyResults(Findings(ratings, settings, outcomes, raters, habits), announce(warnings))


def _habits(seen: Observations) -> Iterator[tuple[str, tuple[float, float | None]]]:
    """Each rater's mean and standard deviation."""
    for k, rater in enumerate(seen.raters):
        own = seen.value[seen.rater == k]
        yield rater, (float(own.mean()), float(own.std(ddof=1)) if len(own) > 1 else None)


def _check_standardizing(question: Question, seen: Observations) -> list[str]:
    if question.protocol in COMPARATIVE:
        return [f"{question.name} is a comparison, which has no z-scores. It is ranked as usual."]
    if seen.rater.min() < 0:
        raise InputError(
            f"z-scores need to know who gave each rating of {question.name}. Name the field with "
            "--field rater=NAME, or give --same-raters if every list has its raters in one order."
        )
    flat = [r for k, r in enumerate(seen.raters) if not np.ptp(seen.value[seen.rater == k])]
    return [
        f"{counted(len(flat), 'rater')} gave one value throughout {question.name} "
        f"({listed(flat, 3)}), so their z-scores were taken to be 0."
    ] * bool(flat)
