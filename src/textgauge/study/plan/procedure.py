"""From a wanted difference to the sizes of study that find it."""

import math
import numbers
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from textgauge.errors import InputError, counted, listed, quoted
from textgauge.run.notices import announce
from textgauge.run.sampling import whole_number
from textgauge.stats.planning import MOST_ITEMS, Comparison, Spread
from textgauge.study.judgements import COMPARATIVE, Question, Ratings
from textgauge.study.plan.pilot import study_pilot
from textgauge.study.plan.result import Design, Plan

_RATERS_PER_ITEM: Final = (1, 2, 3, 5)
#: A plan has the fewest raters that keep the items within this multiple of the least possible.
_ALLOWANCE: Final = 1.25
#: Assumed where there is no pilot.
_RELIABILITY: Final = 0.3


@dataclass(frozen=True, kw_only=True)
class Wishes:
    """The arguments of `plan_study`."""

    difference: float | None
    effect_size: float | None
    win_rate: float | None
    pair: Sequence[str]
    reliability: float | None
    ties: float | None
    systems: int
    raters_per_item: int | None
    raters: int | None
    workload: int
    power: float
    alpha: float

    def __post_init__(self) -> None:
        if sum(aim is not None for aim in (self.difference, self.effect_size, self.win_rate)) != 1:
            raise InputError(
                "Say what is to be found, in one way: --difference in points of a pilot's scale, "
                "--effect-size in standard deviations, or --win-rate for preferences."
            )
        for name, low, high in (
            ("difference", 1e-100, 1e100),
            ("effect_size", 0.001, 100),
            ("win_rate", 0.5005, 1),
            ("reliability", 0, 1),
            ("ties", 0, 0.99),
            ("power", 0.5, 0.9999),
            ("alpha", 1e-6, 0.5),
        ):
            value = getattr(self, name)
            unset = value is None and name not in ("power", "alpha")
            if not (unset or (isinstance(value, numbers.Real) and low <= float(value) <= high)):
                wanted = "above 0" if name == "difference" else f"from {low:g} to {high:g}"
                raise InputError(f"{name} cannot be {quoted(value)}. Give a number {wanted}.")
        whole_number("systems", self.systems, 2, 1000)
        whole_number("workload", self.workload, 1, 1_000_000)
        if self.raters is not None:
            whole_number("raters", self.raters, 1, 1_000_000)
        if self.raters_per_item is not None:
            whole_number("raters_per_item", self.raters_per_item, 1, self.raters or 1000)
        if self.pair and (
            isinstance(self.pair, str) or not len(self.pair) == len({*self.pair}) == 2
        ):
            raise InputError(f"pair cannot be {quoted(self.pair)}. Name two systems of the pilot.")


def plan(pilot: Ratings | None, wishes: Wishes) -> Plan:
    warnings = list(pilot.warnings) if pilot else []
    options = [wishes.raters_per_item] if wishes.raters_per_item else [*_RATERS_PER_ITEM]
    options = [k for k in options if k <= (wishes.raters or k)]
    answers = math.comb(wishes.systems, 2) if wishes.win_rate else wishes.systems
    rated = ""
    if pilot is None:
        spread = _assumed(wishes, max(options) > 1, warnings)
    else:
        question = _question(pilot, wishes)
        found = study_pilot(pilot, question.name, wishes.pair, warnings)
        spread, rated = found.spread, f" in {question.name}"
        answers = 1 if question.protocol in ("best_worst", "ranking") else answers
        if not found.replicated and max(options) > 1:
            options = options[:1]
            warnings.append(
                "The pilot has one rating an output, so it cannot show what more would add. They "
                "were taken to add nothing."
            )
    difference, aim = _aim(wishes, spread)
    # Holm's correction asks no more of any pair than Bonferroni's does.
    test = Comparison(
        difference, spread, wishes.alpha / math.comb(wishes.systems, 2), wishes.systems
    )
    designs = [design for k in options if (design := _design(test, k, answers, wishes))]
    if wishes.raters == 1:
        warnings.append("What a lone rater finds holds for that person, and may not for others.")
    warnings = announce(warnings)  # they may explain a refusal
    if not designs:
        raise InputError(_out_of_reach(test, options[-1], wishes))
    return Plan(
        designs=designs,
        difference=difference,
        variance=spread,
        aim=aim + rated,
        systems=int(wishes.systems),
        power=wishes.power,
        alpha=wishes.alpha,
        warnings=warnings,
    )


def _aim(wishes: Wishes, spread: Spread) -> tuple[float, str]:
    """What is to be found: as a difference in the unit of the spread, and in words."""
    if wishes.win_rate:
        difference = wishes.win_rate - 0.5
        if difference > 2 * spread.total + 1e-9:
            raise InputError(
                f"With {1 - 4 * spread.total:.0%} ties, which count half, no system wins more than "
                f"{0.5 + 2 * spread.total:.3g}. Give a lower --win-rate."
            )
        return difference, f"a win rate of {wishes.win_rate:g}"
    if size := wishes.effect_size:
        return size * math.sqrt(spread.total), f"an effect of size {size:g}"
    return wishes.difference or 0, f"a difference of {wishes.difference:g}"


def _question(pilot: Ratings, wishes: Wishes) -> Question:
    if wishes.reliability is not None or wishes.ties is not None:
        raise InputError("--reliability and --ties stand in for a pilot. Give them or the pilot.")
    if len(pilot.questions) != 1:
        raise InputError(
            f"{pilot.name} has {counted(len(pilot.questions), 'rating')}: "
            f"{listed(list(pilot.questions), 20)}. Choose one with --rating."
        )
    (question,) = pilot.questions.values()
    if (question.protocol in COMPARATIVE) != bool(wishes.win_rate) and not wishes.effect_size:
        kind, flag = ("a scale", "difference") if wishes.win_rate else ("a preference", "win-rate")
        raise InputError(f"{quoted(question.name)} is {kind}. Give --{flag} for it.")
    return question


def _assumed(wishes: Wishes, matters: bool, warnings: list[str]) -> Spread:
    if wishes.difference or wishes.pair:
        raise InputError(
            "--difference and --pair need pilot ratings. Without any, give --effect-size: the "
            "difference over the standard deviation of one rater's differences."
        )
    if wishes.ties is not None and not wishes.win_rate:
        raise InputError("--ties is for preferences. Give it with --win-rate.")
    if wishes.reliability is None and matters:
        warnings.append(
            f"With no pilot, two raters' differences on an item were taken to correlate at "
            f"{_RELIABILITY}, which --reliability changes. One rater an item needs no such guess."
        )
    share = _RELIABILITY if wishes.reliability is None else wishes.reliability
    total = (1 - (wishes.ties or 0)) / 4 if wishes.win_rate else 1
    return Spread(share * total, (1 - share) * total)


def _design(test: Comparison, per_item: int, answers: int, wishes: Wishes) -> Design | None:
    if (least := test.items_needed(wishes.power, per_item)) is None:
        return None
    raters = wishes.raters
    if raters is None:
        roomy = math.ceil(_ALLOWANCE * least)
        raters = test.raters_needed(wishes.power, roomy, per_item)
        busy = math.ceil(roomy * per_item * answers / wishes.workload)
        raters = max(raters, min(busy, least * per_item))
    if (items := test.items_needed(wishes.power, per_item, raters)) is None:
        return None
    return Design(
        raters_per_item=int(per_item),
        items=items,
        raters=int(raters),
        ratings=int(items * per_item * answers),
        power=test.power(items, per_item, raters),
        least_items=least,
    )


def _out_of_reach(test: Comparison, per_item: int, wishes: Wishes) -> str:
    if wishes.raters and test.items_needed(wishes.power, per_item):
        return (
            f"No number of items will do with {wishes.raters} raters: the pilot's raters lean to "
            "different systems. Leave --raters out to see how many it takes."
        )
    return f"That would take over {MOST_ITEMS:,} items. Plan for a larger difference."
