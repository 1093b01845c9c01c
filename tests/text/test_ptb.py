import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

import textgauge as tg
from tests.support import shared, texts
from tests.support.coco import needs_java, stanford
from textgauge.text import ptb_lexer, ptb_words
from textgauge.text.ptb import Ptb
from textgauge.text.tokenizer import Tokenizer

PTB = Tokenizer(Ptb(), lowercase=True)
#: A line that cannot change how the one before it ends.
APART = "\nx\n"

CASES = {
    "Don't, cannot, dog's, dogs'": "do n't can not dog 's dogs",
    "£20-£25, £20-25, €5, 5¢, US$5.50": "# 20 # 25 # 20-25 $ 5 5 cents us$ 5.50",
    '(a "red" bus) [b] {c}': "-lrb- a red bus -rrb- -lsb- b -rsb- -lcb- c -rcb-",
    "Mr. Lee left the U.S.!! Why?": "mr. lee left the u.s. !! why",
    "No. 5 said no. Plan B. The B. Lee": "no. 5 said no plan b the b. lee",
    "it’s “rock'n'roll” — o'clock…": "it 's rock 'n' roll o'clock",
    "and/or 1 1/2-inch 3.5-star 5:30pm ½": "and/or 1 1/2 inch 3.5-star 5:30 pm 1/2",
    "AT&T a&b &amp; a.b cheap.,food": "at&t a & b & a.b cheap. food",
    "a@b.com http://a.b/c?d=e. :) (555) 123-4567": (
        "a@b.com http://a.b/c?d=e :-rrb- -lrb-555-rrb- 123-4567"
    ),
    'Café 😀 <a href="x">': 'café <a href="x">',
}


@pytest.mark.parametrize(("text", "tokens"), CASES.items())
def test_quirks(text, tokens):
    assert PTB(text) == tokens.split()


@needs_java
def test_quirks_and_listed_words_are_stanfords():
    words = sorted({*ptb_words.ABBREVIATIONS, *ptb_words.FUSED, *ptb_words.WITH_APOSTROPHES})
    cases = [
        *CASES,
        *(f"{w} {w}. x {w}. 5 {w}.x {w}," for word in words for w in (word, word.capitalize())),
        *(f"B. {word} B. {word.capitalize()} x" for word in ptb_words.SENTENCE_STARTS),
        *(f"5.{extension} x" for extension in ptb_words.FILE_EXTENSIONS),
    ]
    assert PTB.split(cases) == [line.split() for line in stanford(cases, APART)]


@needs_java
def test_real_text_equals_stanfords(data):
    with (data / "e2e/testset_w_refs.csv").open(encoding="utf-8") as file:
        lines = [row["ref"] for row in csv.DictReader(file)]
    for name in ("thumb-coco/rated.jsonl", "flickr8k-expert/rated.jsonl.gz"):
        for record in shared.records(data / name):
            lines += [record["hypothesis"], *record["references"]]
    lines += shared.lines(data / "webnlg2020-en/references/reference0")
    lines += shared.wmt(data / "wmt22-de-en")[1]["A"]
    lines = list(dict.fromkeys(lines))
    assert PTB.split(lines) == [line.split() for line in stanford(lines, APART)]


_PIECES = [
    *"      \n..,,-/()<>'5", "B.", "U.S.", "No.", "etc.", "Mr.", "The ", "cannot", "n't", "(555)",
    "1 1/2", "100", "4567", "+", "1/23456", "<a b>", "x", "ab",
]  # fmt: skip


@given(st.lists(st.lists(st.sampled_from(_PIECES)).map("".join) | texts.text, min_size=20))
def test_going_word_by_word_changes_nothing(column):
    assert PTB.split(column) == [ptb_lexer.rewrite(text).lower().split() for text in column]


def test_case_is_kept_unless_the_metric_drops_it():
    assert " ".join(Tokenizer(Ptb())("Don't (Miss.) miss.")) == "Do n't -LRB- Miss. -RRB- miss"
    specs = ["bleu1:tokenize=ptb", "bleu1:tokenize=ptb,lowercase=true"]
    assert [s.score for s in tg.score(["A dog."], ["a dog"], specs).values()] == [50, 100]


def test_lines_and_stems_work_as_with_other_tokenisers():
    hypothesis, reference = "Dogs ran.\nJ. Lee sleeps.", "J. Lee sleeping!\nDog ran"
    scores = tg.score([hypothesis], [reference], "rougeLsum:tokenize=ptb,stem=true")
    assert scores["rougeLsum"].score == 100


@pytest.mark.parametrize(
    ("unit", "count"), [("a", 1), ("1", 1), ("a-", 1), ("é", 1), ("-", 1), ("\0", 0), (" ", 0)]
)
def test_a_million_characters(unit, count):
    assert len(PTB(unit * (999_998 // len(unit)) + "\0.")) == count
