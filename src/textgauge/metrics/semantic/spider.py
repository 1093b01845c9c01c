"""SPIDEr (Liu et al. 2017)."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from textgauge.corpus import Corpus
from textgauge.explanation import Explanation
from textgauge.io.files import digest
from textgauge.metrics.base import Array, Details
from textgauge.metrics.overlap.cider import Cider
from textgauge.metrics.semantic.parsed import parser_option
from textgauge.metrics.semantic.spice import Spice

_CIDER_COLUMNS = 2


@dataclass(frozen=True, kw_only=True)
class Spider(Cider):
    """The mean of SPICE and CIDEr-D.

    A row is CIDEr's, then SPICE's.
    """

    scale = (0, 550)  # the mean of 100 and 1000
    chunk_characters = Spice.chunk_characters
    itemizes = True
    aggregates = False  # scene graphs have no mean

    parser: str = parser_option()

    @property
    def _spice(self) -> Spice:
        return Spice(name=self.name, parser=self.parser, normalize=self.normalize)

    @classmethod
    def defaults(cls, name: str, language: str | None) -> Mapping[str, object]:
        return Spice.defaults(name, language)

    def resource_digest(self) -> str | None:
        own, other = self._spice.resource_digest(), super().resource_digest()
        return digest(f"{own} {other}".encode()) if other else own

    def statistics(self, corpus: Corpus, threads: int) -> Array:
        parts = super().statistics(corpus, threads), self._spice.statistics(corpus, threads)
        return np.concatenate(parts, axis=-1)

    def statistics_by_pair(self, corpus: Corpus, threads: int) -> Array:
        cider = super().statistics_by_pair(corpus, threads)
        return np.concatenate([cider, self._spice.statistics_by_pair(corpus, threads)], axis=-1)

    def from_totals(self, totals: Array) -> Array:
        return (
            super().from_totals(totals) + self._spice.from_totals(totals[..., _CIDER_COLUMNS:])
        ) / 2

    def details(self, totals: Array) -> Details:
        spice = self._spice.from_totals(totals[_CIDER_COLUMNS:])
        return {"spice": float(spice), "cider": float(super().from_totals(totals))}

    def explain(self, corpus: Corpus, threads: int) -> list[Explanation]:
        """SPICE's spans and tuples, with both halves of the score."""
        rows = self.statistics(self.in_normal_form(corpus), threads)[0]
        return [
            replace(one, details=self.details(row) | {"tuples": one.details["tuples"]})
            for one, row in zip(self._spice.explain(corpus, threads), rows, strict=True)
        ]

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        yield from super().warnings(corpus, statistics)
        yield from self._spice.warnings(corpus, statistics[..., _CIDER_COLUMNS:])
