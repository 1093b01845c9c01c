import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

import textgauge as tg
from tests.support import shared, texts

KINDS = ["rouge1", "rouge2", "rouge3", "rouge9", "rougeL", "rougeLsum"]


def assert_equal(hypotheses, references, stem, tokenize="ascii"):
    specs = [f"{kind}:tokenize={tokenize},stem={stem}" for kind in KINDS]
    found = tg.score(hypotheses, references, specs)
    scorer = RougeScorer(KINDS, use_stemmer=stem)
    expected = list(map(scorer.score_multi, references, hypotheses))
    for kind in KINDS:
        assert found[kind].statistics[:, :3].tolist() == [list(row[kind]) for row in expected]
        f_scores = [100 * row[kind].fmeasure for row in expected]
        assert found[kind].segments == pytest.approx(f_scores, abs=1e-9)
        assert found[kind].score == pytest.approx(sum(f_scores) / len(f_scores), abs=1e-9)


def one(spec, hypothesis, *references):
    (found,) = tg.score([hypothesis], [references], spec).values()
    return found


@given(texts.corpora, st.booleans())
def test_equals_rouge_score(corpus, stem):
    assert_equal(*corpus, stem)


@pytest.mark.parametrize("stem", [False, True])
def test_equals_rouge_score_on_wmt22(data, stem):
    systems, references = shared.wmt(data / "wmt22-de-en")
    assert_equal(systems["Online-W"], list(zip(*references.values(), strict=True)), stem)


def test_the_default_tokenizer_equals_rouge_score_on_english_summaries(data):
    rows = shared.records(data / "summeval/rated.jsonl.gz")[::16]
    groups = [
        [t.replace(". ", ".\n") for t in (r["hypothesis"], *r["references"][:3])] for r in rows
    ]
    groups = [g for g in groups if all(c.isascii() or not c.isalpha() for c in "".join(g))]
    assert len(groups) > 80
    assert_equal([g[0] for g in groups], [g[1:] for g in groups], True, tokenize="unicode")


@pytest.mark.parametrize(
    ("hypothesis", "reference", "expected"),
    [
        ("паром вышел из гавани утром", "Паром вышел из порта утром.", 80),
        ("café", "cafè", 0),
        ("किताब नई है", "कातिब नई है", 200 / 3),  # the first words differ only in their vowel signs
        ("渡轮离开码头", "渡轮离开港口。", 200 / 3),
        ("二〇二二年", "二二二年", 800 / 9),
        ("done ✔\ufe0f", "done", 100),
    ],
)
def test_words_of_every_script_count(hypothesis, reference, expected):
    assert one("rouge1", hypothesis, reference).score == pytest.approx(expected)


@pytest.mark.parametrize(
    ("hypothesis", "pairs", "words"),
    [
        ("police kill the gunman", 3, 3),
        ("the gunman kill police", 1, 3),
        ("the gunman police killed", 2, 4),
    ],
)
def test_skip_bigrams_of_lins_paper(hypothesis, pairs, words):
    reference = "police killed the gunman"
    assert one("rougeS", hypothesis, reference).score == pytest.approx(100 * pairs / 6)
    assert one("rougeSU", hypothesis, reference).score == pytest.approx(10 * (pairs + words))


def test_the_skip_distance():
    pair = "a 1 2 3 4 5 b", "a b"
    assert one("rougeS", *pair).score == 0
    assert one("rougeS:skip=5", *pair).score == one("rougeS:skip=none", *pair).score > 0
    assert one("rougeS:skip=0", "a b c", "a b d").score == one("rouge2", "a b c", "a b d").score


@pytest.mark.parametrize(
    ("mode", "precision", "recall"),
    [("best", 2 / 3, 1), ("pooled", 5 / 6, 5 / 10), ("separate", 1, 1)],
)
def test_several_references(mode, precision, recall):
    found = one(f"rouge1:references={mode}", "a b c", "a b c d e f g h", "a b")
    f = 2 * precision * recall / (precision + recall)
    expected = {"precision": 100 * precision, "recall": 100 * recall, "f": 100 * f}
    assert found.details == pytest.approx(expected)
    assert found.score == found.details["f"]


def test_measure_picks_the_score():
    assert one("rouge1:measure=recall", "a", "a b c d").score == 25
    assert one("rouge1:measure=precision", "a", "a b c d").segments == [100]


@pytest.mark.parametrize(
    ("spec", "expected"),
    [("rougeL", 46.1538), ("rougeLsum", 92.3077), ("rougeL:beta=1.2,references=separate", 46.8031)],
)
def test_the_things_called_rouge_l(spec, expected):
    found = one(spec, "the dog runs fast\nthe cat sleeps", "the cat sleeps\nthe dog runs")
    assert found.score == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("mode", "template", "warning"),
    [("auto", "{} {}", "no text has a newline"), ("tags", "<t> {} </t> <t> {} </t>", "tags")],
)
def test_other_ways_to_end_a_sentence(mode, template, warning):
    first, second = "Rain fell all night.", "The ferry left."
    pair = [template.format(first, second)], [template.format(second, first)]
    found = tg.score(*pair, f"rougeLsum:sentences={mode}")
    assert (found["rougeLsum"].score, found.warnings) == (100, [])
    assert warning in tg.score(*pair, "rougeLsum").warnings[0]


def test_sentence_breaks_on_one_side_only_are_reported():
    found = tg.score(["Rain fell. The ferry left."], ["The ferry left.\nRain fell."], "rougeLsum")
    assert "the outputs of the system have no newline" in found.warnings[0]


def test_a_function_tokenises_each_line_and_its_tokens_are_stemmed():
    metric = tg.metric("rougeLsum", tokenize=lambda text: text.split("|"), stem=True)
    assert one(metric, "Dogs|ran\nnew york", "new york\ndog|ran").score == 100
