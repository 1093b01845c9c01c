import pytest

ROWS = "id,output,reference,bleu\n1,rain fell,rain falls,0.3\n2,snow,snow fell,0.1\n"


@pytest.mark.parametrize(
    "footer", ["Average,,,0.2\n", ",,Mean:,20%\n", ",TOTAL,,\n", "mean,,,0.2\n,,,\nstd,,,0.1\n"]
)
def test_rows_that_sum_up_are_left_out_with_a_warning(read, write, footer):
    (corpus,) = read(write("a.csv", ROWS + footer))
    assert corpus.ids == ("1", "2")
    assert "a.csv, line 4" in corpus.warnings[0]
    assert "sum up the others" in corpus.warnings[0]


@pytest.mark.parametrize(
    "table",
    [
        "output,reference\nrain,rain fell\nTotal,Sum\n",
        "output\nrain\nTotal\n",
        "output,reference\nsum,3\nsum,4\n",
        "id,output,reference\na,rain,rain fell\ntotal,snow,snow fell\n",
    ],
)
def test_a_segment_that_only_resembles_one_is_scored(read, write, table):
    (corpus,) = read(write("a.csv", table))
    assert len(corpus) == 2
    assert not any("sum up" in warning for warning in corpus.warnings)
