import pytest

import textgauge as tg
from textgauge.io.conllu import parse_conllu
from textgauge.io.treebanks import formalism_of, parse_treebank, write_parsed
from textgauge.models.parsers.scoring import score_parses

CONLLU = """# sent_id = 1
# text = Ann can't, New York can
1 Ann Ann PROPN NNP _ 2 nsubj:outer 2:nsubj _
2-3 can't _ _ _ _ _ _ _ SpaceAfter=No
2 ca can AUX MD _ 0 root 0:root _
3 n't not PART RB _ 2 advmod 2:advmod _
3.1 go go VERB VB _ _ _ 2:conj _
4 , , PUNCT , _ 6 punct 6:punct _
5 New~York New~York PROPN NNP _ 6 nsubj 6:nsubj _
6 can can AUX MD _ 2 conj 2:conj _

"""


def tabbed(text):
    lines = text.split("\n")
    return "\n".join(
        own if own[:1] == "#" else own.replace(" ", "\t").replace("~", " ") for own in lines
    )


def trees(text):
    return parse_treebank(text, "a.mrg", "constituency")


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_conllu_is_written_as_it_was_read(end):
    (sentence,) = parse_conllu(tabbed(CONLLU).strip().replace("\n", end), "a")
    assert sentence.words == ("Ann", "ca", "n't", ",", "New York", "can")
    assert (sentence.heads, sentence.line) == ((2, 0, 2, 6, 6, 2), 3)
    assert write_parsed(sentence) == tabbed(CONLLU)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (" 0:root _", "", "line 5: .*10 columns"),
        ("4 , ,", "5 , ,", "line 8: .*the id '5'"),
        ("2-3", "2-9", "line 4: .*out of place"),
        ("2-3", "3-4", "line 4: .*out of place"),
        ("2-3", "2-x", "line 4: .*the id '2-x'"),
        ("3.1", "5.1", "line 7: .*out of place"),
        ("_ 6 punct", "_ -1 punct", "line 8: .*head '-1'"),
        ("_ 6 punct", "_ 7 punct", "line 8: .*tree"),
        ("_ 2 conj", "_ 5 conj", "line 8: .*tree"),
    ],
)
def test_a_malformed_row_names_its_file_and_line(old, new, message):
    with pytest.raises(tg.InputError, match=rf"a\.conllu, {message}"):
        list(parse_conllu(tabbed(CONLLU.replace(old, new)), "a.conllu"))


def test_traces_function_tags_and_wrappers_go():
    (tree,) = trees(
        "(TOP (S-TPC=2 (NP-SBJ-1 (-NONE- *)) (VP (VB Go) (-LRB- -LRB-)\n (S (-NONE- 0)))))"
    )
    assert write_parsed(tree) == "(S (VP (VB Go) (-LRB- -LRB-)))\n"


def test_a_deep_tree_needs_no_recursion():
    text = "(X (A a) " * 3000 + "(A a)" + ")" * 3000 + "\n"
    assert write_parsed(trees(text)[0]) == text


@pytest.mark.parametrize(
    ("text", "formalism"),
    [
        (tabbed(CONLLU), "dependency"),
        ("\n( (S \n (NP (NN a)) ))", "constituency"),
        ("(Reuters) Rain fell (again).", None),
        ("1\tRain fell.", None),
    ],
)
def test_a_treebank_is_known_by_its_content(text, formalism):
    assert formalism_of(text, "standard input") == formalism


def test_attachment_counts_punctuation_and_ignores_subtypes():
    found = CONLLU.replace("nsubj:outer", "nsubj").replace("_ 6 punct", "_ 2 punct")
    found = found.replace("2 advmod", "2 obj").replace("not PART", "n't PART")
    scores = score_parses(parse_conllu(tabbed(CONLLU), ""), parse_conllu(tabbed(found), ""))
    assert scores == pytest.approx({"uas": 500 / 6, "las": 400 / 6, "upos": 100, "lemmas": 500 / 6})


def test_brackets_are_counted_as_by_evalb():
    """The stop's place is free, PRT is ADVP, tags are no brackets, and a repeat counts twice."""
    gold = trees("(S (NP (NP (N We))) (VP (V gave) (PRT (R up))) (. .))")
    found = trees("(S (NP (N We)) (VP (VP (N gave)) (ADVP (R up)) (X (N .))))")
    assert score_parses(gold * 2, found + gold) == pytest.approx(
        {"precision": 90, "recall": 90, "f1": 90, "tags": 500 / 6}
    )
