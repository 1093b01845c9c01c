import math

import numpy as np
import pandas as pd
import pytest

import textgauge as tg
from textgauge.stats.agreement import Ratings, icc, krippendorff_alpha

ROWS = [[1, 2, None], [3, 3, 4], [5, None, 4], [2, 1, 1], [4, 5, 5]]
MATRIX = Ratings.of_matrix(np.array(ROWS, dtype=float).T)


@pytest.mark.parametrize(
    "ratings",
    [
        ROWS,
        np.array(ROWS, dtype=float),
        pd.DataFrame(ROWS).astype("Int64"),
        [{f"r{k}": value for k, value in enumerate(row) if value} for row in ROWS],
    ],
)
def test_every_layout(ratings):
    assert tg.agreement(ratings).value == pytest.approx(krippendorff_alpha(MATRIX).value)
    assert tg.agreement(ratings, "icc", form="3,k").value == pytest.approx(icc(MATRIX, "3,k").value)


def test_words():
    rows = [["yes", "yes"]] * 20 + [["yes", "no"]] * 5 + [["no", "yes"]] * 10 + [["no", "no"]] * 15
    assert tg.agreement(rows, "cohen").value == pytest.approx((0.7 - 0.5) / (1 - 0.5))


def test_warnings(caplog):
    assert math.isnan(tg.agreement([[1, 1], [1, 1]]).value)
    assert "alpha is undefined: all ratings are the same" in caplog.text
    tg.agreement([[1, 2, 3, 4], [1, 2, 3, 5]])
    assert "transpose" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ([[1, 2, 3]], {}),
        ([[["good", "bad"]]], {}),
        ([[[1, math.inf]]], {"level": "nominal"}),
        ([[[1, 2], [1, 2, 3]], "icc"], {}),
        ([ROWS, "kappa"], {}),
        ([ROWS, "fleiss"], {"level": "ordinal"}),
        ([{"ann": [1, 2]}], {}),
    ],
)
def test_refusals(arguments, options):
    with pytest.raises(tg.InputError):
        tg.agreement(*arguments, **options)
