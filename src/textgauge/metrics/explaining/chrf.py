"""chrF, shown word by word: single characters nearly all match, and would say nothing."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Final

from textgauge._native import Scheme
from textgauge.corpus import Corpus
from textgauge.explanation import Explanation
from textgauge.metrics.base import ratio
from textgauge.metrics.explaining.marking import (
    MATCH,
    MISSING,
    UNSUPPORTED,
    Label,
    first_best,
    segments_of,
)
from textgauge.text.tokenizer import Tokenizer

if TYPE_CHECKING:
    from textgauge.metrics.overlap.chrf import Chrf

_TELLING_ORDER: Final = 3
_PARTIAL: Final[Label] = ("partial", "many of its characters match")


def explain_chrf(metric: "Chrf", corpus: Corpus, threads: int) -> list[Explanation]:
    normal = metric.in_normal_form(corpus)
    pairs = metric.pair_statistics(normal, threads)[0]
    scores = metric.from_rows(pairs).tolist()
    ours, theirs, hits = pairs[:, 0::3], pairs[:, 1::3], pairs[:, 2::3]
    precisions, recalls = 100 * ratio(hits, ours), 100 * ratio(hits, theirs)
    order = min(metric.char_order, _TELLING_ORDER)
    found = []
    for segment in segments_of(corpus, normal, Tokenizer(Scheme.UNICODE_WORDS, metric.lowercase)):
        k = first_best(scores[segment.pairs])
        pair, reference = segment.pairs.start + k, segment.reference_tokens[k]
        details = {
            "reference": k,
            "precisions": precisions[pair].tolist(),
            "recalls": recalls[pair].tolist(),
        }
        output = segment.output(_labels(segment.tokens, reference, order, UNSUPPORTED))
        labels = {k: _labels(reference, segment.tokens, order, MISSING)}
        found.append(Explanation(output, segment.marked_references(labels), (), details))
    return found


def _labels(words: Sequence[str], others: Sequence[str], order: int, absent: Label) -> list[Label]:
    whole, characters = set(others), "".join(others)

    def in_part(word: str) -> Label:
        count = len(word) - order + 1
        if not order or count < 1:
            return absent
        shared = sum([word[i : i + order] in characters for i in range(count)])
        return _PARTIAL if 2 * shared >= count else absent

    return [MATCH if word in whole else in_part(word) for word in words]
