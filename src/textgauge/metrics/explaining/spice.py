"""SPICE: the tuples that an output shares with its references, adds to them, and leaves out."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from textgauge.corpus import Corpus
from textgauge.explanation import Explanation, Kind, Marked, Span
from textgauge.metrics.explaining.marking import Label, marked, outputs_of
from textgauge.metrics.semantic.scene_graphs import Fact, Place, SceneGraph, Tuple
from textgauge.metrics.semantic.spice import Spice, row_of


def explain_spice(metric: Spice, corpus: Corpus) -> list[Explanation]:
    normal = metric.in_normal_form(corpus)
    assert corpus.references is not None
    assert normal.references is not None
    said, wanted = metric.facts(normal, "outputs"), metric.facts(normal, "references")
    found = []
    columns = outputs_of(corpus), outputs_of(normal), corpus.references, normal.references
    for text, read, texts, references in zip(*columns, strict=True):
        output = SceneGraph(said[read])
        merged = SceneGraph(chain.from_iterable(wanted[reference] for reference in references))
        ours, theirs = (
            _verdicts(output, merged, "unsupported"),
            _verdicts(merged, output, "missing"),
        )
        tuples = {
            "matched": [_spelled(one) for one in ours if ours[one] == "match"],
            "unsupported": [_spelled(one) for one in ours if ours[one] != "match"],
            "missing": [_spelled(one) for one in theirs if theirs[one] != "match"],
        }
        details = metric.details(np.array(row_of(output, merged))) | {"tuples": tuples}
        shown = tuple(
            _marked(given, reference, wanted[reference], merged, theirs)
            for given, reference in zip(texts, references, strict=True)
        )
        found.append(Explanation(_marked(text, read, said[read], output, ours), shown, (), details))
    return found


def _verdicts(graph: SceneGraph, other: SceneGraph, otherwise: Kind) -> dict[Tuple, Kind]:
    return {one: "match" if any(other.matching(one)) else otherwise for one in graph.tuples}


def _spelled(one: Tuple) -> list[str]:
    return ["/".join(concept.lemmas) for concept in one]


def _marked(
    text: str, read: str, facts: Sequence[Fact], graph: SceneGraph, kinds: Mapping[Tuple, Kind]
) -> Marked:
    """A word in several tuples takes the verdict of the shortest, and is partial if they differ."""
    at: dict[Place, list[Fact]] = {}
    for fact in facts:
        for place in fact.places:
            at.setdefault(place, []).append(fact)
    spans: list[Span] = []
    for (start, end), own in sorted(at.items()):
        if spans and start < spans[-1].end:
            continue
        least = min(len(fact.parts) for fact in own)
        own = [fact for fact in own if len(fact.parts) == least]
        verdicts = {kinds[graph.sources[fact]] for fact in own}
        note = "; ".join(dict.fromkeys(" | ".join(fact.parts) for fact in own if least > 1))
        spans.append(Span(start, end, verdicts.pop() if len(verdicts) == 1 else "partial", note))
    if text == read:
        return Marked(text, tuple(spans))
    # The offsets are those of the normal form. With the words between, they can be found again.
    pieces: list[tuple[str, Label]] = []
    for done, span in zip([0, *(span.end for span in spans)], spans, strict=False):
        pieces += ((word, None) for word in read[done : span.start].split())
        pieces += ((word, (span.kind, span.note)) for word in read[span.start : span.end].split())
    rest = read[spans[-1].end if spans else 0 :].split()
    words, labels = [word for word, _ in pieces], [label for _, label in pieces]
    return marked(text, words + rest, labels + [None] * len(rest))
