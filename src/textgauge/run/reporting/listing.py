"""The tuples, units and faults that the report lists under outputs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from itertools import product
from typing import Final, NamedTuple

from textgauge.engine.progress import progress_bar
from textgauge.explanation import Explanation
from textgauge.report.content import Sample
from textgauge.report.items import Items, items_of
from textgauge.run.explain.segments import explain_segments
from textgauge.run.reporting.outputs import all_names
from textgauge.run.scored import Scored, merit, segment_names

_WORST: Final = 10  # the first page of them


class Listing(NamedTuple):
    #: By system and index of the segment, and then by metric.
    items: Mapping[tuple[str, int], Mapping[str, Sequence[Items]]]
    #: The metrics that read only some of the outputs.
    partial: list[str]
    warnings: list[str]


def listing_of(
    scored: Scored,
    marking: str,
    explanations: Mapping[str, Sequence[Explanation]],
    sample: Sample,
    threads: int | None,
) -> Listing:
    """`explanations` are those of the metric `marking`, for every output.

    Explaining can take as long as scoring, so the others read only what is likely to be looked at.
    """
    names = all_names(scored)
    sampled = {names[i] for i in sample.drawn}
    keys = [key for key, metric in scored.metrics.items() if metric.itemizes]
    items: defaultdict[tuple[str, int], dict[str, list[Items]]] = defaultdict(dict)
    failures: dict[str, list[str]] = {}
    with progress_bar("Listing findings", len(scored.scores) * len(keys)) as advance:
        for system, key in product(scored.scores, keys):
            found = explanations[system]
            places: Sequence[int] = range(len(found))
            if key != marking:
                places = _likely_places(scored, system, key, sampled)
                found, more = explain_segments(scored, system, key, places, threads, marking=False)
                failures[key] = [*failures.get(key, ()), *more]
            for i, explanation in zip(places, found, strict=True):
                if own := list(items_of(explanation)):
                    items[system, i][key] = own
            advance(1)
    partial = [key for key, warnings in failures.items() if not warnings]
    return Listing(items, partial, [text for warnings in failures.values() for text in warnings])


def _likely_places(scored: Scored, system: str, key: str, sampled: Set[str]) -> list[int]:
    """The indices of a system's outputs that are in the sample, or among its worst."""
    names, scores = segment_names(scored.corpus_of[system]), scored.scores[system][key].segments
    worst = sorted(range(len(names)), key=lambda i: merit(scored.metrics[key], scores[i]))[:_WORST]
    return sorted({*worst, *(i for i, name in enumerate(names) if name in sampled)})
