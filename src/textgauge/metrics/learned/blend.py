"""A blend of other metrics, fitted to people's ratings."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from textgauge.corpus import Corpus
from textgauge.errors import InputError
from textgauge.explanation import Explanation
from textgauge.metrics.base import Array, Details, Metric
from textgauge.metrics.explaining.ngrams import explain_plainly
from textgauge.metrics.learned.blend_parts import Part
from textgauge.metrics.learned.trained import TrainedMetric
from textgauge.metrics.options import internal
from textgauge.metrics.pairs import each_pair_alone, one_each
from textgauge.models.blend import KIND, REACH, BlendModel


@dataclass(frozen=True, kw_only=True)
class Blend(TrainedMetric):
    """A segment's predicted rating, from a weighted sum of other metrics. Train it first.

    A row is the score, a 1, the intercept and each metric's share. Then, for each metric's own
    warnings: whether it is undefined, whether it is out of reach, its width, and its statistics.
    """

    kind = KIND

    parts: tuple[Part, ...] = internal(())
    fitted: tuple[BlendModel, tuple[Metric, ...]] | None = internal(None)

    def __post_init__(self) -> None:
        super().__post_init__()
        if config := self.known_config():
            parts = (Part(**own | {"figures": (*own["figures"],)}) for own in config["metrics"])
            self._set(parts=tuple(parts))
            with suppress(InputError):  # `pinned` reports it, if the metric is ever run
                needs = (column for metric in self._metrics() for column in metric.requires)
                self._set(requires=tuple(dict.fromkeys(needs)))
                for kind in ("requires_any", "also_reads"):
                    columns = (column for m in self._metrics() for column in getattr(m, kind))
                    self._set(**{kind: tuple(dict.fromkeys(columns))})

    def _metrics(self) -> list[Metric]:
        return [part.metric({"device": self.device, "cache": self.cache}) for part in self.parts]

    @contextmanager
    def _within(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(
                f"A metric within the blend {self.model} cannot run. {error}"
            ) from None

    def pinned(self) -> Self:
        pinned = super().pinned()
        with self._within():
            for metric in pinned._metrics():
                metric.pinned()
        return pinned

    def check_inputs(self, corpus: Corpus) -> None:
        with self._within():
            for metric in self._metrics():
                metric.check_inputs(corpus)

    @property
    def learns(self) -> bool:
        return any(metric.learns for metric in self._metrics())

    def fit(self, corpus: Corpus, threads: int) -> Self:
        with self._within():
            metrics = [m.pinned().fit(m.in_normal_form(corpus), threads) for m in self._metrics()]
        return replace(self, fitted=(BlendModel.read(self.folder()), tuple(metrics)))

    def statistics(self, corpus: Corpus, threads: int) -> Array:
        assert self.fitted is not None
        found = [
            metric.statistics(metric.in_normal_form(corpus), threads) for metric in self.fitted[1]
        ]
        return self._rows(found, _blanks(corpus))

    def statistics_by_pair(self, corpus: Corpus, threads: int) -> Array:
        assert self.fitted is not None
        assert corpus.references is not None
        found = [_by_pair(m, m.in_normal_form(corpus), threads) for m in self.fitted[1]]
        return self._rows(found, np.repeat(_blanks(corpus), corpus.references.counts, axis=1))

    def _rows(self, statistics: list[Array], empty: NDArray[np.bool_]) -> Array:
        """From each metric's statistics, and whether each output is empty."""
        assert self.fitted is not None
        model, metrics = self.fitted
        found = [np.asarray(own, dtype=np.float64) for own in statistics]
        values = [
            np.array([part.values(metric, rows) for rows in own])
            for part, metric, own in zip(self.parts, metrics, found, strict=True)
        ]
        figures = np.concatenate(values, axis=-1)
        starts = np.cumsum([0, *(len(part.figures) for part in self.parts[:-1])])
        shares, undefined, far = (
            np.add.reduceat(own, starts, axis=-1)
            for own in (
                model.standardized(figures) * model.weights,
                np.isnan(figures).astype(float),
                (np.abs(model.deviations(figures)) > REACH).astype(float),
            )
        )
        ones = np.ones(figures.shape[:2])
        scores = model.scores(figures, empty)
        # What an empty output loses comes off its intercept, so that the parts still add up.
        columns = [scores, ones, model.intercept + (scores - model.scores(figures)), shares]
        for k, own in enumerate(found):
            columns += [undefined[..., k], far[..., k], own.shape[-1] * ones, own]
        return np.dstack(columns)

    def details(self, totals: Array) -> Details:
        """The intercept and the metrics' shares, which add up to the score."""
        names = ["intercept", *(f"from_{part.key}" for part in self.parts)]
        return dict(zip(names, (totals[2:] / totals[1]).tolist(), strict=False))

    def explain(self, corpus: Corpus, threads: int) -> list[Explanation]:
        """Each metric's share, with the marks of the weightiest one that has any."""
        assert self.fitted is not None
        model, metrics = self.fitted
        owners = [k for k, part in enumerate(self.parts) for _ in part.figures]
        for k in np.argsort(-np.abs(np.bincount(owners, model.weights)), kind="stable"):
            if (found := metrics[k].explain(corpus, threads)) is not None:
                marks = f"are those of {self.parts[k].key}"
                break
        else:
            found, marks = explain_plainly(corpus), "are plain word matches"
        rows = self.statistics(self.in_normal_form(corpus), threads)[0]
        return [
            replace(one, details=self.details(row) | {"marks": marks})
            for one, row in zip(found, rows, strict=True)
        ]

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        assert self.fitted is not None
        yield from super().warnings(corpus, statistics)
        rest = statistics[..., 3 + len(self.parts) :]
        for part, built, metric in zip(self.parts, self._metrics(), self.fitted[1], strict=True):
            own, after = np.split(rest[..., 3:], [int(rest[0, 0, 2])], axis=-1)
            if built.signed_version is not None:
                yield (
                    f"{self.name} was fitted to version {built.signed_version} of {part.key}, and "
                    f"version {built.version} was run. Train {self.model} again."
                )
            if (undefined := np.flatnonzero(rest[..., 0].any(axis=0))).size:
                yield (
                    f"{self.name}: {part.key} is undefined in {corpus.cite(undefined)}, and its "
                    "mean in training took its place."
                )
            if (far := np.flatnonzero(rest[..., 1].any(axis=0))).size:
                yield (
                    f"{self.name}: {part.key} is over {REACH:g} standard deviations from its mean "
                    f"in training in {corpus.cite(far)}, and was held at that distance."
                )
            notes = metric.warnings(metric.in_normal_form(corpus), np.ascontiguousarray(own))
            yield from (f"Within {self.name}: {note}" for note in notes)
            rest = after


def _by_pair(metric: Metric, corpus: Corpus, threads: int) -> Array:
    """A metric that reads no references scores each hypothesis once, for all its pairs."""
    if "references" in metric.requires:
        return metric.statistics_by_pair(corpus, threads)
    assert corpus.references is not None
    alone = each_pair_alone(replace(corpus, references=one_each([""] * len(corpus))))
    rows = np.reshape(metric.statistics(alone, threads), (len(corpus.systems), len(corpus), -1))
    return np.repeat(rows, corpus.references.counts, axis=1)


def _blanks(corpus: Corpus) -> NDArray[np.bool_]:
    return np.array([[not text.strip() for text in own] for own in corpus.systems.values()])
