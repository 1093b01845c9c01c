"""SARI (Xu et al. 2016), as EASSE's corpus_sari computes it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Final

import numpy as np

from textgauge.corpus import Corpus, Texts, Trait
from textgauge.explanation import Explanation
from textgauge.metrics.base import Array, Details, ratio
from textgauge.metrics.options import option
from textgauge.metrics.words import WordMetric, lowercase_option
from textgauge.text.numbered import Indices, Ngrams, NumberedTexts, tokens_of

_ORDER: Final = 4
_OPERATIONS: Final = ("add", "keep", "delete")


@dataclass(frozen=True, kw_only=True)
class Sari(WordMetric):
    """How well an output adds, keeps and deletes its source's n-grams, as the references do.

    A row holds, for each operation and then each order, three counts of n-grams: those that the
    output treats rightly, all that it treats so, and all that the references do. An operation
    that nobody performs scores 0, so a perfect output can score under 100.
    """

    requires = ("references", "sources")
    chunk_characters = 1_000_000

    lowercase: bool = lowercase_option(True)
    f1_for_deletion: bool = option(
        True, "Score deletion by F1; otherwise by precision.", aliases=["use_f1_for_deletion"]
    )
    paper_version: bool = option(
        False,
        "Average precision and recall over the orders before taking F1, as the paper's equations "
        "do; otherwise average each order's F1, as its authors' program does.",
        aliases=["use_paper_version"],
    )
    legacy: bool = option(
        False,
        "As the original program, split the sources only at spaces, and force lowercase=false.",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.legacy:
            self._set(lowercase=False)

    def statistics(self, corpus: Corpus, threads: int) -> Array:
        assert corpus.references is not None
        assert corpus.sources is not None
        tokenizer = self.tokenizer()
        sources = (
            map(str.split, corpus.sources) if self.legacy else tokens_of(corpus.sources, tokenizer)
        )
        others = [corpus.references.texts, *corpus.systems.values()]
        texts = NumberedTexts.of(chain(sources, *(tokens_of(own, tokenizer) for own in others)))

        each, votes = np.arange(len(corpus)), corpus.references.counts
        columns = [each, np.repeat(each, votes), *[each] * len(corpus.systems)]
        segments, bounds = np.concatenate(columns), np.cumsum([0, *map(len, columns)])
        orders = [
            _count(found, segments, bounds, votes) for found in texts.ngrams(_ORDER, segments)
        ]
        return np.stack(orders, axis=-2).reshape(len(corpus.systems), len(corpus), -1)

    def from_totals(self, totals: Array) -> Array:
        return np.asarray(self._operations(totals).mean(axis=-1))

    def details(self, totals: Array) -> Details:
        return dict(zip(_OPERATIONS, self._operations(totals).tolist(), strict=True))

    def explain(self, corpus: Corpus, threads: int) -> list[Explanation]:
        from textgauge.metrics.explaining.sari import explain_sari

        return explain_sari(self, corpus, threads)

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        yield from super().warnings(corpus, statistics)
        assert corpus.references is not None
        assert corpus.sources is not None
        fewest, most = corpus.references.counts.min(), corpus.references.counts.max()
        if fewest != most:
            yield (
                f"{self.name}: segments have from {fewest} to {most} references, and those with "
                "more weigh more in keep and delete. Give each the same number to compare with "
                "EASSE."
            )
        if (empty := Texts(corpus.sources).having(Trait.BLANK)).size:
            yield (
                f"{self.name}: the source is empty in {corpus.cite(empty)}, so every word there "
                "counts as added. Check that the sources line up with the outputs."
            )

    def _operations(self, totals: Array) -> Array:
        """The scores for add, keep and delete: (..., k) to (..., 3)."""
        counts = totals.reshape(*totals.shape[:-1], len(_OPERATIONS), _ORDER, 3)
        right, made, wanted = np.moveaxis(counts, -1, 0)
        precision, recall = ratio(right, made), ratio(right, wanted)
        if self.paper_version:
            precision, recall = (part.mean(axis=-1, keepdims=True) for part in (precision, recall))
        scores = ratio(2 * precision * recall, precision + recall)
        if not self.f1_for_deletion:
            scores[..., -1, :] = precision[..., -1, :]
        return np.asarray(100 * scores.mean(axis=-1))


def _count(ngrams: Ngrams, segments: Indices, bounds: Indices, votes: Indices) -> Array:
    """One order's counts, as systems x segments x operations x 3.

    The texts between `bounds` are the sources, the references, and then each system's outputs.
    `segments` has the segment of each text, and `votes` the number of references of each segment.
    """
    segment = np.zeros(ngrams.size, np.int64)
    segment[ngrams.ids] = segments[ngrams.texts]
    columns = np.split(ngrams.ids, np.searchsorted(ngrams.texts, bounds[1:-1]))
    source, reference = (np.bincount(ids, minlength=ngrams.size) for ids in columns[:2])

    def total(ids: Indices, weights: Indices | None = None) -> Array:
        return np.bincount(segment[ids], weights, len(votes)).astype(np.float64)

    # Counts in the source and the output are multiplied, to compare with the references' sum.
    old = np.flatnonzero(source)
    weight = votes[segment[old]]
    offered = weight * source[old]
    to_keep = np.minimum(offered, reference[old])
    to_add = total(np.flatnonzero((reference > 0) & (source == 0)))

    def against(made: Indices, wanted: Indices) -> list[Array]:
        return [total(old, part) for part in (np.minimum(made, wanted), made, wanted)]

    systems = []
    for ids in columns[2:]:
        output = np.bincount(ids, minlength=ngrams.size)
        added = np.unique(ids[source[ids] == 0])
        kept = np.minimum(offered, weight * output[old])
        add = [total(added[reference[added] > 0]), total(added), to_add]
        systems.append([add, against(kept, to_keep), against(offered - kept, offered - to_keep)])
    return np.moveaxis(np.array(systems), -1, 1)
