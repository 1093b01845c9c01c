"""Splits a run's segments by a tag or by length."""

import re
from collections.abc import Sequence
from typing import Final

import numpy as np

from textgauge.corpus import Corpus, Texts
from textgauge.errors import InputError, nearest, quoted
from textgauge.run.sampling import Coverage
from textgauge.run.scored import Scored, span
from textgauge.text.scripts import leaves_clauses

LENGTH: Final = "length"
MOST_SLICES: Final = 50


def tag_names(scored: Scored) -> list[str]:
    return list({name: None for corpus in scored.corpora for name in corpus.tags})


def slices_of(scored: Scored, name: str) -> dict[str, dict[str, Coverage]]:
    """For each value of the tag, each system's segments that have it."""
    if name in tag_names(scored):
        labels: list[Sequence[str]] = [c.tags.get(name, ("",) * len(c)) for c in scored.corpora]
    elif name == LENGTH:
        labels = _length_labels(scored.corpora)
    else:
        known = [*tag_names(scored), LENGTH]
        raise InputError(
            f"There is no tag called {quoted(name)}.{nearest(str(name), known)} The segments can "
            f"be sliced by: {', '.join(known)}. Add a tag with --tag NAME=FILE, or tags= in Python."
        )
    slices: dict[str, dict[str, Coverage]] = {}
    for corpus, column in zip(scored.corpora, labels, strict=True):
        members: dict[str, list[int]] = {}
        for i, label in enumerate(column):
            members.setdefault(label or "(none)", []).append(i)
        for label, chosen in members.items():
            coverage = Coverage(corpus, tuple(chosen))
            slices.setdefault(label, {}).update(dict.fromkeys(corpus.systems, coverage))
    if len(slices) > MOST_SLICES:
        raise InputError(
            f"The tag {name} has {len(slices)} values, over the limit of {MOST_SLICES} slices. "
            "Merge values, or use it as the document id."
        )
    return dict(sorted(slices.items(), key=lambda item: _natural(item[0])))


def _natural(label: str) -> list[str]:
    return [
        part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", label.lower())
    ]


def _length_labels(corpora: Sequence[Corpus]) -> list[Sequence[str]]:
    """Quarters by the references' length, or the source's. Never by the outputs', which differs."""
    groups = [_measured_texts(corpus) for corpus in corpora]
    unspaced = leaves_clauses(str.split, Texts(text for group in groups[0] for text in group))
    noun = "character" if unspaced else "word"

    def size(texts: Sequence[str]) -> int:
        sizes = [len(text) if unspaced else len(text.split()) for text in texts]
        return round(sum(sizes) / max(1, len(sizes)))

    # A segment has one length, even if systems have different references for it.
    lengths: dict[object, int] = {}
    for corpus, own in zip(corpora, groups, strict=True):
        for name, i in Coverage(corpus).by_id().items():
            lengths.setdefault(name, size(own[i]))
    values = np.array(list(lengths.values()))
    quarter = np.searchsorted(np.quantile(values, [0.25, 0.5, 0.75]), values)
    names = {q: span(values[quarter == q].tolist(), noun) for q in set(quarter)}
    label = dict(zip(lengths, (names[q] for q in quarter), strict=True))
    return [[label[name] for name in Coverage(corpus).by_id()] for corpus in corpora]


def _measured_texts(corpus: Corpus) -> list[tuple[str, ...]]:
    if corpus.references is not None:
        return list(corpus.references)
    if corpus.sources is None:
        raise InputError("Slices by length need references or sources. Give one of them.")
    return [(source,) for source in corpus.sources]
