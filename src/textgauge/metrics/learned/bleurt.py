"""BLEURT (Sellam et al. 2020; Pu et al. 2021)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final, Literal

import numpy as np

from textgauge.corpus import Corpus, References
from textgauge.explanation import Explanation
from textgauge.metrics.base import Array, ratio
from textgauge.metrics.learned.trained import LearnedMetric
from textgauge.metrics.neural import NeuralMetric, model_option
from textgauge.metrics.options import option
from textgauge.metrics.paired import PairedMetric, best_rows, summed_rows
from textgauge.models.bleurt.layouts import locate_bleurt
from textgauge.models.bleurt.model import BleurtModel, bleurt_model
from textgauge.models.checkpoints import Checkpoint
from textgauge.models.folder import ModelFolder, is_model, open_model
from textgauge.text.english import looks_english

DEFAULT_MODEL: Final = "lucadiliello/BLEURT-20"

_SCORE, _CUT, _UNKNOWN, _SEGMENTS = range(4)


@dataclass(frozen=True, kw_only=True)
class Bleurt(NeuralMetric, PairedMetric, LearnedMetric):
    """The rating that a trained model predicts for the output, having read it beside a reference.

    The scale is that of the model's training ratings: roughly 0 to 1 for BLEURT-20. It has no
    bounds, and scores under different models do not compare.
    """

    scale = (-math.inf, math.inf)

    model: str = model_option(DEFAULT_MODEL)
    max_length: int | None = option(
        None,
        "The most pieces in a reference and an output together. By default as in training.",
        bounds=(8, 1 << 16),
    )
    references: Literal["max", "mean"] = option("max", "How several references' scores combine.")

    def folder(self) -> ModelFolder | None:
        return open_model(self.model) if is_model(self.model) else None

    def checkpoint(self) -> Checkpoint:
        return locate_bleurt(self.model)

    def scorer(self) -> BleurtModel:
        return bleurt_model(self.checkpoint(), self.runtime(), self.max_length)

    def pair_statistics(self, corpus: Corpus, threads: int) -> Array:
        assert corpus.references is not None
        owners = np.repeat(np.arange(len(corpus)), corpus.references.counts).tolist()
        pairs = [
            (reference, texts[i])
            for texts in corpus.systems.values()
            for reference, i in zip(corpus.references.texts, owners, strict=True)
        ]
        rows = np.column_stack([self.scorer().score(pairs, threads), np.ones(len(pairs))])
        return rows.reshape(len(corpus.systems), len(owners), _SEGMENTS + 1)

    def combine(self, pairs: Array, references: References) -> Array:
        # Every pair had a say in the score, so every pair's faults count.
        rows = summed_rows(pairs, references) / references.counts[:, None]
        if self.references == "max":
            rows[..., _SCORE] = best_rows(pairs, pairs[..., _SCORE], references)[..., _SCORE]
        return rows

    def from_totals(self, totals: Array) -> Array:
        return ratio(totals[..., _SCORE], totals[..., _SEGMENTS])

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        scorer = self.scorer()
        yield from super().warnings(corpus, statistics)
        if not scorer.is_recognised:
            yield (
                f"{self.name}: {self.model} has one output, but nothing says that it is a BLEURT. "
                "Report it as one only if it was trained on ratings, with the reference first."
            )
        assert corpus.references is not None
        if scorer.is_english and not looks_english(corpus.references.texts):
            yield (
                f"{self.name}: the references do not look like English, which {self.model} was "
                f"trained on. Use a model for their language, such as model={DEFAULT_MODEL}."
            )
        blanks = np.array([[not text.strip() for text in own] for own in corpus.systems.values()])
        lowest = statistics[..., _SCORE][~blanks].min(initial=math.inf)
        for name, blank, rows in zip(corpus.systems, blanks, statistics, strict=True):
            if (cut := np.flatnonzero(rows[:, _CUT])).size:
                yield (
                    f"{self.name}: the output of {name} and a reference together exceed "
                    f"{scorer.packer.limit} pieces in {corpus.cite(cut)}. The end of the longer "
                    "was not read. Score shorter segments."
                )
            if (unknown := np.flatnonzero(rows[:, _UNKNOWN])).size:
                yield (
                    f"{self.name}: the model does not know most of the pieces of the output of "
                    f"{name}, or of a reference, in {corpus.cite(unknown)}, so the score says "
                    "little. Choose a model for this language."
                )
            if (lucky := np.flatnonzero(blank & (rows[:, _SCORE] > lowest))).size:
                yield (
                    f"{self.name}: the output of {name} is empty in {corpus.cite(lucky)}, yet the "
                    "model rates it above some real outputs. The score may flatter this system."
                )

    def explain(self, corpus: Corpus, threads: int) -> list[Explanation]:
        from textgauge.metrics.explaining.bleurt import explain_bleurt

        return explain_bleurt(self, corpus, threads)
