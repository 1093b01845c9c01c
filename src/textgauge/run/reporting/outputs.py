"""Every system's outputs, brought together segment by segment."""

from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np

from textgauge.corpus import Corpus
from textgauge.explanation import Explanation
from textgauge.report.content import Given, Output, Sample, Segment
from textgauge.report.items import Items
from textgauge.run.scored import Scored, segment_names


def segments_of(
    scored: Scored,
    explanations: Mapping[str, Sequence[Explanation]],
    items: Mapping[tuple[str, int], Mapping[str, Sequence[Items]]],
) -> list[Segment]:
    outputs: dict[str, dict[str, Output]] = {}
    for corpus in scored.corpora:
        names = segment_names(corpus)
        givens = [_given(corpus, i) for i in range(len(corpus))]
        for system, texts in corpus.systems.items():
            scores = zip(*(score.segments for score in scored.scores[system].values()), strict=True)
            ratings, found = corpus.ratings.get(system, {}), explanations.get(system)
            for i, own in enumerate(scores):
                rated = {name: fmean(column[i]) for name, column in ratings.items() if column[i]}
                output = Output(
                    givens[i],
                    texts[i],
                    own,
                    rated,
                    found[i] if found else None,
                    items.get((system, i), {}),
                )
                outputs.setdefault(names[i], {})[system] = output
    return [Segment(name, own) for name, own in outputs.items()]


def all_names(scored: Scored) -> list[str]:
    """Those of `segments_of`, in its order."""
    return list(dict.fromkeys(name for corpus in scored.corpora for name in segment_names(corpus)))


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
