"""SARI, for single words: what was added, kept and deleted, and whether the references agree."""

from collections import Counter
from typing import TYPE_CHECKING

from textgauge.corpus import Corpus
from textgauge.explanation import Explanation
from textgauge.metrics.explaining.marking import MATCH, Label, segments_of

if TYPE_CHECKING:
    from textgauge.metrics.overlap.sari import Sari


def explain_sari(metric: "Sari", corpus: Corpus, threads: int) -> list[Explanation]:
    normal, tokenizer = metric.in_normal_form(corpus), metric.tokenizer()
    assert normal.sources is not None
    rows, segments = metric.statistics(normal, threads)[0], segments_of(corpus, normal, tokenizer)
    found = []
    for segment, text, row in zip(segments, normal.sources, rows, strict=True):
        source = dict.fromkeys(text.split() if metric.legacy else tokenizer(text))
        votes = Counter(word for words in segment.reference_tokens for word in set(words))
        said = set(segment.tokens)
        ours = [_label(w in source, votes[w], len(segment.references)) for w in segment.tokens]
        theirs = {
            k: [MATCH if word in said else _lacking(word in source) for word in words]
            for k, words in enumerate(segment.reference_tokens)
        }
        deleted = [word for word in source if word not in said]
        details = metric.details(row) | {
            "rightly_deleted": [word for word in deleted if not votes[word]],
            "wrongly_deleted": [word for word in deleted if votes[word]],
        }
        references = segment.marked_references(theirs)
        found.append(Explanation(segment.output(ours), references, (), details))
    return found


def _label(in_source: bool, votes: int, references: int) -> Label:
    if not in_source:
        return ("match", "added") if votes else ("unsupported", "added, but by no reference")
    if not votes:
        return "unsupported", "kept, but by no reference"
    if votes < references:
        return "partial", f"kept, as by {votes} of {references} references"
    return "match", "kept"


def _lacking(in_source: bool) -> Label:
    return "missing", "deleted" if in_source else "not added"
