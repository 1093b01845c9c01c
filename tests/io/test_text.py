"""Line-aligned files, bytes and paths."""

import gzip
import io
import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textgauge import InputError
from textgauge.corpus import LONGEST_TEXT
from textgauge.io import content
from textgauge.io.lines import split_lines

LINES = ["le café “ouvre” à 9", "rain fell"]
TEXT = "".join(line + "\n" for line in LINES)


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        ("\ufeff" + TEXT).encode("utf-16-be"),
        TEXT.encode("utf-32"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.rstrip().encode(),
        gzip.compress(TEXT.encode("utf-16")),
        b"".join((line + "\n").encode("utf-8-sig") for line in LINES),
    ],
    ids=range(8),
)
def test_a_file_as_saved_reads_like_the_clean_one(read, write, saved):
    (corpus,) = read(write("a.txt", saved))
    assert (list(corpus.systems["a"]), corpus.warnings) == (LINES, ())


def test_latin_1_is_a_warning_and_spoils_no_utf_8(read, write):
    (corpus,) = read(write("a.txt", TEXT.encode() + TEXT.encode("cp1252")))
    assert list(corpus.systems["a"]) == LINES * 2
    assert "line 3" in corpus.warnings[0]
    assert "Latin-1" in corpus.warnings[0]


def test_a_stated_encoding(read, write):
    path = write("a.txt", "渡轮\n".encode("gb18030"))
    assert read(path, encoding="gb18030")[0].systems["a"] == ("渡轮",)
    with pytest.raises(InputError, match=r"line 1: the byte 0x.. is not valid utf-8"):
        read(path, encoding="utf-8")
    for name in ("klingon", "hex"):
        with pytest.raises(InputError, match="not a text encoding"):
            read(path, encoding=name)


@pytest.mark.parametrize(
    ("name", "saved", "message"),
    [
        ("a.txt", b"r\0a\0i\0n\0", "NUL bytes, so it is probably UTF-16"),
        ("a.txt", "渡轮在天亮前离开\n".encode("utf-16-le"), "probably UTF-16"),
        ("a.txt.gz", gzip.compress(TEXT.encode())[:-9], "incomplete gzip"),
        ("a.txt", b"a\n" + b"b" * (LONGEST_TEXT + 1), "line 2: over the limit"),
        ("a.parquet", b"PAR1", "cannot be read"),
    ],
    ids=range(5),
)
def test_what_is_not_text_is_refused(read, write, name, saved, message):
    with pytest.raises(InputError, match=message):
        read(write(name, saved))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_limit_on_a_file_that_is_read_whole(write, monkeypatch, pack):
    monkeypatch.setattr(content, "LARGEST_FILE", 1000)
    assert len(content.read_content(write("a", pack(b"a\n" * 500)))) == 1000
    with pytest.raises(InputError, match="limit of 1,000 bytes"):
        content.read_content(write("a", pack(b"a\n" * 501)))


def test_lines_have_no_limit_unless_they_unpack_out_of_all_proportion(read, write, monkeypatch):
    monkeypatch.setattr(content, "LARGEST_FILE", 1000)
    numbers = "".join(f"{n}\n" for n in range(2000)).encode()
    for pack in (bytes, gzip.compress):
        assert len(read(write("a", pack(numbers)))[0]) == 2000
    with pytest.raises(InputError, match="limit of 1,000 bytes"):
        read(write("a", gzip.compress(b"a\n" * 50_000)))


@given(st.lists(st.text("a \r\x0b\x0c\x1c\x85\u2028\u2029").map(lambda text: text + ".")))
def test_only_lf_and_crlf_end_a_line(lines):
    for end in ("\n", "\r\n"):
        assert split_lines("".join(line + end for line in lines), "a") == lines


def test_carriage_returns_alone_are_named(read, write):
    old = write("a.txt", "a\rb\r")
    assert "carriage return" in read(old)[0].warnings[0]
    with pytest.raises(InputError, match="only LF or CRLF"):
        read(old, write("r.txt", LINES))


@pytest.mark.parametrize(
    "lines",
    [
        ["yes,no", "up,down"],
        ["id,output", "1,rain"],
        ["id\toutput", "1\train"],
        ['{"output": "a"}', '{"output": "b"}'],
        ['{"hypothesis": "a", "references": ["b"]}'] * 2,
        ['["a", "b"]', '["c"]'],
        ['"Yes," she said.', '"No."'],
        ["<b>rain</b>", "<i>"],
        ["[", "]"],
    ],
)
@pytest.mark.parametrize("name", ["a.txt", "a", "a.de"])
def test_text_that_looks_like_records_stays_text(read, write, lines, name):
    (corpus,) = read(write(name, lines), write("r/" + name, lines))
    assert list(*corpus.systems.values()) == lines
    assert list(corpus.references) == [(line,) for line in lines]


def test_a_format_can_be_forced(read, write):
    lines = ['{"output": "a"}', '{"output": "b"}']
    reference = write("r.csv", ["x, y", "z"])
    options = {"reference_format": "text"}
    (corpus,) = read(write("a.txt", lines), reference, **options)
    assert "looks like json records" in corpus.warnings[0]
    (corpus,) = read(write("a.txt", lines), reference, input_format="jsonl", **options)
    assert (corpus.systems["a"], corpus.references[0]) == (("a", "b"), ("x, y",))


def test_records_without_an_ending_are_never_scored_as_lines_when_a_field_is_named(read, write):
    references = write("r.csv", ["id,ref", "1,a", "2,b"])
    with pytest.raises(InputError, match="not valid JSON"):
        read(write("a.txt", ['{"id": 1, "output": "a"}', '{"id": 2']), references, key="id")
    with pytest.raises(InputError, match=r"has 3 lines .* looks like csv"):
        read(write("a.txt", ["id,output", "1,a", "2,b"]), references)


def test_standard_input(read, write, monkeypatch):
    def pipe(data):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))

    pipe(gzip.compress(TEXT.encode()))
    assert list(read("-", write("r", LINES))[0].systems["stdin"]) == LINES
    pipe(json.dumps({"hypothesis": "a", "references": ["b"]}).encode())
    assert read("-")[0].references[0] == ("b",)
    pipe(b"a\n")
    with pytest.raises(InputError, match="given twice"):
        read("-", "-")


def test_folders(read, write, tmp_path):
    for name in ("out/e10.txt", "out/e2.txt", "out/.DS_Store", "out/README.md", "out/gold.txt"):
        write(name, LINES)
    write("refs/0", LINES), write("refs/1", ["x", ""])
    (corpus,) = read(tmp_path / "out", [tmp_path / "refs", tmp_path / "out/gold.txt"])
    assert list(corpus.systems) == ["e2", "e10"]
    assert corpus.references.counts.tolist() == [3, 2]
    assert "README.md, gold.txt" in corpus.warnings[0]


@pytest.mark.parametrize(
    ("reference", "other", "warned"),
    [
        ("ref1.txt", "ref2.txt", True),
        ("t.ref.A.en", "t.ref.B.en", True),
        ("human0", "human1", True),
        ("references/anna", "references/ben", True),
        ("refA/test.txt", "refB/test.txt", True),
        ("ref.txt", "prefix.txt", False),
        ("gold/test.txt", "big/test.txt", False),
    ],
)
def test_a_reference_that_lost_its_flag(read, write, reference, other, warned):
    (corpus,) = read([write("x/a.txt", LINES), write(other, LINES)], write(reference, LINES))
    assert any("named like a reference" in warning for warning in corpus.warnings) == warned


def test_sentence_marks(read, write):
    path = write("r.txt", ["<t> a b . </t> <t> c . </t>"])
    (corpus,) = read(write("a", ["a"]), path)
    assert (corpus.references[0], len(corpus.warnings)) == (("a b .\nc .",), 1)
    assert "<t>" in read(write("a", ["a"]), path, reference_format="text")[0].references[0][0]


def test_plain_text_loads_no_other_reader(write):
    program = """
import sys
from textgauge.io.inputs import Inputs, read_inputs
read_inputs(Inputs(hypotheses=(sys.argv[1],), references=(sys.argv[1],)))
assert not {"textgauge.io.rows", "openpyxl", "defusedxml", "gzip"} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", program, write("a", LINES)], capture_output=True)
    assert done.returncode == 0, done.stderr
