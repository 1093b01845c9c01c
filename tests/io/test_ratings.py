"""A table of ratings means the same to `correlate --ratings` and to `study results`."""

import json

import pytest

import textgauge as tg
from textgauge.io.inputs import Inputs, read_inputs
from textgauge.io.ratings import read_sheet
from textgauge.study.loading import load_ratings
from textgauge.study.sheets import sheet_of

#: By system and segment, what Ann and Bob gave.
GIVEN = {("a", "1"): [1, 2], ("a", "2"): [4, 3], ("b", "1"): [5, 5], ("b", "2"): [2, 4]}


def table(header, row, *footer):
    cells = [(*key, k, value) for key, own in GIVEN.items() for k, value in enumerate(own)]
    return [header, *(row.format(s=s, i=i, r=k + 7, x=x) for s, i, k, x in cells), *footer]


def lists(header, row):
    return [header, *(row.format(s=s, i=i, x=x, y=y) for (s, i), (x, y) in GIVEN.items())]


def records(fields):
    texts = {"hypothesis": "Rain.", "references": ["Snow."]}
    return [
        json.dumps({"system": s, "id": i} | texts | fields(*own)) for (s, i), own in GIVEN.items()
    ]


def numbers(sheet):
    found = {}
    for name, rows in sheet.columns.items():
        for row in (row for row in rows if row.numbers):
            found.setdefault(name, {}).setdefault((row.system, row.segment), []).extend(row.numbers)
    return found


def for_correlate(path, *wanted):
    return read_sheet(path, ["a", "b"], "rating", wanted=wanted)


def for_study(path, *wanted):
    return sheet_of(load_ratings([path], wanted))


either = pytest.mark.parametrize("read", [for_correlate, for_study])
TABLES = {
    "a method": table("method,id,q", "{s},{i},{x}"),
    "an empty field": table("system,model,id,q", ",{s},{i},{x}"),
    "numbered raters": table("system,id,participant,q", "{s},{i},{r},{x}"),
    "ids and times": table("system,id,batch_id,duration,q", "{s},{i},{r},{r},{x}"),
    "judgements": table("system,id,question,judgement,duration", "{s},{i},q,{x},{r}"),
    "decimal commas": table("system;id;q", "{s};{i};{x},0"),
    "captions": table("system,id,q", "{s},{i},{x} - Fair"),
    "escaped": table("system,id,q", "{s},{i},'+{x}"),
    "gaps": table("system,id,q", "{s},{i},{x}", "a,1,-", "a,2,#N/A", "b,1,<NA>"),
    "a footer": table("system,id,q", "{s},{i},{x}", "Mean,,3.25"),
    "a check": table("system,id,kind,q", "{s},{i},ordinary,{x}", ",9,attention,1"),
    "pandas' lists": lists("system,id,q", '{s},{i},"[{x}, nan, {y}]"'),
    "pandas' dicts": lists("system,id,ratings", "{s},{i},\"{{'q': [{x}, {y}]}}\""),
}
RECORDS = {
    "by rater": records(lambda *own: {"ratings": {"q": {"ann": own[0], "bob": own[1]}}}),
    "named": records(lambda *own: {"ratings": [{"rater": f"r{k}", "q": own[k]} for k in (0, 1)]}),
    "numbered": records(lambda *own: {"ratings": [{"rater": k, "q": own[k]} for k in (0, 1)]}),
    "unnamed": records(lambda *own: {"ratings": [{"rater": None, "q": x} for x in own]}),
    "SummEval": records(lambda *own: {"expert_annotations": [{"q": x} for x in own]}),
}


@either
@pytest.mark.parametrize("layout", TABLES)
def test_tables(write, read, layout):
    assert numbers(read(write("r.csv", TABLES[layout]))) == {"q": GIVEN}


@pytest.mark.parametrize("layout", RECORDS)
def test_nested_ratings_also_beside_their_texts(write, layout):
    path = write("r.jsonl", RECORDS[layout])
    assert numbers(for_correlate(path)) == numbers(for_study(path)) == {"q": GIVEN}
    (corpus,) = read_inputs(Inputs(hypotheses=(str(path),)))
    assert corpus.ratings == {"a": {"q": ((1, 2), (4, 3))}, "b": {"q": ((5, 5), (2, 4))}}


@either
@pytest.mark.parametrize(
    ("cell", "message"),
    [("no", "not on the scale"), ("1,000", "for thousands"), ("inf", "not a finite number")],
)
def test_a_doubtful_cell_is_refused_only_in_a_rating_that_is_wanted(write, read, cell, message):
    path = write("r.csv", table("system;id;q;other", "{s};{i};{x};{x}", f"a;1;;{cell}"))
    with pytest.raises(tg.InputError, match=f"line 10.*{message}"):
        read(path)
    assert numbers(read(path, "q")) == {"q": GIVEN}


@either
def test_a_cell_may_say_that_lower_is_better(write, read):
    lines = table("system,id,q,lower_is_better", "{s},{i},{x},['q']")
    assert list(read(write("r.csv", lines)).lower_is_better) == ["q"]


@either
def test_the_first_of_bare_numbers_is_no_header(write, read):
    rows = read(write("r.txt", ["4", "1", "3"])).columns["rating"]
    assert [row.numbers for row in rows] == [(4,), (1,), (3,)]


def test_words_and_times_beside_numbers_count_once_they_are_named(write):
    path = write("r.csv", table("system,id,q,true,duration", "{s},{i},{x},yes,9"))
    assert list(for_correlate(path).columns) == ["q"]
    assert "'true' held more words" in for_correlate(path).warnings[0]
    found = numbers(for_correlate(path, "true", "duration"))
    assert (found["true"]["a", "1"], found["duration"]["a", "1"]) == ([1, 1], [9, 9])


def test_a_system_with_mostly_gaps_keeps_its_column(write):
    found = numbers(for_correlate(write("r.csv", ["id,a,b", "1,1,-", "2,2,-", "3,3,5"])))
    assert found["rating"]["b", "3"] == [5]


def test_a_system_may_be_called_average(write):
    sheet = read_sheet(write("r.csv", ["system,z", "a,1", "average,2"]), ["a", "average"], "z")
    assert numbers(sheet) == {"z": {("a", None): [1], ("average", None): [2]}}


def test_segments_that_start_again_in_each_document_are_pointed_out(write):
    lines = table("system,doc_id,seg_id,q", "{s},{i},1,{x}")
    assert "starts again in each 'doc_id'" in for_correlate(write("r.csv", lines)).warnings[0]
