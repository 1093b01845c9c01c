"""Files of labelled text."""

from collections import Counter

import pytest

from textgauge import InputError
from textgauge.io.labelled import Reading, phrases_of, read_examples

TREES = ["(1 (2 not) (4 (3 good) (2 .)))", "(2 (2 a) (2 film))"]


def pairs(path, labelled=True, **options):
    found = read_examples(str(path), Reading(**options), [], labelled=labelled)
    return [(one.text, one.label) for one in found]


@pytest.mark.parametrize(
    ("name", "content", "label"),
    [
        ("a.jsonl", '{"text": "café, ok", "label": 1.0}\n', "1"),
        ("a.csv", 'text,label\n"café, ok",-10.0\n', "-10"),
        ("a.jsonl", '{"prediction": "café, ok", "labels": "1.05"}\n', "1.05"),
        ("a.csv", 'Label;Text\r\n x ;"café, ok"\r\n', "x"),
        ("a.txt", "sentence\tlabel\ncafé, ok\tx\n", "x"),
        ("a.train", "HUM:ind café, ok\n\n".encode("latin-1"), "HUM"),
        ("a.neg", "\ncafé, ok\n".encode("latin-1"), "negative"),
        ("a.txt", "(4 (2 café,) (3 ok))\n", "positive"),
    ],
)
def test_each_format(write, name, content, label):
    assert pairs(write(name, content)) == [("café, ok", label)]


def test_fine_and_coarse_classes_of_sentences_and_phrases(write):
    path = write("t", TREES)
    assert pairs(path) == [("not good .", "negative"), ("a film", None)]
    assert pairs(path, fine=True)[1] == ("a film", "neutral")
    assert pairs(write("q", ["HUM:ind Who ?"]), fine=True) == [("Who ?", "HUM:ind")]
    first = read_examples(str(path), Reading(), [])[0]
    assert [(one.text, one.label) for one in phrases_of(first, True)] == [
        ("not", "neutral"),
        ("good", "positive"),
        (".", "neutral"),
        ("good .", "very positive"),
    ]


def test_plain_text_keeps_every_line(write):
    lines = ["(1) first, second", "", '{"text": 1}']
    assert pairs(write("a.txt", lines), labelled=False) == [(line, None) for line in lines]
    assert pairs(write("t", TREES), labelled=False, input_format="text")[0] == (TREES[0], None)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "text,mood\na,b\n", "no field 'label'.*--label-field"),
        ("a.csv", "text,label\na,b\nc,\n", "line 3: 'label' is empty"),
        ("a.jsonl", '{"text": "a", "label": ["x", "y"]}', "line 1: the label is"),
        ("a", "HUM:ind Who ?\nWhy ?\n", "line 2: 'Why .' is not in TREC's format"),
        ("a", "(2 (2 a) (2 b))\n(2 (5 a) (2 b))\n", "line 2: a node has the label '5'"),
        ("a.pos", "\n", "is empty"),
    ],
)
def test_refusals(write, name, content, message):
    with pytest.raises(InputError, match=message):
        pairs(write(name, content))


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.csv", 'text,label\n"a\nb",x\nc,x\n,\nd,x\n', "line 6 follows a row"),
        ("a.jsonl", '{"text": "the prompt", "generation": "a"}', "'text', 'generation'"),
    ],
)
def test_a_skipped_row_and_a_rival_field_are_named(write, name, content, said):
    read_examples(str(write(name, content)), Reading(), warnings := [], labelled=False)
    assert [said in text for text in warnings] == [True]


def test_a_folder_must_be_a_polarity_corpus(write, tmp_path):
    write("train.pos", "a")
    write("train.neg", "b")
    assert pairs(tmp_path) == [("b", "negative"), ("a", "positive")]
    write("test.pos", "c")
    with pytest.raises(InputError, match="Name the files"):
        pairs(tmp_path)


def test_the_real_corpora_have_their_published_sizes(data):
    def sizes(name):
        return Counter(label for _, label in pairs(data / name))

    assert sizes("mr") == {"negative": 5331, "positive": 5331}
    assert (len(sizes("trec/TREC.train")), sizes("trec/TREC.train").total()) == (6, 5452)
    assert sizes("sst/dev.txt") == {"negative": 428, "positive": 444, None: 229}
