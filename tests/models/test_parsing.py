import importlib.util
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import textgauge as tg
from tests.support.shared import lines
from tests.support.trees import conllu
from textgauge.models.syntax.parsing import DEFAULT_PARSER, find_parser, parse_texts
from textgauge.models.syntax.spacy import SpacyParser
from textgauge.models.syntax.spacy_labels import to_universal
from textgauge.models.syntax.trees import ROOT, Parse, Word

DOGS = "Dogs=dog/NOUN/2/nsubj bark/VERB/0/root ./PUNCT/2/punct"
CATS = "Cats=cat/NOUN/2/nsubj purr/VERB/0/root"


def parsed(text, parser=DEFAULT_PARSER):
    return parse_texts(str(parser), [text])[text]


def arcs(parse):
    words = parse.words
    return {(w.form, w.relation, None if w.head == ROOT else words[w.head].form) for w in words}


def assert_is_forest(parse):
    assert parse.subtree(ROOT) == [ROOT, *range(len(parse.words))]


def test_english_labels_become_universal():
    found = arcs(parsed("The cat is on the mat. A man with a hat sells apples, pears and plums."))
    assert found >= {
        ("mat", "root", None),
        ("cat", "nsubj", "mat"),
        ("is", "cop", "mat"),
        ("on", "case", "mat"),
        ("hat", "nmod", "man"),
        ("apples", "obj", "sells"),
        ("plums", "conj", "apples"),
        ("and", "cc", "plums"),
    }


def test_converted_trees_mostly_agree_with_the_treebank(data):
    (path,) = (data / "ud-english-ewt").glob("*dev.conllu*")
    texts = [line[9:] for line in lines(path) if line.startswith("# text = ")][:150]
    gold, ours = parse_texts(str(path), texts), parse_texts(DEFAULT_PARSER, texts)

    def edges(parses):
        return {
            (text, w.start, p.words[w.head].start, w.relation.partition(":")[0])
            for text, p in parses.items()
            for w in p.words
            if w.relation != "punct" and w.head != ROOT
        }

    assert len(edges(gold) & edges(ours)) > 0.65 * len(edges(gold))


@given(st.data())
def test_conversion_always_gives_a_forest(drawn):
    labels = ["prep", "pobj", "pcomp", "attr", "acomp", "conj", "cc", "expl", "agent", "nsubj"]
    order = drawn.draw(st.permutations(range(8)))
    words = {}
    for k, index in enumerate(order):
        head = drawn.draw(st.sampled_from([ROOT, *order[:k]]))
        lemma, tag = drawn.draw(st.sampled_from([("be", "AUX"), ("in", "ADP"), ("dog", "NOUN")]))
        label = "root" if head == ROOT else drawn.draw(st.sampled_from(labels))
        words[index] = Word(lemma, lemma, tag, head, label, index, index + 1)
    assert_is_forest(Parse(tuple(to_universal([words[i] for i in range(8)]))))


@pytest.mark.parametrize(
    "text",
    ["  Two\tdogs\n\nran\u00a0off. ", "a \ud800 b\0c 😀", "It rained a lot. " * 400, "x" * 10_001],
    ids=["spaces", "unreadable", "long", "one word"],
)
def test_the_words_spell_the_text(text):
    parse = parsed(text)
    assert "".join(text[w.start : w.end] for w in parse.words) == "".join(text.split())
    assert_is_forest(parse)


def test_each_distinct_text_is_parsed_once(monkeypatch):
    seen, original = [], SpacyParser.parse
    monkeypatch.setattr(SpacyParser, "parse", lambda s, t: seen.extend(t) or original(s, t))
    first, second = "An otter juggles a pebble.", "An otter drops a pebble."
    tg.evaluate({"a": [first, " "], "b": [first, first]}, [second] * 2, ["spice", "meant"])
    assert sorted(seen) == [second, first]


def test_a_text_may_be_several_sentences_of_a_file(write):
    text = "Cats  purr\nDogs bark."
    parse = parsed(text, write("parses.conllu", ["# a comment", *conllu(DOGS, CATS)]))
    assert [text[w.start : w.end] for w in parse.words] == ["Cats", "purr", "Dogs", "bark", "."]
    assert [w.head for w in parse.words] == [1, ROOT, 3, ROOT, 3]
    assert (parse.words[2].lemma, parse.words[2].plural) == ("dog", True)


def test_the_words_of_one_token_share_its_place(write):
    rows = conllu("de/ADP/3/case le/DET/3/det pain/NOUN/0/root")
    parse = parsed("du pain", write("parses.conllu", ["1-2\tdu" + "\t_" * 8, *rows]))
    assert [(w.start, w.end) for w in parse.words] == [(0, 2), (0, 2), (3, 7)]


def test_an_edited_file_is_read_again(write):
    path = write("parses.conllu", conllu(CATS))
    before = find_parser(str(path)).revision, parsed("Cats purr", path)
    write("parses.conllu", conllu(CATS.replace("nsubj", "obj")))
    assert find_parser(str(path)).revision != before[0]
    assert parsed("Cats purr", path) != before[1]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (conllu(DOGS), "no parse for 1 text, such as 'Cats purr'"),
        (["1 Cats cat"], "line 1: .*10 columns"),
        (conllu(CATS.replace("nsubj", "dobj")), "line 1: .*'dobj'.*Universal"),
        (conllu(CATS.replace("/0/", "/1/")), "line 1: .*tree"),
        (conllu(CATS.replace("/2/", "/9/")), "line 1: .*tree"),
        (conllu(CATS.replace("/0/", "/_/")), "line 2: .*head '_'"),
        (conllu(CATS.replace("=cat", "=_")), "line 1: .*no lemma"),
        (conllu(CATS, CATS.replace("nsubj", "obj")), "line 4: .*different parse"),
    ],
)
def test_bad_files_are_refused(write, rows, message):
    with pytest.raises(tg.InputError, match=message):
        parsed("Cats purr", write("parses.conllu", rows))


def test_what_is_missing_is_named_with_its_command(monkeypatch):
    with pytest.raises(tg.InputError, match=r"with: \S+ -m spacy download en_core_web_xl"):
        find_parser("en_core_web_xl")
    with pytest.raises(tg.InputError, match="no spaCy pipeline at"):
        find_parser("no/such/folder")
    found = find_parser(DEFAULT_PARSER)
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(tg.InputError, match=r"pip install 'textgauge\[parse\]'"):
        found.parse(["A dog."])
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(tg.InputError, match=r"textgauge\[parse\]' && \S+ -m spacy download"):
        find_parser(DEFAULT_PARSER)


def test_building_a_metric_loads_no_spacy():
    code = (
        "import sys, textgauge as tg; [tg.metric(n) for n in ('spice', 'spider', 'meant')]; "
        "tg.score(['(dog)'], ['(dog)'], 'spice:graphs=both'); sys.exit('spacy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
