"""The base of BERTScore and MoverScore: pairs of texts, each a weighted set of token vectors."""

import math
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Final, Generic, Self, TypeVar

import numpy as np

from textgauge.corpus import Corpus, References, Texts, Trait
from textgauge.errors import counted
from textgauge.metrics.base import Array
from textgauge.metrics.encoding import (
    FAULTS,
    cache_option,
    fault_warnings,
    overflow_option,
    token_faults,
)
from textgauge.metrics.neural import NeuralMetric
from textgauge.metrics.options import internal, option
from textgauge.models.checkpoints import full_name
from textgauge.models.encoder import Encoded, Encoder, Overflow
from textgauge.models.encoder_network import Vectors
from textgauge.models.encoder_tokens import Ids
from textgauge.threads import thread_count
from textgauge.validation import as_texts

#: A text as a subclass compares it.
Bag = TypeVar("Bag")

#: Fewer texts than this give unsteady weights and baselines.
FEW_TEXTS: Final = 30
_TEXTS_AT_ONCE: Final = 256
# These spell any script byte by byte, so no unknown token betrays the wrong language.
_ENGLISH: Final = ("FacebookAI/roberta-", "distilbert/distilroberta-", "microsoft/deberta-")


@dataclass(frozen=True)
class Idf:
    """In how many of some texts each token occurs."""

    texts: int
    frequencies: Mapping[int, int]

    @classmethod
    def count(cls, encoder: Encoder, texts: Sequence[str]) -> Self:
        frequencies: Counter[int] = Counter()
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            for tokens in encoder.split(texts[start : start + _TEXTS_AT_ONCE]):
                frequencies.update(set(tokens.ids.tolist()))
        return cls(len(texts), frequencies)

    def weights(self, ids: Ids) -> Array:
        seen = self.frequencies
        return np.array([math.log((self.texts + 1) / (seen.get(i, 0) + 1)) for i in ids.tolist()])


def unit(vectors: Vectors) -> Vectors:
    """Each row scaled to length 1; a row of zeros stays so."""
    lengths: Vectors = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / lengths.clip(np.finfo(np.float32).tiny), dtype=np.float32)


@dataclass(frozen=True, kw_only=True)
class ContextualMetric(NeuralMetric, Generic[Bag]):
    """A row is a segment's figures, then a 1, then whether its texts have each fault.

    `fit` gives a copy that holds the encoder and the weights, and only that copy can score.
    """

    idf: bool = option(False, "Weigh each token by its inverse document frequency.")
    overflow: Overflow = overflow_option()
    cache: bool | None = cache_option()
    fitted_encoder: Encoder | None = internal(None)
    reference_idf: Idf | None = internal(None)

    # What a subclass writes.

    @abstractmethod
    def layers(self) -> Sequence[int]:
        """Those of the model that it reads."""

    @abstractmethod
    def bag(self, text: Encoded, idf: Idf | None) -> tuple[Bag, bool]:
        """A text made ready to compare, and whether it was given equal weights for want of any."""

    @abstractmethod
    def compare(self, hypothesis: Bag, reference: Bag) -> Array:
        """The figures of one pair, with the score first."""

    @abstractmethod
    def over_references(self, figures: Array) -> Array:
        """A segment's figures from those of its pairs: references x k to k."""

    def hypothesis_idf(self, system: str) -> Idf | None:
        return self.reference_idf

    # What it gets.

    @property
    def encoder(self) -> Encoder:
        return self.fitted_encoder or Encoder(
            self.checkpoint(),
            self.runtime(),
            self.layers(),
            overflow=self.overflow,
            cache=bool(self.cache),
        )

    def fit(self, corpus: Corpus, threads: int) -> Self:
        assert corpus.references is not None
        encoder = self.encoder
        idf = Idf.count(encoder, corpus.references.texts) if self.idf else None
        return replace(self, fitted_encoder=encoder, reference_idf=idf)

    def statistics(self, corpus: Corpus, threads: int) -> Array:
        assert corpus.references is not None
        encoded = self.encode(corpus, threads)
        rows: list[list[Array]] = [[] for _ in corpus.systems]
        for i, group in enumerate(corpus.references):
            references, faults = zip(
                *(self._read(text, encoded, self.reference_idf) for text in group), strict=True
            )
            for own, (system, texts) in zip(rows, corpus.systems.items(), strict=True):
                hypothesis, more = self._read(texts[i], encoded, self.hypothesis_idf(system))
                figures = np.array([self.compare(hypothesis, other) for other in references])
                found = np.any([more, *faults], axis=0)
                own.append(np.concatenate([self.over_references(figures), [1], found]))
        return np.array(rows)

    def from_totals(self, totals: Array) -> Array:
        return self.means(totals)[..., 0]

    def means(self, totals: Array) -> Array:
        """The mean figures of summed rows."""
        count = -FAULTS - 2
        return totals[..., :count] / totals[..., count, None]

    def encode(self, corpus: Corpus, threads: int) -> dict[str, Encoded]:
        assert corpus.references is not None
        texts = [t for own in (corpus.references.texts, *corpus.systems.values()) for t in own]
        return dict(zip(texts, self.encoder.encode(texts, threads), strict=True))

    def pairwise(
        self, hypotheses: Iterable[str], references: Iterable[str], *, threads: int | None = None
    ) -> Array:
        rows, columns = as_texts(hypotheses, "hypotheses"), as_texts(references, "references")
        if not rows or not columns:
            return super().pairwise(rows, columns, threads=threads)
        apart = References(Texts(columns), np.arange(len(columns) + 1))
        corpus = self.in_normal_form(Corpus(systems={"": Texts(rows)}, references=apart))
        assert corpus.references is not None
        threads = thread_count(threads)
        fitted = self.pinned().fit(corpus, threads)
        # The references' vectors are held throughout, and the hypotheses' a block at a time.
        texts, others = corpus.systems[""], corpus.references.texts
        held = dict(zip(others, fitted.encoder.encode(others, threads), strict=True))
        bags = [fitted.bag(held[text], fitted.reference_idf)[0] for text in others]
        distinct, scores = list(dict.fromkeys(texts)), {}
        for start in range(0, len(distinct), _TEXTS_AT_ONCE):
            block = distinct[start : start + _TEXTS_AT_ONCE]
            new = [text for text in block if text not in held]
            encoded = held | dict(zip(new, fitted.encoder.encode(new, threads), strict=True))
            for text in block:
                bag = fitted.bag(encoded[text], fitted.hypothesis_idf(""))[0]
                scores[text] = np.array([fitted.compare(bag, other)[0] for other in bags])
        return np.array([scores[text] for text in texts])

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        assert corpus.references is not None
        yield from fault_warnings(
            self.name, self.encoder, corpus, statistics[..., -FAULTS - 1 : -1]
        )
        texts = corpus.references.texts
        if self.idf and len(texts) < FEW_TEXTS:
            yield (
                f"{self.name} took its IDF weights from only {counted(len(texts), 'reference')}, "
                "too few to tell common tokens from rare ones. Score the whole test set at once, "
                "or use idf=false."
            )
        if (level := np.flatnonzero(statistics[..., -1].any(axis=0))).size:
            yield (
                f"Every token of a text has an IDF of 0 in {corpus.cite(level)}, so {self.name} "
                "weighed its tokens equally. Use more varied texts, or idf=false."
            )
        if full_name(self.model).startswith(_ENGLISH) and _mostly_other_scripts(texts):
            yield (
                f"Most references are not in the Latin script, but {self.model} was trained on "
                "English. Use a model for the language, such as model=xlm-roberta-base."
            )

    def _read(
        self, text: str, encoded: Mapping[str, Encoded], idf: Idf | None
    ) -> tuple[Bag, list[bool]]:
        bag, is_level = self.bag(encoded[text], idf)
        return bag, [*token_faults(text, encoded[text].tokens, self.encoder), is_level]


def _mostly_other_scripts(texts: Texts) -> bool:
    suspects = (texts[i] for i in texts.having(Trait.BEYOND_LATIN))
    letters = ([letter for letter in text[:200] if letter.isalpha()] for text in suspects)
    return 2 * sum(2 * sum(map(str.isascii, own)) < len(own) for own in letters) > len(texts)
