"""How far each rater can be trusted: checks, repeats, speed and agreement with the others."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Final

import numpy as np

from textgauge.study.judgements import COMPARATIVE, Judgement, Ratings
from textgauge.study.values import observations, values_of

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

#: A rater's values of one output, by question, item and system.
_Given = Mapping[tuple[str, str, str], float]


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
    by_rater: dict[str, list[Judgement]] = defaultdict(list)
    for judgement in ratings.judgements:
        if judgement.rater is not None:
            by_rater[judgement.rater].append(judgement)
    if not by_rater:
        return []
    scales, agreements = _scales_and_agreements(ratings)
    reasons = {exclusion.rater: exclusion.reason for exclusion in ratings.exclusions}
    found = [
        replace(_measured(ratings, rater, own, scales, agreements), excluded=reasons.get(rater))
        for rater, own in by_rater.items()
    ]
    times = [q.median_seconds for q in found if q.median_seconds is not None]
    usual = statistics.median(times) if len(times) > 2 else 0.0
    return [replace(q, flags=tuple(_flags(q, usual))) for q in found]


def with_verdicts(ratings: Ratings) -> Ratings:
    """Each answer to a check gets its page's verdict, which outlasts a choice of questions."""
    checks: dict[str | None, list[Judgement]] = defaultdict(list)
    for j in ratings.judgements:
        if j.kind in ("attention", "degraded"):
            checks[j.rater].append(j)
    if not checks:
        return ratings
    scales = _scales_and_agreements(ratings)[0]
    verdicts: dict[int, bool | None] = {}
    whole: dict[str | None, dict[tuple[str, str, str], float]] = defaultdict(dict)
    for j in ratings.judgements:
        if j.kind == "ordinary" and j.rater is not None:
            for system, value in zip(j.systems, values_of(ratings, j), strict=True):
                whole[j.rater].setdefault((j.question, j.item, system), value)
    for rater, own in checks.items():
        for page in _pages(own):
            verdicts |= dict.fromkeys(map(id, page), _passed(ratings, page, whole[rater], scales))
    found = (
        replace(j, passed=verdicts[id(j)]) if id(j) in verdicts else j for j in ratings.judgements
    )
    return replace(ratings, judgements=tuple(found))


def _scales_and_agreements(
    ratings: Ratings,
) -> tuple[dict[str, tuple[float, float]], dict[str, list[float]]]:
    """Each question's lowest and highest value, and each rater's correlations with the others."""
    scales: dict[str, tuple[float, float]] = {}
    agreements: dict[str, list[float]] = defaultdict(list)
    excluded = {exclusion.rater for exclusion in ratings.exclusions}
    for name, question in ratings.questions.items():
        seen = observations(replace(ratings, exclusions=()), name)
        if question.protocol in (*COMPARATIVE, "pyramid"):
            scales[name] = 0, 1
        elif question.protocol != "mqm" and question.low is not None and question.high is not None:
            scales[name] = question.low, question.high
        elif len(seen.value):  # so that a few wild values do not stretch it
            low, high = np.quantile(seen.value, [0.01, 0.99], method="nearest").tolist()
            scales[name] = (low, high) if high > low else (seen.value.min(), seen.value.max())
        if not seen.raters:
            continue
        output = seen.output
        own = np.unique(output * (len(seen.raters) + 1) + seen.rater + 1, return_inverse=True)[1]
        counts = np.array([rater not in excluded for rater in seen.raters] + [True])[seen.rater]
        others, total = (
            np.bincount(output, x)[output] - np.bincount(own, x)[own]
            for x in (counts * 1.0, counts * seen.value)
        )
        for k, rater in enumerate(seen.raters):
            shared = np.flatnonzero((seen.rater == k) & (others > 0))
            mine, theirs = seen.value[shared], (total[shared] / others[shared]).round(9)
            if len(shared) >= _ENOUGH and np.ptp(mine) and np.ptp(theirs):
                agreements[rater].append(float(np.corrcoef(mine, theirs)[0, 1]))
    return scales, agreements


def _measured(
    ratings: Ratings,
    rater: str,
    judgements: Sequence[Judgement],
    scales: Mapping[str, tuple[float, float]],
    agreements: Mapping[str, list[float]],
) -> RaterQuality:
    pages = _pages(judgements)
    first: dict[tuple[str, str, frozenset[str]], dict[str, float]] = {}
    answers: dict[str, set[object]] = defaultdict(set)
    gaps: dict[tuple[object, ...], list[float]] = defaultdict(list)
    for j in sorted(judgements, key=lambda j: j.kind != "ordinary"):
        key = j.question, j.item, frozenset(j.systems)
        if j.kind not in ("ordinary", "repeat"):
            continue
        values = dict(zip(j.systems, values_of(ratings, j), strict=True))
        if key in first and j.question in scales:
            low, high = scales[j.question]
            own = (abs(v - first[key][system]) / (high - low or 1) for system, v in values.items())
            gaps[key[1:]] += [min(gap, 1) for gap in own if not math.isnan(gap)]
        elif j.kind == "ordinary":
            first[key] = values
            answers[j.question].add((j.value, j.ranks, j.spans, j.present))
    whole = {(q, item, s): v for (q, item, _), own in first.items() for s, v in own.items()}

    def verdicts(kind: str) -> list[bool]:
        own = (_passed(ratings, page, whole, scales) for page in pages if page[0].kind == kind)
        return [verdict for verdict in own if verdict is not None]

    attention, degraded = verdicts("attention"), verdicts("degraded")
    repeats = [statistics.fmean(own) for own in gaps.values() if own]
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
        agreement=statistics.fmean(agreements[rater]) if agreements.get(rater) else None,
        constant=bool(answers) and all(len(own) == 1 for own in answers.values()),
    )


def _pages(judgements: Sequence[Judgement]) -> list[list[Judgement]]:
    """Answers to different questions about the same thing were given together."""
    pages: dict[tuple[object, ...], list[Judgement]] = defaultdict(list)
    visits: dict[tuple[object, ...], int] = defaultdict(int)
    for j in judgements:
        shown = j.item, j.systems, j.kind
        visits[*shown, j.question] += 1
        pages[*shown, visits[*shown, j.question]].append(j)
    return list(pages.values())


def _passed(
    ratings: Ratings,
    page: Sequence[Judgement],
    whole: _Given,
    scales: Mapping[str, tuple[float, float]],
) -> bool | None:
    """Damage need not show in every question, so a page's drops are summed."""
    if stated := [j.passed for j in page if j.passed is not None]:
        return all(stated)
    drops = []
    for j in page:
        if j.kind == "degraded" and len(j.systems) == 1 and j.question in scales:
            question, (low, high) = ratings.questions[j.question], scales[j.question]
            before = whole.get((j.question, j.item, j.systems[0]), math.nan)
            drop = (before - values_of(ratings, j)[0]) / (high - low or 1)
            worst = question.low if question.higher_is_better else question.high
            if not math.isnan(drop) and not (drop == 0 and before == worst):
                drops.append(drop if question.higher_is_better else -drop)
    return sum(drops) > 1e-12 if drops else None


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
