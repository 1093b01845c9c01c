"""Notices outputs that resemble another segment's references more than their own."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from textgauge import _native
from textgauge._native import Scheme
from textgauge.corpus import Corpus, References, Texts
from textgauge.errors import counted, listed
from textgauge.io.warning_kinds import Transposed
from textgauge.metrics.base import Array, ratio
from textgauge.text.tokenizer import Tokenizer

_OFFSETS = (0, 1, -1, 2, -2)
_PROBES = 48
# Unrelated sentences of one language differ in likeness by much less than this.
_MARGIN = 0.15
# This many lines in a row do not prefer a neighbour by chance.
_CONVINCING = 8
# Of so many outputs, this share is not nearer its own reference than another's by chance.
_ABOVE_CHANCE = ((24, 0.8), (256, 0.58))
# The most references that are searched for an output's likeness.
_SEARCHED = 20_000
# How much of the way from its own reference to a perfect match another one must be. Replies in
# a dialogue find one at about 0.2, and shuffled translations and captions at 0.35 to 0.8.
_FOUND = 0.32
# Texts of more characters than this share most of their n-grams anyway, so none stands out.
_LONG = 200
_AT_ONCE = 10_000
_CHARACTERS = Tokenizer(Scheme.CHARACTERS)


class Stretch(NamedTuple):
    """Segments whose outputs do not go with their references."""

    first: int
    last: int
    #: How much later the references are that they do go with; 0 if they are in no order.
    offset: int


def alignment_warnings(corpus: Corpus, references: References) -> Iterator[str]:
    systems, size = list(corpus.systems.values()), len(corpus)
    if size > 1 and len(references.texts) == size**2 and _transposed(systems[0], references):
        yield Transposed(
            f"There are {size} references for each of {size} segments, and they were taken as "
            "given, but they look transposed. references[i] must hold the references of segment i."
        )
    faults = misplaced(corpus.systems, references)
    for name, own in faults.items():
        for shift in (fault for fault in own if fault.offset):
            which, cause = (
                ("a later", "a missing") if shift.offset > 0 else ("an earlier", "an extra")
            )
            yield (
                f"The outputs of {name} appear shifted by {counted(abs(shift.offset), 'line')}: "
                f"from about {corpus.cite([shift.first])} to {corpus.cite([shift.last])}, each "
                f"resembles {which} reference more than its own. Look for {cause} line where that "
                "begins."
            )
    if names := [name for name, own in faults.items() if not own[0].offset]:
        yield (
            f"The outputs of {listed(names)} are no closer to their own references than to "
            "those of other segments. Unless the task is open-ended, they are probably in "
            "another order: sort both alike, or join files with --key."
        )


def misplaced(systems: Mapping[str, Texts], references: References) -> dict[str, list[Stretch]]:
    """For each system at fault, its shifted stretches; or else the whole, as out of order."""
    size = len(references)
    if size < 3:
        return {}
    probes = (
        np.unique(np.linspace(0, size - 2, _PROBES).astype(int)) if size > _PROBES else range(size)
    )
    nearby = _gains(list(systems.values()), references, np.asarray(probes), _OFFSETS)
    found = {}
    for (name, texts), gains in zip(systems.items(), nearby, strict=True):
        wins = gains > _MARGIN
        suspected = compress(_OFFSETS[1:], (wins[1:] & wins[:-1]).any(axis=0))
        adrift = size >= _CONVINCING and 2 * (gains.max(axis=1) < 0).sum() < len(probes)
        if shifts := [own for offset in suspected if (own := _shifted(texts, references, offset))]:
            found[name] = shifts
        elif adrift and _out_of_order(texts, references):
            found[name] = [Stretch(0, size - 1, offset=0)]
    return found


def _shifted(outputs: Texts, references: References, offset: int) -> Stretch | None:
    """The stretch that most clearly goes with the references at this offset, if any does."""
    size = len(outputs)
    parts = np.array_split(np.arange(size), -(-size // _AT_ONCE))
    gains = np.concatenate(
        [_gains([outputs], references, part, (0, offset))[0, :, 0] for part in parts]
    )
    start, stop, evidence = _best_stretch(
        np.where(gains > _MARGIN, 1, np.where(gains < 0, -2, -0.3))
    )
    convincing = evidence >= max(2, min(_CONVINCING, 0.7 * (size - abs(offset))))
    return Stretch(start, stop - 1, offset) if convincing else None


def _out_of_order(outputs: Texts, references: References) -> bool:
    """Whether outputs match their references only by chance, and are not just short replies."""
    size = len(outputs)
    firsts = references.offsets[:-1]
    for count, share in _ABOVE_CHANCE:
        # Multiples of irrational numbers spread evenly, and in step with no order of the data.
        steps = np.arange(count)
        segments = (steps * 5**0.5 / 2 % 1 * size).astype(int)
        others = (segments + 1 + (steps * 2**0.5 % 1 * (size - 1)).astype(int)) % size
        pairs = firsts[np.stack([segments, others], axis=1)].tolist()
        rivals = References.of([references.texts[k] for k in pair] for pair in pairs)
        own, other = likeness_of([[outputs[i] for i in segments]], rivals).reshape(-1, 2).T
        if (own > other).sum() >= share * (own != other).sum():
            return False
    if size > _SEARCHED or outputs.characters > _LONG * size:
        return True
    everything = References.of([[references.texts[k] for k in firsts.tolist()]])
    best = likeness_of([[outputs[i]] for i in segments[:24]], everything).max(axis=1)
    own = own[: len(best)]
    return bool(np.median(ratio(best - own, 1 - own)) > _FOUND)


def likeness_of(systems: Sequence[Sequence[str]], references: References) -> Array:
    """Dice's coefficient of character pairs and triples, as systems x references."""
    texts = {str(i): Texts(column) for i, column in enumerate(systems)}
    batch = _CHARACTERS.batch(Corpus(systems=texts, references=references), threads=1)
    counts = _native.ngram_overlap(batch, 2, 3)
    counts = counts[..., :3] + counts[..., 3:]
    return ratio(2 * counts[..., 2], counts[..., 0] + counts[..., 1])


def _gains(
    systems: Sequence[Texts], references: References, segments: np.ndarray, offsets: Sequence[int]
) -> Array:
    """How much more like the reference at each later offset an output is than like its own."""
    others = np.clip(segments[:, None] + offsets, 0, len(references) - 1)
    texts = Texts(map(references.texts.__getitem__, references.offsets[others].ravel().tolist()))
    groups = References(texts, np.arange(len(segments) + 1, dtype=np.int64) * len(offsets))
    chosen = [[column[i] for i in segments.tolist()] for column in systems]
    likeness = likeness_of(chosen, groups).reshape(len(systems), len(segments), len(offsets))
    return likeness[..., 1:] - likeness[..., :1]


def _best_stretch(votes: Array) -> tuple[int, int, float]:
    """The range with the largest sum, and that sum."""
    running = np.concatenate([[0], np.cumsum(votes)])
    stop = int(np.argmax(running - np.minimum.accumulate(running)))
    start = int(np.argmin(running[: stop + 1]))
    return start, stop, float(running[stop] - running[start])


def _transposed(hypotheses: Texts, references: References) -> bool:
    size = len(hypotheses)
    if (references.counts != size).any():
        return False
    # references[i][i] belongs to segment i in either layout, so its neighbours decide.
    rivals = [(references[i][i - 1], references[i - 1][i]) for i in range(size)]
    given, transposed = likeness_of([hypotheses], References.of(rivals)).reshape(size, 2).T
    return bool(np.mean(transposed - given) > 2 * _MARGIN)
