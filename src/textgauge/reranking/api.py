"""`rerank`: choose one output for each segment, by minimum Bayes risk."""

from collections.abc import Iterable, Mapping
from typing import Any

from textgauge.engine.spread import Cluster, on_cluster
from textgauge.errors import InputError, counted, quoted
from textgauge.io.candidates import Candidate, Candidates, Groups
from textgauge.metrics.mix import Mix, terms_of
from textgauge.reranking.procedure import Rule, rerank_candidates
from textgauge.reranking.result import Reranked
from textgauge.reranking.weighing import Weights
from textgauge.validation import as_list, as_texts, build_corpus


def rerank(
    candidates: Any,
    metrics: Mix = "chrf",
    *,
    pseudo_references: Any = None,
    weights: Weights = "uniform",
    aggregate: bool = False,
    include_self: bool = True,
    sources: Iterable[str] | None = None,
    tables: Iterable[Any] | None = None,
    contexts: Iterable[Iterable[str] | str] | None = None,
    units: Iterable[Iterable[str]] | None = None,
    ids: Iterable[str | int] | None = None,
    tags: Mapping[str, Iterable[str | int]] | None = None,
    lang: str | None = None,
    threads: int | None = None,
    cluster: Cluster = None,
) -> Reranked:
    """Choose the candidate with the highest mean score against its segment's candidates.

    `candidates` is a list of texts for each segment, a dict from each system's name to its outputs,
    or the result of `generate`. `pseudo_references`, in the same forms, take the candidates' place
    as references, and `weights` weigh them. `metrics` is a metric, a list, or a dict from each to
    its weight; one that reads no references adds a candidate's own score. `aggregate` scores
    against one mean reference, in linear time. A tie goes to the earlier candidate.

    >>> chosen = rerank([["it rained", "heavy rain fell", "rain fell", "rain fell today"]])
    >>> chosen.texts, chosen.indices
    (['rain fell today'], [3])
    """
    terms, groups = terms_of(metrics, lang), _groups(candidates, "candidates")
    judges = None if pseudo_references is None else _groups(pseudo_references, "pseudo_references")
    if judges is not None and len(judges) != len(groups):
        raise InputError(
            f"pseudo_references has {counted(len(judges), 'segment')} and candidates has "
            f"{len(groups)}. Give both for the same segments, in the same order."
        )
    segments = build_corpus(
        {"": ("",) * len(groups)},
        ids=ids,
        sources=sources,
        tables=tables,
        contexts=contexts,
        units=units,
        tags=tags,
    )
    rule = Rule(terms=terms, weights=weights, aggregate=aggregate, include_self=include_self)
    with on_cluster(cluster, threads):
        return rerank_candidates(Candidates(segments, groups, judges), rule, threads)


def _groups(given: Any, name: str) -> Groups:
    if isinstance(given, Mapping) and given:
        systems = build_corpus(given, label=f"{name}[{{!r}}]").systems
        rows = zip(*systems.values(), strict=True)
        return [list(map(Candidate, row, systems)) for row in rows]
    lists = as_list(getattr(given, "outputs", given), name)
    if not lists:
        raise InputError(f"{name} is empty. Give a list of texts for each segment.")
    return [_group(own, f"{name}[{i}]") for i, own in enumerate(lists)]


def _group(given: object, place: str) -> list[Candidate]:
    if isinstance(given, str):
        raise InputError(
            f"{place} is a string ({quoted(given)}) where the list of a segment's texts belongs. "
            "For a single segment, wrap its list in another."
        )
    items = as_list(given, place)
    if not items:
        raise InputError(
            f"{place} is empty. Give the segment a text, or take it out of every input."
        )
    texts = as_texts([_field(item, "text", item) for item in items], place)
    return [
        Candidate(text, None, _field(item, "logprob"), _field(item, "weight"))
        for text, item in zip(texts, items, strict=True)
    ]


def _field(item: object, name: str, otherwise: object = None) -> Any:
    """Of an output of `generate`, whether as Python has it or as its JSON does."""
    return (
        item.get(name, otherwise) if isinstance(item, Mapping) else getattr(item, name, otherwise)
    )
