"""One test set from corpora that cover different segments."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from textgauge.corpus import Corpus, References, Texts


def pooled(corpora: Sequence[Corpus]) -> list[Corpus]:
    """Each corpus with the same `test_set`.

    Weights or a baseline from each system's own segments would shift all of its scores alike, and a
    paired test would take that for a difference.
    """
    if len(corpora) == 1:
        return list(corpora)
    segments: dict[object, tuple[Corpus, int]] = {}
    references: dict[object, list[str]] = {}
    for corpus in corpora:
        for i in range(len(corpus)):
            key = corpus.ids[i] if corpus.ids else i, *_inputs(corpus, i)
            segments.setdefault(key, (corpus, i))
            known = references.setdefault(key, [])
            known += [
                t for t in (corpus.references[i] if corpus.references else ()) if t not in known
            ]

    def column(name: str) -> tuple[Any, ...] | None:
        if any(getattr(corpus, name) is None for corpus in corpora):
            return None
        return tuple(getattr(corpus, name)[i] for corpus, i in segments.values())

    pool = Corpus(
        systems={"": Texts([""] * len(segments))},
        references=References.of(references.values()),
        sources=column("sources"),
        tables=column("tables"),
    )
    return [replace(corpus, pool=pool) for corpus in corpora]


def _inputs(corpus: Corpus, i: int) -> tuple[object, object]:
    return corpus.sources and corpus.sources[i], corpus.tables and corpus.tables[i]
