"""Where a plot puts its values."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textgauge.report.axes import Axis, Cloud


@given(st.lists(st.floats(-1e9, 1e9).map(lambda value: round(value, 12)) | st.just(float("nan"))))
def test_an_axis_holds_its_values_and_labels_its_ticks_truly(values):
    axis = Axis.around(values)
    assert all(0 < axis.share(value) < 1 for value in values if value == value)
    assert 2 <= len(axis.ticks()) <= 7
    for value, label in axis.ticks():
        assert axis.share(float(label)) == pytest.approx(axis.share(value), abs=1e-4)


def test_a_cloud_says_how_many_points_it_leaves_out():
    cloud = Cloud.of(range(200), [*range(199), 111111])
    assert (cloud.outside, cloud.y.high < 250) == (1, True)
    assert "1 far out" in cloud.note
