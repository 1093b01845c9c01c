import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import textgauge as tg
from textgauge.io.tables import read_table
from textgauge.validation import build_corpus


def errors(text, meaning, spec="slot_error"):
    details = tg.score([text], sources=[meaning], metrics=spec)["slot_error"].details
    return details["missing"], details["added"], details["wrong"]


RIGHT, MISSING, ADDED, WRONG = (0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)


@pytest.mark.parametrize(
    ("text", "meaning", "expected"),
    [
        ("It is kid-friendly.", "familyFriendly[yes]", RIGHT),
        ("It isn't child friendly.", "familyFriendly[yes]", WRONG),
        ("A non-family-friendly place.", "familyFriendly[no]", RIGHT),
        ("It is not a good place for families.", "familyFriendly[no]", RIGHT),
        ("Children are not allowed.", "familyFriendly[no]", RIGHT),
        ("Adults only.", "familyFriendly[yes]", WRONG),
        ("It is not cheap but family friendly.", "familyFriendly[yes], priceRange[high]", RIGHT),
        ("It costs under £20.", "priceRange[cheap]", RIGHT),
        ("Meals are between £20 and £25.", "priceRange[£20-25]", RIGHT),
        ("It costs more than £40.", "priceRange[more than £30]", WRONG),
        ("It has a high rating.", "priceRange[high], customer rating[high]", MISSING),
        ("A low rated high priced place.", "priceRange[high], customer rating[low]", RIGHT),
        ("The price is not high.", "priceRange[high]", WRONG),
        ("It has five stars.", "customer rating[5 out of 5]", RIGHT),
        ("It is rated 4/5.", "customer rating[5 out of 5]", WRONG),
        ("It is near Raja Indian Cuisine.", "near[Raja Indian Cuisine], food[Indian]", MISSING),
        ("A pub by the river.", "eatType[pub]", ADDED),
        ("The restaurant is Thai.", "food[Thai]", RIGHT),
        ("It is not in the city center.", "area[city centre]", WRONG),
        ("The Ritz has no internet.", "inform(name='the ritz';hasinternet=no)", RIGHT),
        ("Dogs are not allowed.", "inform(dogs_allowed=yes,area=dontcare)", WRONG),
        ("In the city centre.", "inform(area=citycentre)", RIGHT),
        ("She was born on October 3rd, 1964.", "Ada|||birthDate|||1964-10-03", RIGHT),
        ("It weighs 125 kg.", "weight[12]", MISSING),
    ],
)
def test_wordings(text, meaning, expected):
    assert errors(text, meaning) == expected


def test_planted_errors_are_counted():
    rng = random.Random(0)
    values = {
        "colour": ["red", "pale blue"],
        "maker": ["Acme", "Volt Works"],
        "port": ["usb", "hdmi"],
    }
    tables, texts, planted = [], [], dict.fromkeys(("missing", "added", "wrong", "slots"), 0)
    for _ in range(60):
        tables.append([])
        said = []
        for attribute, options in values.items():
            value, other = rng.sample(options, 2)
            fate = rng.choice(["right", "missing", "added", "wrong"])
            tables[-1] += [] if fate == "added" else [[attribute, value]]
            said += [] if fate == "missing" else [other if fate == "wrong" else value]
            planted["slots"] += fate != "added"
            if fate != "right":
                planted[fate] += 1
        texts.append("We have " + ", ".join(said))
    found = tg.score(texts, tables=tables, metrics="slot_error")["slot_error"]
    assert found.details == planted
    assert found.score == pytest.approx(100 * (sum(planted.values()) / planted["slots"] - 1))


WORDS = "not no cheap high price rated 5 out of 20 25 family friendly pub , . ͺ ½ ́ n't £ \ud800"


@given(st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=3)), st.sampled_from(["", " "]))
def test_spans_never_overlap(words, glue):
    table = read_table("eatType[pub], priceRange[cheap], familyFriendly[no]", "")
    corpus = build_corpus({"a": [glue.join(words)]}, references=None, tables=[table])
    (found,) = tg.metric("slot_error").explain(corpus, 1)
    edges = [edge for span in found.hypothesis.spans for edge in (span.start, span.end)]
    assert edges == sorted(edges)


def test_synonyms_count_and_are_signed(write):
    path = write("words.json", json.dumps({"area": {"north": ["up top"], "south": []}}))
    metric = tg.metric("slot_error", synonyms=path)
    assert errors("It is up top.", "area[north]") == MISSING
    assert errors("It is up top.", "area[north]", metric) == RIGHT
    assert errors("It is in the south.", "area[north]", metric) == WRONG
    signature = metric.signature
    write("words.json", "{}")
    with pytest.raises(tg.InputError, match="revision"):
        errors("It is up top.", "area[north]", signature)


@pytest.mark.parametrize(
    "content", ["area: north", "[]", '{"a": ["b"]}', '{"a": {"b": "c"}}', "{} {}"]
)
def test_bad_synonyms_are_refused(write, content):
    with pytest.raises(tg.InputError, match=r"words\.json.*Give JSON"):
        errors("x", "a[b]", tg.metric("slot_error", synonyms=write("words.json", content)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"a": {"b": ["c"]}, "a": {"d": ["e"]}}', "the key 'a' twice"),
        ('{"a": {"b": ["?"]}}', "no word or number"),
        (b"\xff", "Save the file as UTF-8"),
    ],
)
def test_no_synonym_is_lost_in_silence(write, content, message):
    with pytest.raises(tg.InputError, match=message):
        errors("x", "a[b]", tg.metric("slot_error", synonyms=write("words.json", content)))


def test_a_source_that_is_prose_is_refused():
    with pytest.raises(tg.InputError, match=r"source of segment 1.*not a table"):
        errors("x", "It rained all night.")


def test_dialogues_report_slots_filled_and_turns():
    table = [["day", "Friday"], ["city", "Oslo"]]
    contexts = [["To Oslo, please.", "When?", "On Friday."], ["To Oslo, please."]]
    found = tg.score(
        ["Oslo, Friday.", "When?"], tables=[table] * 2, contexts=contexts, metrics="slot_error"
    )
    details = found["slot_error"].details
    assert (details["filled"], details["completed"], details["turns"]) == (75, 50, 3)


def test_explain_shows_each_error(cli, write):
    row = {
        "hypothesis": "A cheap pub, not for kids.",
        "source": "eatType[pub], food[Thai], familyFriendly[yes]",
    }
    shown = cli("explain", write("rows.jsonl", [row]), "-m", "slot_error").out
    assert "A [!cheap] [=pub], [!not for kids]." in shown
    assert "missing      food | Thai" in shown
    assert "wrong        not for kids (the table has familyFriendly | yes)" in shown
    assert "added        cheap (as price)" in shown


def test_the_template_systems_of_e2e_make_no_error(cli, data):
    outputs = [data / "e2e" / "outputs" / f"{name}.tsv" for name in ("tuda", "forge1", "chen")]
    found = cli("score", *outputs, "--key", "mr", "-m", "slot_error", "--format", "json").json
    tuda, forge, chen = (system["scores"]["slot_error"]["score"] for system in found["systems"])
    assert (tuda, forge) == (0, 0)
    assert chen > 20
