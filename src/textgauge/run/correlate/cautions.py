"""What makes a correlation mislead."""

from collections.abc import Iterator, Sequence

import numpy as np

from textgauge.errors import counted, listed
from textgauge.run.correlate.joining import Given
from textgauge.run.correlate.layout import Layout
from textgauge.run.correlate.measures import Measure
from textgauge.run.correlate.records import ALPHA, Findings, Raters
from textgauge.run.correlate.units import LEAST_DOCUMENTS, Items
from textgauge.stats.correlation import Indices

# A value is wild if it lies this many times further from the median than the middle 90% span.
_WILD = 25


def about_systems(layout: Layout) -> Iterator[str]:
    if any("references" in metric.requires for metric in layout.scored.metrics.values()):
        for _, system, corpus in layout:
            pairs = zip(corpus.systems[system], corpus.references or (), strict=False)
            copies = sum(text.split() in [r.split() for r in own[:99]] for text, own in pairs)
            if len(corpus) >= 5 and copies >= 0.9 * len(corpus):
                yield (
                    f"{system} is the reference itself in {copies} of {len(corpus)} segments, so "
                    "its perfect scores inflate the correlations. Leave it out with --exclude."
                )
    sizes = {len(corpus) for corpus in layout.corpora}
    if len(sizes) > 1 and not all(corpus.ids for corpus in layout.corpora):
        yield (
            "The systems have different numbers of outputs and no ids, so an item is the outputs "
            "in the same position. Give the records an id, or name a field with --item."
        )


def about_rating(
    rating: Measure, given: Given, layout: Layout, items: Indices, raters: Raters
) -> Iterator[str]:
    if rating.whole:
        rated = np.isin(np.arange(len(layout.systems)), list(given.systems))
    else:
        present = rating.table.present
        rated = present.sum(axis=1) > 0
        outputs = sum(map(len, layout.columns))
        if unrated := outputs - int(present.sum()):
            yield f"{unrated} of {outputs} outputs have no {rating.name}, and were left out of it."
        own = [set(items[i, present[i]].tolist()) for i in np.flatnonzero(rated)]
        if len(own) > 2 and len(set.intersection(*own)) < 0.9 * len(set.union(*own)):
            yield (
                "The systems were rated on different segments, so at system level they differ "
                "partly in how hard their segments were."
            )
        yield from _wild_values(rating, given, raters)
    if missing := [layout.systems[i] for i in np.flatnonzero(~rated)]:
        yield f"{listed(missing)} had no {rating.name}, and took no part in its correlations."


def _wild_values(rating: Measure, given: Given, raters: Raters) -> Iterator[str]:
    values = np.array([number for own in given.cells.values() for number in own])
    if len(values) < 20:
        return
    low, middle, high = np.quantile(values, [0.05, 0.5, 0.95])
    if raters == "median":
        values = rating.table.values[rating.table.present]
    wild = values[np.abs(values - middle) > _WILD * (high - low)]
    if high > low and wild.size:
        remedy = "" if raters == "median" else "Use --raters median, and "
        yield (
            f"{rating.name} has {counted(wild.size, 'value')} as far out as "
            f"{wild[np.abs(wild - middle).argmax()]:g}, while 90% lie from {low:g} to {high:g}. "
            f"They sway means and Pearson's coefficient. {remedy}{'rely' if remedy else 'Rely'} on "
            "Spearman's or Kendall's at segment and item level."
        )


def about_score(score: Measure, layout: Layout) -> Iterator[str]:
    outputs = sum(map(len, layout.columns))
    if not score.whole and (lacking := outputs - int(score.table.present.sum())):
        yield (
            f"{lacking} of {outputs} outputs have no {score.name}, so its correlations rest on "
            "fewer outputs. A test between two metrics uses those that both have."
        )


def about_units(findings: Findings, items: Items) -> Iterator[str]:
    resampled = [c for c in findings.correlations if c.unit]
    few = [c for c in resampled if c.unit == "item"]
    if items.documents is not None and few:
        places = [
            f"{c.metric} against {c.rating} at {c.level} level" + f" in {c.group}" * bool(c.group)
            for c in few
        ]
        scope = "" if len(few) == len(resampled) else f" for {listed(places, 3)}"
        yield (
            f"Fewer than {LEAST_DOCUMENTS} documents were judged, so items were resampled instead"
            f"{scope}. Those intervals and tests speak of these documents alone."
        )


def about_findings(findings: Findings, outside: Sequence[str]) -> Iterator[str]:
    for name in outside:
        own = [
            c.spearman
            for c in findings.correlations
            if c.metric == name and c.spearman is not None and c.rating not in findings.lower
        ]
        if name not in findings.lower and own and sum(own) < -0.1 * len(own):
            yield (
                f"{name} falls as the ratings rise, but was taken to be better when higher. If it "
                f"is better when lower, say so with --lower {name}."
            )
    yield from _about_tests(findings)
    places: dict[tuple[str, str], list[str]] = {}
    for c in findings.correlations:
        reasons = [c.reason] if c.reason else []
        if c.darr is not None and c.darr.tau is None:
            reasons.append("no two ratings of an item are far enough apart for DARR")
        asked = findings.settings.accuracies and c.level == "system" and c.accuracy is not None
        if asked and c.soft_accuracy is None:
            reasons.append("soft accuracy needs systems that were rated on shared segments")
        for reason in reasons:
            place = f"{c.metric} against {c.rating}" + (f" in {c.group}" if c.group else "")
            places.setdefault((c.level, reason), []).append(place)
    for (level, reason), where in places.items():
        everywhere = len(where) == sum(c.level == level for c in findings.correlations)
        scope = "" if everywhere else f", for {listed(where, 3)}"
        what = "No interval" if reason.startswith("an interval") else "Undefined"
        yield f"{what} at {level} level{scope}: {reason}."


def _about_tests(findings: Findings) -> Iterator[str]:
    settings, metrics = findings.settings, len(findings.signatures)
    tests = {pair.test for pair in findings.pairs if pair.p_value is not None}
    least = metrics * (metrics - 1) / ALPHA
    if "permutation" in tests and settings.samples < least:
        yield (
            f"With {metrics} metrics, {settings.samples} rounds are too few for any difference to "
            f"pass Holm's correction. Give --samples {round(4 * least)}."
        )
    for level, reason in dict.fromkeys((p.level, p.reason) for p in findings.pairs if p.reason):
        yield f"Some metrics were not tested against each other at {level} level: {reason}."
    grouped = settings.raters == "each" or any(
        (c.level == "item" and c.n) or c.unit == "document" for c in findings.correlations
    )
    if settings.test in ("williams", "permutation") and tests and grouped:
        yield (
            f"At segment level the {settings.test} test takes the points to be independent, but "
            "several share an input or a document, so its p-values may be too small. The default "
            "test allows for that."
        )
