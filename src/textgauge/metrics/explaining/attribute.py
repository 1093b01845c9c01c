"""Attribute: the n-grams that speak for and against the wanted label."""

from typing import TYPE_CHECKING, Final

from textgauge.corpus import Corpus
from textgauge.explanation import Explanation, Marked, Span
from textgauge.metrics.explaining.marking import outputs_of
from textgauge.models.classifiers.base import Evidence

if TYPE_CHECKING:
    from textgauge.metrics.attribute import Attribute

_MOST: Final = 5
#: An n-gram is shown only if it has this share of the strongest one's weight.
_LEAST_SHARE: Final = 0.2


def explain_attribute(
    metric: "Attribute", corpus: Corpus, threads: int
) -> list[Explanation] | None:
    model, read = metric.classifier(), outputs_of(metric.in_normal_form(corpus))
    targets = metric.targets(model, corpus)
    evidence = list(map(model.evidence, read, targets))
    if None in evidence:
        return None
    rows = metric.statistics(metric.in_normal_form(corpus), threads)[0]
    answers = model.predict(read, threads).probabilities.argmax(axis=1)
    explanations = []
    for i, text in enumerate(outputs_of(corpus)):
        # Offsets are into the text as it was given. Each word is normalised in any case.
        found = _strongest(
            (evidence[i] if text == read[i] else model.evidence(text, targets[i])) or []
        )
        wanted = model.labels[targets[i]]
        spans = [
            Span(
                start, end, "match" if weight > 0 else "unsupported", f"{weight:+.2f} for {wanted}"
            )
            for start, end, weight in sorted(found)
        ]
        details = metric.details(rows[i]) | {"wanted": wanted}
        if text.strip():
            details["predicted"] = model.labels[answers[i]]
        details["evidence"] = [
            {"text": text[start:end], "weight": weight} for start, end, weight in found
        ]
        references = tuple(map(Marked, corpus.references[i])) if corpus.references else ()
        explanations.append(Explanation(Marked(text, tuple(spans)), references, (), details))
    return explanations


def _strongest(evidence: list[Evidence]) -> list[Evidence]:
    """The strongest first, without any that overlaps a stronger one."""
    kept: list[Evidence] = []
    for one in sorted(evidence, key=lambda own: -abs(own.weight)):
        if len(kept) == _MOST or (kept and abs(one.weight) < _LEAST_SHARE * abs(kept[0].weight)):
            break
        if all(one.end <= other.start or other.end <= one.start for other in kept):
            kept.append(one)
    return kept
