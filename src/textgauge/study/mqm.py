"""MQM: the penalty for a list of errors."""

import math
from collections.abc import Iterable, Mapping
from typing import Final

from textgauge.errors import InputError, listed, quoted
from textgauge.study.judgements import Span

#: Those of Freitag et al. (2021), who have no critical errors. One costs as much as no translation.
WEIGHTS: Final = {
    "critical": 25.0,
    "major": 5.0,
    "minor": 1.0,
    "neutral": 0.0,
    "major/non-translation": 25.0,
    "minor/non-translation": 25.0,
    "minor/fluency/punctuation": 0.1,
}


def weight_key(text: str) -> str:
    """A severity and its category as the weights spell them.

    >>> weight_key("Major / Non-translation!")
    'major/non-translation'
    """
    return "/".join(part.strip(" !") for part in text.casefold().split("/")).rstrip("/")


def penalty(spans: Iterable[Span], weights: Mapping[str, float]) -> float:
    """Each error costs the weight of the longest key that its severity and category start with.

    >>> penalty([Span(severity="major"), Span(severity="minor", category="Style/Awkward")], {})
    6.0
    """
    table = WEIGHTS | dict(weights)
    return math.fsum(_weight(span, table) for span in spans)


def _weight(span: Span, table: Mapping[str, float]) -> float:
    key = weight_key(f"{span.severity}/{span.category}")
    while key and key not in table:
        key = key.rpartition("/")[0]
    if not key:
        raise InputError(
            f"The severity {quoted(span.severity)} has no weight; those with one are "
            f"{listed([key for key in table if '/' not in key], 10)}. Give it one with --weight "
            "SEVERITY=NUMBER."
        )
    return table[key]
