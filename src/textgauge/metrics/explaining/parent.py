"""PARENT: what neither the table nor a reference supports, and the records that were left out."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING, Final

from textgauge.corpus import Corpus
from textgauge.explanation import Explanation, Marked, RecordUse
from textgauge.metrics.explaining.alignment import positions_of
from textgauge.metrics.explaining.marking import (
    MATCH,
    MISSING,
    UNSUPPORTED,
    Label,
    first_best,
    marked,
    measures_of,
    outputs_of,
)
from textgauge.metrics.overlap.parent_words import split_words

if TYPE_CHECKING:
    from textgauge.metrics.overlap.parent import Parent

_IN_TABLE: Final[Label] = ("match", "in the table")
_IN_REFERENCE: Final[Label] = ("match", "in the reference")
_IN_ANOTHER: Final[Label] = ("partial", "only in a reference that was not the best")


def explain_parent(metric: "Parent", corpus: Corpus, threads: int) -> list[Explanation]:
    normal = metric.in_normal_form(corpus)
    assert corpus.references is not None
    assert corpus.tables is not None
    assert normal.references is not None
    assert normal.tables is not None
    rows = metric.pair_statistics(normal, threads)[0]
    merits, parts = rows[:, 2].tolist(), measures_of(rows)
    tokenizer, of_word = metric.tokenizer(), cache(split_words)

    def split(text: str) -> list[str]:
        if tokenizer.rule is not split_words:
            return tokenizer(text)
        # The same tokens, but each distinct word is split only once.
        words = (text.lower() if metric.lowercase else text).split()
        return list(chain.from_iterable(map(of_word, words)))

    value_of = cache(lambda record: split(metric.values([record])[0]))
    found, start = [], 0
    columns = outputs_of(corpus), outputs_of(normal), corpus.references, normal.references
    for i, (text, read, texts, references) in enumerate(zip(*columns, strict=True)):
        k = first_best(merits[start : start + len(texts)])
        details, start = parts[start + k] | {"reference": k}, start + len(texts)
        tokens, others = split(read), list(map(split, references))
        values = list(map(value_of, normal.tables[i]))
        in_table = set(chain(*values))
        known = dict.fromkeys(chain(*others), _IN_ANOTHER)
        known |= dict.fromkeys(others[k], _IN_REFERENCE)
        if metric.entailment == "cooccurrence":
            entailment = metric.evidence(text, corpus.tables[i]).entailment
            for token, share in zip(tokens, entailment, strict=True):
                if share > 0 and known.get(token) != _IN_REFERENCE:
                    known[token] = "partial", f"the table entails it by {share:.2g}"
        known |= dict.fromkeys(in_table, _IN_TABLE)
        positions = positions_of(tokens)
        # Recall asks only for those words of the reference that the table has too.
        theirs = [
            MATCH if w in positions else MISSING if w in in_table else None for w in others[k]
        ]
        shown = list(map(Marked, texts))
        shown[k] = marked(texts[k], others[k], theirs)
        records = tuple(
            RecordUse(record, _coverage(value, positions, len(tokens)))
            for record, value in zip(corpus.tables[i], values, strict=True)
            if value
        )
        output = marked(text, tokens, [known.get(token, UNSUPPORTED) for token in tokens])
        found.append(Explanation(output, tuple(shown), records, details))
    return found


def _coverage(value: Sequence[str], positions: Mapping[str, int], size: int) -> float:
    """The share of the value in its longest common subsequence with the output."""
    column = full = (1 << size) - 1
    for word in value:
        hits = column & positions.get(word, 0)
        column = ((column + hits) | (column - hits)) & full
    return (size - column.bit_count()) / len(value)
