"""Every system's outputs, brought together segment by segment."""

from collections.abc import Mapping, Sequence, Set
from statistics import fmean

import numpy as np

from textgauge.corpus import Corpus
from textgauge.explanation import Explanation
from textgauge.report.content import Given, Output, Sample, Segment
from textgauge.report.items import items_of
from textgauge.run.scored import Scored

_WORST_LISTED = 10  # the first page of them

#: By system, then by metric, then by the index of the segment.
Explanations = Mapping[str, Mapping[str, Mapping[int, Explanation]]]


def segments_of(scored: Scored, explanations: Explanations, marking: str) -> list[Segment]:
    outputs: dict[str, dict[str, Output]] = {}
    for corpus in scored.corpora:
        names = segment_names(corpus)
        givens = [_given(corpus, i) for i in range(len(corpus))]
        for system, texts in corpus.systems.items():
            scores = zip(*(score.segments for score in scored.scores[system].values()), strict=True)
            ratings = corpus.ratings.get(system, {})
            for i, own in enumerate(scores):
                rated = {name: fmean(column[i]) for name, column in ratings.items() if column[i]}
                found = {key: of[i] for key, of in explanations[system].items() if i in of}
                items = {key: some for key, one in found.items() if (some := [*items_of(one)])}
                output = Output(givens[i], texts[i], own, rated, found[marking], items)
                outputs.setdefault(names[i], {})[system] = output
    return [Segment(name, own) for name, own in outputs.items()]


def segment_names(corpus: Corpus) -> Sequence[str]:
    return corpus.ids or [str(number) for number in range(1, len(corpus) + 1)]


def places_to_list(scored: Scored, system: str, key: str, sampled: Set[str]) -> list[int]:
    """The indices of a system's outputs that are in the sample, or among its worst on a metric."""
    names, scores = segment_names(scored.corpus_of[system]), scored.scores[system][key].segments
    order = sorted(
        range(len(names)), key=scores.__getitem__, reverse=not scored.metrics[key].higher_is_better
    )
    return sorted({*order[:_WORST_LISTED], *(i for i, name in enumerate(names) if name in sampled)})


def draw(segments: int, size: int, seed: int) -> Sample:
    """It depends on no output or score, and a larger sample starts with the smaller one."""
    return Sample(seed, np.random.default_rng(seed).permutation(segments)[:size].tolist())


def _given(corpus: Corpus, i: int) -> Given:
    return Given(
        corpus.sources[i] if corpus.sources else None,
        corpus.contexts[i] if corpus.contexts else (),
        corpus.tables[i] if corpus.tables else (),
        corpus.references[i] if corpus.references else (),
        tuple((name, values[i]) for name, values in corpus.tags.items()),
    )
