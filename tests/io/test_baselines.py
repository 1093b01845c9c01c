import pytest

import textgauge as tg
from textgauge.io.baselines import read_baseline


@pytest.mark.parametrize(
    "content",
    [
        "LAYER,P,R,F\n1,0.1,0.2,0.3\n",
        "layer\tp\tr\tf\r\n1.0\t0.1\t0.2\t0.3\r\n\r\n",
        '"";"F";"LAYER";"R";"P"\n7;0.3;1;0.2;0.1\n'.encode("utf-16"),
    ],
)
def test_columns_are_found_by_name(write, content):
    assert read_baseline(str(write("base.tsv", content)), 1, 6).tolist() == [0.3, 0.1, 0.2]


@pytest.mark.parametrize(
    ("rows", "message"),
    [(["1,0.1,0.2,0.3", "1,0.4,0.5,0.6"], "layer 1 again"), (["1;0,1;0,2;0,3"], "Line 2 of")],
)
def test_a_doubtful_line_is_refused(write, rows, message):
    with pytest.raises(tg.InputError, match=message):
        read_baseline(str(write("base.tsv", ["LAYER,P,R,F", *rows])), 1, 6)
