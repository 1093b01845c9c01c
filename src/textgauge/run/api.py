"""`score` and `evaluate`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from textgauge.corpus import Corpus
from textgauge.engine.checks import corpus_warnings
from textgauge.engine.compute import measure
from textgauge.engine.progress import progress_bar
from textgauge.io.files import AnyPath
from textgauge.metrics.base import Metric
from textgauge.metrics.protocols import protocol_named
from textgauge.metrics.registry import DEFAULT_METRICS, resolve
from textgauge.run.notices import announce
from textgauge.run.run import Run
from textgauge.run.scored import Found, Scored
from textgauge.run.scores import Scores
from textgauge.threads import thread_count
from textgauge.validation import build_corpus

Metrics = Iterable[str | Metric] | str | Metric | None

_SOLE_SYSTEM = "the system"


def score(
    hypotheses: Iterable[str],
    references: Iterable[Iterable[str] | str] | None = None,
    metrics: Metrics = None,
    *,
    sources: Iterable[str] | None = None,
    tables: Iterable[Any] | None = None,
    contexts: Iterable[Iterable[str] | str] | None = None,
    units: Iterable[Iterable[str]] | None = None,
    protocol: str | None = None,
    lang: str | None = None,
    threads: int | None = None,
) -> Scores:
    """Score one system.

    `references[i]` holds the references of segment `i`: a list, or one string. `metrics` are names,
    specs, signatures or `Metric` objects; by default bleu, chrf and rougeL. `protocol` names a
    field's usual metrics, to which `metrics` are added. `lang` is the language of the outputs, and
    picks the tokeniser of each metric that is named without one.

    >>> scores = score(["Heck no !"], [["Heck yes !"]], ["bleu:order=1", "ter"])
    >>> scores
    Scores(bleu=66.6667, ter=33.3333)
    """
    chosen = choose_metrics(metrics, protocol, lang)
    corpus = build_corpus(
        {_SOLE_SYSTEM: hypotheses},
        references,
        sources=sources,
        tables=tables,
        contexts=contexts,
        units=units,
        label="hypotheses",
    )
    return run_metrics([corpus], chosen, threads, lang)[_SOLE_SYSTEM]


def evaluate(
    systems: Mapping[str, Iterable[str]],
    references: Iterable[Iterable[str] | str] | None = None,
    metrics: Metrics = None,
    *,
    sources: Iterable[str] | None = None,
    tables: Iterable[Any] | None = None,
    contexts: Iterable[Iterable[str] | str] | None = None,
    units: Iterable[Iterable[str]] | None = None,
    ids: Iterable[str | int] | None = None,
    documents: Iterable[str | int] | None = None,
    tags: Mapping[str, Iterable[str | int]] | None = None,
    protocol: str | None = None,
    lang: str | None = None,
    threads: int | None = None,
) -> Run:
    """Score several systems on the same segments. Most arguments are those of `score`.

    `ids` name the segments, `documents` group them for resampling, and `tags` label them to slice.

    >>> run = evaluate({"a": ["rain fell"], "b": ["snow fell"]}, ["rain fell"], ["rouge1"])
    >>> run["b"]["rouge1"].score
    50.0
    """
    chosen = choose_metrics(metrics, protocol, lang)
    corpus = build_corpus(
        systems,
        references,
        ids=ids,
        documents=documents,
        tags=tags,
        sources=sources,
        tables=tables,
        contexts=contexts,
        units=units,
    )
    return run_metrics([corpus], chosen, threads, lang)


def load(path: AnyPath) -> Run:
    """Open a run that `Run.save` or `textgauge score -o` wrote."""
    from textgauge.run import storage

    scored = storage.load(path)
    announce(scored.warnings)
    return Run(scored)


def choose_metrics(metrics: Metrics, protocol: str | None, lang: str | None) -> dict[str, Metric]:
    if protocol is None:
        return resolve(DEFAULT_METRICS if metrics is None else metrics, lang=lang)
    return resolve(
        () if metrics is None else metrics, lang=lang, after=protocol_named(protocol).specs
    )


def run_metrics(
    corpora: Sequence[Corpus],
    metrics: Mapping[str, Metric],
    threads: int | None,
    lang: str | None = None,
) -> Run:
    """Score every system of every corpus, after refusing whatever can be refused at once."""
    threads = thread_count(threads)
    warnings = [
        f"{key}: the signature names version {metric.signed_version}, and version {metric.version} "
        "was run. Scores can differ between versions."
        for key, metric in metrics.items()
        if metric.signed_version is not None
    ]
    metrics = {key: metric.pinned() for key, metric in metrics.items()}
    for corpus in corpora:
        for metric in metrics.values():
            metric.check_inputs(corpus)
        warnings += corpus_warnings(corpus, list(metrics.values()), lang)

    scores: dict[str, dict[str, Found]] = {name: {} for c in corpora for name in c.systems}
    total = len(metrics) * sum(len(corpus) * len(corpus.systems) for corpus in corpora)
    with progress_bar("Scoring", total) as advance:
        for corpus in corpora:
            for key, found in measure(metrics, corpus, threads, advance).items():
                warnings += found.warnings
                for i, name in enumerate(corpus.systems):
                    scores[name][key] = *found.summaries[i], found.statistics[i]
    return Run(Scored.of(corpora, metrics, scores, announce(warnings)))
