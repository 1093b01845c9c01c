"""ROUGE: the words in the n-grams, subsequences or skip-bigrams that were counted."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import replace
from itertools import accumulate, chain
from typing import Final

from textgauge import _native
from textgauge.corpus import Corpus, Texts
from textgauge.errors import InputError
from textgauge.explanation import Explanation, Marked
from textgauge.metrics.explaining.alignment import common_subsequence
from textgauge.metrics.explaining.marking import (
    MATCH,
    MISSING,
    UNSUPPORTED,
    Label,
    first_best,
    marked,
    measures_of,
    outputs_of,
)
from textgauge.metrics.overlap.rouge import SENTENCE_TAG, Rouge, RougeL, RougeN, RougeS, RougeSU

Lines = list[list[str]]
#: The places that earned credit in the output and in the reference, and the units matched.
Credit = tuple[set[int], set[int], int]

_MOST_PAIRS: Final = 10_000_000
_UNCOUNTED: Final[Label] = ("unsupported", "in the reference, but not counted here")
_UNMATCHED: Final[Label] = ("missing", "in the output, but not counted here")


def explain_rouge(metric: Rouge, corpus: Corpus, threads: int) -> list[Explanation]:
    normal = metric.in_normal_form(corpus)
    assert corpus.references is not None
    assert normal.references is not None
    pairs = metric.pair_statistics(normal, threads)
    merits = metric.pair_rows(pairs)[0, :, :3].T.tolist()
    parts = measures_of(metric.combine(pairs, normal.references)[0])
    read, references = Texts(outputs_of(normal)), normal.references.texts
    if metric.sentences != "newline":
        read, references = metric.lined(read), metric.lined(references)
    tokenizer = replace(metric.tokenizer(), stem=False)

    def lines(text: str) -> Lines:
        return tokenizer.split(filter(None, text.split("\n")) if metric.by_line else (text,))

    found = []
    offsets = corpus.references.offsets.tolist()
    for i, (text, texts) in enumerate(zip(outputs_of(corpus), corpus.references, strict=True)):
        output = lines(read[i])
        stems = _stems(metric, output)
        used = _used(metric, [merit[offsets[i] : offsets[i + 1]] for merit in merits])
        shown = list(map(Marked, texts))
        credited: set[int] = set()
        offered: set[str] = set()
        matches = []
        for k in used:
            reference = lines(references[offsets[i] + k])
            others = _stems(metric, reference)
            ours, theirs, count = _credit(metric, stems, others)
            credited |= ours
            offered.update(*others)
            matches.append(count)
            labels = _labels(others, theirs, set(chain(*stems)), _UNMATCHED, MISSING)
            shown[k] = _marked(metric, texts[k], reference, labels)
        labels = _labels(stems, credited, offered, _UNCOUNTED, UNSUPPORTED)
        details = parts[i] | {"references": used, "matches": matches}
        found.append(Explanation(_marked(metric, text, output, labels), tuple(shown), (), details))
    return found


def _used(metric: Rouge, merits: Sequence[Sequence[float]]) -> list[int]:
    precisions, recalls, f_scores = merits
    if metric.references == "pooled":
        return list(range(len(f_scores)))
    if metric.references == "best":
        return [first_best(f_scores)]
    return sorted({first_best(precisions), first_best(recalls)})


def _stems(metric: Rouge, lines: Lines) -> Lines:
    if not metric.stem:
        return lines
    return [[_native.porter_stem(w) if len(w) > 3 else w for w in line] for line in lines]


def _labels(
    lines: Lines, credited: Set[int], others: Set[str], elsewhere: Label, absent: Label
) -> list[Label]:
    return [
        MATCH if i in credited else elsewhere if word in others else absent
        for i, word in enumerate(chain(*lines))
    ]


def _marked(metric: Rouge, text: str, lines: Lines, labels: Sequence[Label]) -> Marked:
    tags = metric.sentences != "newline"
    visible = SENTENCE_TAG.sub(lambda tag: " " * len(tag[0]), text) if tags else None
    return marked(text, list(chain(*lines)), labels, visible)


def _credit(metric: Rouge, output: Lines, reference: Lines) -> Credit:
    if metric.by_line:
        return _union(output, reference)
    if isinstance(metric, RougeL):
        links = common_subsequence(output[0], reference[0])
        return {i for i, _ in links}, {j for _, j in links}, len(links)
    bags = [
        Counter(tuple(words[i] for i in unit) for unit in _units(metric, len(words)))
        for words in (output[0], reference[0])
    ]
    shared = bags[0] & bags[1]
    ours, theirs = (
        _spend(words, _units(metric, len(words)), shared.copy())
        for words in (output[0], reference[0])
    )
    return ours, theirs, shared.total()


def _units(metric: Rouge, size: int) -> Iterator[Sequence[int]]:
    """The places of each n-gram or skip-bigram in a text of this many words."""
    if isinstance(metric, RougeN):
        yield from (range(i, i + metric.order) for i in range(size - metric.order + 1))
        return
    assert isinstance(metric, RougeS)
    reach = size if metric.skip is None else metric.skip + 2
    if size * min(size, reach) > _MOST_PAIRS:
        raise InputError(
            f"A text of {size:,} words has too many skip-bigrams to show. Lower skip, or split "
            "it into shorter segments."
        )
    yield from ((i, j) for i in range(size) for j in range(i + 1, min(size, i + reach)))
    if isinstance(metric, RougeSU):
        yield from ((i,) for i in range(size))


def _spend(
    words: Sequence[str], units: Iterable[Sequence[int]], left: Counter[tuple[str, ...]]
) -> set[int]:
    places: set[int] = set()
    for unit in units:
        key = tuple(words[i] for i in unit)
        if left[key]:
            left[key] -= 1
            places.update(unit)
    return places


def _union(output: Lines, reference: Lines) -> Credit:
    unused: dict[str, dict[int, None]] = {}
    for i, word in enumerate(chain(*output)):
        unused.setdefault(word, {})[i] = None
    starts = list(accumulate(map(len, output), initial=0))
    ours, theirs, offset = set(), set(), 0
    for sentence in reference:
        partners = {
            j: start + i
            for start, line in zip(starts, output, strict=False)
            for i, j in common_subsequence(line, sentence)
        }
        for j, i in sorted(partners.items()):
            # A word of the output is credited once; another copy of it may stand in.
            if free := unused[sentence[j]]:
                place = i if i in free else next(iter(free))
                del free[place]
                ours.add(place)
                theirs.add(offset + j)
        offset += len(sentence)
    return ours, theirs, len(theirs)
