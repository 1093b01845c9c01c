"""BERTScore and MoverScore: each word with its best partner in the other text.

Every token earns some credit from these metrics, so the marks are a reading of the alignment. A
word matches if its partner is the same word, is partial if the two are each other's best and close,
and otherwise is unsupported or missing.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Final

import numpy as np
import regex
from numpy.typing import NDArray

from textgauge.corpus import Corpus
from textgauge.explanation import Explanation, Kind, Marked, Span
from textgauge.metrics.base import Details
from textgauge.metrics.embedding.contextual import ContextualMetric
from textgauge.metrics.embedding.phrases import unit
from textgauge.metrics.explaining.marking import outputs_of
from textgauge.metrics.explaining.offsets import locate
from textgauge.models.encoders.encoder import Encoded
from textgauge.text.categories import UNSPACED

_SEGMENTS_AT_ONCE: Final = 64
# Of the way from the two texts' mean cosine to 1. A fixed cosine would suit one model only.
_CLOSE: Final = 1 / 3
_WORD: Final = regex.compile(rf"(?V1)[\w--{UNSPACED}]+|\S\p{{M}}*")


@dataclass(frozen=True)
class Text:
    given: str
    #: In the normal form that the metric reads.
    read: str
    encoded: Encoded


@dataclass(frozen=True)
class Side:
    """For each token of one text: its partner in the other, and whether it counts."""

    partners: NDArray[np.intp]
    counts: NDArray[np.bool_]


def segments_to_explain(
    metric: ContextualMetric[Any], corpus: Corpus, threads: int
) -> Iterator[list[Text]]:
    """For each segment: the output, and then its references."""
    for start in range(0, len(corpus), _SEGMENTS_AT_ONCE):
        given = corpus.select(slice(start, min(start + _SEGMENTS_AT_ONCE, len(corpus))))
        normal = metric.in_normal_form(given)
        encoded = metric.encode(normal, threads)
        for texts, read in zip(_groups(given), _groups(normal), strict=True):
            yield [Text(a, b, encoded[b]) for a, b in zip(texts, read, strict=True)]


def _groups(corpus: Corpus) -> Iterator[tuple[str, ...]]:
    assert corpus.references is not None
    return (
        (text, *others) for text, others in zip(outputs_of(corpus), corpus.references, strict=True)
    )


def explain_partners(
    segment: list[Text], k: int, sides: tuple[Side, Side], details: Details
) -> Explanation:
    """`sides` holds the output and reference `k`."""
    output, *references = segment
    ours, theirs = _Words(output, sides[0]), _Words(references[k], sides[1])
    marked = [Marked(text.given) for text in references]
    marked[k] = theirs.marked(ours, "missing")
    details = details | {"reference": k}
    return Explanation(ours.marked(theirs, "unsupported"), tuple(marked), (), details)


class _Words:
    def __init__(self, text: Text, side: Side) -> None:
        self.given, self.side, self.vectors = text.given, side, unit(text.encoded.vectors)
        self.centre = self.vectors.sum(axis=0) / max(1, len(self.vectors))
        found = list(_WORD.finditer(text.read))
        self.words = [word[0] for word in found]
        spans = [word.span() for word in found]
        self.places = spans if text.given == text.read else locate(text.given, self.words)
        #: The word of each token, and the tokens that count in each word.
        self.word_of: dict[int, int] = {}
        self.tokens: list[list[int]] = [[] for _ in found]
        starts, ends = np.array(spans).reshape(-1, 2).T
        for token, (start, end) in enumerate(text.encoded.tokens.spans.tolist()):
            for word in range(ends.searchsorted(start, "right"), starts.searchsorted(end)):
                self.word_of.setdefault(token, word)
                self.tokens[word] += [token] if side.counts[token] else []

    def marked(self, other: "_Words", lacking: Kind) -> Marked:
        spans: list[Span] = []
        for word, place in enumerate(self.places):
            done = spans[-1].end if spans else 0
            if place is None or place[1] <= done or not self.tokens[word]:
                continue
            start, label = max(place[0], done), self._label(word, other, lacking)
            follows = spans and spans[-1].kind == "match" and not self.given[done:start].strip()
            if follows and label[0] == "match":
                start = spans.pop().start
            spans.append(Span(start, place[1], *label))
        return Marked(self.given, tuple(spans))

    def _label(self, word: int, other: "_Words", lacking: Kind) -> tuple[Kind, str]:
        tokens = self.tokens[word]
        if not other.word_of:
            return lacking, ""
        partners = self.side.partners[tokens]
        cosines = np.einsum("ij,ij->i", self.vectors[tokens], other.vectors[partners])
        partner = other.word_of.get(int(partners[cosines.argmax()]))
        if partner is None:
            return lacking, ""
        if other.words[partner].casefold() == self.words[word].casefold():
            return "match", ""
        note = f"'{other.words[partner]}', cosine {cosines.mean():.2f}"
        replies = [other.side.partners[token] for token in other.tokens[partner]]
        is_mutual = any(self.word_of.get(int(reply)) == word for reply in replies)
        usual = self.centre @ other.centre
        if is_mutual and cosines.mean() >= usual + _CLOSE * (1 - usual):
            return "partial", f"paired with {note}"
        return lacking, f"its best partner is {note}"
