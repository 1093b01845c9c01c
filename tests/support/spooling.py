"""Makes tiny inputs take the path of huge ones."""

from contextlib import contextmanager

import pytest

from textgauge import corpus, spill, spool
from textgauge.io import content
from textgauge.run import run


@contextmanager
def tiny_chunks(block_bytes=37, segments=2):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(content, "_BLOCK", block_bytes)
        patch.setattr(spool, "IN_MEMORY", 0)
        patch.setattr(spool, "_BLOCK_ITEMS", 3)
        patch.setattr(spill, "IN_MEMORY", 0)
        patch.setattr(corpus, "_MOST_IN_A_CHUNK", segments)
        patch.setattr(run, "_MOST_ROWS_HELD", 0)
        yield
