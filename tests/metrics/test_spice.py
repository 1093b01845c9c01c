import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import textgauge as tg
from tests.support.shared import lines
from tests.support.trees import conllu, text_of
from textgauge.metrics.semantic.scene_rules import scene_facts
from textgauge.models.syntax.parsing import parse_texts
from textgauge.validation import build_corpus

GRAPHS = "spice:graphs=both"

RULES = {
    "verb and object": (
        "men=man/NOUN/2/nsubj pick/VERB/0/root up/ADP/2/compound:prt litter/NOUN/2/obj",
        "man; litter; man,pick up,litter",
    ),
    "clause of a noun": (
        "man/NOUN/0/root sitting=sit/VERB/1/acl on/ADP/4/case horse/NOUN/2/obl",
        "man; horse; man,sit on,horse",
    ),
    "relative clause": (
        "cat/NOUN/0/root that/PRON/3/nsubj eats=eat/VERB/1/acl:relcl fish/NOUN/3/obj",
        "cat; fish; cat,eat,fish",
    ),
    "no object": ("dog/NOUN/2/nsubj runs=run/VERB/0/root", "dog; dog,run"),
    "copula": ("sky/NOUN/3/nsubj is=be/AUX/3/cop blue/ADJ/0/root", "sky; sky,blue"),
    "copula and place": (
        "cat/NOUN/4/nsubj is=be/AUX/4/cop in/ADP/4/case sink/NOUN/0/root",
        "cat; sink; cat,in,sink",
    ),
    "there is": ("there/PRON/2/expl is=be/VERB/0/root snow/NOUN/2/nsubj", "snow"),
    "long preposition": (
        "car/NOUN/0/root in/ADP/3/case front/NOUN/1/nmod of/ADP/5/case bus/NOUN/3/nmod",
        "car; bus; car,in front of,bus",
    ),
    "next to": (
        "car/NOUN/0/root next/ADV/1/advmod to/ADP/4/case bus/NOUN/2/obl",
        "car; bus; car,next to,bus",
    ),
    "possessive": (
        "girl/NOUN/3/nmod:poss 's/PART/1/case kite/NOUN/0/root",
        "girl; kite; girl,have,kite",
    ),
    "pronoun": (
        "boy/NOUN/2/nsubj lifts=lift/VERB/0/root his/PRON/4/nmod:poss cap/NOUN/2/obj",
        "boy; cap; boy,lift,cap; boy,have,cap",
    ),
    "passive": (
        "hut/NOUN/3/nsubj:pass is=be/AUX/3/aux:pass hit/VERB/0/root by/ADP/5/case "
        "hail/NOUN/3/obl:agent",
        "hut; hail; hail,hit,hut",
    ),
    "number and compound": (
        "two/NUM/3/nummod tennis/NOUN/3/compound courts=court/NOUN/0/root",
        "court; court,two; court,tennis",
    ),
    "quantity": (
        "lot/NOUN/4/nsubj of/ADP/3/case birds=bird/NOUN/1/nmod fly/VERB/0/root",
        "bird; bird,lot; bird,fly",
    ),
    "conjuncts": (
        "cat/NOUN/4/nsubj and/CCONJ/3/cc dog/NOUN/1/conj eat/VERB/0/root and/CCONJ/6/cc "
        "sleep/VERB/4/conj",
        "cat; dog; cat,eat; dog,eat; cat,sleep; dog,sleep",
    ),
}


def explained(spec, output, references):
    corpus = build_corpus({"a": [output]}, references=[references])
    return tg.metric(spec).explain(corpus, 1)[0]


def spans(marked):
    return [(marked.text[span.start : span.end], span.kind) for span in marked.spans]


@pytest.mark.parametrize(("tree", "expected"), RULES.values(), ids=RULES)
def test_each_rule(write, tree, expected):
    text = text_of(tree)
    parse = parse_texts(str(write("parses.conllu", conllu(tree))), [text])[text]
    assert {",".join(fact.parts) for fact in scene_facts(parse)} == set(expected.split("; "))


def test_a_caption_from_text_to_tuples():
    text = "A young girl in a t-shirt stands on top of a tennis court."
    found = explained("spice", text, [text]).details
    assert found["f"] == 100
    assert {",".join(one) for one in found["tuples"]["matched"]} >= {
        *("girl", "girl,young", "t-shirt", "girl,in,t-shirt", "court", "court,tennis")
    }


def test_a_worked_example():
    output = "( sofa , is , red ) , ( cat , on , sofa ) , ( cat , is , two )"
    references = ["( couch , is , red ) , ( dog )", "( cat , under , sofa ) , ( sofa , is , big )"]
    # Of sofa, cat, sofa-red, cat-on-sofa and cat-two, three are among couch/sofa, dog, cat,
    # sofa-red, sofa-big and cat-under-sofa.
    assert tg.score([output], [references], GRAPHS)["spice"].details == pytest.approx(
        {"precision": 60, "recall": 50, "f": 600 / 11, "object": 80, "attribute": 50}
        | {"relation": 0, "size": 0, "color": 100}
    )


def test_a_sub_score_leaves_out_segments_without_such_tuples():
    outputs = ["(bus, is, red)", "(bus, is, red)", "(bus, is, red)"]
    references = ["(bus, is, red)", "(bus, is, blue)", "(bus)"]
    details = tg.score(outputs, references, GRAPHS)["spice"].details
    assert details["color"] == 50
    assert not details.keys() & {"relation", "size", "cardinality"}


def test_two_tuples_may_match_one_but_recall_stops_at_all():
    # "Car" shares one sense with "auto" and another with "gondola", which share none.
    assert tg.score(["(auto), (gondola)"], ["(car)"], GRAPHS)["spice"].score == 100


# WordNet knows none of these words, so tuples match only if they are equal.
TUPLES = st.lists(st.lists(st.sampled_from(["qa", "qb", "qc"]), min_size=1, max_size=3), max_size=5)


@given(TUPLES, st.lists(TUPLES, min_size=1, max_size=3))
def test_without_synonyms_it_is_the_f1_of_two_sets(output, references):
    def closed(rows):
        return {tuple(row) for row in rows} | {(end,) for row in rows for end in row[::2]}

    ours, theirs = closed(output), closed([row for rows in references for row in rows])
    expected = 200 * len(ours & theirs) / max(1, len(ours) + len(theirs))
    found = tg.score([json.dumps(output)], [list(map(json.dumps, references))], GRAPHS)
    assert found["spice"].score == pytest.approx(expected)


def test_the_notations_agree():
    output = '[["Man", "tall"], ["man", "sit on", "benches"]]'
    reference = "( man:1 , is , tall ) , ( man , v:sit on , bench )"
    assert tg.score([output], [reference], GRAPHS)["spice"].score == 100


@pytest.mark.parametrize("graph", ["a dog", "( dog , , rug )", "( dog", '["dog"]', "[[1]]", "[[]]"])
def test_a_bad_graph_is_refused_with_its_segment(graph):
    with pytest.raises(tg.InputError, match=r"references, segment 2: .* is not a scene graph"):
        tg.score(["(dog)", "(dog)"], ["(dog)", graph], GRAPHS)


@pytest.mark.parametrize(
    ("output", "reference", "warning"),
    [
        ("A dog.", "( dog , on , rug )", "references look like scene graphs"),
        ("A dog.", "Собака лежит на ковре.", "not look like English"),
        ("A dog.", "Quickly!", "no object was found in the references of segment 1"),
        ("Quickly!", "A dog.", "no object was found in the output"),
    ],
)
def test_warnings(output, reference, warning):
    assert any(warning in one for one in tg.score([output], [reference], "spice").warnings)


def test_another_language_is_refused():
    with pytest.raises(tg.InputError, match="English only"):
        tg.metric("spider", lang="de")


def test_the_explanation_marks_and_lists_the_tuples():
    found = explained("spice", "A red car on a road.", ["A blue automobile on a road."])
    assert spans(found.hypothesis) == [
        *[("red", "unsupported"), ("car", "match"), ("on", "match"), ("road", "match")]
    ]
    assert spans(found.references[0])[0] == ("blue", "missing")
    assert found.details["tuples"]["unsupported"] == [["car", "red"]]
    assert found.details["tuples"]["missing"] == [["automobile", "blue"]]


def test_spans_point_into_the_text_as_it_was_given():
    found = explained("spice:normalize=NFC", "A cafe\u0301 with a door.", ["A café."])
    assert spans(found.hypothesis)[0] == ("cafe\u0301", "match")
    assert spans(found.hypothesis)[-1] == ("door", "unsupported")


def test_spider_is_the_mean_of_its_halves():
    outputs = ["A dog runs on the beach.", "A red bus.", "Two men ride horses."]
    references = ["A dog plays on the beach.", "A red bus on a street.", "A man rides a horse."]
    scores = tg.score(outputs, references, ["spider", "spice", "cider"])
    halves = {name: scores[name].score for name in ("spice", "cider")}
    assert scores["spider"].details == pytest.approx(halves)
    assert scores["spider"].score == pytest.approx(sum(halves.values()) / 2)
    assert min(halves.values()) > 0


def test_a_saved_run_opens_without_its_parses(cli, write, tmp_path):
    trees = [RULES[name][0] for name in ("copula", "no object")]
    parses, texts = write("parses.conllu", conllu(*trees)), list(map(text_of, trees))
    files = write("a.txt", texts), write("b.txt", texts[::-1]), "-r", write("ref.txt", texts)
    spec, run = f"spice:parser={parses}", tmp_path / "saved.run"
    assert "sky | blue" in cli("explain", *files, "-m", spec).out
    assert cli("score", *files, "-m", spec, "-o", run).status == 0
    parses.unlink()
    assert cli("compare", run).status == 0


def test_graphs_agree_with_those_of_factuals_annotators(data):
    rows = list(csv.DictReader(lines(data / "factual/dev.csv")))[:200]
    captions, gold = ([row[key] for row in rows] for key in ("caption", "scene_graph"))
    assert tg.score(captions, gold, "spice:graphs=references")["spice"].score > 70
