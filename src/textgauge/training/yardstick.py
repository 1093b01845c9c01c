"""chrF, as a check on models and ratings that needs no model itself."""

from collections.abc import Iterable, Sequence

import numpy as np

from textgauge.corpus import Corpus, References, Texts
from textgauge.metrics.base import Array
from textgauge.metrics.registry import metric


def chrf(outputs: Iterable[str], references: Iterable[Sequence[str]], threads: int) -> Array:
    """Each output's score. Every one must have references."""
    corpus = Corpus(systems={"": Texts(outputs)}, references=References.of(references))
    own = metric("chrf")
    return own.from_rows(own.statistics(corpus, threads)[0].astype(np.float64))
