"""The base of metrics whose weights are counted in a corpus, or read from a file of counts."""

import operator
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from typing import ClassVar, Self

import numpy as np

from textgauge import _native
from textgauge.corpus import Corpus, Texts
from textgauge.errors import InputError
from textgauge.io.files import digest, read_bytes
from textgauge.metrics.base import Array
from textgauge.metrics.fitted_counts import Counts, differences, parse_counts
from textgauge.metrics.options import internal, option, spell
from textgauge.metrics.words import WordMetric, lowercase_option
from textgauge.spool import Spooled

# A loop that scores small batches would otherwise spend all its time reading the same file.
_parse_counts = lru_cache(maxsize=3)(parse_counts)


@dataclass(frozen=True, eq=False)
class _Seen:
    """The references that were counted, so that scoring need not tokenise them again."""

    texts: Texts
    words: _native.Words

    def __reduce__(self) -> tuple[type[None], tuple[()]]:
        return type(None), ()  # of no use to another process


def _is_part_of_the_test_set(corpus: Corpus) -> bool:
    if corpus.pool is None or corpus.pool.references is None or corpus.references is None:
        return False
    pairs = zip(corpus.references, corpus.pool.references, strict=False)
    return len(corpus) < len(corpus.pool) or any(len(set(own)) < len(every) for own, every in pairs)


def counts_option(description: str, *aliases: str) -> str | None:
    """The field `counts`, in a subclass's own words."""
    return option(None, description, aliases=aliases)


@dataclass(frozen=True, kw_only=True)
class FittedMetric(WordMetric):
    """`fit` gives a copy that holds its counts, and only that copy can give statistics."""

    #: The metric's name in its files.
    family: ClassVar[str]

    lowercase: bool = lowercase_option(True)
    counts: str | None = counts_option("A file of counts, from `fit`.")
    fitted: Counts | None = internal(None)
    seen: _Seen | None = internal(None)

    @abstractmethod
    def count(self, corpus: Corpus) -> Counts:
        """The counts of a corpus's references. Its hypotheses are not read."""

    def settings(self) -> dict[str, str]:
        """The options that decide what is counted."""
        settings = {"tokenize": spell(self.tokenize), "lowercase": spell(self.lowercase)}
        if self.normalize:
            settings["normalize"] = self.normalize
        if model := super().resource_digest():
            settings["spm_model"] = model
        return settings

    @property
    def learns(self) -> bool:
        return self.counts is None

    def fit(self, corpus: Corpus, threads: int) -> Self:
        if self.counts:
            return replace(self, fitted=self._read(self.counts))
        assert corpus.references is not None
        texts = corpus.references.texts
        if isinstance(texts, Spooled) or texts.characters > self.chunk_characters:
            return replace(self, fitted=self._count_in_chunks(corpus))
        metric = replace(self, seen=_Seen(texts, self.tokenizer().number([texts])))
        return replace(metric, fitted=metric.count(corpus))

    def _count_in_chunks(self, corpus: Corpus) -> Counts:
        """Sums of equally many chunks are added first, since adding copies both tables."""
        sums: list[Counts] = []
        for number, chunk in enumerate(corpus.chunks(self.chunk_characters), start=1):
            sums.append(self.count(chunk))
            for _ in range((number & -number).bit_length() - 1):
                sums.append(sums.pop(-2) + sums.pop())
        return reduce(operator.add, reversed(sums))

    def input_warnings(self, corpus: Corpus) -> Iterator[str]:
        """The warnings that concern the references and tables, and so fitting as well."""
        return super().warnings(corpus, np.empty((0, len(corpus), 0)))

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        yield from self.input_warnings(corpus)
        if self.fitted is not None and self.learns and _is_part_of_the_test_set(corpus):
            yield (
                f"{self.name}: each system's weights come from its own references, and those "
                "differ, so even equal outputs get different scores and a paired test can mislead. "
                f"Count all the references with `textgauge fit`, and give {self.name}:counts=FILE."
            )

    def resource_digest(self) -> str | None:
        model = super().resource_digest()
        if self.counts is None:
            return model
        return digest((model or "").encode() + read_bytes(self.counts))

    def _read(self, path: str) -> Counts:
        counts = _parse_counts(read_bytes(path), path, self.family)
        if counts.settings is not None:
            theirs, ours = differences(counts.settings, self.settings())
            if theirs:
                raise InputError(
                    f"{path} was counted with {theirs}, but {self.name} has {ours}. Give it the "
                    "same options, or fit the counts again."
                )
        return counts

    def _count_ngrams(
        self, corpus: Corpus, order: int, *, once_a_segment: bool
    ) -> tuple[_native.CountTable, int]:
        """The references' n-grams, and the number of their words."""
        assert corpus.references is not None
        words = self._reference_words(corpus.references.texts)
        layout = _native.Layout(words, 0, corpus.references.offsets.tolist(), [])
        return _native.count_ngrams(layout, order, once_a_segment), int(words.lengths().sum())

    def _layout(self, corpus: Corpus) -> _native.Layout:
        assert corpus.references is not None
        references = self._reference_words(corpus.references.texts)
        words = self.tokenizer().number(corpus.systems.values(), after=references)
        return _native.Layout(words, len(corpus.systems), corpus.references.offsets.tolist(), [])

    def _reference_words(self, texts: Texts) -> _native.Words:
        if self.seen is not None and self.seen.texts is texts:
            return self.seen.words
        return self.tokenizer().number([texts])
