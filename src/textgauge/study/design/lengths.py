"""How much a rater must read besides the outputs."""

from collections.abc import Sequence
from statistics import fmean
from typing import Final

from textgauge.study.design.model import Item, Shown, Study

_FEW_LINES: Final = 5


def has_long_inputs(study: Study) -> bool:
    """Decided for the whole study, so that the controls stay in one place from page to page."""
    return fmean(_lines(item, study.show) for item in study.items) > _FEW_LINES


def _lines(item: Item, show: Sequence[Shown]) -> float:
    lines = {
        "source": len(item.source or "") / 100,
        "references": len("".join(item.references[:1])) / 100,
        "table": 1.5 * len(item.table),
        "context": 2.5 * len(item.context),
    }
    return sum(lines[part] for part in show)
