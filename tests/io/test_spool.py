import pickle
from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.support.spooling import tiny_chunks
from textgauge.spill import Growing, column_sums
from textgauge.spool import Spooled, picked, repeated, variety


@given(st.lists(st.text("ab\ud800", max_size=2)), st.slices(12), st.randoms())
def test_a_spooled_sequence_reads_like_a_list(items, part, rng):
    with tiny_chunks():
        spooled = Spooled(items)
    assert spooled == items
    assert spooled != [*items, ""]
    assert spooled[part] == tuple(items[part])
    assert pickle.loads(pickle.dumps(spooled)) == tuple(items)
    rows = [rng.randrange(len(items)) for _ in items]
    assert [spooled[i - len(items)] for i in rows] == [items[i] for i in rows]
    for order in (rows, sorted(rows)):
        assert picked(spooled, order) == [items[i] for i in order]
    assert repeated(spooled) == [item for item, count in Counter(items).items() if count > 1]
    assert variety(spooled) == len(set(items))


def test_a_spilled_array_holds_its_chunks():
    rows = np.random.default_rng(0).random((3, 50, 4))
    with tiny_chunks():
        growing = Growing(50)
        for chunk in np.array_split(rows, 7, axis=1):
            growing.add(chunk)
    spilled = growing.whole()
    del growing
    assert not spilled.flags.owndata
    assert column_sums(spilled[1]).tolist() == column_sums(rows[1]).tolist()
    assert np.array_equal(spilled, rows)
