"""JSON, CSV, TSV, xlsx, XML and SGML, as rows."""

import csv
import io
import json
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textgauge import InputError
from textgauge.io import content
from textgauge.io.records import parse_records, read_records

ROWS = [{"id": "1", "output": 'Yes, "it\'s" £2'}, {"id": "2", "output": "no"}]
CSV = 'id,output\n1,"Yes, ""it\'s"" £2"\n2,no\n'


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", CSV),
        ("a.csv", CSV.replace("\n", "\r\r\n")),
        ("a.csv", CSV.replace("\n", "\r")),
        ("a.csv", "\n" + CSV.replace("\n", "\n,\n\n")),
        ("a.csv", 'id;output\n1;Yes, "it\'s" £2\n2;no'),
        ("a.csv", 'sep=|\nid|output\n1|Yes, "it\'s" £2\n2|no'),
        ("a.csv", 'id, output,\n1, "Yes, ""it\'s"" £2",\n2, no,'),
        ("a.csv", "'id','output'\n'1','Yes, \"it''s\" £2'\n'2','no'"),
        ("a.csv", 'id,output\n1,"Yes, \\"it\'s\\" £2"\n2,no'),
        ("a.tsv", 'id\toutput\n1\tYes, "it\'s" £2\n2\tno'),
        ("a.tsv", "id\toutput\n'1'\t'Yes, \"it's\" £2'\n'2'\t'no'"),
        ("a.tsv", CSV),
        ("unnamed", CSV),
        ("a.csv", f"```csv\n{CSV}```\n"),
        ("a.jsonl", "\n\n".join(map(json.dumps, ROWS))),
        ("a.jsonl", json.dumps(ROWS, indent=2)),
        ("a.json", "\n".join(map(json.dumps, ROWS))),
        ("a.json", json.dumps({"version": 2, "data": ROWS})),
        ("a.json", json.dumps({key: [row[key] for row in ROWS] for key in ROWS[0]})),
        ("a.json", json.dumps({row["id"]: {"output": row["output"]} for row in ROWS})),
        ("a.json", pd.DataFrame(ROWS).to_json()),
        ("a.json", pd.DataFrame(ROWS).to_json(orient="split")),
    ],
)
def test_every_way_to_save_the_same_rows(write, name, text):
    records = read_records(write(name, text))
    assert (records.rows, records.warnings) == (ROWS, [])


@pytest.mark.parametrize("title", ["Output\n\n", "Results, May\n", "Run 3,\nModel,big\n,\n"])
def test_a_title_above_the_header(write, title):
    records = read_records(write("a.csv", title + CSV))
    assert records.rows == ROWS
    assert records.lines[0] == title.count("\n") + 2
    assert "skipped" in records.warnings[0]


def test_a_header_of_unusual_names(write):
    path = write("a.csv", ["Ratings", "who;stars", "ann;4", "bo;5"])
    assert read_records(path).rows[1] == {"who": "bo", "stars": "5"}
    path = write("a.csv", ["LP SID HUMAN", "cs-en 33 0.49", "cs-en\t34 -1"])
    assert read_records(path).rows[1] == {"LP": "cs-en", "SID": "34", "HUMAN": "-1"}
    with pytest.raises(InputError, match="line 2: 2 cells"):
        read_records(write("a.csv", ["stars", "ann,4", "bo,5"]))


CELLS = st.text("ab ,;\t\"'\n\\|é\u2028", max_size=6).map(lambda text: f"x{text}x")


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_what_the_csv_module_writes_is_read_back(rows, delimiter):
    for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL):
        stream = io.StringIO()
        csv.writer(stream, delimiter=delimiter, quoting=quoting).writerows([("mt", "ref"), *rows])
        records = parse_records(stream.getvalue().encode(), "a", "csv", (), None, None)
        if delimiter != "\t" or not any("closes on a later line" in w for w in records.warnings):
            assert [(row["mt"], row["ref"]) for row in records.rows] == rows


def test_quotes_around_full_rows_of_a_tsv_are_a_warning(write):
    records = read_records(write("a.tsv", ["id\toutput", '1\t"a', '2\tb"']))
    assert "line 2: a quotation mark closes on a later line" in records.warnings[0]


@pytest.mark.parametrize(
    "texts",
    [
        ['"It opens', "and", 'closes"'],
        ['"Yes," she said.', '"No."', "x"],
        ['"No."', 'a 5" nail', "x"],
        ['"No."', "she said so"],
        ["a\rb", "c"],
    ],
)
def test_an_unquoted_tsv_keeps_its_quotation_marks(write, texts):
    path = write("a.tsv", ["id\toutput", *(f"{i}\t{text}" for i, text in enumerate(texts))])
    assert read_records(path).column("output") == texts


def test_lines_are_those_of_the_file(write):
    assert read_records(write("a.csv", 'id,output\n1,"a\nb"\n\n2,c\n')).lines == [2, 5]
    assert read_records(write("a.jsonl", '{"a": 1}\n\n{"a": 2}\n')).place(1).endswith("line 3")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "id,output\n1,a\n2,b, c\n", "line 3: 3 cells under a header of 2"),
        ("a.csv", "output\na\nb, c\n", "line 3: 2 cells"),
        ("a.csv", 'id,output\n1,"a\n2,b\n', "line 2: a quotation mark is not closed"),
        ("a.csv", "id,output\n", "no rows below its header"),
        ("a.csv", ",,\n,,\n", "no rows"),
        ("a.jsonl", '{"a": 1}\n{"a": \n', "starts on line 2"),
        ("a.jsonl", '{"a": 1}\n{"a": 1, "a": 2}\n', "line 2: an object has the key 'a' twice"),
        ("a.json", "[" * 101 + "]" * 101, "limit of 100 levels"),
        ("a.json", "[" * 100_000, "limit of 100 levels"),
        ("a.json", '{"output": ["a"], "references": []}', "one item for each segment"),
        ("a.json", "[]", "no records"),
        ("a.xml", "<a>" * 101 + "</a>" * 101, "limit of 100 levels"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>', "never expanded"),
        ("a.xml", "<a>\nR&D</a>", "not valid XML.*line 2"),
        ("a.xml", "<html/>", "neither"),
        ("a.sgm", '<doc>\n<seg id="1">a\n<seg id="2">b</seg>', "line 2: <seg> is not closed"),
        ("a.sgm", "<doc><seg id=1>a</seg><seg id=1>b</seg>", "twice"),
        ("a.xlsx", "id,output", "not a readable xlsx"),
    ],
    ids=lambda value: value[:20],
)
def test_a_faulty_file_is_named_with_its_line(write, name, text, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_records(write(name, text))


@given(
    st.text("{}[]\",:;\t\n\r\\'<>/= a1\0"), st.sampled_from(["json", "csv", "tsv", "sgml", None])
)
def test_no_text_crashes_a_reader(text, format):
    try:
        records = parse_records(text.encode(), "a", format, (), None, None)
    except InputError:
        return
    assert len(records.rows) == len(records.lines) > 0


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"]), book.active.append(["none"])
    sheet = book.create_sheet("Run")
    for row in (["Run 3"], [], ["id", "output"], [1, ROWS[0]["output"]], [], [2.0, "no"]):
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    return tmp_path / "a.xlsx"


def test_xlsx(workbook):
    records = read_records(workbook)
    assert (records.rows, records.lines) == (ROWS, [4, 6])
    assert "Only 'Run' was read" in records.warnings[-1]
    assert read_records(workbook, sheet="sheet").rows == [{"Notes": "none"}]
    with pytest.raises(InputError, match="no sheet 'x'"):
        read_records(workbook, sheet="x")


def test_xlsx_has_the_limit_on_size_and_expands_no_entities(workbook, tmp_path, monkeypatch):
    with zipfile.ZipFile(workbook) as old, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new:
        for name in old.namelist():
            declaration = b'<!DOCTYPE a [<!ENTITY e "x">]>' if name == "xl/workbook.xml" else b""
            new.writestr(name, declaration + old.read(name))
    with pytest.raises(InputError, match=r"not a readable xlsx.*Entities"):
        read_records(tmp_path / "b.xlsx")
    monkeypatch.setattr(content, "LARGEST_FILE", workbook.stat().st_size + 1)
    with pytest.raises(InputError, match="once decompressed"):
        read_records(workbook)


def sgml(kind, texts):
    documents = (
        f'<DOC sysid={name} docid="d" genre="news"><p><seg id="1">{a}</seg></p>\n'
        f'<seg id="2">{b}</seg></DOC>\n'
        for name, (a, b) in texts.items()
    )
    return f'<{kind} setid="t">\n{"".join(documents)}</{kind}>'


def test_wmt_sgml(read, write):
    references = sgml("refset", {"A": ["R&D <5 &amp; &copy", "b"], "B": ["c", "d"]})
    (corpus,) = read(
        write("out.sgm", sgml("tstset", {"x": "ef", "y": "gh"})),
        write("ref.sgm", references),
        source=str(write("src.sgm", sgml("srcset", {"ref": "st"}))),
    )
    assert corpus.systems == {"x": ("e", "f"), "y": ("g", "h")}
    assert list(corpus.references) == [("R&D <5 & &copy", "c"), ("b", "d")]
    assert (corpus.sources, corpus.documents) == (("s", "t"), ("d", "d"))
    assert corpus.tags == {"genre": ("news", "news")}


WMT = """<?xml version="1.0" encoding="{}"?><dataset id="t"><collection id="general">
<doc id="d1" domain="news">
  <src lang="de"><p><seg id="1">s</seg></p></src>
  <ref translator="A"><p><seg id="1">é &amp; a</seg></p></ref>
  <ref translator="B"><p><seg id="1">b</seg></p></ref>
  <hyp system="x"><p><seg id="1">x1</seg></p></hyp><hyp system="y"><p><seg id="1"/></p></hyp>
</doc><doc id="d2" domain="chat">
  <src lang="de"><p><seg id="1">t</seg></p></src>
  <ref translator="A"><p><seg id="1">c</seg></p></ref>
  <hyp system="x"><p><seg id="1">x2</seg></p></hyp><hyp system="y"><p><seg id="1">y</seg></p></hyp>
</doc><doc id="d3" testsuite="z"><src><p><seg id="1">u</seg></p></src></doc>
</collection></dataset>"""


@pytest.mark.parametrize("encoding", ["utf-8", "iso-8859-1", "utf-16"])
def test_wmt_xml(read, write, encoding):
    path = write("all.xml", WMT.format(encoding).encode(encoding))
    (corpus,) = read(path)
    assert corpus.systems == {"x": ("x1", "x2"), "y": ("", "y")}
    assert list(corpus.references) == [("é & a", "b"), ("c",)]
    assert (corpus.documents, corpus.tags) == (("d1", "d2"), {"domain": ("news", "chat")})
    assert ["test suites" in warning for warning in corpus.warnings] == [True]
    lines = write("a.txt", ["p", "q"])
    assert list(read(lines, path)[0].references) == list(corpus.references)
    assert list(read(lines, path, reference_fields=("ref_A",))[0].references) == [
        ("é & a",),
        ("c",),
    ]


def test_mteval_xml(read, write):
    sets = (
        f'<refset refid="{text}"><doc docid="d"><seg id="1">{text}</seg></doc></refset>'
        for text in "ab"
    )
    path = write("r.xml", f"<mteval>{''.join(sets)}</mteval>")
    assert read(write("a", ["x"]), path)[0].references[0] == ("a", "b")


def test_webnlg_in_two_languages_needs_a_choice(read, write):
    path = write(
        "r.xml",
        "<benchmark><entries><entry eid='Id1'><modifiedtripleset><mtriple>A_b | c | d</mtriple>"
        "</modifiedtripleset><lex lang='en'>e</lex><lex lang='ru'><text>ж</text></lex></entry>"
        "</entries></benchmark>",
    )
    with pytest.raises(InputError, match="references_ru"):
        read(write("a", ["x"]), path)
    (corpus,) = read(write("a", ["x"]), path, reference_fields=("references_ru",))
    assert (corpus.references[0], corpus.tables) == (("ж",), ((("A_b", "c", "d"),),))
