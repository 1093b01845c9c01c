"""A callable that scores each completion on its own."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self, overload

import numpy as np

from textgauge.corpus import Corpus, Trait
from textgauge.engine.compute import fitted_statistics
from textgauge.metrics.base import Array, Metric
from textgauge.metrics.mix import Term, formula
from textgauge.rewards import trainer
from textgauge.rewards.batches import (
    SYSTEM,
    batch_corpus,
    by_input,
    check_given,
    check_names,
    inputs_of,
)
from textgauge.run.notices import announce
from textgauge.threads import thread_count

# The places and counts in a warning, without which it is the same from batch to batch.
_PARTICULARS = re.compile(r"segments? \d[\d, ]*(and \d+ more)?|\d+")

_GENERATED = (
    "The predictions all start with a special token that no label starts with, so they were read "
    "whole, as generated ids, and not only at the labels. With predict_with_generate, leave "
    "causal out."
)
_LABELS_USED = (
    "The predictions were scored against the decoded labels. The references given to tg.reward "
    "are a training set, for CIDEr and the like; give the evaluation set's as "
    "compute_metrics=reward.against(references)."
)


@dataclass(eq=False, repr=False, kw_only=True)
class Reward:
    """What `tg.reward` returns. Call it with completions, or with a Trainer's predictions."""

    #: TRL logs a reward under this name.
    __name__: str
    _terms: tuple[Term, ...]
    #: By key. Those that learn nothing from a corpus are added as their first batch arrives.
    _fitted: dict[str, Metric]
    _columns: Mapping[str, str]
    _empty: float | None
    _tokenizer: Any
    _causal: bool | None
    _threads: int | None
    #: Whether it was made with references that no metric learned from.
    _unused_references: bool
    #: The evaluation set's columns, from `against`.
    _evaluation: Mapping[str, Any] = field(default_factory=dict)
    _warned: dict[str, str] = field(default_factory=dict)

    @overload
    def __call__(
        self, completions: Iterable[Any], references: Iterable[Any] | None = None, **columns: Any
    ) -> list[float]: ...

    @overload
    def __call__(self, completions: trainer.Evaluation) -> dict[str, float]: ...

    def __call__(
        self, completions: Any, references: Any = None, **columns: Any
    ) -> list[float] | dict[str, float]:
        """The reward of each completion; for a Trainer's predictions, the corpus scores."""
        if isinstance(completions, trainer.Evaluation):
            return self._evaluate(completions)
        if isinstance(completions, list | tuple) and not completions:
            return []
        given = {"references": references, **columns}
        corpus = self._corpus(completions, given, self._columns)
        rewards: list[float] = self._sum(corpus, self._rows(corpus, given)).tolist()
        return rewards

    def against(self, references: Iterable[Any] | None = None, **columns: Any) -> Self:
        """A copy for `compute_metrics` that knows the evaluation set's inputs, in its order."""
        if "tags" not in self._inputs():  # which may have any name
            check_names(columns, self._columns)
        given = by_input({"references": references, **columns}, self._columns)
        held = {name: list(v) if isinstance(v, Iterator) else v for name, v in given.items()}
        return replace(self, _evaluation=held)

    @property
    def signatures(self) -> dict[str, str]:
        """Each metric's signature, by its key."""
        return {t.key: self._fitted.get(t.key, t.metric).signature for t in self._terms}

    @property
    def warnings(self) -> list[str]:
        """Those given so far: of each kind, the first."""
        return list(self._warned.values())

    def __repr__(self) -> str:
        return f"Reward({formula(self._terms)})"

    def __getstate__(self) -> dict[str, Any]:
        """Another process loads the models for itself."""
        learned = {key: metric for key, metric in self._fitted.items() if metric.learns}
        return vars(self) | {"_fitted": learned}

    def _evaluate(self, evaluation: trainer.Evaluation) -> dict[str, float]:
        causal = self._causal
        if causal is False and trainer.are_generated(evaluation, self._tokenizer):
            causal = None
            self._warn([_GENERATED])
        texts, labels = trainer.decoded(evaluation, self._tokenizer, causal)
        if self._unused_references and "references" in self._inputs() - self._evaluation.keys():
            self._warn([_LABELS_USED])
        given = {"references": labels, **self._evaluation}
        corpus = self._corpus(texts, given, {})
        rows = self._rows(corpus, given)
        scores = {
            key: self._fitted[key].summarize(own, corpus.systems[SYSTEM])[0]
            for key, own in rows.items()
        }
        return scores | {"reward": float(self._sum(corpus, rows).mean())}

    def _inputs(self) -> set[str]:
        return inputs_of(term.metric for term in self._terms)

    def _corpus(self, texts: Any, given: Mapping[str, Any], columns: Mapping[str, str]) -> Corpus:
        corpus = batch_corpus(texts, given, columns, self._inputs())
        self._warn(corpus.warnings)
        return corpus

    def _rows(self, corpus: Corpus, given: Mapping[str, Any]) -> dict[str, Array]:
        """Each metric's statistics, as segments x k."""
        threads, found = thread_count(self._threads), {}
        for term in self._terms:
            metric = self._fitted.get(term.key) or term.metric.settled([corpus]).pinned()
            check_given(metric, corpus, given)
            normal = metric.in_normal_form(corpus)
            if term.key not in self._fitted:
                metric = self._fitted[term.key] = metric.fit(normal, threads)
            statistics = fitted_statistics(metric, normal, threads)
            self._warn(metric.segment_warnings(normal, statistics))
            found[term.key] = statistics[0]
        return found

    def _sum(self, corpus: Corpus, rows: Mapping[str, Array]) -> Array:
        total = np.zeros(len(corpus))
        for term in self._terms:
            scores = self._fitted[term.key].from_rows(rows[term.key])
            total += term.weighted(scores)
            if not np.isfinite(scores).all():
                self._warn(
                    [f"{term.key} is undefined for a completion, which got its worst score."]
                )
        if self._empty is not None:
            total[corpus.systems[SYSTEM].having(Trait.BLANK)] = self._empty
        return total

    def _warn(self, warnings: Iterable[str]) -> None:
        for warning in warnings:
            if (kind := _PARTICULARS.sub("", warning)) not in self._warned:
                self._warned[kind] = f"In a batch of the reward {self.__name__}: {warning}"
                announce([self._warned[kind]])
