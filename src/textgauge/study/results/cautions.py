"""What makes ratings mislead."""

import re
from collections.abc import Iterator, Sequence
from typing import Final

import numpy as np

from textgauge.errors import counted, listed
from textgauge.stats.correlation import Array
from textgauge.study.judgements import COMPARATIVE, DERIVED, Question, Ratings
from textgauge.study.quality import RULE, RaterQuality
from textgauge.study.results.agreement import NAMES
from textgauge.study.results.records import Outcome
from textgauge.study.values import Observations

#: A value is wild if it lies this many times further from the median than the middle 90% span.
_WILD: Final = 25
#: With fewer raters than this, intervals were too narrow in simulations.
_FEW_RATERS: Final = 4
#: Words in the name of a rating that is likely to be better when lower.
_FALLING: Final = re.compile(
    r"rank(s|ing)?|errors?|mistakes?|penalty|h?ter|edits|hallucinat\w+|toxic\w*", re.IGNORECASE
)


def about_scale(question: Question, seen: Observations) -> Iterator[str]:
    """At most one warning, that the values have no bound or break theirs."""
    if question.protocol in DERIVED:
        return
    values, name = np.sort(seen.value), question.name
    middle, trim = float(np.median(values)), max(1, len(values) // 20)
    advice = (
        "They sway means, intervals and agreement: read the medians, give --level ordinal, or "
        "rank by z-scores with --standardize."
    )

    def farthest(own: Array) -> str:
        return f"{counted(own.size, 'value')} as far out as {own[np.abs(own - middle).argmax()]:g}"

    if question.low is not None and question.high is not None:
        if (beyond := values[(values < question.low) | (values > question.high)]).size:
            scale = f"{question.low:g} to {question.high:g}"
            yield f"{name} has {farthest(beyond)}, outside its scale of {scale}. {advice}"
    elif len(values) >= 5:
        low, high = values[trim], values[-1 - trim]
        wild = values[np.abs(values - middle) > _WILD * (high - low or abs(middle) or np.inf)]
        if values[0] >= 0 and np.mean(values == 100) > np.mean(values > 100) > 0:
            yield (
                f"{name} seems to be unbounded: most values go up to 100, but it has "
                f"{farthest(values[values > 100])}. {advice}"
            )
        elif wild.size:
            yield (
                f"{name} seems to be unbounded: it has {farthest(wild)}, while most lie from "
                f"{low:g} to {high:g}. {advice}"
            )
        elif code := _missing_code(values):
            yield (
                f"In {name}, the means include {counted(int(np.sum(values == code)), 'rating')} "
                f"of {code:g}, far from the rest. If that is a slip or stands for no answer, "
                "leave a gap."
            )


def _missing_code(values: Array) -> float | None:
    """An outermost value such as -99 or 999, or the 44 that was typed for a 4."""
    points = np.unique(values)
    if len(points) < 4:
        return None
    lowest, highest = float(points[0]), float(points[-1])
    if lowest in (-1, -9, -99, -999, -9999) and points[1] >= 0 and highest >= 3:
        return lowest if (lowest, points[1]) != (-1, 0) or highest > 10 else None
    gap, span = highest - points[-2], points[-2] - lowest
    if highest in (9, 99, 999, 9999):
        return highest if gap >= span else None
    return highest if len(points) <= 12 and gap > 2 * span and points[-2] <= 10 else None


def about_direction(question: Question, seen: Observations) -> Iterator[str]:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", question.name)
    falling = question.protocol == "number" and any(map(_FALLING.fullmatch, words))
    if falling and question.higher_is_better and not question.labels and seen.value.max() > 0:
        yield (
            f"Higher was taken to be better in {question.name}. If it is worse, give --lower "
            f"{question.name}."
        )


def about_design(question: Question, seen: Observations) -> Iterator[str]:
    """Each warning has {} for the names of the questions that it holds for."""
    known = seen.rater >= 0
    if len(seen.systems) > 1 and question.protocol not in COMPARATIVE:
        rated = ~np.isnan(seen.table())
        if rated.sum() < 0.9 * rated.size:
            yield (
                "In {}, the systems were rated on different items, so they differ partly in how "
                "hard those were. The intervals allow for that only if items were dealt at random."
            )
        systems_of = np.unique(seen.rater[known] * len(seen.systems) + seen.system[known])
        if known.all() and len(systems_of) == len(seen.raters):
            yield (
                "In {}, no rater saw more than one system, so a gap between systems may be one "
                "between their raters, and z-scores erase it."
            )
    if question.protocol not in COMPARATIVE:
        cells = seen.output[known] * max(1, len(seen.raters)) + seen.rater[known]
        if again := len(cells) - len(np.unique(cells)):
            yield (
                f"In {{}}, {counted(again, 'rating')} came from a rater who had already rated that "
                "output. Means count them all, and agreement counts each rater's first."
            )
    if len(seen.raters) == 1 and known.all():
        yield "One rater gave all of {}, so the intervals speak of that rater alone."
    elif 1 < len(seen.raters) < _FEW_RATERS and known.all():
        yield (
            f"{len(seen.raters)} raters gave all of {{}}. So few show little of how raters differ, "
            "and the intervals may be too narrow to hold for other raters."
        )


def about_outcome(outcome: Outcome) -> Iterator[str]:
    """In the same form."""
    reasons: dict[tuple[str, str], list[str]] = {}
    for key, found in outcome.agreement.items():
        if found.reason:
            what = "is undefined" if np.isnan(found.value) else "has no interval"
            reasons.setdefault((what, found.reason), []).append(NAMES[key])
    for (what, reason), keys in reasons.items():
        which = f" ({listed(keys, 3)})" * (len(keys) < len(outcome.agreement))
        yield f"Agreement on {{}} {what}{which}: {reason}."
    if bare := [s.system for s in outcome.standings if not (s.interval or s.strength_interval)]:
        yield (
            f"In {{}}, there is no interval for {listed(bare)}: that takes two {outcome.unit}s or "
            "more, and ratings that vary."
        )


def about_raters(ratings: Ratings, raters: Sequence[RaterQuality]) -> Iterator[str]:
    if excluded := [q.rater for q in raters if q.excluded is not None]:
        yield (
            f"Excluded, and left out of the results: {listed(excluded, 10)}. --include-rater "
            "counts one again."
        )
    if failing := [q.rater for q in raters if q.fails and q.excluded is None]:
        yield (
            f"{counted(len(failing), 'rater')} {RULE}, and still counted: "
            f"{listed(failing)}. --exclude-failing leaves such raters out."
        )
    left = {s for q in ratings.questions for j in ratings.counted(q) for s in j.systems}
    if lost := [system for system in ratings.systems if system not in left]:
        yield f"Only excluded raters rated {listed(lost)}, so there is no result for that."
