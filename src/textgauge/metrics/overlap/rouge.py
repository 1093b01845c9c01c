"""ROUGE (Lin 2004). With tokenize=ascii, ROUGE-N, -L and -Lsum equal rouge-score's."""

import re
import sys
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

import numpy as np

from textgauge import _native
from textgauge.corpus import Corpus, References, Texts, Trait
from textgauge.explanation import Explanation
from textgauge.metrics.base import Array, Details, ratio
from textgauge.metrics.measures import Measure, mean_measure, mean_measures, measure_option
from textgauge.metrics.options import option
from textgauge.metrics.overlap.ngram_overlap import ngram_overlap
from textgauge.metrics.paired import PairedMetric, best_rows, summed_rows
from textgauge.metrics.words import WordMetric, lowercase_option, telling_texts, tokenize_option
from textgauge.text import segmenters
from textgauge.text.tokenizer import Splitter

_TOLERATED = 0.05  # the share of segments that may be too short without a warning
SENTENCE_TAG = re.compile(r"</?t>|<[nq]>")
_SENTENCE_END = re.compile(r"\w\w ?[.!?][\"'”’]? +\S|[。！？].")


@dataclass(frozen=True, kw_only=True)
class Rouge(WordMetric, PairedMetric):
    """A row is (precision, recall, F, 1, lacking), so a corpus score is the mean of its segments'.

    `lacking` is 1 where a side has none of the counted units, which makes the segment score 0.
    """

    follows_language = False  # its own tokeniser serves every script
    by_line: ClassVar[bool] = False

    tokenize: str | Splitter = tokenize_option("unicode")
    lowercase: bool = lowercase_option(True)
    stem: bool = option(
        False, "Porter stems for words of over three letters.", aliases=["use_stemmer"]
    )
    references: Literal["best", "pooled", "separate"] = option(
        "best",
        "With several references: the best F, counts pooled over all (ROUGE-1.5.5), or the best "
        "precision and the best recall (coco-caption).",
    )
    measure: Measure = measure_option()
    beta: float = option(1.0, "How many times recall outweighs precision in F.", bounds=(0, 1e6))
    sentences: Literal["newline", "tags", "auto"] = option(
        "newline",
        "What ends a sentence: a newline; also the tags <t>, </t>, <n> and <q>, which are then no "
        "words; or also whatever a sentence splitter finds.",
    )

    @abstractmethod
    def overlap(self, batch: _native.Batch) -> Array:
        """For each pair: units in the hypothesis, in the reference, and in both."""

    def pair_statistics(self, corpus: Corpus, threads: int) -> Array:
        return self.overlap(self._batch(corpus, threads))

    def _batch(self, corpus: Corpus, threads: int) -> _native.Batch:
        assert corpus.references is not None
        if self.sentences != "newline":
            corpus = replace(
                corpus,
                systems={name: self.lined(texts) for name, texts in corpus.systems.items()},
                references=replace(corpus.references, texts=self.lined(corpus.references.texts)),
            )
        return self.tokenizer(stem=self.stem).batch(corpus, threads, by_line=self.by_line)

    def pair_rows(self, pairs: Array) -> Array:
        rows = np.empty((5, *pairs.shape[:-1]))  # each column in one piece, for speed
        np.copyto(rows[:3], np.moveaxis(pairs, -1, 0))
        np.equal(np.minimum(rows[0], rows[1], out=rows[4]), 0, out=rows[4])
        np.divide(rows[2], np.maximum(rows[:2], 1, out=rows[:2]), out=rows[:2])
        return self._with_f(rows)

    def combine(self, pairs: Array, references: References) -> Array:
        if self.references == "pooled":
            return self.pair_rows(summed_rows(pairs, references))
        rows = self.pair_rows(pairs)
        if self.references == "best":
            return best_rows(rows, rows[..., 2], references)
        highest = np.maximum.reduceat(rows, references.offsets[:-1], axis=1)
        highest[..., 4] = np.minimum.reduceat(rows[..., 4], references.offsets[:-1], axis=1)
        return self._with_f(np.moveaxis(highest, -1, 0))

    def from_totals(self, totals: Array) -> Array:
        return mean_measure(totals, self.measure)

    def details(self, totals: Array) -> Details:
        return mean_measures(totals)

    def explain(self, corpus: Corpus, threads: int) -> list[Explanation]:
        from textgauge.metrics.explaining.rouge import explain_rouge

        return explain_rouge(self, corpus, threads)

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        yield from super().warnings(corpus, statistics)
        if self.sentences == "newline" and _has_tags(corpus):
            yield (
                f"{self.name}: the texts mark sentences with tags such as <t> or <n>, which were "
                "counted as words. Use sentences=tags."
            )
        for (name, texts), rows in zip(corpus.systems.items(), statistics, strict=True):
            if rows[:, 4].mean() > _TOLERATED:
                lacking = np.setdiff1d(np.flatnonzero(rows[:, 4]), texts.having(Trait.BLANK))
                if len(lacking) > _TOLERATED * len(corpus):
                    yield (
                        f"{self.name}: the output of {name} or its reference has too few words to "
                        f"count in {corpus.cite(lacking)}, where even an exact match scores 0."
                    )

    def lined(self, texts: Texts) -> Texts:
        lined = (SENTENCE_TAG.sub("\n", text) for text in texts)
        if self.sentences == "auto" and self.by_line:
            return Texts("\n".join(segmenters.sentences(text)) for text in lined)
        return Texts(lined)

    def _with_f(self, columns: Array) -> Array:
        """Rows from five columns that lack F and the 1; in place, as no thread shares this."""
        precision, recall, f, one, _ = columns
        weight = self.beta**2
        divisor = np.add(np.multiply(weight, precision, out=one), recall, out=one)
        np.multiply(np.multiply(1 + weight, precision, out=f), recall, out=f)
        f /= np.maximum(divisor, sys.float_info.min, out=divisor)
        one.fill(1)
        return np.moveaxis(columns, 0, -1)


def _has_tags(corpus: Corpus) -> bool:
    return any(SENTENCE_TAG.search(text) for texts in telling_texts(corpus) for text in texts[:20])


@dataclass(frozen=True, kw_only=True)
class RougeN(Rouge):
    """Overlap of word n-grams, of the order in the name."""

    aggregates = True

    @property
    def order(self) -> int:
        return int(self.name[-1])

    def overlap(self, batch: _native.Batch) -> Array:
        return ngram_overlap(batch, self.order, self.order)

    def aggregate_scores(self, corpus: Corpus, weights: Array, threads: int) -> Array:
        batch = self._batch(corpus, threads)
        counts = _native.mean_ngram_overlap(batch, self.order, self.order, weights)
        # `pair_rows` counts on whole numbers, and a mean reference may have less than one n-gram.
        columns = np.zeros((5, *counts.shape[:-1]))
        columns[:2] = ratio(counts[..., 2], counts[..., 0]), ratio(counts[..., 2], counts[..., 1])
        return self.from_rows(self._with_f(columns))


@dataclass(frozen=True, kw_only=True)
class RougeL(Rouge):
    """The longest common subsequence of the two whole texts."""

    def overlap(self, batch: _native.Batch) -> Array:
        return _native.lcs_overlap(batch)


@dataclass(frozen=True, kw_only=True)
class RougeLsum(Rouge):
    """The union of each reference sentence's common subsequences with the output's sentences."""

    by_line = True

    def overlap(self, batch: _native.Batch) -> Array:
        return _native.union_lcs_overlap(batch)

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        yield from super().warnings(corpus, statistics)
        assert corpus.references is not None
        if self.sentences == "auto":
            return
        columns = {"the references": corpus.references.texts} | {
            f"the outputs of {name}": texts for name, texts in corpus.systems.items()
        }
        if self.sentences == "tags":
            columns = {name: self.lined(texts) for name, texts in columns.items()}
        unlined = [
            name for name, texts in columns.items() if not any("\n" in t.strip() for t in texts)
        ]
        remedy = "Put a newline after each sentence, or use sentences=auto."
        if len(unlined) == len(columns):
            yield (
                f"{self.name}: no text has a newline between sentences, so ROUGE-Lsum equals "
                f"ROUGE-L. {remedy}"
            )
            return
        for name in unlined:
            sample = columns[name][:50]
            if 2 * sum(bool(_SENTENCE_END.search(text)) for text in sample) > len(sample):
                yield (
                    f"{self.name}: {name} have no newline between sentences, although other texts "
                    f"do, so each counts as one sentence. {remedy}"
                )


@dataclass(frozen=True, kw_only=True)
class RougeS(Rouge):
    """Overlap of skip-bigrams: pairs of words in order, with others between them."""

    skip: int | None = option(
        4, "The most words between the two; none for no limit.", bounds=(0, 1e6)
    )

    def overlap(self, batch: _native.Batch) -> Array:
        return _native.skip_bigram_overlap(batch, sys.maxsize if self.skip is None else self.skip)


@dataclass(frozen=True, kw_only=True)
class RougeSU(RougeS):
    """Overlap of skip-bigrams and single words together."""

    def overlap(self, batch: _native.Batch) -> Array:
        return super().overlap(batch) + ngram_overlap(batch, 1, 1)
