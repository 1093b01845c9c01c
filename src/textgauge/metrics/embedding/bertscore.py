"""BERTScore (Zhang et al. 2020)."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Final, Self

import numpy as np

from textgauge.corpus import Corpus, References
from textgauge.errors import InputError
from textgauge.explanation import Explanation, Similarity
from textgauge.io.baselines import read_baseline
from textgauge.io.files import digest, read_bytes
from textgauge.metrics.base import Array, Details
from textgauge.metrics.embedding import bertscore_models as known
from textgauge.metrics.embedding.contextual import ContextualMetric
from textgauge.metrics.embedding.idf import FEW_TEXTS, Idf
from textgauge.metrics.embedding.phrases import unit
from textgauge.metrics.embedding.similarity import nearest_tokens, similarity_of
from textgauge.metrics.explaining.partners import Side, explain_partners, segments_to_explain
from textgauge.metrics.measures import Measure, measure_option
from textgauge.metrics.neural import model_option
from textgauge.metrics.options import internal, option
from textgauge.models.encoders.encoder import Encoded
from textgauge.models.encoders.network import Vectors
from textgauge.threads import thread_count
from textgauge.validation import as_texts

_FROM_REFERENCES: Final = "references"
_BASELINE_TEXTS: Final = 200
_BASELINE_PAIRS: Final = 2000
_NAMES: Final = ("f", "precision", "recall")


@dataclass(frozen=True)
class _Bag:
    vectors: Vectors
    #: They sum to 1, or in an empty text to 0.
    weights: Array


@dataclass(frozen=True, kw_only=True)
class BertScore(ContextualMetric[_Bag]):
    """How close each token's contextual vector is to the nearest in the other text, up to 1.

    The score is F. With several references, precision, recall and F each take their own best.
    """

    scale = (0, 1)

    model: str = model_option(known.ENGLISH_MODEL)
    layer: int | None = option(
        None,
        "The layer that gives the vectors. By default the model's known best.",
        bounds=(0, 1000),
        aliases=["num_layers"],
    )
    measure: Measure = measure_option()
    baseline: str | None = option(
        None,
        "Rescale so that unrelated texts score 0: one of bert-score's files, or 'references'.",
        aliases=["baseline_path"],
    )
    seed: int | None = option(
        None, "Chooses the pairs for baseline=references; 0 by default.", bounds=(0, 2**32 - 1)
    )
    #: What F, precision and recall are rescaled from.
    floor: tuple[float, ...] = internal((0, 0, 0))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.layer is None:
            self._set(layer=known.best_layer(self.model))
        if self.layer is None:
            raise InputError(
                f"No best layer is known for the model {self.model}, and the layer moves the "
                "score. Check its name, or give layer=N: three quarters of its depth is usual."
            )
        if (self.baseline or "").lower() in ("true", "false"):
            raise InputError(
                f"{self.name} comes with no baselines. Give baseline=references, or baseline=FILE "
                "with one of bert-score's files, or leave the option out."
            )
        if self.baseline == _FROM_REFERENCES:
            self._set(seed=self.seed or 0)
        elif self.seed is not None:
            raise InputError(f"seed serves only baseline=references in {self.name}. Leave it out.")
        if self.baseline:
            self._set(scale=(-math.inf, 1))

    @classmethod
    def defaults(cls, name: str, language: str | None) -> Mapping[str, object]:
        return {"model": known.MODELS_BY_LANGUAGE.get(language or "en", known.MULTILINGUAL_MODEL)}

    def resource_digest(self) -> str | None:
        revision = super().resource_digest()
        if self.baseline is None or self.baseline == _FROM_REFERENCES:
            return revision
        return f"{revision}-{digest(read_bytes(self.baseline))}"

    def layers(self) -> Sequence[int]:
        assert self.layer is not None
        return [self.layer]

    @property
    def learns(self) -> bool:
        return self.idf or self.baseline == _FROM_REFERENCES

    def fit(self, corpus: Corpus, threads: int) -> Self:
        references, fitted = corpus.test_set.references, super().fit(corpus, threads)
        assert references is not None
        if self.baseline is None:
            return fitted
        if self.baseline == _FROM_REFERENCES:
            floor = fitted._unrelated(references, threads)
        else:
            depth = fitted.encoder.vocabulary.depth
            floor = read_baseline(self.baseline, self.layers()[0], depth)
        return replace(fitted, floor=tuple(floor.tolist()))

    def bag(self, text: Encoded, idf: Idf | None) -> tuple[_Bag, bool]:
        ids = text.tokens.ids
        # [CLS] and [SEP] weigh nothing, but another text's tokens may still match them.
        equal = ~np.isin(ids, self.encoder.vocabulary.boundaries) * float(text.tokens.count > 0)
        weights = equal * idf.weights(ids.tolist()) if idf else equal
        if is_level := bool(equal.any() and not weights.any()):
            weights = equal
        return _Bag(unit(text.vectors), weights / (weights.sum() or 1)), is_level

    def compare(self, hypothesis: _Bag, reference: _Bag) -> Array:
        """The score; F, precision and recall; and the three baselines."""
        floor = np.array(self.floor)
        figures = (_figures(hypothesis, reference) - floor) / (1 - floor)
        return np.concatenate([[figures[_NAMES.index(self.measure)]], figures, floor])

    def over_references(self, figures: Array) -> Array:
        return np.asarray(figures.max(axis=0))

    def details(self, totals: Array) -> Details:
        return self._named(self.means(totals))

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        assert corpus.test_set.references is not None
        yield from super().warnings(corpus, statistics)
        count = len(set(corpus.test_set.references.texts))
        if self.baseline == _FROM_REFERENCES and count < FEW_TEXTS:
            yield (
                f"{self.name} took its baseline from only {count} different references, so its "
                "scale is unsteady. Score the whole test set at once, or give a file of baselines."
            )

    def explain(self, corpus: Corpus, threads: int) -> list[Explanation]:
        found = []
        for segment in segments_to_explain(self, corpus, threads):
            bag, *others = (self.bag(t.encoded, self.reference_idf)[0] for t in segment)
            figures = np.array([self.compare(bag, other) for other in others])
            k = int(figures[:, 0].argmax())
            (ours, _), (theirs, _) = nearest_tokens(bag.vectors, others[k].vectors)
            sides = Side(ours, bag.weights > 0), Side(theirs, others[k].weights > 0)
            details = self._named(self.over_references(figures))
            found.append(explain_partners(segment, k, sides, details))
        return found

    def similarity(
        self, hypothesis: str, reference: str, *, threads: int | None = None
    ) -> Similarity:
        """The cosine of every pair of tokens, with neither weights nor rescaling."""
        texts = self.normal_texts(as_texts([hypothesis, reference], "hypothesis and reference"))
        return similarity_of(self.pinned().encoder, texts, thread_count(threads))

    def _named(self, figures: Array) -> Details:
        _, f, precision, recall, *floor = figures.tolist()
        details: Details = {"precision": precision, "recall": recall, "f": f}
        return details | ({"baseline": [*floor[1:], floor[0]]} if self.baseline else {})

    def _unrelated(self, references: References, threads: int) -> Array:
        """The mean figures of random pairs of references that share no segment."""
        segments: dict[str, set[int]] = {}
        for i, group in enumerate(references):
            for text in filter(str.strip, group):
                segments.setdefault(text, set()).add(i)
        # Sorted, so that the order of the segments has no effect.
        texts, random = sorted(segments), np.random.default_rng(self.seed)
        texts = [texts[i] for i in random.permutation(len(texts))[:_BASELINE_TEXTS]]
        pairs = [(a, b) for a, b in combinations(texts, 2) if segments[a].isdisjoint(segments[b])]
        pairs = [pairs[i] for i in random.permutation(len(pairs))[:_BASELINE_PAIRS]]
        encoded = zip(texts, self.encoder.encode(texts, threads), strict=True)
        bags = {text: self.bag(own, self.reference_idf)[0] for text, own in encoded}
        figures = [_figures(bags[a], bags[b]) for a, b in pairs]
        if not figures or np.mean(figures, axis=0).max() > 1 - 1e-4:
            raise InputError(
                "baseline=references needs segments whose references the model can tell apart, "
                f"and {self.name} found none. Score more segments, or give a file of baselines."
            )
        f, precision, recall = np.mean(figures, axis=0)
        # Either text of a pair could have come first.
        return np.array([f, (precision + recall) / 2, (precision + recall) / 2])


def _figures(hypothesis: _Bag, reference: _Bag) -> Array:
    if not (hypothesis.weights.any() and reference.weights.any()):
        return np.zeros(3)
    (_, ours), (_, theirs) = nearest_tokens(hypothesis.vectors, reference.vectors)
    precision = min(1.0, hypothesis.weights @ ours.clip(0, 1))
    recall = min(1.0, reference.weights @ theirs.clip(0, 1))
    return np.array([2 * precision * recall / (precision + recall or 1), precision, recall])
