"""From a label for each token to spans, and what else every metric's explanation needs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Final

from textgauge.corpus import Corpus
from textgauge.explanation import Kind, Marked, Span
from textgauge.metrics.base import Array, Details
from textgauge.metrics.explaining.offsets import locate
from textgauge.metrics.measures import MEASURES
from textgauge.text.tokenizer import Tokenizer

#: A token's kind and note; None leaves it unmarked.
Label = tuple[Kind, str] | None

MATCH: Final[Label] = ("match", "")
UNSUPPORTED: Final[Label] = ("unsupported", "")
MISSING: Final[Label] = ("missing", "")


def marked(
    text: str, tokens: Sequence[str], labels: Sequence[Label], visible: str | None = None
) -> Marked:
    """Neighbours with the same label share a span.

    `visible` is the text with spaces over whatever the metric took out before it tokenised.
    """
    spans = []
    start = end = 0
    current: Label = None
    for place, label in zip(locate(visible or text, tokens), labels, strict=True):
        if place is None:
            continue
        first, last = place
        if first < end:  # two tokens from one character, such as ½
            first = end
            if last <= first:
                continue
        if label != current or (first > end and not text[end:first].isspace()):
            if current:
                spans.append(Span(start, end, *current))
            start, current = first, label
        end = last
    if current:
        spans.append(Span(start, end, *current))
    return Marked(text, tuple(spans))


@dataclass(frozen=True, slots=True)
class Segment:
    """One output and its references, as the user gave them and as tokens."""

    text: str
    tokens: list[str]
    references: tuple[str, ...]
    reference_tokens: list[list[str]]
    #: Its references among those of the whole corpus.
    pairs: slice

    def output(self, labels: Sequence[Label]) -> Marked:
        return marked(self.text, self.tokens, labels)

    def marked_references(self, labels: Mapping[int, Sequence[Label]]) -> tuple[Marked, ...]:
        return tuple(
            marked(text, self.reference_tokens[k], labels[k]) if k in labels else Marked(text)
            for k, text in enumerate(self.references)
        )


def outputs_of(corpus: Corpus) -> tuple[str, ...]:
    (texts,) = corpus.systems.values()
    return texts


def segments_of(corpus: Corpus, normal: Corpus, tokenizer: Tokenizer) -> Iterator[Segment]:
    """`normal` is the corpus as the metric reads it."""
    assert corpus.references is not None
    assert normal.references is not None
    bounds = pairwise(corpus.references.offsets.tolist())
    for text, read, (start, stop) in zip(
        outputs_of(corpus), outputs_of(normal), bounds, strict=True
    ):
        tokens, *others = tokenizer.split((read, *normal.references.texts[start:stop]))
        yield Segment(text, tokens, corpus.references.texts[start:stop], others, slice(start, stop))


def first_best(merits: Sequence[float]) -> int:
    return merits.index(max(merits))


def measures_of(rows: Array) -> list[Details]:
    """For each row, its precision, recall and F, as percentages."""
    return [dict(zip(MEASURES, row, strict=True)) for row in (100 * rows[:, :3]).tolist()]
