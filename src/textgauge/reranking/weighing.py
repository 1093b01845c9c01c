"""From candidates as they were given to a `Pool`: copies merged, and their weights added up."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Final, Literal

import numpy as np

from textgauge.corpus import Corpus, References, Texts
from textgauge.errors import InputError, counted, nearest, quoted
from textgauge.io.candidates import Candidate, Groups
from textgauge.metrics.base import Array
from textgauge.metrics.pairs import POOLED, distinct
from textgauge.reranking.pool import Pool
from textgauge.validation import as_list, as_numbers

#: A rule, or for each segment a number for each pseudo-reference.
Weights = Literal["uniform", "probability", "importance"] | Iterable[Iterable[float]]

RULES: Final = ("uniform", "probability", "importance")


def pool_of(
    segments: Corpus, candidates: Groups, judges: Groups, weights: Weights, include_self: bool
) -> Pool:
    """`judges` are the pseudo-references."""
    ours = [distinct([one.text for one in group])[0] for group in candidates]
    theirs, totals, others = [], [], []
    for group, own in zip(judges, _weights(judges, weights, segments), strict=True):
        texts, places = distinct([one.text for one in group])
        theirs.append(texts)
        totals.append(_summed(own, places))
        if not include_self:
            own[np.unique(places, return_index=True)[1]] = 0
            others.append(_summed(own, places))
    return Pool(
        segments=replace(segments, systems={POOLED: Texts(max(own, key=len) for own in ours)}),
        candidates=References.of(ours),
        pseudo_references=References.of(theirs),
        weights=tuple(totals),
        other_copies=None if include_self else tuple(others),
    )


def _summed(weights: Array, places: Sequence[int]) -> Array:
    return np.asarray(np.bincount(places, weights), dtype=np.float64)


def _weights(judges: Groups, weights: Weights, segments: Corpus) -> list[Array]:
    if not isinstance(weights, str):
        found = _given(judges, weights)
    elif weights not in RULES:
        raise InputError(
            f"weights cannot be {quoted(weights)}.{nearest(weights, RULES)} Give "
            f"{', '.join(RULES)}, or a list of numbers for each segment."
        )
    elif weights == "uniform":
        return [np.ones(len(group)) for group in judges]
    else:
        found = [_recorded(group, weights, segments, i) for i, group in enumerate(judges)]
    if bad := [i for i, w in enumerate(found) if not (w.min() >= 0 and 0 < w.sum() < np.inf)]:
        raise InputError(
            f"The weights are negative, not finite or all 0 in {segments.cite(bad)}. Give numbers "
            "from 0 up, at least one above 0; for log-probabilities, take their exponentials."
        )
    return found


def _given(judges: Groups, weights: object) -> list[Array]:
    lists = as_list(weights, "weights")
    if len(lists) != len(judges):
        raise InputError(
            f"weights has {counted(len(lists), 'entry', 'entries')} for "
            f"{counted(len(judges), 'segment')}. Give a list of numbers for each segment."
        )
    found = [np.array(as_numbers(own, f"weights[{i}]")) for i, own in enumerate(lists)]
    for i, (own, group) in enumerate(zip(found, judges, strict=True)):
        if len(own) != len(group):
            raise InputError(
                f"weights[{i}] has {counted(len(own), 'number')} for "
                f"{counted(len(group), 'text')}. Give one for each pseudo-reference, which by "
                "default is each candidate."
            )
    return found


def _recorded(group: Sequence[Candidate], rule: str, segments: Corpus, i: int) -> Array:
    values = [one.logprob if rule == "probability" else one.weight for one in group]
    if None in values:
        needed = (
            "its log-probability: a field 'logprob', as `textgauge generate` writes"
            if rule == "probability"
            else "the field 'weight' that `textgauge generate --decode stochastic_beam` writes"
        )
        raise InputError(
            f"To be weighed by {rule}, each text needs {needed}. One in {segments.cite([i])} has "
            "none, or not as a plain number such as -1.5. Add it, or use uniform weights."
        )
    found = np.array(values, dtype=np.float64)
    if rule == "importance":
        return found
    if not (np.isfinite(found.max()) and found.max() <= 1e-6):
        raise InputError(
            f"The highest log-probability in {segments.cite([i])} is {found.max():g}. Give finite "
            "numbers of at most 0: neither probabilities nor losses."
        )
    # A text that was drawn twice is no likelier for that, so only its first copy counts.
    firsts = np.unique(distinct([one.text for one in group])[1], return_index=True)[1]
    weights = np.zeros(len(group))
    weights[firsts] = np.exp(found[firsts] - found[firsts].max())
    return weights
