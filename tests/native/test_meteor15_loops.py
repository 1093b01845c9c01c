"""Meteor's compiled index, matching, search and counts against a plain Python twin."""

import random
from collections import Counter, namedtuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textgauge import _native

Word = namedtuple("Word", "text stem is_function synsets")
Match = namedtuple("Match", "own wanted stage")  # ranges in the hypothesis and in the reference
Path = namedtuple("Path", "coverage chunks distance matches")


def places(phrase, text):
    words = [word.text for word in text]
    spans = (range(i, i + len(phrase)) for i in range(len(words)))
    return [span for span in spans if words[span.start : span.stop] == phrase]


def paraphrases(text, other, table):
    found = [(a, b) for x, y in table for a in places(x, text) for b in places(y, other)]
    return sorted(found, key=lambda pair: (pair[0].start, pair[0].stop))


def all_matches(hypothesis, reference, table):
    rules = [
        lambda a, b: a == b,
        lambda a, b: a != b and a.stem == b.stem,
        lambda a, b: a != b and set(a.synsets) & set(b.synsets),
    ]
    found = [
        Match(range(i, i + 1), range(j, j + 1), stage)
        for stage, rule in enumerate(rules)
        for j, wanted in enumerate(reference)
        for i, own in enumerate(hypothesis)
        if rule(own, wanted)
    ]
    found += [Match(own, wanted, 3) for wanted, own in paraphrases(reference, hypothesis, table)]
    found += [Match(own, wanted, 3) for own, wanted in paraphrases(hypothesis, reference, table)]
    return [match for match in found if match.stage == 0 or hypothesis != reference]


def chunks_of(matches):
    ends = {(m.own.stop, m.wanted.stop) for m in matches}
    return sum((m.own.start, m.wanted.start) not in ends for m in matches)


def search(matches, words):
    own_claims = Counter(i for match in matches for i in match.own)
    wanted_claims = Counter(j for match in matches for j in match.wanted)

    def taking(path, match, distance):
        gain = 2 if match.stage == 0 else len(match.own) // 2 + len(match.wanted) // 2
        chosen = [*path.matches, match]
        return Path(path.coverage + gain, chunks_of(chosen) - 1, distance, chosen)

    def skipping(path, distance):
        return Path(path.coverage, chunks_of(path.matches), distance, path.matches)

    def ranked(paths):
        return sorted(paths, key=lambda path: (-path.coverage, path.chunks, path.distance))[:40]

    def successors(path, word):
        if path.matches and word in path.matches[-1].wanted:
            yield path
            return
        distance, used = path.distance, {i for match in path.matches for i in match.own}
        for match in matches:
            if match.wanted.start == word and used.isdisjoint(match.own):
                gap = abs(match.own.start - word)
                claims = [*map(own_claims.get, match.own), *map(wanted_claims.get, match.wanted)]
                if max(claims) == 1:
                    yield taking(path, match, distance + gap)
                    return
                yield taking(path, match, distance)
                distance += gap
        yield skipping(path, distance)

    paths = [Path(0, 0, 0, [])]
    for word in range(words):
        paths = ranked(longer for path in paths for longer in successors(path, word))
    return ranked(skipping(path, path.distance) for path in paths)[0].matches


def counts(hypothesis, reference, chosen):
    row = np.zeros((2, 2, 5))
    for side, text in enumerate((hypothesis, reference)):
        for word in text:
            row[side, int(word.is_function), 0] += 1
        for match in chosen:
            for i in match[side]:
                row[side, int(text[i].is_function), 1 + match.stage] += 1
    is_whole = row[..., 0].sum() == row[..., 1:].sum() and chunks_of(chosen) == 1
    return [*row.ravel(), 0 if is_whole else chunks_of(chosen)]


def build(text, piece=1 << 20):
    builder = _native.ParaphraseTableBuilder()
    for start in range(0, len(text), piece):
        builder.feed(text[start : start + piece])
    return builder.finish()


@pytest.mark.parametrize("seed", range(30))
def test_alignments_and_counts_equal_the_twins(seed):
    rng = random.Random(seed)
    size = rng.choice([2, 6, 15, 60])
    words = [
        Word(f"w{i}", rng.randrange(size), rng.random() < 0.3, rng.sample(range(9 * size), i % 4))
        for i in range(size)
    ]
    lengths = [0, 1, 3, 8, 14, 14, *([64, 70] if size == 60 else [])]
    texts = [rng.choices(words, k=length) for length in lengths]

    def phrase():
        text = rng.choice(texts[2:])
        return [word.text for word in text[rng.randrange(len(text)) :][: rng.randint(1, 4)]]

    table = [(phrase(), phrase()) for _ in range(rng.randint(1, 40))]
    content = "".join(f"0.5\n{' '.join(a)}\n{'  '.join(b)}\r\n" for a, b in table)
    index, vocabulary = build(content.encode()[: rng.choice([-2, None])], rng.choice([1, 7, 999]))
    known = [*vocabulary.decode().split(), *(word.text for word in words)]
    prepared = _native.MeteorTexts(
        _native.ParaphraseTable(index),
        [(w.stem, known.index(w.text), w.is_function, w.synsets) for w in words],
        [[words.index(word) for word in text] for text in texts],
        2,
    )
    pairs = np.array([rng.choices(range(len(texts)), k=2) for _ in range(12)], dtype=np.uint32)
    rows = prepared.counts(*np.ascontiguousarray(pairs.T))
    for (h, r), row in zip(pairs.tolist(), rows.tolist(), strict=True):
        chosen = search(all_matches(texts[h], texts[r], table), len(texts[r]))
        spans = [(m.own.start, len(m.own), m.wanted.start, len(m.wanted), m.stage) for m in chosen]
        assert prepared.alignment(h, r) == spans
        assert row == counts(texts[h], texts[r], chosen)


@given(st.lists(st.sampled_from([b"0.1", b"a", b"a b", b"", b" ", b"\0\xff"]), max_size=9))
def test_any_text_gives_a_sound_index_or_names_its_line(lines):
    is_sound = (
        len(lines) in (3, 6, 9) and set(lines[::3]) == {b"0.1"} and all(map(bytes.strip, lines))
    )
    text = b"".join(line + b"\n" for line in lines)
    if is_sound:
        index, _ = build(text)
        _native.ParaphraseTable(index)
        assert index[1] == len(lines) // 3
    else:
        with pytest.raises(ValueError, match=r"^line \d+ is "):
            build(text)


def test_an_index_that_points_outside_itself_is_refused():
    index, _ = build(b"0.1\na b\nc\n")
    nodes = index[0]
    for position in [0, 1, *range(2, nodes + 3), *range(2 * nodes + 3, 3 * nodes + 4)]:
        damaged = index.copy()
        damaged[position] = 1000
        with pytest.raises(ValueError, match="not a paraphrase index"):
            _native.ParaphraseTable(damaged)
