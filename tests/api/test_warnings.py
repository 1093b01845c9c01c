"""Faults in the data that would silently move a score."""

import random
import string
import unicodedata

import pytest

import textgauge as tg
from tests.support import example, shared

OUTPUTS = example.SYSTEMS["fluent"]
REFERENCES = [group[1] for group in example.REFERENCES]


def warnings(hypotheses, references, metrics="bleu"):
    return " ".join(tg.score(hypotheses, references, metrics).warnings)


def tokenised(texts):
    return [text.replace(".", " .").replace(",", " ,") for text in texts]


def test_tokenised_text_on_one_side():
    assert "outputs of the system look tokenised" in warnings(tokenised(OUTPUTS), REFERENCES)
    assert "references look tokenised" in warnings(OUTPUTS, tokenised(REFERENCES))
    assert (
        warnings(tokenised(OUTPUTS), tokenised(REFERENCES)) == warnings(OUTPUTS, REFERENCES) == ""
    )


def test_subword_marks():
    assert "subword" in warnings([text.replace("walk", "wa@@ lk") for text in OUTPUTS], REFERENCES)


def test_lower_cased_outputs_matter_only_to_metrics_that_see_case():
    lowered = [text.lower() for text in OUTPUTS]
    assert "lowers bleu, chrf." in warnings(lowered, REFERENCES, "bleu,chrf,rougeL")
    assert warnings(lowered, REFERENCES, "bleu:lowercase=true,ter") == ""


@pytest.mark.parametrize(
    "text", ["le café est fermé", "배는 새벽 전에 떠났다", "ёж идёт домой", "ガラス"]
)
def test_mixed_normal_forms(text):
    apart = unicodedata.normalize("NFD", text)
    for pair in ((apart, text), (text, apart)):
        columns = [[*OUTPUTS, pair[0]], [*REFERENCES, pair[1]]]
        assert "normal forms in segment 25" in warnings(*columns, "chrf")
        assert warnings(*columns, "chrf:normalize=NFC") == ""
    assert warnings([apart], [apart], "chrf") == ""


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        ([*OUTPUTS[1:], "The end."], "shifted by 1 line: from about segment 1 "),
        (["Outputs", "---", *OUTPUTS[:-2]], "shifted by 2 lines: from about segment 3 "),
        ([*OUTPUTS[:9], "And so on.", *OUTPUTS[9:-1]], "an extra line"),
    ],
)
def test_shifted_outputs(outputs, message):
    assert message in warnings(outputs, REFERENCES)


def test_the_tokens_of_one_reference_given_as_references():
    assert "tokens of one reference" in warnings(OUTPUTS, [text.split() for text in REFERENCES])
    assert warnings(["Paris"], [["Paris", "paris", "Lutetia"]], "chrf") == ""


def test_a_language_that_the_outputs_are_not_in():
    assert "outputs are in Latin letters" in tg.score(OUTPUTS, REFERENCES, lang="ja").warnings[0]
    assert tg.score(OUTPUTS, REFERENCES, lang="ms-my").warnings == []


@pytest.mark.parametrize(
    "metric",
    [
        "bleu:tokenize=zh",
        "ter:normalized=true,asian_support=true",
        tg.metric("wer", tokenize=str.split),
    ],
)
def test_a_tokenizer_is_judged_by_what_it_does_to_the_script(metric):
    assert "without spaces" in warnings(["เรือออกจากท่าก่อนรุ่งสาง"], ["เรือ ออก จาก ท่า"], metric)


def test_a_reference_without_tokens():
    references = [["...", "a b c d e f g h i"]]
    assert "cancels the brevity" in warnings(["a b c d"], references, "bleu:tokenize=unicode")


def test_texts_too_short_for_a_rouge():
    assert "too few words to count in segment 1" in warnings(["a b c"], ["a b c"], "rouge4")
    assert "too few words" in warnings(["!!!"], [["!!!", "?"]], "rougeL:references=separate")


def test_sentence_tags_are_no_words_when_told():
    pair = ["<t> x y </t>"], ["<t> a b </t>"]
    assert "sentences=tags" in warnings(*pair, "rouge1")
    assert tg.score(*pair, "rouge1:sentences=tags")["rouge1"].score == 0


def test_ter_says_when_its_band_overstates_the_edits():
    words = [f"w{i}" for i in range(300)]
    assert "at least 48.0 points" in warnings([" ".join(words[60:])], [" ".join(words)], "ter")


def test_a_square_of_references_that_looks_transposed():
    assert "look transposed" in warnings(OUTPUTS[:2], [REFERENCES[:2], OUTPUTS[:2]])
    assert warnings(OUTPUTS[:2], zip(REFERENCES[:2], OUTPUTS[:2], strict=True)) == ""


@pytest.mark.parametrize("pair", ["de-en", "en-zh", "en-ja"])
@pytest.mark.parametrize("lost", [0, 700, 1850])
def test_a_lost_line_in_real_outputs_is_located(data, pair, lost):
    systems, references = shared.wmt(data / f"wmt22-{pair}")
    outputs = systems["Online-W"]
    systems["broken"] = [*outputs[:lost], *outputs[lost + 1 :], "."]
    (found,) = [w for w in tg.evaluate(systems, references["A"], "chrf").warnings if "shifted" in w]
    assert "of broken" in found
    assert abs(int(found.split("from about segment ")[1].split()[0]) - lost) < 6


def test_no_rated_corpus_appears_shifted(data):
    for path in data.glob("*/rated.jsonl*"):
        rows = sorted(shared.records(path), key=lambda row: row["system"])
        columns = [row["hypothesis"] for row in rows], [row["references"] for row in rows]
        assert "shifted" not in warnings(*columns, "rouge1"), path


def sentences(count, length=8):
    words = random.Random(0)
    return [
        " ".join("".join(words.choices(string.ascii_lowercase, k=5)) for _ in range(length))
        for _ in range(count)
    ]


@pytest.mark.parametrize("length", [8, 60])
def test_outputs_in_another_order(length):
    references = sentences(100, length)
    outputs = [text[6:] for text in references]
    assert warnings(outputs, references) == ""
    assert "another order" in warnings(outputs[::2] + outputs[1::2], references)
    assert "another order" not in warnings([*outputs[1:], "x"], references)


def test_short_replies_unlike_any_reference_pass():
    texts = sentences(200)
    assert warnings(texts[:100], texts[100:]) == ""


def test_references_given_as_outputs():
    texts = sentences(20)
    assert "Every output of the system equals" in warnings(texts, [["x y", t] for t in texts])
    assert warnings([*texts[:-1], "x"], texts) == ""


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        ("{} </s> <pad>", "{}", "special tokens (</s>, <pad>)"),
        ("{}<|im_end|>", "{}", "special tokens (<|im_end|>)"),
        ("['{}']", "{}", "outputs of the system look like lists"),
        ("{}", "['{}', None]", "references look like lists"),
        ("{}", "('{}', 'b')", "references look like lists"),
        ("17\t{}", "{}", "start with an id and a tab"),
        ("{}", "{}\tanother", "references hold tabs"),
        ("{}", "{} ||| another", "references hold |||"),
        ("[sic] <b>{}</b> <unk>", "(a) {}\t", ""),
    ],
)
def test_debris(ours, theirs, expected):
    found = warnings(*([form.format(text) for text in sentences(10)] for form in (ours, theirs)))
    assert expected in found if expected else not found


def test_a_meaning_representation_as_a_table():
    found = [
        tg.score(["The Mill is near"], ["The Mill"], "parent", tables=[table])["parent"].score
        for table in ("name[The Mill], area[near]", {"name": "The Mill", "area": "near"})
    ]
    assert found[0] == found[1] > 0


def test_messages_about_references():
    with pytest.raises(tg.InputError, match="There is 1 hypothesis but"):
        tg.score(["a"], ["a", "b"])
    with pytest.raises(tg.InputError, match=r"None where a list belongs\. Give its references"):
        tg.score(["a"], [None])
