"""`plan_study`. The work is imported on first use, so that `import textgauge` stays quick."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Final

from textgauge.errors import InputError, quoted
from textgauge.io.files import AnyPath

if TYPE_CHECKING:
    from textgauge.study.plan.result import Plan

WORKLOAD: Final = 200


def plan_study(
    pilot: AnyPath | None = None,
    *,
    rating: str | None = None,
    difference: float | None = None,
    effect_size: float | None = None,
    win_rate: float | None = None,
    pair: Sequence[str] = (),
    reliability: float | None = None,
    ties: float | None = None,
    systems: int = 2,
    raters_per_item: int | None = None,
    raters: int | None = None,
    workload: int = WORKLOAD,
    power: float = 0.8,
    alpha: float = 0.05,
) -> "Plan":
    """The items and raters needed to find a `difference`, an `effect_size` or a `win_rate`.

    `pilot` is a study or a file of ratings. The rest are the flags of `textgauge study plan`.

    >>> plan_study(effect_size=0.5, raters_per_item=1).designs[0].least_items
    34
    """
    from textgauge.study.loading import load_ratings
    from textgauge.study.plan.procedure import Wishes, plan

    wishes = Wishes(
        difference=difference,
        effect_size=effect_size,
        win_rate=win_rate,
        pair=pair,
        reliability=reliability,
        ties=ties,
        systems=systems,
        raters_per_item=raters_per_item,
        raters=raters,
        workload=workload,
        power=power,
        alpha=alpha,
    )
    if not isinstance(pilot, str | os.PathLike | None):
        raise InputError(f"pilot is {quoted(pilot)}. Give the path of a study or of ratings.")
    ratings = None if pilot is None else load_ratings([pilot], [rating] if rating else [])
    return plan(ratings, wishes)
