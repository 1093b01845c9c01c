"""A weighted sum of segment scores, signed so that more is better: a reward, or a utility."""

import math
import numbers
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from textgauge.errors import InputError, quoted
from textgauge.metrics.base import Array, Metric
from textgauge.metrics.options import spell
from textgauge.metrics.registry import resolve

#: One metric; several, each with the weight 1; or a dict from each to its weight.
Mix = str | Metric | Iterable[str | Metric] | Mapping[str, float] | Mapping[Metric, float]


@dataclass(frozen=True)
class Term:
    """One metric of a mix, under the key that `score` would give it."""

    key: str
    metric: Metric
    weight: float

    @property
    def factor(self) -> float:
        """What its scores are multiplied by."""
        return self.weight if self.metric.higher_is_better else -self.weight

    def weighted(self, scores: Array) -> Array:
        """Its share of the sum. An undefined score counts as the worst of the scale."""
        undefined = ~np.isfinite(scores)
        if undefined.any():
            worst = self.metric.scale[0 if self.metric.higher_is_better else 1]
            if not math.isfinite(worst):
                raise InputError(
                    f"{self.key} gave a score that is undefined, and its scale has no worst score "
                    "to stand in for it. Use a metric that scores every text."
                )
            scores = np.where(undefined, worst, scores)
        return self.factor * scores


def terms_of(mix: Mix, lang: str | None = None) -> tuple[Term, ...]:
    """The metrics of a mix, each of which must score a text on its own.

    >>> formula(terms_of({"chrf": 1, "ter": 0.5}))
    'chrf - 0.5*ter'
    """
    if isinstance(mix, Mapping):
        metrics = resolve(list(mix), lang=lang)
        if len(metrics) != len(mix):
            raise InputError(
                f"The keys of the mix {quoted(mix)} do not each name one metric. Give every "
                "metric its own key and weight, as in {'bleu': 1, 'chrf': 0.5}."
            )
        weights = list(mix.values())
    else:
        metrics = resolve(mix, lang=lang)
        weights = [1.0] * len(metrics)
    return tuple(
        Term(key, _additive(key, metric), _weight(key, weight))
        for (key, metric), weight in zip(metrics.items(), weights, strict=True)
    )


def formula(terms: Iterable[Term]) -> str:
    """The sum as a person would write it."""
    parts = (
        f"{'+' if t.factor > 0 else '-'} {'' if t.weight == 1 else f'{spell(t.weight)}*'}{t.key}"
        for t in terms
    )
    text = " ".join(parts)
    return text[2:] if text.startswith("+") else f"-{text[2:]}"


def _additive(key: str, metric: Metric) -> Metric:
    if metric.not_additive:
        raise InputError(
            f"{key} scores a set of outputs, not one of them: {metric.not_additive}. Use a metric "
            "of single outputs; repetition is one that counts repeats."
        )
    return metric


def _weight(key: str, weight: object) -> float:
    number = float(weight) if isinstance(weight, numbers.Real) else math.nan
    if 0 < number < math.inf and not isinstance(weight, bool):
        return number
    raise InputError(
        f"The weight of {key} cannot be {quoted(weight)}. Give a number above 0: a metric that is "
        "better when lower is subtracted without being asked."
    )
