"""The variance components of a difference between systems, from pilot ratings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Final, NamedTuple

import numpy as np

from textgauge.errors import InputError, counted, quoted
from textgauge.run.scored import system_named
from textgauge.stats.agreement.anova import two_way
from textgauge.stats.agreement.records import centred, numbered, sums
from textgauge.stats.correlation import Array, Indices
from textgauge.stats.planning import Spread
from textgauge.study.judgements import COMPARATIVE, Ratings
from textgauge.study.values import Observations, observations, pairs_of

#: The share of ratings that must be matched, for one rater to count as rating both outputs.
_MATCHED: Final = 0.8
_SMALL: Final = 30
#: The share of the variance beyond which a hundredth of the ratings count as extreme.
_WILD: Final = 0.7
_FEW_RATERS: Final = 8
_NO_TASTE: Final = (
    "The pilot does not show whether raters lean to different systems: that takes named raters who "
    "each rate both outputs of several items. If they do lean, more people are needed."
)


@dataclass(frozen=True)
class Pilot:
    spread: Spread
    #: Whether any output has two ratings, without which noise cannot be told from the item.
    replicated: bool
    #: For a typical pair of systems.
    items: int


class _Differences(NamedTuple):
    """One entry for each difference between two systems' outputs, as one rater saw it."""

    pair: Indices
    item: Indices
    rater: Indices
    value: Array


def study_pilot(ratings: Ratings, question: str, pair: Sequence[str], warnings: list[str]) -> Pilot:
    """Of one `pair` of systems, or averaged over pairs. Preferences count as shares of wins.

    On a scale only neighbours in the ranking are paired: a plan is for systems that are close, and
    raters differ more about a wide gap.
    """
    seen = observations(ratings, question)
    if not len(seen.value):
        raise InputError(f"{ratings.name} has no ratings of {quoted(question)} yet. Collect some.")
    chosen = [seen.systems.index(system_named(name, seen.systems)) for name in pair]
    pairs = list(pairwise(chosen or np.argsort(np.nanmean(seen.table(), axis=1)).tolist()))
    if ratings.questions[question].protocol in COMPARATIVE:
        found = _of_preferences(ratings, question, pair, warnings)
    elif matched := _matched(seen, pairs):
        found = _of_differences(matched, warnings)
        if found and found.replicated:
            warnings += _about_leniency(found.spread, _noise_apart(seen, chosen)[0])
    else:
        found = _of_outputs(seen, chosen, pairs, warnings)
    if found is None or not found.spread.total > 1e-24 * np.abs(seen.value).max() ** 2:
        raise InputError(
            f"{ratings.name} does not show how differences in {quoted(question)} vary from item to "
            "item. Give a pilot of more items, or plan without one, by --effect-size or --win-rate."
        )
    warnings += _cautions(found, seen.value)
    return found


def _cautions(pilot: Pilot, values: Array) -> Iterator[str]:
    squares = np.sort((values - np.median(values)) ** 2)
    if squares[-max(len(squares) // 100, 1) :].sum() > _WILD * squares.sum():
        yield (
            f"A few extreme ratings make most of the pilot's variance (they run from "
            f"{values.min():g} to {values.max():g}), so the plan is mostly about them. "
            "Bound the scale, or leave those raters out with --exclude-rater."
        )
    if pilot.items < _SMALL:
        from scipy.special import chdtri

        factor = (pilot.items - 1) / float(chdtri(pilot.items - 1, 0.9))
        yield (
            f"The pilot compares systems on {counted(pilot.items, 'item')}, so its variance is "
            f"rough: one time in ten, over {factor:.1f} times as many items are needed."
        )


def _of_preferences(
    ratings: Ratings, question: str, pair: Sequence[str], warnings: list[str]
) -> Pilot | None:
    def duels() -> Iterator[tuple[str, str, str, float]]:
        for k, j in enumerate(ratings.counted(question)):
            for a, b, win in pairs_of(ratings, j):
                if not pair or {a, b} == set(pair):
                    yield repr((a, b)), j.item, repr(j.rater or k), win - 0.5

    if not (rows := list(duels())):
        return None
    pairs, items, raters, values = map(np.array, zip(*rows, strict=True))
    found = _of_differences(
        _Differences(numbered(pairs), numbered(items), numbered(raters), values), warnings
    )
    if found is None:
        return None
    # Between systems that are close, the variance is set by the share of ties alone.
    total, spread = float(np.mean(values**2)), found.spread
    if not spread.total:
        return Pilot(Spread(total, 0), False, found.items)
    parts = (part * total / spread.total for part in (spread.items, spread.noise, spread.taste))
    return Pilot(Spread(*parts), found.replicated, found.items)


def _matched(seen: Observations, pairs: Sequence[tuple[int, int]]) -> _Differences | None:
    """None unless, as a rule, whoever rated one system's output rated the other's too."""
    if not pairs or (seen.rater < 0).any():
        return None
    own = [np.flatnonzero(seen.system == k) for k in range(len(seen.systems))]
    keys, parts, possible = seen.item * len(seen.raters) + seen.rater, [], 0
    for number, (a, b) in enumerate(pairs):
        _, i, j = np.intersect1d(keys[own[a]], keys[own[b]], return_indices=True)
        first, second = own[a][i], own[b][j]
        gaps = seen.value[first] - seen.value[second]
        parts.append((np.full(len(first), number), seen.item[first], seen.rater[first], gaps))
        possible += int(np.isin(seen.item[own[a]], seen.item[own[b]]).sum())
    found = _Differences(*map(np.concatenate, zip(*parts, strict=True)))
    return found if possible and len(found.value) >= _MATCHED * possible else None


def _of_differences(found: _Differences, warnings: list[str]) -> Pilot | None:
    pair, size = numbered(found.pair), len(found.value)
    item, rater = (numbered(pair * size + numbered(own)) for own in (found.item, found.rater))
    sizes, owner = np.bincount(item), np.empty(item.max() + 1, dtype=np.intp)
    owner[item] = pair
    counts = np.bincount(owner)
    if len(sizes) == len(counts):
        return None
    between, items = _pooled(owner, sums(item, found.value) / sizes), int(np.median(counts))
    if len(sizes) == size:
        return Pilot(Spread(between, 0), False, max(items, 2))
    noise, taste = _pooled(item, found.value), 0.0
    if effects := two_way(item, rater, found.value):
        if (variance := effects[1].variance(effects[2])) > 0:
            noise, taste = effects[2].square, variance
        if (people := len(np.unique(found.rater))) < _FEW_RATERS:
            warnings.append(
                f"The pilot has {people} raters, so it shows only roughly how far people's tastes "
                "differ, and so how many are needed."
            )
    else:
        warnings.append(_NO_TASTE)
    # Tastes spread the items' means only as far as the items have different raters.
    weights = 1 / sizes[item]
    common = float(np.sum(weights * sums(rater, weights)[rater] / counts[pair]))
    between -= taste * (float(np.sum(1 / sizes)) - common) / (len(sizes) - len(counts))
    spread = _split(max(between, 0), noise, float(np.mean(1 / sizes)), taste)
    return Pilot(spread, True, max(items, 2))


def _of_outputs(
    seen: Observations, chosen: Sequence[int], pairs: Sequence[tuple[int, int]], warnings: list[str]
) -> Pilot | None:
    """Where two outputs have different raters, their leniency is part of the noise."""
    table = seen.table()
    gaps = [gap for a, b in pairs if len(gap := _present(table[a] - table[b])) > 1]
    if not gaps:
        rows = (_present(table[k]) for k in chosen or range(len(table)))
        gaps = [row * np.sqrt(2) for row in rows if len(row) > 1]
        warnings.append(
            "The pilot has no two systems on the same items, so two outputs for an item were taken "
            "to be unrelated. They seldom are, and then fewer items will do."
        )
    if not gaps:
        return None
    counts = list(map(len, gaps))
    between = _pooled(np.repeat(np.arange(len(gaps)), counts), np.concatenate(gaps))
    (noise, share), items = _noise_apart(seen, chosen), int(np.median(counts))
    if share == 1:
        return Pilot(Spread(between, 0), False, items)
    warnings.append(_NO_TASTE)
    return Pilot(_split(between, noise, share), True, items)


def _noise_apart(seen: Observations, chosen: Sequence[int]) -> tuple[float, float]:
    """Of a difference between two people's ratings, and the share of it that the means keep."""
    kept = np.isin(seen.system, chosen) | (not chosen)
    outputs = numbered(seen.output[kept])
    share = float(np.mean(1 / np.bincount(outputs)))
    return 2 * _pooled(outputs, seen.value[kept]) if share < 1 else 0, share


def _about_leniency(spread: Spread, noise_apart: float) -> Iterator[str]:
    if spread.total and (factor := (spread.items + noise_apart) / spread.total) > 1.2:
        yield (
            "In the pilot one rater rated both outputs of an item, which cancels leniency. If "
            f"different people are to rate them, up to {factor:.1f} times as many items are needed."
        )


def _split(between: float, noise: float, share: float, taste: float = 0) -> Spread:
    """The items' means vary by `between`, and hold this `share` of the noise."""
    return Spread(max(between - share * noise, 0), noise, taste)


def _pooled(groups: Indices, values: Array) -> float:
    """The variance within groups."""
    strays = centred(groups, values)
    return float(strays @ strays) / (len(values) - len(np.bincount(groups)))


def _present(values: Array) -> Array:
    return values[~np.isnan(values)]
