"""Faults in the data that move a score without being errors."""

from collections.abc import Iterator, Sequence

from textgauge.corpus import Corpus, Trait
from textgauge.metrics.base import Metric


def corpus_warnings(corpus: Corpus, metrics: Sequence[Metric]) -> Iterator[str]:
    yield from corpus.warnings
    for name, texts in corpus.systems.items():
        if (empty := texts.having(Trait.BLANK)).size:
            yield (
                f"The output of {name} is empty in {corpus.cite(empty)}. "
                "Empty outputs were scored, not skipped."
            )
