"""Chooses the outputs to explain."""

import numbers
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Final, NamedTuple, get_args

from textgauge.corpus import Corpus
from textgauge.errors import InputError, quoted
from textgauge.run.explain.difference import contrast
from textgauge.run.explain.explained import Explained
from textgauge.run.explain.faults import FaultFinder
from textgauge.run.explain.records import Case, Faults, Findings, Rank, Tally
from textgauge.run.explain.segments import explain_segments
from textgauge.run.notices import announce
from textgauge.run.sampling import one_of, whole_number
from textgauge.run.scored import Scored, merit, metric_named, system_named

_FEW: Final = 5


@dataclass(frozen=True)
class Request:
    """The arguments of `Run.explain`."""

    metric: str | None
    system: str | None
    against: str | None
    segment: int | str | None
    worst: int | None
    rank: Rank | None
    threads: int | None


class _Pick(NamedTuple):
    reason: str
    system: str
    place: int
    faults: Faults | None = None
    effect: float | None = None


def explain(scored: Scored, request: Request) -> Explained:
    _check(request)
    key = _default_key(scored)
    key = key if request.metric is None else metric_named(request.metric, scored.metrics)
    named = [s for s in (request.system, request.against) if s is not None]
    systems = [system_named(name, scored.scores) for name in named] or list(scored.scores)
    count = _FEW if request.worst is None else whole_number("worst", request.worst, 1, 10**9)
    metric, difference = scored.metrics[key], None
    warnings: list[str] = []
    tallies: list[Tally] = []

    if request.segment is not None:
        picks = _chosen(scored, systems, request.segment, warnings)
    elif request.against is not None:
        difference, effects, warnings = contrast(scored, key, *systems)
        picks = [
            _Pick("difference", system, place, effect=effect)
            for *places, effect in [found for found in effects if found[2]][:count]
            for system, place in zip(systems, map(int, places), strict=True)
        ]
    elif request.rank == "score" or (request.rank is None and "tables" not in metric.requires):
        picks = _lowest(scored, key, systems, count)
    else:
        faults = _faults(scored, systems)
        ranks = [request.rank] if request.rank else ["hallucinations", "omissions"]
        picks = [pick for rank in ranks for pick in _faultiest(faults, rank, count)]
        tallies = [
            Tally(
                name,
                len(own),
                sum(bool(f.invented) for f in own),
                sum(bool(f.omitted) for f in own),
            )
            for name, own in faults.items()
        ]

    cases = tuple(_cases(scored, key, picks, request.threads, warnings))
    findings = Findings(key, metric, cases, tuple(tallies), difference)
    return Explained(findings, [*scored.warnings, *announce(warnings)])


def _check(request: Request) -> None:
    if request.rank is not None:
        one_of("rank", request.rank, get_args(Rank))
    if request.segment is not None and (request.worst, request.rank) != (None, None):
        raise InputError("segment names one segment, and worst and rank choose some. Give either.")
    if request.against is not None:
        if request.system in (None, request.against):
            raise InputError(
                f"against needs another system to hold against {quoted(request.against)}. "
                "Name it with --system, or system= in Python."
            )
        if request.rank is not None:
            raise InputError("With against, segments are ranked by their effect. Leave rank out.")


def _default_key(scored: Scored) -> str:
    with_tables = (key for key, metric in scored.metrics.items() if metric.name == "parent")
    return next(with_tables, next(iter(scored.metrics)))


def _chosen(
    scored: Scored, systems: Sequence[str], segment: int | str, warnings: list[str]
) -> list[_Pick]:
    """A string is an id if any segment has it; otherwise it is a number, like an integer."""
    corpora = {system: scored.corpus_of[system] for system in systems}
    first = corpora[systems[0]]
    if isinstance(segment, str) and any(segment in (c.ids or ()) for c in corpora.values()):
        name: str | None = segment
    else:
        number = _number(segment, first)
        name = first.ids[number - 1] if first.ids else None
    picks = []
    for system, corpus in corpora.items():
        if name is None and number <= len(corpus):
            picks.append(_Pick("chosen", system, number - 1))
        elif corpus.ids and name in corpus.ids:
            picks.append(_Pick("chosen", system, corpus.ids.index(name)))
        else:
            warnings.append(f"{system} has no output for segment {quoted(segment)}.")
    return picks


def _number(segment: object, corpus: Corpus) -> int:
    is_text = isinstance(segment, str) and segment.isdecimal() and len(segment) < 20
    is_integer = isinstance(segment, numbers.Integral) and not isinstance(segment, bool)
    if (is_text or is_integer) and 1 <= (number := int(str(segment))) <= len(corpus):
        return number
    ids = f", or an id such as {quoted(corpus.ids[0])}" if corpus.ids else ""
    raise InputError(
        f"There is no segment {quoted(segment)}. Give a number from 1 to {len(corpus)}{ids}."
    )


def _lowest(scored: Scored, key: str, systems: Sequence[str], count: int) -> list[_Pick]:
    outputs = [
        (merit(scored.metrics[key], score), i, k)
        for k, system in enumerate(systems)
        for i, score in enumerate(scored.scores[system][key].segments)
    ]
    return [_Pick("score", systems[k], i) for _, i, k in sorted(outputs)[:count]]


def _faults(scored: Scored, systems: Sequence[str]) -> dict[str, list[Faults]]:
    finders: dict[Corpus, FaultFinder] = {}
    faults = {}
    for system in systems:
        corpus = scored.corpus_of[system]
        if not (corpus.tables and corpus.references and corpus.references.counts.all()):
            raise InputError(
                "Hallucinations and omissions are found from each segment's table and references. "
                "Give both, or rank by score."
            )
        if corpus not in finders:
            finders[corpus] = FaultFinder(corpus)
        faults[system] = [finders[corpus](*pair) for pair in enumerate(corpus.systems[system])]
    return faults


def _faultiest(faults: Mapping[str, Sequence[Faults]], rank: str, count: int) -> list[_Pick]:
    picks = [
        _Pick(rank, system, i, found)
        for system, own in faults.items()
        for i, found in enumerate(own)
        if getattr(found, rank)
    ]
    return sorted(picks, key=lambda pick: -getattr(pick.faults, rank))[:count]


def _cases(
    scored: Scored, key: str, picks: Sequence[_Pick], threads: int | None, warnings: list[str]
) -> Iterator[Case]:
    found = {}
    for system in dict.fromkeys(pick.system for pick in picks):
        places = sorted({pick.place for pick in picks if pick.system == system})
        explanations, more = explain_segments(scored, system, key, places, threads)
        found[system] = dict(zip(places, explanations, strict=True))
        warnings += more
    for reason, system, i, faults, effect in picks:
        ids, score = scored.corpus_of[system].ids, scored.scores[system][key].segments[i]
        name = ids[i] if ids else None
        yield Case(reason, system, i + 1, name, score, found[system][i], faults, effect)
