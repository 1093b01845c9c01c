"""From the judgements of one question to the systems' standings and their tested differences."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, pairwise, zip_longest
from statistics import fmean, median

import numpy as np

from textgauge.run.correlate.units import LEAST_DOCUMENTS
from textgauge.stats.bradley_terry import bradley_terry
from textgauge.stats.correlation import Indices
from textgauge.stats.crossed import Estimates
from textgauge.stats.means import mean_estimates
from textgauge.stats.multiple import adjusted, rank_clusters
from textgauge.study.judgements import COMPARATIVE, DERIVED, Judgement, Question, Ratings
from textgauge.study.results.records import Basis, Difference, Interval, Settings, Standing, Unit
from textgauge.study.values import Observations, numbered, pairs_of, present_share


def units_of(ratings: Ratings, seen: Observations, settings: Settings) -> tuple[Unit, Indices]:
    """What was sampled, and each item's number among those."""
    documents = [ratings.items[item].document for item in seen.items]
    grouped = all(documents) and LEAST_DOCUMENTS <= len(set(documents)) < len(documents)
    if grouped and settings.unit == "document":
        return "document", numbered(documents)
    return "item", np.arange(len(documents))


def rank(
    ratings: Ratings,
    question: Question,
    seen: Observations,
    units: Indices,
    settings: Settings,
    warnings: list[str],
) -> tuple[Basis, list[Standing], list[Difference]]:
    design = seen.system, seen.output, units[seen.item], seen.rater
    estimates: dict[Basis, Estimates] = {"mean": mean_estimates(*design, seen.value)}
    basis: Basis = "mean"
    if question.protocol in COMPARATIVE:
        if strengths := _strengths(ratings, question.name, seen, units, warnings):
            estimates[basis := "strength"] = strengths
    elif seen.rater.min() >= 0:
        estimates["z"] = mean_estimates(*design, seen.z_scores())
        basis = "z" if settings.standardize else "mean"
    plain = basis == "mean" and question.protocol not in COMPARATIVE
    if settings.ignore_raters:
        estimates = {key: replace(own, components=()) for key, own in estimates.items()}
    elif plain and (factor := _widening(estimates[basis])) >= 2:
        warnings.append(
            f"In {question.name}, the raters are so few or so unlike that a typical difference's "
            f"interval is {factor:.1f} times as wide as the items alone would make it. "
            "--standardize takes out their leniency; --ignore-raters tests as if all were alike."
        )
    standings = _standings(ratings, question, seen, estimates)

    sign = 1 if question.higher_is_better else -1
    order = np.argsort(-sign * estimates[basis].values.round(12), kind="stable").tolist()
    if question.protocol in COMPARATIVE and basis == "mean":
        return basis, [standings[k] for k in order], []
    pairs = _differences(seen.systems, order, estimates[basis], settings)
    decided = {(pair.first, pair.second) for pair in pairs if pair.winner}
    tested = {s for pair in pairs if pair.p_value is not None for s in (pair.first, pair.second)}
    names = [seen.systems[k] for k in order if seen.systems[k] in tested]
    clusters = rank_clusters(names, lambda first, second: (first, second) in decided)
    number = {name: k for k, cluster in enumerate(clusters, start=1) for name in cluster}
    return basis, [replace(standings[k], cluster=number.get(seen.systems[k])) for k in order], pairs


def _widening(estimates: Estimates) -> float:
    """How many times wider the raters make the median interval of two neighbours' difference."""
    plain, factors = replace(estimates, components=()), []
    for pair in pairwise(np.argsort(estimates.values).tolist()):
        wide, narrow = (own.difference(*pair).interval for own in (estimates, plain))
        if wide and narrow:
            factors.append((wide[1] - wide[0]) / (narrow[1] - narrow[0]))
    return median(factors or [1])


def _strengths(
    ratings: Ratings, question: str, seen: Observations, units: Indices, warnings: list[str]
) -> Estimates | None:
    system, item, rater = (
        {name: k for k, name in enumerate(own)} for own in (seen.systems, seen.items, seen.raters)
    )
    rows = [
        (system[first], system[second], win, units[item[j.item]], rater.get(j.rater or "", -1))
        for j in ratings.counted(question)
        for first, second, win in pairs_of(ratings, j)
    ]
    if len({k for row in rows for k in row[:2]}) == len(system):
        fit = bradley_terry(*map(np.array, zip(*rows, strict=True)))
        if fit.separated:
            warnings.append(
                f"In {question}, some systems never lost to the rest, so their strength has no "
                "finite estimate. Each pair that met was given one tie more."
            )
        if fit.estimates:
            return fit.estimates
    warnings.append(
        f"In {question}, some systems never met the others, even through third ones, so there are "
        "no strengths and no tests. Their shares of wins are against different opponents."
    )
    return None


def _standings(
    ratings: Ratings, question: Question, seen: Observations, estimates: dict[Basis, Estimates]
) -> list[Standing]:
    judged: dict[str, dict[str, list[Judgement]]] = defaultdict(lambda: defaultdict(list))
    if question.protocol in ("mqm", "esa", "pyramid"):
        for j in ratings.counted(question.name):
            judged[j.systems[0]][j.item].append(j)
    found = []
    for k, system in enumerate(seen.systems):
        own, outputs = seen.system == k, list(judged[system].values())
        mean = estimates["mean"].of(k)
        z, strength = (estimates[b].of(k) if b in estimates else None for b in ("z", "strength"))
        found.append(
            Standing(
                system=system,
                mean=mean.value,
                interval=_within_scale(mean.interval, question, seen),
                median=float(np.median(seen.value[own])),
                z=z.value if z else None,
                z_interval=z.interval if z else None,
                strength=strength.value if strength else None,
                strength_interval=strength.interval if strength else None,
                outputs=len(np.unique(seen.item[own])),
                ratings=int(own.sum()),
                majority=_majority(ratings, outputs) if question.protocol == "pyramid" else None,
                errors=_errors(outputs),
            )
        )
    return found


def _within_scale(interval: Interval, question: Question, seen: Observations) -> Interval:
    low, high = question.low, question.high
    if question.protocol in DERIVED:
        low, high = (None, 0.0) if question.protocol == "mqm" else (0.0, 1.0)
    if interval is None:
        return None
    return (
        interval[0] if low is None or seen.value.min() < low else max(interval[0], low),
        interval[1] if high is None or seen.value.max() > high else min(interval[1], high),
    )


def _majority(ratings: Ratings, outputs: Sequence[Sequence[Judgement]]) -> float:
    """As in LitePyramid. A tied vote finds the unit absent."""
    scores = []
    for own in outputs:
        votes = (
            [v for v in unit if v is not None] for unit in zip_longest(*(j.present for j in own))
        )
        present = [fmean(unit) > 0.5 if unit else None for unit in votes]
        scores.append(present_share(ratings, own[0].item, present))
    return float(np.nanmean(scores))


def _errors(outputs: Sequence[Sequence[Judgement]]) -> dict[str, float]:
    totals: dict[str, float] = defaultdict(float)
    for own in outputs:
        for severity, count in Counter(span.severity for j in own for span in j.spans).items():
            totals[severity] += count / len(own)
    return {severity: total / len(outputs) for severity, total in sorted(totals.items())}


def _differences(
    systems: Sequence[str], order: Sequence[int], estimates: Estimates, settings: Settings
) -> list[Difference]:
    tests = {pair: estimates.difference(*pair) for pair in combinations(order, 2)}
    raw = {pair: test.p_value for pair, test in tests.items() if test.p_value is not None}
    corrected = dict(zip(raw, adjusted(list(raw.values()), settings.correction), strict=True))
    return [
        Difference(
            first=systems[pair[0]],
            second=systems[pair[1]],
            difference=test.value,
            interval=test.interval,
            p_value=test.p_value,
            adjusted_p_value=corrected.get(pair),
            winner=systems[pair[0]] if corrected.get(pair, 1) < settings.alpha else None,
        )
        for pair, test in tests.items()
    ]
