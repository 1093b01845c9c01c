"""One whole reranking: refuse what can be refused, fit once, choose chunk by chunk, and warn."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import starmap
from typing import Final

from textgauge.corpus import Corpus, Trait
from textgauge.engine.compute import signatures
from textgauge.engine.pieces import Pieces
from textgauge.engine.progress import progress_bar
from textgauge.engine.resume import Kept
from textgauge.engine.spread import Work, cluster_warnings, divided, spread
from textgauge.errors import InputError
from textgauge.io.candidates import Candidates
from textgauge.metrics.mix import Term, formula
from textgauge.metrics.pairs import distinct
from textgauge.reranking.alignment import alignment_warnings
from textgauge.reranking.pool import Pool
from textgauge.reranking.result import Reranked
from textgauge.reranking.selection import Selection, reads_references, select
from textgauge.reranking.weighing import Weights, pool_of
from textgauge.run.notices import announce
from textgauge.threads import thread_count

#: A chunk counts each text twice, and is not sorted by length, so a small one is mostly padding.
_PIECES_IN_A_CHUNK: Final = 4


@dataclass(frozen=True, kw_only=True)
class Rule:
    """How to choose. The fields are the arguments of `tg.rerank`."""

    terms: Sequence[Term]
    weights: Weights = "uniform"
    aggregate: bool = False
    include_self: bool = True


def rerank_candidates(given: Candidates, rule: Rule, threads: int | None) -> Reranked:
    threads = thread_count(threads)
    judges = given.pseudo_references or given.groups
    pool = pool_of(given.segments, given.groups, judges, rule.weights, rule.include_self)
    whole = replace(pool.segments, references=pool.pseudo_references)
    terms = [replace(t, metric=t.metric.settled([whole]).pinned()) for t in rule.terms]
    _check(terms, rule, given, whole)
    terms = [_fitted(term, pool, whole, threads) for term in terms]
    found, faults = _select_all(terms, pool, rule.aggregate, threads)

    indices, utilities = [], []
    for group, own, choice in zip(given.groups, found.utilities, found.choices, strict=True):
        places = distinct([one.text for one in group])[1]
        indices.append(places.index(choice))
        utilities.append(own[places].tolist())
    chosen = [group[k] for group, k in zip(given.groups, indices, strict=True)]
    origins = [one.origin for one in chosen if one.origin is not None]
    warnings = [*whole.warnings, *alignment_warnings(given), *_cautions(terms, rule, given)]
    warnings += [*_normal_forms(terms, pool), *_of_metrics(terms, pool, found), *faults]
    return Reranked(
        texts=[one.text for one in chosen],
        indices=indices,
        utilities=utilities,
        origins=origins or None,
        ids=None if whole.ids is None else list(whole.ids),
        utility=formula(terms),
        signatures={term.key: term.metric.signature for term in terms},
        settings={
            "weights": rule.weights if isinstance(rule.weights, str) else "given",
            "aggregate": rule.aggregate,
            "include_self": rule.include_self,
            "pseudo_references": given.pseudo_references is not None,
        },
        warnings=announce(warnings),
    )


def _check(terms: Sequence[Term], rule: Rule, given: Candidates, whole: Corpus) -> None:
    for term in terms:
        term.metric.check_inputs(whole)
        if rule.aggregate and reads_references(term.metric) and not term.metric.aggregates:
            raise InputError(
                f"{term.key} has no form of a text that is averaged, so its references cannot be "
                "aggregated. Leave aggregation off for the exact result, or use chrf, bleu, "
                "rouge1 to rouge9, cider, embedding_average or vector_extrema."
            )
    if not rule.include_self and (rule.aggregate or given.pseudo_references):
        reason = (
            "aggregation holds all of them against one mean reference"
            if rule.aggregate
            else "with separate pseudo-references it is not among them anyway"
        )
        raise InputError(
            f"A candidate cannot be left out of its own references: {reason}. Ask for one or the "
            "other."
        )


def _fitted(term: Term, pool: Pool, whole: Corpus, threads: int) -> Term:
    metric = term.metric
    if reads_references(metric):
        candidates = metric.normal_texts(pool.candidates.texts)
        metric = metric.fit_for_pairs(metric.in_normal_form(whole), candidates, threads)
    else:
        metric = metric.fit(metric.in_normal_form(pool.one_by_one()), threads)
    return replace(term, metric=metric)


def _select_all(
    terms: Sequence[Term], pool: Pool, aggregate: bool, threads: int
) -> tuple[Selection, list[str]]:
    """With the warnings of the cache and the cluster."""
    metrics = [term.metric for term in terms]
    store = Kept.of(metrics, ("rerank", aggregate, [(t.key, t.weight) for t in terms]))

    def run(chunk: Pool, threads: int) -> Selection:
        return select(terms, chunk, aggregate=aggregate, threads=threads)

    def plan(chunk: Pool, parts: list[slice]) -> tuple[tuple[Pool, Selection | None], list[Pool]]:
        if store and (kept := store.read(chunk)):
            return (chunk, Selection.from_arrays(kept, chunk)), []
        segments = range(len(chunk))
        return (chunk, None), [chunk.select(segments[p]) for p in parts] if parts[1:] else [chunk]

    size = min(metric.chunk_characters for metric in metrics)
    if pieces := Pieces.of(metrics):
        size = min(size, _PIECES_IN_A_CHUNK * pieces.characters)
    work = Work(run, partial(signatures, metrics))
    tasks = starmap(plan, divided(pool.chunks(size), whole=pieces is not None))
    found: list[Selection] = []
    with progress_bar("Reranking", len(pool)) as advance:
        for (chunk, kept), parts in spread(work, tasks, threads):
            found.append(kept or Selection.joined(parts))
            if store and not kept:
                store.write(chunk, found[-1].arrays())
            advance(len(chunk))
    return Selection.joined(found), [*(store.warnings if store else ()), *cluster_warnings()]


def _cautions(terms: Sequence[Term], rule: Rule, given: Candidates) -> Iterator[str]:
    cite = given.segments.cite
    if empty := [i for i, own in enumerate(given.groups) if any(not c.text.strip() for c in own)]:
        yield f"A candidate is empty in {cite(empty)}. It took part like any other."
    if not any(reads_references(term.metric) for term in terms):
        weighted = not isinstance(rule.weights, str) or rule.weights != "uniform"
        if weighted or rule.aggregate or given.pseudo_references or not rule.include_self:
            yield (
                "No metric here reads references, so each candidate has its own score, and the "
                "options that concern pseudo-references had no effect."
            )
    elif given.pseudo_references is None and max(map(len, given.groups)) == 2:
        yield (
            "No segment has more than two candidates, and two have no majority: the choice shows "
            "only which way the metric leans. Give more, or separate pseudo-references."
        )


def _normal_forms(terms: Sequence[Term], pool: Pool) -> Iterator[str]:
    if all(term.metric.normalize or not reads_references(term.metric) for term in terms):
        return
    segments = {
        int(side.segment_of(i))
        for side in (pool.candidates, pool.pseudo_references)
        for i in side.texts.having(Trait.MAY_DECOMPOSE)
        if not unicodedata.is_normalized("NFC", side.texts[i])
    }
    if segments:
        yield (
            f"A text is not in Unicode's composed form in {pool.segments.cite(sorted(segments))}, "
            "so letters that look the same may not match. Set the option normalize=NFC."
        )


def _of_metrics(terms: Sequence[Term], pool: Pool, found: Selection) -> Iterator[str]:
    for key in sorted(found.undefined):
        yield f"{key} is undefined for some candidates. Its worst score stood in."
    for term, statistics in zip(terms, found.statistics, strict=True):
        metric = term.metric
        corpus = pool.with_choices(found.choices) if reads_references(metric) else pool.one_by_one()
        yield from metric.segment_warnings(metric.in_normal_form(corpus), statistics)
