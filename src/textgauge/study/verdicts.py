"""Whether a rater passed each attention check and each degraded control."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Final

import numpy as np

from textgauge.study.judgements import COMPARATIVE, Judgement, Ratings
from textgauge.study.values import Observations, observations, values_of

_CHECKS: Final = ("attention", "degraded")

#: Answers to different questions about the same thing, which were given together.
Page = Sequence[Judgement]
#: Each question's lowest and highest value.
Scales = Mapping[str, tuple[float, float]]


def with_verdicts(ratings: Ratings) -> Ratings:
    """Each answer to a check gets its page's verdict, which outlasts a choice of questions."""
    if not any(j.kind in _CHECKS for j in ratings.judgements):
        return ratings
    scales = scales_of(ratings, all_observations(ratings))
    passed = {
        id(j): verdict
        for own in by_rater(ratings).values()
        for page, verdict in verdicts(ratings, pages_of(own), scales)
        for j in page
    }
    found = (replace(j, passed=passed[id(j)]) if id(j) in passed else j for j in ratings.judgements)
    return replace(ratings, judgements=tuple(found))


def verdicts(
    ratings: Ratings, pages: Sequence[Page], scales: Scales
) -> Iterator[tuple[Page, bool | None]]:
    """The checks among one rater's pages, and whether each was passed; None if nothing tells."""
    checks = [page for page in pages if page[0].kind in _CHECKS]
    whole: dict[tuple[str, str, str], float] = {}
    for j in (j for page in pages for j in page) if checks else ():
        if j.kind == "ordinary" and j.rater is not None:
            for system, value in zip(j.systems, values_of(ratings, j), strict=True):
                whole.setdefault((j.question, j.item, system), value)
    return ((page, _passed(ratings, page, whole, scales)) for page in checks)


def _passed(
    ratings: Ratings, page: Page, whole: Mapping[tuple[str, str, str], float], scales: Scales
) -> bool | None:
    """`whole` has the rater's values of the undamaged outputs, by question, item and system.

    Damage need not show in every question, so a page's drops are summed.
    """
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


def by_rater(ratings: Ratings) -> dict[str | None, list[Judgement]]:
    found = defaultdict(list)
    for judgement in ratings.judgements:
        found[judgement.rater].append(judgement)
    return found


def pages_of(judgements: Sequence[Judgement]) -> list[Page]:
    """Of one rater. A second answer to a question is from a second visit."""
    pages: dict[tuple[object, ...], list[Judgement]] = defaultdict(list)
    visits: dict[tuple[object, ...], int] = defaultdict(int)
    for j in judgements:
        shown = j.item, j.systems, j.kind
        visits[*shown, j.question] += 1
        pages[*shown, visits[*shown, j.question]].append(j)
    return list(pages.values())


def all_observations(ratings: Ratings) -> dict[str, Observations]:
    """By question. Those of excluded raters are among them."""
    everyone = replace(ratings, exclusions=())
    return {name: observations(everyone, name) for name in ratings.questions}


def scales_of(ratings: Ratings, answers: Mapping[str, Observations]) -> Scales:
    """As stated, or else as far as the answers reach."""
    scales: dict[str, tuple[float, float]] = {}
    for name, question in ratings.questions.items():
        if question.protocol in (*COMPARATIVE, "pyramid"):
            scales[name] = 0, 1
        elif question.protocol != "mqm" and question.low is not None and question.high is not None:
            scales[name] = question.low, question.high
        elif len(values := answers[name].value):  # so that a few wild values do not stretch it
            low, high = np.quantile(values, [0.01, 0.99], method="nearest").tolist()
            scales[name] = (low, high) if high > low else (values.min(), values.max())
    return scales
