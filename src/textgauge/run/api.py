"""`score` and `evaluate`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from textgauge.corpus import Corpus
from textgauge.engine.checks import corpus_warnings
from textgauge.engine.measuring import measure
from textgauge.engine.pooling import pooled
from textgauge.engine.progress import progress_bar
from textgauge.engine.spread import Cluster, on_cluster
from textgauge.io.files import AnyPath
from textgauge.metrics.base import Metric
from textgauge.metrics.protocols import protocol_named
from textgauge.metrics.registry import DEFAULT_METRICS, resolve
from textgauge.run.notices import announce
from textgauge.run.run import Run, contents
from textgauge.run.scored import Found, Scored
from textgauge.run.scores import Scores
from textgauge.threads import thread_count
from textgauge.validation import build_corpus

Metrics = Iterable[str | Metric] | str | Metric | None
UnitLabels = Iterable[Iterable[float | Iterable[float | None]]]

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
    unit_weights: Iterable[Iterable[float]] | None = None,
    unit_labels: UnitLabels | None = None,
    protocol: str | None = None,
    lang: str | None = None,
    threads: int | None = None,
    cluster: Cluster = None,
) -> Scores:
    """Score one system.

    `references[i]` holds the references of segment `i`: a list, or one string. `metrics` are names,
    specs, signatures or `Metric` objects; by default bleu, chrf and rougeL. `protocol` names a
    field's usual metrics, to which `metrics` are added. `lang` is the language of the outputs, and
    picks the tokeniser of each metric that is named without one. `unit_labels[i][k]` says whether
    people found `units[i][k]` in the output: 0 or 1, or a list of raters' votes. `cluster` is
    "local", the address of a Dask scheduler, or a `distributed.Client`.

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
        unit_weights=unit_weights,
        unit_labels={_SOLE_SYSTEM: unit_labels},
        label="hypotheses",
    )
    with on_cluster(cluster, threads):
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
    unit_weights: Iterable[Iterable[float]] | None = None,
    unit_labels: Mapping[str, UnitLabels] | None = None,
    ids: Iterable[str | int] | None = None,
    documents: Iterable[str | int] | None = None,
    tags: Mapping[str, Iterable[str | int]] | None = None,
    protocol: str | None = None,
    lang: str | None = None,
    threads: int | None = None,
    cluster: Cluster = None,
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
        unit_weights=unit_weights,
        unit_labels=unit_labels,
    )
    with on_cluster(cluster, threads):
        return run_metrics([corpus], chosen, threads, lang)


def load(path: AnyPath) -> Run:
    """Open a run that `Run.save` or `textgauge score -o` wrote."""
    return open_run(path, spooled=False)


def open_run(path: AnyPath, *, spooled: bool) -> Run:
    from textgauge.run import storage

    scored = storage.load(path, spooled=spooled)
    announce(scored.warnings)
    return Run(scored)


def with_metrics(
    run: Run, specs: Sequence[str], protocol: str | None, lang: str | None, threads: int | None
) -> Run:
    """The run with these metrics: its own where a spec is one's key or signature, else scored."""
    old = contents(run)
    signatures = {key.lower(): metric.signature for key, metric in old.metrics.items()}
    named = {spec: signatures.get(spec.lower(), spec) if lang is None else spec for spec in specs}
    typed = {signature: spec for spec, signature in named.items()}
    chosen = choose_metrics(named.values(), protocol, lang)
    chosen = {typed.get(key, key): metric for key, metric in chosen.items()}
    held = {key: k for key, m in chosen.items() for k, own in old.metrics.items() if m == own}
    fresh = {key: metric for key, metric in chosen.items() if key not in held}
    new = contents(run_metrics(old.corpora, fresh, threads, lang, old.warnings)) if fresh else old
    sources = {key: (old, held[key]) if key in held else (new, key) for key in chosen}
    found = {
        system: {key: source.found(system)[k] for key, (source, k) in sources.items()}
        for system in old.scores
    }
    metrics = {key: source.metrics[k] for key, (source, k) in sources.items()}
    return Run(Scored.of(old.corpora, metrics, found, new.warnings))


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
    announced: Sequence[str] = (),
) -> Run:
    """Score every system of every corpus, after refusing whatever can be refused at once."""
    threads = thread_count(threads)
    warnings = [
        f"{key}: the signature names version {metric.signed_version}, and version {metric.version} "
        "was run. Scores can differ between versions."
        for key, metric in metrics.items()
        if metric.signed_version is not None
    ]
    metrics = {key: metric.settled(corpora).pinned() for key, metric in metrics.items()}
    for corpus in corpora:
        for metric in metrics.values():
            metric.check_inputs(corpus)
        warnings += corpus_warnings(corpus, list(metrics.values()), lang)

    scores: dict[str, dict[str, Found]] = {name: {} for c in corpora for name in c.systems}
    total = len(metrics) * sum(len(corpus) * len(corpus.systems) for corpus in corpora)
    with progress_bar("Scoring", total) as advance:
        for corpus in pooled(corpora):
            for key, found in measure(metrics, corpus, threads, advance).items():
                warnings += found.warnings
                for i, name in enumerate(corpus.systems):
                    scores[name][key] = *found.summaries[i], found.statistics[i]
    warnings = [*announced, *announce(text for text in warnings if text not in announced)]
    return Run(Scored.of(corpora, metrics, scores, warnings))
