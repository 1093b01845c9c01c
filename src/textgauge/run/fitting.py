"""`fit`: count a metric's weights in one corpus, to score others with them."""

from collections.abc import Iterable, Sized
from typing import Any

from textgauge.corpus import Corpus
from textgauge.errors import InputError, counted
from textgauge.metrics import registry
from textgauge.metrics.base import Metric
from textgauge.metrics.fitted import FittedMetric
from textgauge.metrics.fitted_counts import Counts, table_of
from textgauge.run.notices import announce
from textgauge.validation import build_corpus


def fit(
    metric: str | Metric,
    references: Iterable[Iterable[str] | str],
    *,
    tables: Iterable[Any] | None = None,
    lang: str | None = None,
) -> Counts:
    """Count what cider, nist or parent weighs by. The arguments are those of `score`.

    The results for parts of a corpus add up with `+`, and `.save(path)` writes the file that the
    metric's option `counts` names.

    >>> fit("nist", [["rain fell"], ["snow fell"]]) + fit("nist", ["it rained"])
    Counts('nist', total=6)
    """
    chosen = _countable(metric, lang)
    groups, tables = _sized(references), _sized(tables)
    size = len(groups) if isinstance(groups, Sized) else 1
    if size == 0:
        raise InputError("There is nothing to fit: the list of references is empty.")
    if isinstance(tables, list | tuple) and not isinstance(groups, str) and len(tables) != size:
        raise InputError(
            f"tables has {counted(len(tables), 'entry', 'entries')} for "
            f"{counted(size, 'reference list')}. Give one for each segment, in the same order."
        )
    return fit_corpus(chosen, build_corpus({"": ("",) * size}, groups, tables=tables))


def fit_corpus(metric: str | Metric, corpus: Corpus, lang: str | None = None) -> Counts:
    """The counts of a corpus's references and tables. Its systems only give it its length."""
    chosen = _countable(metric, lang)
    chosen.check_inputs(corpus)
    corpus = chosen.in_normal_form(corpus)
    counts = chosen.count(corpus)
    if not table_of(counts).least():
        raise InputError("There is nothing to fit: the tokeniser finds no word in any reference.")
    announce([*corpus.warnings, *chosen.input_warnings(corpus)])
    return counts


def _countable(metric: str | Metric, lang: str | None) -> FittedMetric:
    built = metric if isinstance(metric, Metric) else registry.metric(metric, lang=lang)
    if not isinstance(built, FittedMetric):
        raise InputError(f"{built.name} has no counts to fit. Name cider, nist or parent.")
    if built.counts is not None:
        raise InputError(
            f"The option counts names a file to score with, and fitting makes a new one. Leave "
            f"counts={built.counts} out."
        )
    return built


def _sized(values: Any) -> Any:
    return (
        list(values) if isinstance(values, Iterable) and not isinstance(values, Sized) else values
    )
