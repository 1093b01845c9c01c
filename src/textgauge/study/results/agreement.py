"""How well the raters of one question agree."""

from collections import Counter
from collections.abc import Iterator
from typing import Final

import numpy as np

from textgauge.stats import agreement
from textgauge.study.judgements import COMPARATIVE, Ratings
from textgauge.study.values import numbered, pairs_of, values_of

#: With more distinct values than this, ratings are not categories and kappa means nothing.
_MOST_CATEGORIES: Final = 12

#: By key in the JSON.
NAMES: Final = {
    "alpha": "Krippendorff's alpha",
    "fleiss_kappa": "Fleiss' kappa",
    "cohen_kappa": "Cohen's kappa",
    "weighted_kappa": "quadratic kappa",
    "icc_1_1": "ICC(1,1)",
    "icc_1_k": "ICC(1,k)",
    "icc_2_1": "ICC(2,1)",
    "icc_2_k": "ICC(2,k)",
    "icc_3_1": "ICC(3,1)",
    "icc_3_k": "ICC(3,k)",
}


def coefficients(
    ratings: Ratings, question: str, level: agreement.Level
) -> dict[str, agreement.Agreement]:
    """Alpha, and those of the others that suit these ratings."""
    protocol = ratings.questions[question].protocol
    first: dict[tuple[object, object], float] = {}
    for k, (unit, rater, value) in enumerate(_answers(ratings, question)):
        first.setdefault((unit, k if rater is None else rater), value)  # not against oneself
    units, raters = [unit for unit, _ in first], [rater for _, rater in first]
    values = np.array(list(first.values()))
    if level == "ratio" and len(values) and values.max() <= 0:
        values = -values  # penalties
    given = agreement.Ratings.of(numbered(units), numbered(raters), values)
    found = {"alpha": agreement.krippendorff_alpha(given, level)}
    if given.pairable.flaw():
        return found
    sizes = Counter(units)
    who = {rater for unit, rater in first if sizes[unit] > 1}
    known = all(isinstance(rater, str) for rater in who)
    categories = len(np.unique(given.pairable.values))
    ordered = protocol not in (*COMPARATIVE, "pyramid") and level != "nominal"
    if level == "nominal" or (categories <= _MOST_CATEGORIES and protocol not in ("direct", "esa")):
        found["fleiss_kappa"] = agreement.fleiss_kappa(given)
        if known and len(who) == 2:
            found["cohen_kappa"] = agreement.cohen_kappa(given)
            if ordered and categories > 2:
                found["weighted_kappa"] = agreement.cohen_kappa(given, "quadratic")
    for form in agreement.ICC_FORMS if ordered else ():
        if known or form[0] == "1":
            found[f"icc_{form.replace(',', '_')}"] = agreement.icc(given, form)
    return found


def _answers(ratings: Ratings, question: str) -> Iterator[tuple[object, str | None, float]]:
    """What raters can agree on is an output, the order of two outputs, or a unit's presence."""
    protocol = ratings.questions[question].protocol
    for j in ratings.counted(question):
        if protocol in COMPARATIVE:
            yield from (((j.item, a, b), j.rater, win) for a, b, win in pairs_of(ratings, j))
        elif protocol == "pyramid":
            for k, present in enumerate(j.present):
                if present is not None:
                    yield (j.item, j.systems, k), j.rater, float(present)
        else:
            yield (j.item, j.systems), j.rater, values_of(ratings, j)[0]
