from itertools import pairwise
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.multitest import multipletests

from textgauge.stats.multiple import adjusted, rank_clusters


@pytest.mark.parametrize(("ours", "theirs"), [("holm", "holm"), ("fdr", "fdr_bh")])
@given(st.lists(st.floats(1e-6, 1) | st.sampled_from([0.01, 0.05]), min_size=1, max_size=12))
def test_corrections_equal_statsmodels(ours, theirs, p_values):
    # statsmodels collects garbage at each call, which takes a second once models are loaded.
    with mock.patch("gc.collect"):
        expected = multipletests(p_values, method=theirs)[1]
    assert adjusted(p_values, ours) == pytest.approx(expected)


@given(st.sets(st.tuples(st.integers(0, 6), st.integers(0, 6))))
def test_clusters_keep_the_order_and_hold_no_two_that_differ(apart):
    clusters = rank_clusters(range(7), lambda a, b: (a, b) in apart)
    assert [item for cluster in clusters for item in cluster] == list(range(7))
    assert not any((a, b) in apart for c in clusters for a in c for b in c if a < b)
    for upper, lower in pairwise(clusters):
        assert any((member, lower[0]) in apart for member in upper)
