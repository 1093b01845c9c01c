"""bert-score's tables of baselines."""

import re

import numpy as np
from numpy.typing import NDArray

from textgauge.errors import InputError
from textgauge.io.content import read_text

_BETWEEN = re.compile(r"[,;\t]")  # its files have commas, although their names end in .tsv
_COLUMNS = ("LAYER", "P", "R", "F")


def read_baseline(path: str, layer: int, depth: int) -> NDArray[np.float64]:
    """F, precision and recall at one layer, from the table for a model of this depth."""
    lines = [
        (number, cells)
        for number, line in enumerate(read_text(path).splitlines(), 1)
        if any(cells := [cell.strip().strip('"') for cell in _BETWEEN.split(line)])
    ]
    header = [cell.upper() for cell in lines[0][1]] if lines else []
    if any(header.count(name) != 1 for name in _COLUMNS):
        raise InputError(
            f"{path} does not start with the line LAYER,P,R,F. Give one of bert-score's files of "
            "baselines, or baseline=references."
        )
    rows: dict[int, tuple[float, ...]] = {}
    for number, cells in lines[1:]:
        try:
            named = dict(zip(header, cells, strict=True))
            at, precision, recall, f = (float(named[name]) for name in _COLUMNS)
            if not at.is_integer() or not all(abs(value) < 1 for value in (precision, recall, f)):
                raise ValueError(cells)
        except ValueError:
            raise InputError(
                f"Line {number} of {path} is not a layer and three numbers between -1 and 1. "
                "Mend it."
            ) from None
        if rows.setdefault(int(at), (f, precision, recall)) != (f, precision, recall):
            raise InputError(f"Line {number} of {path} gives layer {at:g} again. Keep one line.")
    if layer not in rows:
        raise InputError(f"{path} has no line for layer {layer}. Give the file for this model.")
    if len(rows) > 1 and 0 in rows and max(rows) != depth:
        raise InputError(
            f"{path} is for a model of {max(rows)} layers, and this one has {depth}. Give the "
            "file for this model."
        )
    return np.array(rows[layer])
