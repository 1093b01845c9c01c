"""Faithfulness: the sentences that lack support, and the records that are not covered."""

from collections.abc import Iterator, Sequence, Set
from typing import Final

import numpy as np

from textgauge.corpus import Corpus
from textgauge.explanation import Explanation, Kind, Marked, RecordUse, Span
from textgauge.metrics.explaining.marking import outputs_of
from textgauge.metrics.grounded.claims import Sentence, read_sentences
from textgauge.metrics.grounded.faithfulness import Faithfulness
from textgauge.metrics.grounded.terms import keys, table_keys

# A claim is called false below the first score, and doubtful below the second.
_FALSE: Final = 0.5
_DOUBTFUL: Final = 0.75


def explain_faithfulness(metric: Faithfulness, corpus: Corpus, threads: int) -> list[Explanation]:
    normal, found = metric.in_normal_form(corpus), []
    readings = zip(outputs_of(corpus), metric.read(normal, threads), strict=True)
    for i, (text, reading) in enumerate(readings):
        records: tuple[RecordUse, ...] = ()
        if metric.against == "tables" and corpus.tables and normal.tables:
            known, basis = table_keys(normal.tables[i]), "table"
            uses = zip(corpus.tables[i], reading.coverage, strict=True)
            records = tuple(RecordUse(r, score, _kind(score, "missing")) for r, score in uses)
        else:
            known, basis = frozenset(keys(normal.sources[i] if normal.sources else "")), "source"
        sentences = read_sentences(text)
        if len(sentences) != len(reading.sentences):  # the normal form made or ended some
            sentences = []
        spans: list[Span] = []
        faults = []
        for sentence, score in zip(sentences, reading.support, strict=False):
            strays = _strays(text, sentence, known, basis)
            spans += _spans(sentence, score, strays)
            if score < _DOUBTFUL or strays:
                names = ", ".join(text[span.start : span.end] for span in strays)
                note = f"{score:.2f}; not found: {names}" if names else f"{score:.2f}"
                kind = "unsupported" if score < _FALSE else "doubtful"
                faults.append({"kind": kind, "text": f"{sentence.text} ({note})"})
        faults += [
            {
                "kind": "missing" if use.kind == "missing" else "unclear",
                "text": f"{' | '.join(use.record)} ({use.coverage:.2f})",
            }
            for use in records
            if use.kind != "match"
        ]
        details = metric.details(np.array(reading.row))
        details |= {"sentences": reading.support, "faults": faults}
        references = tuple(map(Marked, corpus.references[i] if corpus.references else ()))
        found.append(Explanation(Marked(text, tuple(spans)), references, records, details))
    return found


def _kind(score: float, false: Kind) -> Kind:
    return false if score < _FALSE else "partial" if score < _DOUBTFUL else "match"


def _strays(text: str, sentence: Sentence, known: Set[str], basis: str) -> list[Span]:
    """Runs of names and numbers that the table or source lacks."""
    spans: list[Span] = []
    for key, start, end in sentence.values:
        if key not in known:
            if spans and not text[spans[-1].end : start].strip(" -"):
                start = spans.pop().start
            spans.append(Span(start, end, "unsupported", f"not in the {basis}"))
    return spans


def _spans(sentence: Sentence, score: float, strays: Sequence[Span]) -> Iterator[Span]:
    """The sentence by its score, around its stray values."""
    kind, position = _kind(score, "unsupported"), sentence.start
    note = f"the sentence's support is {score:.2f}"
    for stray in strays:
        if position < stray.start:
            yield Span(position, stray.start, kind, note)
        yield stray
        position = stray.end
    if position < (end := sentence.start + len(sentence.text)):
        yield Span(position, end, kind, note)
