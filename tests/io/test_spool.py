import json
import pickle
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.spooling import tiny_chunks
from textgauge.io.json_stream import JsonStream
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


def test_chunks_of_different_widths_are_not_spilled_over_one_another():
    growing = Growing(4)
    with tiny_chunks():
        growing.add(np.ones((2, 2, 3)))
        with pytest.raises(ValueError, match="2 statistics, and others had 3"):
            growing.add(np.ones((2, 2, 2)))


ITEMS = st.recursive(st.text('a, "[]\\', max_size=6) | st.integers(0, 999), st.lists, max_leaves=8)


@given(st.lists(st.lists(ITEMS, max_size=12), max_size=3), st.integers(1, 120))
def test_lists_are_read_item_for_item_wherever_the_pieces_end(lists, size):
    text = json.dumps(dict(enumerate(lists)))
    stream = JsonStream((text[i : i + size] for i in range(0, len(text), size)), "a")
    assert [list(stream.items()) for _ in stream.keys()] == lists  # noqa: SIM118
    assert not stream.ahead()
