"""MoverScore (Zhao et al. 2019), in both of its authors' versions."""

import string
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Final, Literal, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from textgauge.corpus import Corpus, Texts
from textgauge.errors import InputError
from textgauge.explanation import Explanation
from textgauge.metrics.base import Array
from textgauge.metrics.embedding.contextual import ContextualMetric
from textgauge.metrics.embedding.idf import Idf
from textgauge.metrics.embedding.phrases import unit
from textgauge.metrics.embedding.stop_words import stop_digest, stop_list, stopwords_option
from textgauge.metrics.embedding.transport import Transport, distances, transport
from textgauge.metrics.explaining.partners import Side, explain_partners, segments_to_explain
from textgauge.metrics.options import internal, option
from textgauge.metrics.pairs import POOLED
from textgauge.models.checkpoints import full_name
from textgauge.models.encoders.encoder import Encoded
from textgauge.models.encoders.network import Vectors

_MODELS: Final = {"v1": "bert-base-uncased", "v2": "distilbert-base-uncased"}
_PUNCTUATION: Final = frozenset(string.punctuation)
_WORD_STARTS: Final = "Ġ▁"  # how byte-level and SentencePiece vocabularies spell a space
_POOLED_LAYERS: Final = 5


@dataclass(frozen=True)
class _Bag:
    """The n-grams that have mass."""

    vectors: Vectors
    masses: Array
    #: n-grams x n: indices of the text's tokens.
    tokens: NDArray[np.intp]


@dataclass(frozen=True, kw_only=True)
class MoverScore(ContextualMetric[_Bag]):
    """How cheaply one text's contextual token vectors can be moved onto the other's, up to 1.

    With several references, it is the mean of their scores.
    """

    scale = (0, 1)

    variant: Literal["v1", "v2"] = option("v2", "Which of the authors' two programs to follow.")
    model: str = option(
        "default", "A hub name or a folder. By default DistilBERT for v2, and BERT for v1."
    )
    order: int = option(
        1, "For v1: move runs of this many tokens.", bounds=(1, 100), aliases=["ngram"]
    )
    subwords: bool = option(False, "For v1: keep the pieces that continue a word.")
    stopwords: str | None = stopwords_option(None)
    stopped: frozenset[str] = internal(frozenset())
    system_idfs: Mapping[str, Idf] | None = internal(None)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.model == "default":
            self._set(model=_MODELS[self.variant])
        if self.variant == "v1":
            self._set(scale=(-1, 1))
        elif self.order != 1 or self.subwords:
            raise InputError(
                f"order and subwords belong to v1 of {self.name}. Add variant=v1, or omit them."
            )

    def resource_digest(self) -> str | None:
        revision, words = super().resource_digest(), stop_digest(self.stopwords)
        return f"{revision}-{words}" if words else revision

    def layers(self) -> Sequence[int]:
        return range(-_POOLED_LAYERS, 0) if self.variant == "v1" else [-1]

    def fit(self, corpus: Corpus, threads: int) -> Self:
        fitted = replace(super().fit(corpus, threads), stopped=stop_list(self.stopwords))
        if not self.idf:
            return fitted
        idfs = {name: fitted.count(texts) for name, texts in corpus.systems.items()}
        return replace(fitted, system_idfs=idfs)

    def fit_for_pairs(self, corpus: Corpus, hypotheses: Texts, threads: int) -> Self:
        fitted = self.fit(corpus, threads)
        return replace(fitted, system_idfs={POOLED: fitted.count(hypotheses)} if self.idf else None)

    def hypothesis_idf(self, system: str) -> Idf | None:
        return self.system_idfs[system] if self.system_idfs else None

    def bag(self, text: Encoded, idf: Idf | None) -> tuple[_Bag, bool]:
        ids = text.tokens.ids
        kept = np.flatnonzero(list(map(self._has_mass, self.encoder.vocabulary.pieces(ids))))
        if not (text.tokens.count and kept.size):
            return _Bag(text.vectors[:0], np.zeros(0), np.zeros((0, 1), dtype=np.intp)), False
        weights = idf.weights(ids.tolist()) if idf else np.ones(len(ids))
        if is_level := not weights[kept].any():
            weights = np.ones(len(ids))
        vectors = text.vectors
        if self.variant == "v1":
            layers = unit(np.stack(text.layers))
            vectors = np.hstack([layers.min(axis=0), layers.mean(axis=0), layers.max(axis=0)])
        runs = sliding_window_view(kept, min(self.order, len(kept)))
        runs = runs[weights[runs].any(axis=1)]
        weighted = vectors * weights[:, None].astype(np.float32)
        sums = sum((weighted[column] for column in runs.T[1:]), weighted[runs[:, 0]])
        return _Bag(unit(sums), weights[runs].sum(axis=1), runs), is_level

    def compare(self, hypothesis: _Bag, reference: _Bag) -> Array:
        moved, worst = self._move(hypothesis, reference), self.scale[0]
        if moved is None:
            return np.array([worst], dtype=np.float64)
        return np.array(
            [max(worst, 1 - moved.cost if self.variant == "v1" else 1 / (1 + moved.cost))]
        )

    def over_references(self, figures: Array) -> Array:
        return np.asarray(figures.mean(axis=0))

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        yield from super().warnings(corpus, statistics)
        if self.variant == "v1" and full_name(self.model) == full_name(_MODELS["v1"]):
            yield (
                f"{self.name} v1 ran on plain BERT, and its authors used one tuned on MNLI, so "
                "the scores differ from published ones. To match them, give theirs as model=FOLDER."
            )

    def explain(self, corpus: Corpus, threads: int) -> list[Explanation]:
        (system,) = corpus.systems
        found = []
        for segment in segments_to_explain(self, corpus, threads):
            output, *references = (text.encoded for text in segment)
            bag = self.bag(output, self.hypothesis_idf(system))[0]
            others = [self.bag(text, self.reference_idf)[0] for text in references]
            scores = [float(self.compare(bag, other)[0]) for other in others]
            k = scores.index(max(scores))
            # The mass that goes between two n-grams is shared by their tokens, first with first.
            flow = np.zeros((len(output.vectors) or 1, len(references[k].vectors) or 1))
            if moved := self._move(bag, others[k]):
                for ours, theirs in zip(bag.tokens.T, others[k].tokens.T, strict=False):
                    flow[np.ix_(ours, theirs)] += moved.plan
            first, second = (Side(m.argmax(axis=1), np.any(m, axis=1)) for m in (flow, flow.T))
            found.append(explain_partners(segment, k, (first, second), {"scores": scores}))
        return found

    def _has_mass(self, piece: str) -> bool:
        token = piece.lstrip(_WORD_STARTS)
        is_dropped = token in _PUNCTUATION or token.lower() in self.stopped
        return not is_dropped and (self.subwords or "##" not in token)

    def _move(self, hypothesis: _Bag, reference: _Bag) -> Transport | None:
        if not (hypothesis.masses.size and reference.masses.size):
            return None
        costs = distances(hypothesis.vectors, reference.vectors, squared=self.variant == "v1")
        return transport(hypothesis.masses, reference.masses, costs)
