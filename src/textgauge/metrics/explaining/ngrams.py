"""BLEU, NIST, CIDEr and the plain word match: each word, and the longest n-gram that it is in."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from functools import cache
from itertools import repeat
from typing import TYPE_CHECKING, Final

from textgauge._native import Scheme
from textgauge.corpus import Corpus
from textgauge.explanation import Explanation, Marked
from textgauge.metrics.base import Details
from textgauge.metrics.explaining.marking import (
    MATCH,
    MISSING,
    UNSUPPORTED,
    Label,
    Segment,
    first_best,
    outputs_of,
    segments_of,
)
from textgauge.text.tokenizer import Tokenizer

if TYPE_CHECKING:
    from textgauge.metrics.overlap.bleu import Bleu
    from textgauge.metrics.overlap.cider import Cider
    from textgauge.metrics.overlap.nist import Nist

#: Words of any script, whatever their case.
PLAIN_WORDS: Final = Tokenizer(Scheme.UNICODE_WORDS, lowercase=True)

_CLIPPED: Final[Label] = ("unsupported", "more often than in any reference")
_SEARCHABLE: Final = 5000  # in a longer text, a set of its n-grams is quicker than a search


def explain_bleu(metric: "Bleu", corpus: Corpus, threads: int) -> list[Explanation]:
    assert metric.order is not None
    normal = metric.in_normal_form(corpus)
    columns = metric.details(metric.statistics(normal, threads)[0])
    details = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    return _explain(segments_of(corpus, normal, metric.tokenizer()), metric.order, details)


def explain_nist(metric: "Nist", corpus: Corpus, threads: int) -> list[Explanation]:
    normal = metric.in_normal_form(corpus)
    details = map(metric.details, metric.statistics(normal, threads)[0])
    return _explain(segments_of(corpus, normal, metric.tokenizer()), metric.order, details)


def explain_cider(metric: "Cider", corpus: Corpus, threads: int) -> list[Explanation]:
    normal = metric.in_normal_form(corpus)
    segments = list(segments_of(corpus, normal, metric.tokenizer()))
    scores = metric.pair_scores(normal, threads)[0].tolist()
    details = ({"reference_scores": scores[segment.pairs]} for segment in segments)
    return _explain(segments, 4, details, clip=metric.variant == "d")


def explain_plainly(corpus: Corpus) -> list[Explanation]:
    """For a metric that cannot say: the words that the output shares with its references."""
    if corpus.references is None:
        return [Explanation(Marked(text)) for text in outputs_of(corpus)]
    segments = segments_of(corpus, corpus, PLAIN_WORDS)
    return _explain(segments, 1, ({} for _ in range(len(corpus))), clip=False)


def _explain(
    segments: Iterable[Segment], order: int, details: Iterable[Details], *, clip: bool = True
) -> list[Explanation]:
    return [_one(s, order, own, clip) for s, own in zip(segments, details, strict=True)]


def _one(segment: Segment, order: int, details: Details, clip: bool) -> Explanation:
    if not segment.references:
        return Explanation(Marked(segment.text), details=details)
    # With a character for each word, an n-gram is a substring. 0 is any word that the output lacks.
    codes = {word: chr(k) for k, word in enumerate(dict.fromkeys(segment.tokens), 1)}
    output = "".join(map(codes.__getitem__, segment.tokens))
    others = ["".join(map(codes.get, words, repeat("\0"))) for words in segment.reference_tokens]
    longest = _longest(output, "\0".join(others), order)
    labels = list(map(_labels(order).__getitem__, longest))
    if clip and len(codes) < len(output):
        for i in _excess(output, others, longest):
            labels[i] = _CLIPPED
    # All references count alike, and marking the nearest shows what is missing with least noise.
    k = first_best(
        [(len(text) - text.count("\0")) / (len(text) + len(output) + 1) for text in others]
    )
    theirs = [MISSING if code == "\0" else MATCH for code in others[k]]
    return Explanation(segment.output(labels), segment.marked_references({k: theirs}), (), details)


@cache
def _labels(order: int) -> Sequence[Label]:
    if order == 1:
        return UNSUPPORTED, MATCH
    return [UNSUPPORTED, *(("match", f"{n}-gram") for n in range(1, order + 1))]


def _longest(output: str, references: str, order: int) -> list[int]:
    """For each word, the length of the longest n-gram around it that a reference has."""
    known: Container[str] = references
    if len(references) > _SEARCHABLE:
        known = {references[i : i + n] for n in range(1, order + 1) for i in range(len(references))}
    size = len(output)
    longest, end = [0] * size, 0
    for start in range(size):
        reached = end = end if end > start else start
        while end < size and end - start < order and output[start : end + 1] in known:
            end += 1
        if end > reached:
            length = end - start
            if length == order:
                longest[start:end] = [length] * length
                continue
            for i in range(start, end):
                if longest[i] < length:
                    longest[i] = length
    return longest


def _excess(output: str, references: Sequence[str], longest: Sequence[int]) -> Iterable[int]:
    """The words that clipping leaves without credit: the last of those in the shortest matches."""
    for code, count in Counter(output).items():
        if count > 1 and 0 < (allowed := max(text.count(code) for text in references)) < count:
            places = [output.index(code)]
            while len(places) < count:
                places.append(output.index(code, places[-1] + 1))
            yield from sorted(places, key=longest.__getitem__, reverse=True)[allowed:]
