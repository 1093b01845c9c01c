import pytest
from hypothesis import given
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.rouge.rouge import Rouge

import textgauge as tg
from tests.support import shared, texts
from tests.support.coco import needs_java, stanford
from tests.support.restaurants import e2e_outputs, e2e_references, released_segment_scores

ROUGE = "rougeL:tokenize=ptb,references=separate,beta=1.2"


def by_image(hypotheses, references):
    return dict(enumerate(references)), {i: [text] for i, text in enumerate(hypotheses)}


def assert_same(found, score, segments):
    expected = [100 * value for value in (score, *segments)]
    assert [found.score, *found.segments] == pytest.approx(expected, rel=1e-9, abs=1e-200)


def assert_bleu(hypotheses, references, options, tokenised):
    specs = [f"bleu{order}:smooth=coco,{options}" for order in range(1, 5)]
    ours = tg.score(hypotheses, references, specs).values()
    for row in zip(ours, *Bleu(4).compute_score(*tokenised, verbose=0), strict=True):
        assert_same(*row)


@given(texts.corpora)
def test_bleu_on_generated_text(corpus):
    assert_bleu(*corpus, "tokenize=none", by_image(*corpus))


@needs_java
def test_bleu_and_rouge_on_thumb(data):
    records = shared.records(data / "thumb-coco/rated.jsonl")
    distinct = list({text: 0 for r in records for text in (r["hypothesis"], *r["references"])})
    tokens = dict(zip(distinct, stanford(distinct, "\nx\n"), strict=True))
    for system in sorted({record["system"] for record in records}):
        hypotheses = [r["hypothesis"] for r in records if r["system"] == system]
        references = [r["references"] for r in records if r["system"] == system]
        tokenised = by_image(
            map(tokens.get, hypotheses), [list(map(tokens.get, group)) for group in references]
        )
        assert_bleu(hypotheses, references, "tokenize=ptb,lowercase=true", tokenised)
        found = tg.score(hypotheses, references, ROUGE)["rougeL"]
        assert_same(found, *Rouge().compute_score(*tokenised))


def test_rouge_of_tgen_is_the_published_one(data):
    found = tg.score(e2e_outputs(data, "tgen"), e2e_references(data).values(), ROUGE)
    assert f"{found['rougeL'].score:.2f}" == "68.50"


@pytest.mark.parametrize("system", ["tnt1", "tnt2"])
def test_rouge_equals_the_released_segment_scores(data, system):
    outputs, references, expected = released_segment_scores(data, system, "ROUGE_L")
    found = tg.score(outputs, references, ROUGE)["rougeL"].segments
    assert found == pytest.approx([100 * score for score in expected], abs=0.00501)


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_a_name_sets_the_order(order):
    assert tg.metric(f"bleu{order}").order == order
    assert tg.metric(f"BLEU{order}", lang="zh").tokenize == "zh"
    with pytest.raises(tg.InputError, match="use bleu:order=5"):
        tg.metric(f"bleu{order}:order=5")
