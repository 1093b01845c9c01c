"""The segments and n-grams behind the gap between two systems."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Final, Literal

import numpy as np

from textgauge.errors import InputError
from textgauge.metrics.base import Metric
from textgauge.metrics.explaining.ngrams import PLAIN_WORDS
from textgauge.metrics.overlap.parent_words import plain_value
from textgauge.run.explain.records import Difference, NgramGap
from textgauge.run.sampling import Coverage
from textgauge.run.scored import Scored

Ngram = tuple[str, ...]
#: A segment's index for the first system and for the second, and its effect.
Effect = tuple[int, int, float]

_ORDER: Final = 4
_NGRAMS_SHOWN: Final = 6  # for each system and kind


def contrast(
    scored: Scored, key: str, first: str, second: str
) -> tuple[Difference, list[Effect], list[str]]:
    """The difference, every shared segment's effect with the gap's causes first, and warnings."""
    metric = scored.metrics[key]
    if metric.not_additive:
        raise InputError(
            f"A difference in {key} cannot be traced to segments, because its score is not made "
            "of theirs. Use a metric such as chrf."
        )
    whole = [Coverage(scored.corpus_of[name]) for name in (first, second)]
    shared = whole[0].shared_with(whole[1])
    if not len(shared[0]):
        raise InputError(f"{first} and {second} have no segment in common. Name two that do.")
    warnings = []
    if len(shared[0]) < max(map(len, whole)):
        warnings.append(
            f"{first} has {len(whole[0])} segments and {second} has {len(whole[1])}. The "
            f"difference is that on the {len(shared[0])} that both have."
        )
    ours, theirs = (
        covered.rows(scored.scores[name][key].statistics)
        for name, covered in zip((first, second), shared, strict=True)
    )
    totals = ours.sum(axis=0)
    score, other = (float(metric.from_totals(sums)) for sums in (totals, theirs.sum(axis=0)))
    effects = score - metric.from_totals(totals + (theirs - ours))
    effects[(ours == theirs).all(axis=1)] = 0
    gains = effects if metric.higher_is_better else -effects
    indices = [list(covered.by_id().values()) for covered in shared]
    order = np.argsort(-effects if score >= other else effects, kind="stable").tolist()
    counts = [_count(scored, metric, *own) for own in zip((first, second), indices, strict=True)]
    ngrams = chain(
        _gaps("matched", counts[0][0], counts[1][0]),
        _gaps("unsupported", counts[0][1], counts[1][1]),
    )
    wins = int((gains > 0).sum()), int((gains < 0).sum())
    difference = Difference(first, second, len(ours), score, other, *wins, tuple(ngrams))
    return difference, [(indices[0][i], indices[1][i], float(effects[i])) for i in order], warnings


def _count(
    scored: Scored, metric: Metric, system: str, segments: Sequence[int]
) -> tuple[Counter[Ngram], Counter[Ngram]]:
    """The n-grams that a reference has (clipped), and those with both ends unsupported."""
    corpus = metric.in_normal_form(scored.corpus_of[system].select(segments))
    matched: Counter[Ngram] = Counter()
    unsupported: Counter[Ngram] = Counter()
    if corpus.references is None:
        return matched, unsupported
    for i, (text, texts) in enumerate(zip(corpus.systems[system], corpus.references, strict=True)):
        output, *references = PLAIN_WORDS.split((text, *texts))
        members = map(plain_value, chain(*corpus.tables[i])) if corpus.tables else ()
        known = set(chain(*references, *PLAIN_WORDS.split(members)))
        bags = list(map(_ngrams, references))
        for ngram, count in _ngrams(output).items():
            if ngram[0] not in known and ngram[-1] not in known:
                unsupported[ngram] += count
            elif most := max((bag[ngram] for bag in bags), default=0):
                matched[ngram] += min(count, most)
    return matched, unsupported


def _ngrams(words: Sequence[str]) -> Counter[Ngram]:
    orders = (zip(*(words[k:] for k in range(n)), strict=False) for n in range(1, _ORDER + 1))
    return Counter(chain(*orders))


def _gaps(
    kind: Literal["matched", "unsupported"], first: Counter[Ngram], second: Counter[Ngram]
) -> Iterator[NgramGap]:
    for lead in (first - second, second - first):
        shown: list[Ngram] = []
        for ngram in sorted(lead, key=lambda ngram: (-lead[ngram], -len(ngram), ngram)):
            # The parts and extensions of one phrase would otherwise fill the list.
            if not any(_holds(ngram, other) or _holds(other, ngram) for other in shown):
                shown.append(ngram)
                yield NgramGap(" ".join(ngram), kind, first[ngram], second[ngram])
            if len(shown) == _NGRAMS_SHOWN:
                break


def _holds(whole: Ngram, part: Ngram) -> bool:
    return any(whole[i : i + len(part)] == part for i in range(len(whole)))
