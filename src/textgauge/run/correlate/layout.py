"""Where each output of a run lies in the score table."""

from collections.abc import Iterator, Sequence

import numpy as np

from textgauge.corpus import Corpus
from textgauge.errors import InputError, listed, nearest, quoted
from textgauge.io.rows import plain
from textgauge.io.vocabulary import ROLES
from textgauge.run.scored import Scored, segment_names, system_named
from textgauge.stats.correlation import Indices


class Layout:
    """Systems are aligned by their segments' ids, or else by line number from 1."""

    def __init__(self, scored: Scored, exclude: Sequence[str]) -> None:
        self.scored = scored
        self.excluded = {system_named(name, scored.scores) for name in exclude}
        self.systems = [name for name in scored.scores if name not in self.excluded]
        if not self.systems:
            raise InputError("Every system is excluded. Leave at least one.")
        self.corpora = [scored.corpus_of[name] for name in self.systems]
        numbers: dict[str, int] = {}
        #: For each system, the table's column of each of its outputs.
        self.columns: list[Indices] = [
            np.array([numbers.setdefault(name, len(numbers)) for name in segment_names(corpus)])
            for corpus in self.corpora
        ]
        self.segments = list(numbers)

    def __iter__(self) -> Iterator[tuple[int, str, Corpus]]:
        return zip(range(len(self.systems)), self.systems, self.corpora, strict=True)

    def labelled(self, field: str) -> tuple[Indices, list[str]]:
        """A field's values, numbered in a systems x segments array with -1 for none."""
        table = np.full((len(self.systems), len(self.segments)), -1)
        numbers: dict[str, int] = {}
        for i, system, corpus in self:
            if (labels := field_of(corpus, system, field)) is not None:
                own = [numbers.setdefault(text, len(numbers)) if text else -1 for text in labels]
                table[i, self.columns[i]] = own
        if not numbers:
            known = [*dict.fromkeys(tag for c in self.corpora for tag in c.tags), "system"]
            known += ["document"] * any(corpus.documents for corpus in self.corpora)
            raise InputError(
                f"There is no field called {quoted(field)} with any value.{nearest(field, known)} "
                f"The fields are {listed(known, 20)}."
            )
        return table, list(numbers)


def field_of(corpus: Corpus, system: str, field: str) -> Sequence[str] | None:
    """A tag, or a field that the readers gave a role."""
    if field in corpus.tags:
        return corpus.tags[field]
    name = plain(str(field))
    for tag, labels in corpus.tags.items():
        if plain(tag) == name:
            return labels
    if name in ROLES["system"]:
        return [system] * len(corpus)
    if name in ROLES["document"]:
        return corpus.documents
    if name in ROLES["context"] and corpus.contexts:
        return ["\n".join(turns) for turns in corpus.contexts]
    if name in ROLES["source"]:
        return corpus.sources
    return segment_names(corpus) if name == "id" else None
