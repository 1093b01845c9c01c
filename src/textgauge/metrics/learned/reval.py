"""ReVal (Gupta et al. 2015)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from textgauge.corpus import Corpus
from textgauge.io.files import digest
from textgauge.metrics.base import Array
from textgauge.metrics.learned.trained import TrainedMetric
from textgauge.metrics.options import internal, option
from textgauge.metrics.pairs import POOLED, distinct, each_pair_alone
from textgauge.metrics.semantic.parsed import all_texts, length_warnings
from textgauge.models.folder import open_model
from textgauge.models.recursive.parser_path import parser_of
from textgauge.models.recursive.texts import grouped_shapes, parser_revision
from textgauge.models.runtime import Device, neural


@dataclass(frozen=True, kw_only=True)
class Reval(TrainedMetric):
    """How related the output is to its nearest reference, by a Tree-LSTM. Train it first.

    It is on the scale of the training ratings: 1 to 5 for SICK. A row is the score, a 1, and
    whether the output, or any reference, is mostly unknown to the model.
    """

    kind = "reval"

    parser: str | None = option(None, "A dependency parser, if not the one of its training.")
    # It is small enough to need neither.
    device: Device | None = internal(None)
    cache: bool | None = internal(None)

    def resource_digest(self) -> str | None:
        if self.model is None:
            return None
        return digest((self.folder().revision + parser_revision(self._parser())).encode())

    def statistics(self, corpus: Corpus, threads: int) -> Array:
        model = _loaded(str(self.model), self.folder().revision)
        from textgauge.models.recursive.model import mostly_unknown

        assert corpus.references is not None
        groups = [
            (output, *references)
            for outputs in corpus.systems.values()
            for output, references in zip(outputs, corpus.references, strict=True)
        ]
        trees = [list(map(model.encode, own)) for own in grouped_shapes(groups, self._parser())]
        unknown = [(mostly_unknown(own[0]), any(map(mostly_unknown, own[1:]))) for own in trees]
        rows = np.column_stack([model.scores(trees), np.ones(len(trees)), unknown])
        return rows.reshape(len(corpus.systems), len(corpus), -1)

    def statistics_by_pair(self, corpus: Corpus, threads: int) -> Array:
        model = _loaded(str(self.model), self.folder().revision)
        from textgauge.models.recursive.model import mostly_unknown

        pairs = each_pair_alone(corpus)
        assert pairs.references is not None
        texts, places = distinct(pairs.systems[POOLED] + pairs.references.texts)
        trees = list(map(model.encode, grouped_shapes([texts], self._parser())[0]))
        sides = np.reshape(places, (2, -1))
        unknown = np.array(list(map(mostly_unknown, trees)))[sides.T]
        rows = np.column_stack([model.pair_scores(trees, *sides), np.ones(len(pairs)), unknown])
        return rows.reshape(len(corpus.systems), -1, rows.shape[-1])

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        yield from super().warnings(corpus, statistics)
        yield from length_warnings(self.name, self._parser(), corpus, all_texts(corpus))
        flags = {
            f"the output of {n}": own[:, 2]
            for n, own in zip(corpus.systems, statistics, strict=True)
        }
        for what, unknown in (flags | {"a reference": statistics[0, :, 3]}).items():
            if unknown.any():
                yield (
                    f"{self.name}: the model does not know most of the words of {what} in "
                    f"{corpus.cite(np.flatnonzero(unknown))}, so the score means little there. "
                    "Use a model trained on texts like these."
                )

    def _parser(self) -> str:
        return self.parser or parser_of(self.folder())


@lru_cache(maxsize=2)
def _loaded(name: str, _revision: str) -> Any:
    """The `RevalModel`, whose module needs PyTorch."""
    neural("torch")
    from textgauge.models.recursive.reval import RevalModel

    return RevalModel.read(open_model(name, Reval.kind))
