import pytest

import textgauge as tg
from textgauge.metrics.grounded.claims import against_source, against_table, read_sentences

TABLE = (("Ada_Reed", "birthDate", "1964-10-03"), ("Ada_Reed", "occupation", "Pilot"))
GOOD = "Ada Reed was born on October 3rd, 1964. Ada Reed is a pilot."
PARTIAL = "Ada Reed was born on October 3rd, 1964."
INVENTED = GOOD + " She won 12 medals in Lisbon."


def test_claims_get_only_the_passages_that_bear_on_them():
    text = read_sentences("Ada Reed was born in May 1964. It rained in Lima. She is a pilot.")
    sentences, (born, job) = against_table(text, TABLE)
    assert job.statement == "The occupation of Ada Reed is Pilot."
    assert job.premises == ("Ada Reed was born in May 1964. She is a pilot.",)
    assert (born.matched, job.matched) == (pytest.approx(1 / 3), 1)
    assert [claim.matched for claim in sentences] == [pytest.approx(2 / 3), 0, None]
    assert sentences[0].premises == ("Ada Reed birth date 3 October 1964.",)


def test_known_wordings_match_attributes():
    table = (("familyFriendly", "yes"), ("priceRange", "high"), ("area", "riverside"))
    _, records = against_table(read_sentences("A cheap place for kids, with high ratings."), table)
    assert [claim.matched for claim in records] == [1, 0, 0]


def test_the_score_joins_entailment_and_values():
    metric = tg.metric("faithfulness", beta=1)
    sentences, records = against_table(read_sentences(PARTIAL), TABLE)
    pairs = [(claim.premises[0], claim.statement) for claim in sentences + records]
    said, born, job = metric._judge().judge(pairs, 1).entailment
    support, coverage = (said + 1) / 2, ((born + 1) / 2 + job / 2) / 2
    score = 2 * support * coverage / (support + coverage)
    found = tg.score([PARTIAL], tables=[TABLE], metrics=metric)["faithfulness"]
    expected = {"support": support, "coverage": coverage, "score": score}
    assert found.details == pytest.approx(expected, abs=1e-5)


def test_omissions_lower_coverage_and_inventions_support():
    found = tg.score([GOOD, PARTIAL, INVENTED, ""], tables=[TABLE] * 4, metrics="faithfulness")
    score = found["faithfulness"]
    good, partial, invented, empty = map(score.metric.details, score.statistics)
    assert good["score"] > 0.9
    assert partial["coverage"] < 0.6 < 0.9 < partial["support"]
    assert invented["support"] < 0.7 < 0.9 < invented["coverage"]
    assert empty == {"support": 0, "coverage": 0, "score": 0}


def test_a_long_source_is_searched():
    source = "Rain fell on the hills all night. " * 200 + "The mayor sold the old ferry in 1990."
    texts = ["The mayor sold a ferry.", "The mayor bought a bridge in 2004."]
    (claim,) = against_source(read_sentences(texts[0]), source, search=True)
    assert max(map(len, claim.premises)) < 100
    found = tg.score(texts, sources=[source] * 2, metrics="faithfulness")
    assert found["faithfulness"].segments == pytest.approx([1, 0], abs=0.1)
    assert "coverage" not in found["faithfulness"].details
    assert any("over 100 words in segments 1, 2" in warning for warning in found.warnings)


@pytest.mark.parametrize(
    ("overflow", "score", "word"), [("window", 1, "windowed"), ("cut", 0, "cut")]
)
def test_the_limit_is_reported(monkeypatch, overflow, score, word):
    metric = tg.metric("faithfulness", overflow=overflow)
    monkeypatch.setattr(metric._judge(), "limit", 24)
    source = "Rain fell all night. " * 6 + "The cat is black."
    found = tg.score(["The cat is black."], sources=[source], metrics=metric)
    assert found["faithfulness"].score == pytest.approx(score, abs=0.1)
    assert any(f"limit of 24 tokens, and was {word}" in warning for warning in found.warnings)


def test_what_is_read_is_named():
    with pytest.raises(tg.InputError, match="needs tables or sources"):
        tg.score([GOOD], [GOOD], "faithfulness")
    with pytest.raises(tg.InputError, match="needs sources"):
        tg.score([GOOD], tables=[TABLE], metrics="faithfulness:against=sources")
    found = tg.score([GOOD], tables=[[]], sources=[GOOD], metrics="faithfulness")
    assert found["faithfulness"].score == 0
    assert any("did not read the sources" in warning for warning in found.warnings)
    assert any("table is empty in segment 1" in warning for warning in found.warnings)


def test_explain_names_the_sentence_and_the_record(cli, write):
    row = {"hypothesis": PARTIAL + " She won 12 medals in Lisbon.", "table": TABLE}
    shown = cli("explain", write("rows.jsonl", [row]), "-m", "faithfulness").out
    assert "unsupported  She won 12 medals in Lisbon. (0.00; not found: 12, Lisbon)" in shown
    assert "missing      Ada_Reed | occupation | Pilot" in shown


def test_the_signature_says_what_was_read():
    for column, inputs in (("tables", [TABLE]), ("sources", [GOOD])):
        found = tg.score([PARTIAL], metrics="faithfulness", **{column: inputs})
        assert f"against={column}" in found["faithfulness"].signature


def test_systems_are_never_held_against_different_things(cli, write):
    rows = [
        {"id": 1, "system": "a", "hypothesis": GOOD, "table": TABLE},
        {"id": 1, "system": "b", "hypothesis": GOOD, "source": GOOD},
    ]
    files = [write(f"{row['system']}.jsonl", [row]) for row in rows]
    assert "needs tables for b" in cli("score", *files, "-m", "faithfulness").refusal


def test_unknown_tokens_warn():
    texts = [PARTIAL, "ᚠᚢᚦ ᚨᚱᚲ ᚷᚹᚺ"]
    found = tg.score(
        texts, sources=[GOOD] * 2, units=[[PARTIAL]] * 2, metrics="faithfulness,pyramid"
    )
    assert (
        sum("unknown to" in warning and "in segment 2." in warning for warning in found.warnings)
        == 2
    )


def test_explaining_does_not_run_the_model_again(monkeypatch):
    run = tg.evaluate({"a": [PARTIAL]}, tables=[TABLE], metrics="faithfulness")
    monkeypatch.setattr(run["a"]["faithfulness"].metric._judge(), "_network", None)
    (case,) = run.explain().cases
    assert [use.kind for use in case.explanation.records] == ["match", "missing"]
