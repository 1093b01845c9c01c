"""The compiled aligner against its plain twin."""

import random

import numpy as np
import pytest

from textgauge import _native


def twin(hypothesis, reference, stems, synonyms):
    stages = [
        lambda a, b: a == b,
        lambda a, b: stems[a] == stems[b],
        lambda a, b: stems[b] in synonyms[stems[a]],
    ]
    links, free = {}, list(range(len(reference)))
    for stage, alike in enumerate(stages):
        for i in reversed(range(len(hypothesis))):
            found = [j for j in free if i not in links and alike(hypothesis[i], reference[j])]
            if found:
                links[i] = (i, found[-1], stage)
                free.remove(found[-1])
    return sorted(links.values())


def indices(values):
    return np.array(values, np.int64)


def flat(lists):
    return indices([x for own in lists for x in own]), indices(np.cumsum([0, *map(len, lists)]))


@pytest.mark.parametrize("size", [1, 2, 6, 40])
def test_links_and_counts_equal_the_twins(size):
    rng = random.Random(size)
    stems = rng.choices(range(size), k=2 * size)
    synonyms = [rng.choices(range(size), k=rng.randint(0, 3)) for _ in range(size)]
    lexicon = indices(stems), *flat(synonyms)
    texts = [rng.choices(range(2 * size), k=rng.randint(0, 20)) for _ in range(50)]
    left, right = (indices(rng.choices(range(50), k=600)) for _ in range(2))
    counts = _native.meteor_counts(*flat(texts), *lexicon, left, right, 3)
    for h, r, row in zip(left, right, counts.tolist(), strict=True):
        links = twin(texts[h], texts[r], stems, synonyms)
        assert _native.meteor_links(*flat([texts[h], texts[r]]), *lexicon) == links
        places = {(i, j) for i, j, _ in links}
        chunks = sum((i - 1, j - 1) not in places for i, j in places)
        assert row == [len(texts[h]), len(texts[r]), len(links), chunks]


@pytest.mark.parametrize("table", range(7))
@pytest.mark.parametrize("value", [-1, 9])
def test_an_index_out_of_range_is_refused(table, value):
    tables = [*flat([[0], [0]]), indices([0]), *flat([[0]]), indices([0]), indices([1])]
    tables[table][-1] = value
    with pytest.raises(ValueError, match="out of range"):
        _native.meteor_counts(*tables, 1)
