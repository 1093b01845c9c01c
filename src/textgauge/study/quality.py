"""How far each rater can be trusted: checks, repeats, speed and agreement with the others."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Final

import numpy as np

from textgauge.stats.crossed import joint
from textgauge.study.judgements import Judgement, Ratings
from textgauge.study.values import Observations, values_of
from textgauge.study.verdicts import (
    Scales,
    all_observations,
    by_rater,
    pages_of,
    scales_of,
    verdicts,
)

#: A rater fails who gets more than these shares wrong. A careful one may well give a damaged copy
#: the same point on a coarse scale, so it takes a few of those to tell.
_OF_ATTENTION, _OF_DEGRADED, _LEAST_DEGRADED = 1 / 3, 1 / 2, 4
#: The reason on record for an exclusion by that rule, and the rule in words.
FAILED: Final = "failed checks"
RULE: Final = "failed over a third of the attention checks or half of the degraded controls"
#: A rater is fast below this share of the usual rater's time, or below a second a page.
_HURRIED: Final = 1 / 3
_LEAST_CONSISTENCY: Final = 0.7
#: Fewer pages than this say little about a rater's habits.
_ENOUGH: Final = 10


@dataclass(frozen=True, kw_only=True)
class RaterQuality:
    """One rater's record. A figure is None where nothing measures it."""

    rater: str
    #: Pages answered, checks and repeats among them.
    pages: int
    attention_checks: int
    failed_attention_checks: int
    #: A degraded control is failed unless it is rated worse than the whole output.
    degraded_controls: int
    failed_degraded_controls: int
    repeats: int
    #: 1 less the mean gap between two ratings of one output, as a share of the scale.
    consistency: float | None
    median_seconds: float | None
    #: Pearson's correlation with the mean of the other raters, averaged over the questions.
    agreement: float | None
    #: Whether every ordinary answer to each question was the same.
    constant: bool
    #: Any of: fails checks, inconsistent, fast, constant, disagrees.
    flags: tuple[str, ...] = ()
    #: The reason, which may be empty; None if the rater counts.
    excluded: str | None = None

    @property
    def checks(self) -> int:
        return self.attention_checks + self.degraded_controls

    @property
    def failed_checks(self) -> int:
        return self.failed_attention_checks + self.failed_degraded_controls

    @property
    def fails(self) -> bool:
        return self.failed_attention_checks > _OF_ATTENTION * self.attention_checks or (
            self.degraded_controls >= _LEAST_DEGRADED
            and self.failed_degraded_controls > _OF_DEGRADED * self.degraded_controls
        )


def rater_quality(ratings: Ratings) -> list[RaterQuality]:
    """Every known rater, excluded or not, in the order of their first judgements."""
    raters = {rater: own for rater, own in by_rater(ratings).items() if rater is not None}
    if not raters:
        return []
    answers = all_observations(ratings)
    scales, agreements = scales_of(ratings, answers), _agreements(ratings, answers)
    reasons = {exclusion.rater: exclusion.reason for exclusion in ratings.exclusions}
    found = [
        replace(
            _measured(ratings, rater, own, scales, agreements[rater]), excluded=reasons.get(rater)
        )
        for rater, own in raters.items()
    ]
    times = [q.median_seconds for q in found if q.median_seconds is not None]
    usual = statistics.median(times) if len(times) > 2 else 0.0
    return [replace(q, flags=tuple(_flags(q, usual))) for q in found]


def _agreements(ratings: Ratings, answers: Mapping[str, Observations]) -> dict[str, list[float]]:
    """For each rater, a correlation on each question with the mean of the others who count."""
    found: dict[str, list[float]] = defaultdict(list)
    excluded = {exclusion.rater for exclusion in ratings.exclusions}
    for seen in answers.values():
        if not seen.raters:
            continue
        output = seen.output
        own = joint(output, seen.rater + 1)
        # The last entry is for the rater -1, who is not known.
        counts = np.array([rater not in excluded for rater in seen.raters] + [True])[seen.rater]
        others, total = (
            np.bincount(output, x)[output] - np.bincount(own, x)[own]
            for x in (counts * 1.0, counts * seen.value)
        )
        for k, rater in enumerate(seen.raters):
            shared = np.flatnonzero((seen.rater == k) & (others > 0))
            mine, theirs = seen.value[shared], (total[shared] / others[shared]).round(9)
            if len(shared) >= _ENOUGH and np.ptp(mine) and np.ptp(theirs):
                found[rater].append(float(np.corrcoef(mine, theirs)[0, 1]))
    return found


def _measured(
    ratings: Ratings,
    rater: str,
    judgements: Sequence[Judgement],
    scales: Scales,
    agreements: Sequence[float],
) -> RaterQuality:
    pages = pages_of(judgements)
    checks = [(page[0].kind, passed) for page, passed in verdicts(ratings, pages, scales)]
    attention, degraded = (
        [passed for own, passed in checks if own == kind and passed is not None]
        for kind in ("attention", "degraded")
    )
    answers, repeats = _first_answers_and_repeats(ratings, judgements, scales)
    seconds = [page[0].seconds for page in pages if page[0].seconds is not None]
    return RaterQuality(
        rater=rater,
        pages=len(pages),
        attention_checks=len(attention),
        failed_attention_checks=attention.count(False),
        degraded_controls=len(degraded),
        failed_degraded_controls=degraded.count(False),
        repeats=len(repeats),
        consistency=1 - statistics.fmean(repeats) if repeats else None,
        median_seconds=statistics.median(seconds) if seconds else None,
        agreement=statistics.fmean(agreements) if agreements else None,
        constant=bool(answers) and all(len(own) == 1 for own in answers.values()),
    )


def _first_answers_and_repeats(
    ratings: Ratings, judgements: Sequence[Judgement], scales: Scales
) -> tuple[dict[str, set[object]], list[float]]:
    """Each question's distinct first answers, and each repeat's gap as a share of its scale."""
    first: dict[tuple[str, str, frozenset[str]], dict[str, float]] = {}
    answers: dict[str, set[object]] = defaultdict(set)
    gaps: dict[tuple[object, ...], list[float]] = defaultdict(list)
    for j in (j for kind in ("ordinary", "repeat") for j in judgements if j.kind == kind):
        key = j.question, j.item, frozenset(j.systems)
        values = dict(zip(j.systems, values_of(ratings, j), strict=True))
        if key in first and j.question in scales:
            low, high = scales[j.question]
            own = (abs(v - first[key][system]) / (high - low or 1) for system, v in values.items())
            gaps[key[1:]] += [min(gap, 1) for gap in own if not math.isnan(gap)]
        elif j.kind == "ordinary":
            first[key] = values
            answers[j.question].add((j.value, j.ranks, j.spans, j.present))
    return answers, [statistics.fmean(own) for own in gaps.values() if own]


def _flags(quality: RaterQuality, usual_seconds: float) -> Iterator[str]:
    if quality.fails:
        yield "fails checks"
    if quality.repeats > 2 and (quality.consistency or 0) < _LEAST_CONSISTENCY:
        yield "inconsistent"
    seconds = quality.median_seconds
    if quality.pages > 2 and seconds is not None and seconds < max(1, _HURRIED * usual_seconds):
        yield "fast"
    if quality.constant and quality.pages >= _ENOUGH:
        yield "constant"
    if quality.agreement is not None and quality.agreement < -0.1:
        yield "disagrees"
