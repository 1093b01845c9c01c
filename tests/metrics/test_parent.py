"""PARENT against its authors' scorer, and against its definition."""

import json
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textgauge as tg
from tests.native import weighted_twins as twins
from tests.support import texts
from tests.support.shared import lines, oracle, records
from textgauge.metrics.overlap.parent_words import plain_value, split_words


def parent(hypotheses, references, tables, **options):
    return tg.score(hypotheses, references, tg.metric("parent", **options), tables=tables)


@pytest.mark.parametrize("tokenize", [{}, {"tokenize": "none"}], ids=["default", "none"])
@pytest.mark.parametrize("row", oracle("parent.jsonl"))
def test_recorded_outputs(row, tokenize, write):
    counts = {"counts": write("counts.json", json.dumps(row["counts"]))} if "counts" in row else {}
    for weight, expected in row["expected"].items():
        metric = tg.metric(f"parent:lambda={weight}", **counts, **tokenize)
        found = tg.score([row["prediction"]], [row["references"]], metric, tables=[row["table"]])
        percent = {name: 100 * value for name, value in expected.items()}
        assert found["parent"].details == pytest.approx(percent, abs=1e-9)
        assert found["parent"].score == pytest.approx(percent["f"], abs=1e-9)


def test_the_papers_example_from_raw_text():
    start = "Michael Dahlquist (December 22, 1965 – July 14, 2005) was a drummer"
    endings = [" in the California band Grateful Dead.", ".", " from Seattle, Washington."]
    table = {
        "Birth name": "Michael_Dahlquist",
        "Born": '"December 22, 1965"',
        "Birth place": "Seattle,_Washington",
        "Died": "July 14, 2005",
        "Death place": "Skokie, Illinois",
        "Genres": "Male",
        "Occupation(s)": "Drummer",
        "Instruments": "Drums",
    }
    references = [f"{start} in the Seattle band Silkworm."] * 3
    found = tg.score([start + end for end in endings], references, ["parent"], tables=[table] * 3)
    assert found["parent"].segments == pytest.approx([75.73, 81.99, 83.74], abs=0.005)


@pytest.mark.parametrize("weight", [0, 0.3, 1, "heuristic"])
@pytest.mark.parametrize("cooccurrence", [False, True])
def test_generated_tables_equal_the_twin(weight, cooccurrence, tmp_path):
    rng = random.Random(0)
    ours, theirs, tables = [], [], []
    for hypothesis, reference in texts.word_pairs(rng, 40, 70):
        pool = [*hypothesis, *reference, "other"]
        ours.append(hypothesis)
        theirs.append([[*reference, "end"], rng.choices(pool, k=5)][: rng.randint(1, 2)])
        sizes = [[rng.choice([1, 1, 2, 3, 66]) for _ in range(rng.randint(2, 3))] for _ in "abc"]
        tables.append([[rng.choices(pool, k=size) for size in record] for record in sizes])
    references = [list(map(" ".join, group)) for group in theirs]
    options, counts = {"lambda_": weight}, None
    if cooccurrence:
        options["counts"] = tmp_path / "counts.json"
        tg.fit("parent", references[:20], tables=tables[:20]).save(options["counts"])
        counts = twins.cooccurrences(theirs[:20], tables[:20])
    found = parent(map(" ".join, ours), references, tables, **options)["parent"]
    for row, *segment in zip(found.statistics, ours, theirs, tables, strict=True):
        expected = max(twins.parent(*segment, weight, counts), key=lambda scores: scores[2])
        assert row[:3] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("tokenize", ["parent", "13a", "ptb", "char"])
@given(segment=texts.segments(), cut=st.integers(0, 9))
def test_awkward_text_equals_the_twin(segment, cut, tokenize):
    hypothesis, references = segment
    values = [f"x {references[0][cut:]}", f"y {hypothesis[:cut]}"]
    split = tg.metric("parent", tokenize=tokenize).tokenizer()
    table = [[["name"], split(plain_value(value))] for value in values]
    expected = max(f for *_, f in twins.parent(split(hypothesis), map(split, references), table))
    found = parent([hypothesis], [references], [[["name", v] for v in values]], tokenize=tokenize)
    assert found["parent"].score == pytest.approx(100 * expected)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("He said: \"It's £20-25, isn't it?\"", "He said : \" It 's £20-25 , is n't it ? \""),
        ("Mermaid_(Train_song)", "Mermaid ( Train song )"),
        ("A.S. Roma's 'home' is St. Louis, U.S.", "A.S. Roma 's ' home ' is St. Louis , U.S."),
        ("It weighs 1,200.5 (30%).", "It weighs 1,200.5 ( 30 % ) ."),
        ("«Паром», हिन्दी।", "« Паром » , हिन्दी ।"),
    ],
)
def test_raw_text_is_split(text, tokens):
    assert split_words(text) == tokens.split() == split_words(tokens)


@given(texts.text)
def test_splitting_loses_nothing_but_spaces_and_underscores(text):
    tokens = split_words(text)
    assert all(tokens)
    assert "".join(tokens).replace("_", "") == "".join(text.split()).replace("_", "")


def test_tokenised_biographies_stay_as_they_are(data):
    for path in (data / "wikibio-sample").glob("*.summary"):
        for line in lines(path):
            assert split_words(line) == line.split()


def test_raw_triples_track_human_ratings_of_coverage(data):
    rows = records(data / "webnlg2020-en/rated.jsonl.gz")
    columns = [[row[key] for row in rows] for key in ("hypothesis", "references", "table")]
    human = [np.mean(row["ratings"]["data_coverage"]) for row in rows]
    ours, bare = (
        np.corrcoef(parent(*columns, tokenize=name)["parent"].segments, human)[0, 1]
        for name in ("parent", "none")
    )
    assert ours > bare + 0.1


def test_tokenize_none_takes_values_as_they_are():
    found = parent(["a_b c d e"], ["a_b c d e"], [[["name", "a_b"]]], tokenize="none")
    assert found["parent"].score == pytest.approx(100)


@pytest.mark.parametrize(
    ("table", "tokenize"),
    [([], "parent"), ([["name", " "], ["job", '""']], "parent"), ([["name", "..."]], "ptb")],
)
def test_an_empty_table_is_refused(table, tokenize):
    with pytest.raises(tg.InputError, match="the table is empty in segment 2"):
        parent(["a", "b"], ["a", "b"], [[["name", "a"]], table], tokenize=tokenize)


def test_an_empty_value_is_left_out_and_reported():
    table = [["name", "mira okafor"]]
    found = parent(["mira sails"] * 2, ["mira okafor"] * 2, [table, [["job", ""], *table]])
    assert found["parent"].segments[0] == found["parent"].segments[1] > 0
    assert ["empty value in segment 2" in warning for warning in found.warnings] == [True]


def test_an_empty_reference_leaves_the_table_to_decide():
    found = parent(["a b c d"], [""], [[["name", "a b c d"]]])
    assert found["parent"].score == pytest.approx(100)
    assert "reference is empty" in found.warnings[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"entailment": "cooccurrence"}, "needs counts from training data"),
        ({"entailment": "overlap", "counts": "counts.json"}, "no effect"),
        ({"lambda_": 1.5}, "heuristic, a number from 0 to 1"),
    ],
)
def test_options_that_cannot_work_are_refused(options, message):
    with pytest.raises(tg.InputError, match=message):
        parent(["a"], ["a"], [[["name", "a"]]], **options)


def test_evidence_gives_each_token_and_each_record(write):
    table = (("Birth place", "Port_Alder"), ("job", ""), ("Mira", "age", "40"))
    found = tg.metric("parent").evidence("Mira, born in Alder", table)
    assert found.tokens == ["mira", ",", "born", "in", "alder"]
    assert (found.entailment, found.coverage) == ([1, 0, 0, 0, 1], [0.5, None, 0.5])
    counts = write("counts.json", '{"birth_place": 4, "birth_place|||born": 3}')
    found = tg.metric("parent", counts=counts).evidence("Mira, born in Alder", table)
    assert found.entailment == [1, 0, 0.75, 0, 1]


def test_the_longest_texts_are_scored():
    for text in ("a " * 499_999, "'s" * 499_999, "'" * 999_999, "a." * 499_999):
        found = parent([text], [text], [[["name", text[:200]]]])
        assert 0 <= found["parent"].score <= 100
