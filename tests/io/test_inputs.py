"""Fields, keys, and the grouping of systems into corpora."""

import json
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textgauge import InputError
from textgauge.io.alignment import Part, align
from textgauge.io.inputs import Inputs, read_references


@pytest.fixture
def jsonl(write):
    return lambda name, *rows: write(name, list(rows))


@pytest.mark.parametrize(
    ("row", "references"),
    [
        ({"prediction": "h", "target": "r"}, ("r",)),
        ({"Output": ["h"], "Reference 1": "r", "ref_2": "s", "ref3": None}, ("r", "s")),
        ({"generated_text": "h", "target": "r", "references": ["r", "s"]}, ("r", "s")),
        ({"decoded": "h", "text": "source", "target": "r", "references": []}, ("r",)),
        ({"mt": "h", "target": "r", "target2": "s"}, ("r", "s")),
        ({"predict": "h", "label": "r"}, ("r",)),
    ],
)
def test_the_usual_field_names(read, jsonl, row, references):
    (corpus,) = read(jsonl("a.jsonl", row))
    assert (corpus.systems["a"], corpus.references[0]) == (("h",), references)


def test_a_vague_name_beside_an_unknown_one_is_a_warning(read, jsonl):
    assert read(jsonl("a.jsonl", {"id": 1, "summary": "h", "ref": "r"}))[0].warnings == ()
    (corpus,) = read(jsonl("a.jsonl", {"summary": "gold", "ours": "h"}))
    assert "outputs were taken from the field 'summary'" in corpus.warnings[0]


def test_numbers_that_a_spreadsheet_rewrote_still_join(read, write):
    outputs = write("a.csv", ["id,output", "10.0,b", "7.0,a"])
    assert read(outputs, write("r.csv", ["id,ref", "007,r", "010,s"]))[0].systems["a"] == ("a", "b")


def test_fields_can_be_named(read, jsonl):
    path = jsonl("a.jsonl", {"A": "x", "b": "y", "t": {"en": "r", "de": "s"}})
    options = {"reference_fields": ("t.en",), "fields": {"source": "t.de"}}
    (corpus,) = read(path, hypothesis_fields=("a", "b"), **options)
    assert corpus.systems == {"A": ("x",), "b": ("y",)}
    assert (corpus.references[0], corpus.sources) == (("r",), ("s",))


@pytest.mark.parametrize(
    ("row", "options", "message"),
    [
        ({"prediction": "a", "output": "b"}, {}, "Choose with --hypothesis-field"),
        ({"mt": "a", "target": "b", "gold": "c"}, {}, "Choose with --reference-field"),
        ({"id": 1, "reference": "b"}, {}, "no field that is known to hold outputs"),
        ({"x": "a", "y": "b"}, {}, "Its fields are 'x', 'y'"),
        ({"output": None, "ref": "b"}, {}, "line 1: 'output' is missing or null"),
        ({"output": math.nan, "ref": "b"}, {}, "missing or null"),
        ({"output": ["a", "b"], "ref": "b"}, {}, "not a string"),
        ({"output": "a", "references": [["b"]]}, {}, "not a string"),
        ({"output": "a"}, {"hypothesis_fields": ("outptu",)}, "Did you mean 'output'"),
        ({"output": "a"}, {"key": "mr"}, "no field 'mr' for --key"),
        ({"output": "a", "t": 3}, {"fields": {"table": "t"}}, "the table in .*line 1"),
    ],
)
def test_unclear_records_are_refused(read, jsonl, row, options, message):
    with pytest.raises(InputError, match=message):
        read(jsonl("a.jsonl", row), **options)


def test_a_file_without_a_header_never_loses_its_first_row(read, write):
    for lines in (["rain fell", "it did"], ["1,rain fell", "2,it did"]):
        with pytest.raises(InputError, match="header"):
            read(write("a.csv", lines), write("r.csv", lines))


@pytest.mark.parametrize("convert", [list, np.array, json.dumps])
def test_lists_that_pandas_saved_in_cells(read, tmp_path, convert):
    groups = [["it's", 'a "b", c'], ["d"]]
    frame = pd.DataFrame({"output": ["x", "y"], "references": list(map(convert, groups))})
    frame.to_csv(tmp_path / "a.csv")
    assert list(map(list, read(tmp_path / "a.csv")[0].references)) == groups


def test_every_column_of_a_record(read, jsonl):
    shared = {"references": ["r"], "source": "s", "table": [["k", 1]], "context": ["c"]}
    shared |= {"scus": ["u"], "doc": "d", "lp": "de-en", "image_id": 7, "raters": ["w"]}
    rated = {"ratings": {"q": [1, None, "n/a", 2], "z": 0.5}, "released_scores": {"hter": 0.2}}
    (corpus,) = read(
        jsonl(
            "a.jsonl",
            shared | {"id": 1, "system": "b", "hypothesis": "b1"} | rated,
            shared | {"id": 2, "system": "a", "hypothesis": "a2"},
            shared | {"id": 2, "system": "b", "hypothesis": "b2"},
            shared | {"id": 1, "system": "a", "hypothesis": "a1"},
        )
    )
    assert list(corpus.systems.items()) == [("b", ("b1", "b2")), ("a", ("a1", "a2"))]
    assert (corpus.ids, corpus.sources[0], corpus.tables[0]) == (("1", "2"), "s", (("k", "1"),))
    assert (corpus.contexts[0], corpus.units[0], corpus.documents[0]) == (("c",), ("u",), "d")
    assert corpus.tags == {"lp": ("de-en",) * 2, "image_id": ("7", "7")}
    assert corpus.ratings == {
        "b": {"q": ((1, 2), ()), "z": ((0.5,), ())},
        "a": {"q": ((), ()), "z": ((), ())},
    }
    assert corpus.outside_scores["b"]["hter"] == pytest.approx((0.2, math.nan), nan_ok=True)
    assert corpus.warnings == ()


def test_a_faulty_field_that_nobody_named_is_a_warning(read, jsonl):
    (corpus,) = read(jsonl("a.jsonl", {"output": "a", "table": "t7", "ratings": {"q": "good"}}))
    assert (corpus.tables, corpus.ratings, len(corpus.warnings)) == (None, {}, 2)


def test_only_neighbours_with_the_same_segments_share_a_corpus(read, jsonl):
    covered = {"a": "12", "b": "12", "c": "1", "d": "12", "e": "12"}
    rows = (
        {"id": i, "system": name, "hypothesis": "h", "reference": "s" if name == "e" else "r"}
        for name, ids in covered.items()
        for i in ids
    )
    corpora = read(jsonl("a.jsonl", *rows))
    assert [list(corpus.systems) for corpus in corpora] == [["a", "b"], ["c"], ["d"], ["e"]]
    segments, references = corpora[0].warnings
    assert "different segments" in segments
    assert "references of e differ" in references


def test_files_that_name_the_same_system(read, jsonl):
    row = {"model": "big", "output": "h"}
    assert list(read([jsonl("a.jsonl", row), jsonl("b.jsonl", row)])[0].systems) == [
        "a/big",
        "b/big",
    ]


@pytest.fixture
def references(write):
    return write("r.csv", ["Item,ref,rater", "x,r1,p", "y,r2,p", "x,r3,q", "x,r3,p"])


def test_a_key_joins_and_gathers_references(read, write, references):
    (corpus,) = read(write("a.tsv", ["ITEM\toutput", "y\tb", "x\ta"]), references, key="item")
    assert (corpus.ids, corpus.systems["a"]) == (("x", "y"), ("a", "b"))
    assert list(corpus.references) == [("r1", "r3", "r3"), ("r2",)]
    assert (corpus.tags, corpus.warnings) == ({}, ())


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["x,a", "y,b", "x,c"], r"1 duplicate key \('x'\)"),
        (["x,a", "z,b"], r"has 1 key \('z'\) that .*r.csv lacks, and lacks 1 key \('y'\)"),
        (["p,a", "q,b"], "has 2 keys"),
        (["x,a"], r"lacks 1 key \('y'\).*--subset"),
        (["x,a", ",b"], "line 3: 'item' is empty"),
    ],
)
def test_keys_that_do_not_match_are_listed(read, write, references, rows, message):
    with pytest.raises(InputError, match=message):
        read(write("a.csv", ["item,output", *rows]), references, key="item")


@pytest.mark.parametrize(
    ("name", "lines", "outputs", "warning"),
    [
        ("a.csv", ["item,output", "y,b"], ("b",), "lacks 1 key ('x')"),
        ("a.csv", ["item,output", "Y,b", "x,a"], ("a", "b"), "other letter case"),
        ("a.txt", ["a", "b"], ("a", "b"), "by order"),
        ("a.txt", ["item\toutput", "y\tb"], ("b",), "lacks"),
    ],
)
def test_a_loose_join_is_a_warning(read, write, references, name, lines, outputs, warning):
    (corpus,) = read(write(name, lines), references, key="item", subset=True)
    assert corpus.systems["a"] == outputs
    assert [warning in own for own in corpus.warnings] == [True]


@given(st.permutations(range(8)), st.permutations(range(8)), st.integers(1, 8))
def test_a_join_pairs_equal_keys(ours, theirs, size):
    part, frame = (
        Part("a", len(keys), {"value": keys}, list(map(str, keys)))
        for keys in (ours[:size], theirs)
    )
    part, frame = align(part, frame, [], subset=True)
    assert part.columns == frame.columns == {"value": [k for k in theirs if k in ours[:size]]}


def test_ids_join_without_a_flag(read, write, jsonl):
    a = jsonl("a.jsonl", {"id": 1, "output": "a1"}, {"id": 2, "output": "a2"})
    b = jsonl("b.jsonl", {"id": 2.0, "output": "b2"}, {"id": "1", "output": "b1"})
    for reference in (write("r.txt", ["r1", "r2"]), write("r.csv", ["id,ref", "1,r1", "2,r2"])):
        assert read([a, b], reference)[0].systems == {"a": ("a1", "a2"), "b": ("b1", "b2")}


def test_keyed_reference_files_are_joined_to_each_other(read, write):
    files = [write("r.txt", ["a", "b"]), write("s.csv", ["id,ref", "1,c", "2,d"])]
    files.append(write("t.csv", ["id,ref", "2,f", "1,e"]))
    assert list(read(write("x", ["", ""]), files)[0].references) == [tuple("ace"), tuple("bdf")]


def test_repeated_meaning_representations_suggest_the_key(read, write):
    path = write("r.csv", ["mr,ref", "a[b],r", "a[b],s"])
    with pytest.raises(InputError, match="--key mr"):
        read(write("a", ["h"]), path)
    (corpus,) = read(write("a", ["h"]), path, key="mr")
    assert (corpus.references[0], corpus.tables) == (("r", "s"), ((("a", "b"),),))


def test_coco(read, write):
    captions = [{"id": i, "image_id": n, "caption": f"r{i}"} for i, n in enumerate([9, 4, 9])]
    results = [{"id": i, "image_id": n, "caption": f"h{n}"} for i, n in enumerate([4, 9])]
    document = {"images": [{"id": 4}, {"id": 9}], "annotations": captions}
    (corpus,) = read(write("a.json", json.dumps(results)), write("r.json", json.dumps(document)))
    assert (corpus.systems["a"], list(corpus.references)) == (("h9", "h4"), [("r0", "r2"), ("r1",)])
    assert corpus.warnings == ()
    by_id = write("r.json", json.dumps({"9": ["r0", "r2"], "4": ["r1"]}))
    assert read(write("a.json", json.dumps(results)), by_id)[0].systems == corpus.systems


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("t.txt", ["name[Ada King], born[1815]"]),
        ("t.csv", ["MR", '"name[Ada King], born[1815]"']),
        ("t.box", ["name_1:Ada\tname_2:King\timage:<none>\tborn_1:1815"]),
        ("t.txt", ["name|||Ada King\tborn|||1815"]),
        ("t.tsv", ["name|||Ada King\tborn|||1815"]),
        ("t.txt", ['[["name", "Ada King"], ["born", 1815]]']),
        ("t.jsonl", ['[[["name"], ["Ada", "King"]], [["born"], ["1815"]]]']),
        ("t.jsonl", ['{"name": "Ada King", "born": 1815}']),
        ("t.json", ['[[["name", "Ada King"], ["born", "1815"]]]']),
    ],
)
def test_every_notation_of_a_table(read, write, name, lines):
    (corpus,) = read(write("a", ["h"]), tables=str(write(name, lines)))
    assert corpus.tables == ((("name", "Ada King"), ("born", "1815")),)


@pytest.mark.parametrize("line", ["Note: just text", "a[b], c", "a|||b\tc", "[1"])
def test_a_line_that_is_no_table(read, write, line):
    with pytest.raises(InputError, match=r"t\.txt, line 2"):
        read(write("a", ["h", "i"]), tables=str(write("t.txt", ["a[b]", line])))


def test_line_aligned_columns(read, write):
    two, one = str(write("two", ["x", "y"])), str(write("one", ["x"]))
    (corpus,) = read(two, two, source=two, documents=two, tags={"domain": two})
    assert corpus.sources == corpus.documents == corpus.tags["domain"] == ("x", "y")
    for options in ({"source": one}, {"documents": one}, {"tags": {"domain": one}}):
        with pytest.raises(InputError, match=r"one has 1 line but .*two has 2"):
            read(two, **options)


def test_references_without_outputs(write):
    path = str(write("r.csv", ["mr,ref", "a[b],r", "c[d],s", "a[b],t"]))
    found = read_references(Inputs(references=(path,)))
    assert list(found.references) == [("r", "t"), ("s",)]
    assert found.tables == ((("a", "b"),), (("c", "d"),))
    assert read_references(Inputs(tables=path)).tables == found.tables
    with pytest.raises(InputError, match="nothing to read"):
        read_references(Inputs())
