"""Files that could be read in a way that gives a wrong score, or be refused for no reason."""

import csv
import io

import openpyxl
import pytest

from textgauge import InputError

TEXTS = (
    "the ferry left the harbour before dawn",
    "rain fell on the hills all night",
    "seven clocks argue about the soup",
    "a dog barked at the red postman",
)
ORDER = (0, 2, 1, 3)


@pytest.fixture
def table(write):
    def write_table(*rows):
        stream = io.StringIO()
        csv.writer(stream).writerows(rows)
        return write("a.csv", stream.getvalue())

    return write_table


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("idx", "idx"), ("doc_id", "doc_id"), ("source", "source"), ("Q", "q"), ("id", "example_id")],
)
def test_a_shared_column_in_another_order(read, write, ours, theirs):
    references = write("r.jsonl", [{theirs: f"k{i}", "ref": t} for i, t in enumerate(TEXTS)])
    outputs = write("a.jsonl", [{ours: f"k{i}", "output": TEXTS[i]} for i in ORDER])
    with pytest.raises(InputError, match=f"another order.*--key '{ours}'"):
        read(outputs, references)
    assert read(outputs, references, key=ours)[0].systems["a"] == TEXTS
    outputs = write("a.jsonl", [{ours: f"k{i}", "output": t} for i, t in enumerate(TEXTS)])
    assert read(outputs, references)[0].warnings == ()


@pytest.mark.parametrize("name", ["id", "idx"])
def test_ids_sorted_as_strings_against_lines(read, write, name):
    for ids, warned in (("1 10 11 2", True), ("1 2 10 11", False)):
        rows = [{name: key, "output": t} for key, t in zip(ids.split(), TEXTS, strict=True)]
        (corpus,) = read(write("a.jsonl", rows), write("r.txt", list(TEXTS)))
        assert ("does not ascend" in str(corpus.warnings)) == warned


def test_lists_written_as_strings(read, table, write):
    cells = ["['a', None]", "('a', 'b')", "plain", '["a", null, "b"]', "['a' nan]"]
    (corpus,) = read(table(["output", "references"], *(["['h']", cell] for cell in cells)))
    assert corpus.systems["a"] == ("h",) * 5
    assert list(corpus.references) == [("a",), ("a", "b"), ("plain",), ("a", "b"), ("a",)]
    assert len(corpus.warnings) == 2
    for name, expected in (("references", ("a", "b")), ("target", ('["a","b"]',))):
        (corpus,) = read(write("a.jsonl", [{"output": "h", name: '["a","b"]'}]))
        assert corpus.references[0] == expected


@pytest.mark.parametrize("mark", ["NA", "nan", "None", "null", "N/A", "#N/A"])
def test_marks_of_missing_values(read, table, write, mark):
    (corpus,) = read(table(["output", "ref1", "ref2"], ["h", "r", mark], [mark, mark, ""]))
    assert list(corpus.references) == [("r",), (mark,)]
    for words in ("beside a real reference", "only reference", "segment's output"):
        assert words in " ".join(corpus.warnings)
    (corpus,) = read(write("h", ["h"]), table(["id", "ref"], [1, "r"], [1, mark]))
    assert corpus.references[0] == ("r",)


def test_sentence_marks_on_both_sides(cli, write):
    row = {"output": "<t> c d </t> <t> a b </t>", "ref": "<t> a b </t> <t> c d </t>"}
    (found,) = cli("score", write("a.jsonl", [row]), "-m", "rougeLsum", "-f", "json").json[
        "systems"
    ]
    assert found["scores"]["rougeLsum"]["score"] == 100


def test_another_field_may_hold_the_outputs(read, write):
    path, references = write("a.jsonl", [{"output": "gold", "response": "h"}]), write("r", ["r"])
    assert "'output', not from 'response'" in read(path, references)[0].warnings[0]
    assert read(path, references, hypothesis_fields=("response",))[0].warnings == ()
    with pytest.raises(InputError, match="--hypothesis-field"):
        read(write("a.jsonl", [dict.fromkeys(["premise", "hypothesis", "prediction", "ref"], "x")]))


@pytest.mark.parametrize("texts", [['"It opens', "and", 'closes"'], ['"Go," said he', "x", "y"]])
def test_a_ragged_tsv_without_quoting(read, write, texts):
    rows = [f"{text}\tr" + "\ts" * (i == 0) for i, text in enumerate(texts)]
    assert read(write("a.tsv", ["output\tref1\tref2", *rows]))[0].systems["a"] == tuple(texts)


def test_a_quotation_over_rows_of_a_csv(read, write, table):
    (corpus,) = read(write("a.csv", ["output,ref", '"a,r', "b,r", 'c",r', "d,r"]))
    assert "line 2: a quotation mark closes on a later line" in corpus.warnings[0]
    assert read(table(["output", "ref"], ["Well, 1,000.\nYes, so.", "r"]))[0].warnings == ()


def test_single_quotes_around_some_cells(read, write):
    (corpus,) = read(write("a.tsv", ["id\toutput", "1\t'the ferry''s'", "2\train"]))
    assert (corpus.systems["a"], len(corpus.warnings)) == (("the ferry's", "rain"), 1)
    (corpus,) = read(write("a.tsv", ["id\toutput", "1\t'Go'", "2\tit's"]))
    assert (corpus.systems["a"], len(corpus.warnings)) == (("'Go'", "it's"), 1)


def test_further_columns_of_references(read, table):
    names = [*(f"ref_{letter}" for letter in "abcdefg"), "alt_reference", "Second reference"]
    assert {*read(table(["output", *names], ["h", *names]))[0].references[0]} == {*names}
    (corpus,) = read(table(["output", "ref", "ref_by_ann", "ref_id"], ["h", "r", "s t", "7"]))
    assert "not from 'ref_by_ann'." in corpus.warnings[0]


def test_a_header_of_two_levels_with_merged_cells(read, tmp_path):
    book = openpyxl.Workbook()
    for row in ([None, "Output", "Reference"], ["n", "base", "Ann", "Bo"]):
        book.active.append(row)
    for i, text in enumerate(TEXTS):
        book.active.append([i, text, text, "another one"])
    book.active.merge_cells("C1:D1")
    book.save(tmp_path / "a.xlsx")
    (corpus,) = read(tmp_path / "a.xlsx")
    assert corpus.systems["a"] == TEXTS
    assert "second header" in corpus.warnings[0]
    assert "not from 'column 4'" in corpus.warnings[1]


@pytest.mark.parametrize(
    ("row", "kept"),
    [(["Prediction", "Gold"], 0), (["OUTPUT", "Ref"], 0), (["Thank you", "Thanks"], 1)],
)
def test_a_second_header(read, table, row, kept):
    (corpus,) = read(table(["output", "ref"], row, *zip(TEXTS, TEXTS, strict=True)))
    assert (len(corpus), len(corpus.warnings)) == (4 + kept, 1 - kept)


def test_ids_that_restart_or_are_null(read, write):
    rows = [{"id": i % 2, "doc": i // 2, "output": t, "ref": t} for i, t in enumerate(TEXTS)]
    assert read(write("a.jsonl", rows))[0].ids == ("0/0", "0/1", "1/0", "1/1")
    assert read(write("a.jsonl", [row | {"id": None} for row in rows]))[0].ids is None
    assert (
        "by their order" in read(write("a.jsonl", [rows[0], rows[1] | {"id": None}]))[0].warnings[0]
    )
    with pytest.raises(InputError, match="duplicate key"):
        read(write("a.jsonl", rows * 2))


def test_a_system_field_that_is_a_prompt(cli, read, write):
    def prompted(prompt):
        return write("a.jsonl", [{"system": s, "output": "h", "ref": "r"} for s in (prompt, "")])

    assert list(read(prompted("You are helpful."))[0].systems) == ["a"]
    with pytest.raises(InputError, match="--field system="):
        read(prompted("Be brief."))
    assert (
        len(cli("score", prompted("Be brief."), "--field", "system=", "-f", "json").json["systems"])
        == 1
    )


@pytest.mark.parametrize("mark", ["\t", ","])
def test_what_r_writes(read, write, mark):
    rows = [['"output"', '"ref"'], ['"1"', r'"a \"b\""', '"r"'], ['"2"', '"c"', '"s"']]
    path = write("a.tsv", [mark.join(row) for row in rows])
    (corpus,) = read(path)
    assert (corpus.systems["a"], list(corpus.references)) == (('a "b"', "c"), [("r",), ("s",)])


def test_numbers_as_texts(read, write):
    (corpus,) = read(write("a.jsonl", [{"output": 42, "references": [4.5, "x"]}]))
    assert (corpus.systems["a"], corpus.references[0]) == (("42",), ("4.5", "x"))
    with pytest.raises(InputError, match="not a string"):
        read(write("a.jsonl", [{"output": "h", "references": [101, 7, 102]}]))


def test_results_in_a_folder_of_systems(cli, read, write):
    system, references = write("out/a.txt", list(TEXTS)), write("r.txt", list(TEXTS))
    cli("score", system, "-r", references, "-o", system.parent / "run.tg")
    write("out/report.html", ["<html>"])
    (corpus,) = read(system.parent, references)
    assert list(corpus.systems) == ["a"]
    assert "report.html, run.tg" in corpus.warnings[0]


def test_a_short_first_segment_with_a_tag_is_no_header(read, table):
    rows = ([text, text, "translation"] for text in ("Hello", *TEXTS))
    assert len(read(table(["output", "ref", "task"], *rows))[0]) == 5
