"""Every protocol's answers as one number for each output, which is what analyses work on."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from textgauge.errors import InputError
from textgauge.stats.correlation import Array, Indices
from textgauge.study.judgements import COMPARATIVE, Judgement, Ratings
from textgauge.study.mqm import penalty


def values_of(ratings: Ratings, judgement: Judgement) -> tuple[float, ...]:
    """One for each of its systems, and NaN if it holds no answer.

    MQM gives the negated penalty, Pyramid the share of the units' weight that is present, and a
    comparison the share of the other outputs that were beaten, with half for a tie.
    """
    question = ratings.questions[judgement.question]
    if question.protocol in COMPARATIVE:
        ranks = judgement.ranks
        if len(ranks) < 2:
            return (math.nan,) * len(judgement.systems)
        return tuple(
            (sum((own < other) + (own == other) / 2 for other in ranks) - 0.5) / (len(ranks) - 1)
            for own in ranks
        )
    if question.protocol == "mqm":
        value = 0.0 - penalty(judgement.spans, question.weights)
    elif question.protocol == "pyramid":
        value = present_share(ratings, judgement.item, judgement.present)
    else:
        value = math.nan if judgement.value is None else judgement.value
    return (value,) * len(judgement.systems)


def present_share(ratings: Ratings, item: str, present: Sequence[float | None]) -> float:
    """The Pyramid score, among the units that were asked about."""
    known = ratings.items.get(item)
    weights = (known.unit_weights if known else ()) or (1.0,) * len(present)
    asked = [(w, p) for w, p in zip(weights, present, strict=False) if p is not None]
    total = math.fsum(w for w, _ in asked)
    return math.fsum(w * p for w, p in asked) / total if total else math.nan


def pairs_of(ratings: Ratings, judgement: Judgement) -> Iterator[tuple[str, str, float]]:
    """Each two systems whose order it states, by name, with 1, 0.5 or 0 for the first's win."""
    middle_is_unknown = ratings.questions[judgement.question].protocol == "best_worst"
    ranked = sorted(zip(judgement.systems, judgement.ranks, strict=False))
    for (first, own), (second, other) in combinations(ranked, 2):
        if first != second and not (own == other and middle_is_unknown):
            yield first, second, (own < other) + (own == other) / 2


def numbered(labels: Iterable[object]) -> Indices:
    """Equal labels get equal numbers, from 0 and in the order in which they first appear."""
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels], dtype=np.intp)


@dataclass(frozen=True, eq=False)
class Observations:
    """The counted judgements of one question: one entry for each output in each of them."""

    items: Sequence[str]
    systems: Sequence[str]
    raters: Sequence[str]
    #: Indices into those. The rater is -1 where it is not known.
    item: Indices
    system: Indices
    rater: Indices
    value: Array

    @property
    def output(self) -> Indices:
        """A number for each pair of item and system."""
        return np.unique(self.item * len(self.systems) + self.system, return_inverse=True)[1]

    def table(self, values: Array | None = None) -> Array:
        """systems x items: the mean of each output's values, and NaN where it has none."""
        shape = len(self.systems), len(self.items)
        cell = self.system * shape[1] + self.item
        counts = np.bincount(cell, minlength=math.prod(shape))
        sums = np.bincount(cell, self.value if values is None else values, len(counts))
        return np.where(counts > 0, sums / np.maximum(counts, 1), np.nan).reshape(shape)

    def z_scores(self) -> Array:
        """Each value, less its rater's mean, over that rater's sample standard deviation.

        It is 0 for a rater who gave one value throughout, and NaN for an unknown rater.
        """
        found = np.full(len(self.value), np.nan)
        order = np.argsort(self.rater, kind="stable")
        for own in np.split(order, np.flatnonzero(np.diff(self.rater[order])) + 1):
            if len(own) and self.rater[own[0]] >= 0:
                values = self.value[own]
                found[own] = (values - values.mean()) / values.std(ddof=1) if np.ptp(values) else 0
        return found


def observations(ratings: Ratings, question: str) -> Observations:
    rows = [
        (judgement.item, system, judgement.rater, value)
        for judgement in ratings.counted(question)
        for system, value in zip(judgement.systems, values_of(ratings, judgement), strict=True)
        if not math.isnan(value)
    ]
    items, systems, raters, values = zip(*rows, strict=True) if rows else ((), (), (), ())
    known = [rater for rater in dict.fromkeys(raters) if rater is not None]
    numbers = {rater: k for k, rater in enumerate(known)}
    return Observations(
        list(dict.fromkeys(items)),
        list(dict.fromkeys(systems)),
        known,
        numbered(items),
        numbered(systems),
        np.array([numbers.get(rater, -1) for rater in raters], dtype=np.intp),
        np.array(values, dtype=np.float64),
    )


def require_ratings(ratings: Ratings) -> None:
    """Refuse a study in which nothing counts."""
    answers = (values_of(ratings, j) for name in ratings.questions for j in ratings.counted(name))
    if any(not math.isnan(value) for own in answers for value in own):
        return
    if ratings.exclusions and ratings.systems:
        raise InputError(
            f"Every rater of {ratings.name} is excluded. Count some again with --include-rater."
        )
    raise InputError(f"{ratings.name} has no ratings yet. Come back once raters have begun.")
