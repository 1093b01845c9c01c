import pytest

from textgauge.compat.inputs import warn_once


@pytest.fixture(autouse=True)
def _no_earlier_warnings():
    warn_once.cache_clear()
