"""`reward`: a metric or a weighted mix as a callable, with its corpus statistics fixed."""

import math
import numbers
import re
from collections.abc import Iterable, Iterator, Mapping, Sized
from dataclasses import replace
from typing import Any

from textgauge.corpus import Corpus, Texts
from textgauge.errors import InputError, quoted
from textgauge.metrics.base import Metric
from textgauge.metrics.fitted import FittedMetric
from textgauge.metrics.mix import Mix, Term, terms_of
from textgauge.rewards.batches import SYSTEM, checked_columns, plain_tables
from textgauge.rewards.reward import Reward
from textgauge.run.notices import announce
from textgauge.threads import thread_count
from textgauge.validation import build_corpus


def reward(
    metrics: Mix,
    references: Iterable[Iterable[str] | str] | None = None,
    *,
    sources: Iterable[str] | None = None,
    tables: Iterable[Any] | None = None,
    columns: Mapping[str, str] | None = None,
    empty: float | None = None,
    tokenizer: Any = None,
    causal: bool | None = None,
    name: str | None = None,
    lang: str | None = None,
    threads: int | None = None,
) -> Reward:
    """A reward: the weighted sum of segment scores, less those that are better when lower.

    `metrics` is a metric, a list, or a dict from each metric to its weight. `references`, `sources`
    and `tables` are the training set's, from which CIDEr and the like take their weights once; each
    call brings its own. `columns` gives the data set's names for a call's inputs. `empty` replaces
    the reward of an empty completion. `tokenizer` and `causal` serve `compute_metrics`.

    >>> mix = reward({"rouge1": 1, "wer": 0.5})
    >>> mix(["rain fell", "snow fell"], ["rain fell", "rain fell"])
    [100.0, 25.0]
    """
    terms, cores = terms_of(metrics, lang), thread_count(threads)
    if empty is not None and not (isinstance(empty, numbers.Real) and math.isfinite(empty)):
        raise InputError(f"empty cannot be {quoted(empty)}. Give a finite number, or leave it out.")
    for term in terms:
        term.metric.pinned()  # a missing model or file is better found before training starts
    learning = [term for term in terms if term.metric.learns]
    corpus = _training_set(references, sources, tables) if learning else None
    return Reward(
        __name__=name or "_".join(re.sub(r"[^\w+]+", "_", term.key) for term in terms),
        _terms=terms,
        _fitted={term.key: _fit(term, corpus, cores) for term in learning},
        _columns=checked_columns({} if columns is None else columns),
        _empty=empty,
        _tokenizer=tokenizer,
        _causal=causal,
        _threads=threads,
        _unused_references=references is not None and not learning,
    )


def _training_set(references: Any, sources: Any, tables: Any) -> Corpus | None:
    """Its first references stand in for outputs, for a metric that also weighs by those."""
    given = {"references": references, "sources": sources, "tables": plain_tables(tables)}
    given = {
        k: list(v) if isinstance(v, Iterator) else v for k, v in given.items() if v is not None
    }
    if not given:
        return None
    first = next(iter(given.values()))
    size = len(first) if isinstance(first, Sized) else 1
    if size == 0:
        return None
    corpus = build_corpus({SYSTEM: ("",) * size}, **given)
    announce(f"In the training set: {warning}" for warning in corpus.warnings)
    if corpus.references is None:
        return corpus
    return replace(
        corpus, systems={SYSTEM: Texts(own[0] if own else "" for own in corpus.references)}
    )


def _fit(term: Term, corpus: Corpus | None, threads: int) -> Metric:
    metric = term.metric
    needed = [name for name in metric.requires if name in ("references", "sources", "tables")]
    if corpus is None or not (
        all(getattr(corpus, name) is not None for name in needed)
        and (needed or any(getattr(corpus, name) is not None for name in metric.requires_any))
    ):
        arguments = ", ".join(f"{name}=..." for name in needed or metric.requires_any[:1])
        other = f", or give {metric.name}:counts=FILE" if isinstance(metric, FittedMetric) else ""
        raise InputError(
            f"{term.key} learns from a corpus, and fitting it to each batch would make a text's "
            f"reward depend on the others. Give the training set's inputs, as in "
            f"tg.reward({term.key!r}, {arguments}){other}."
        )
    metric = metric.settled([corpus]).pinned()
    return metric.fit(metric.in_normal_form(corpus), threads)
