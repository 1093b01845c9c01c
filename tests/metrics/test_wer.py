import random

import jiwer
import pytest

import textgauge as tg
from tests.support import texts


def test_equals_jiwer():
    pairs = [pair for pair in texts.word_pairs(random.Random(0), 200, 150) if pair[1]]
    hypotheses, references = ([" ".join(pair[side]) for pair in pairs] for side in (0, 1))
    found = tg.score(hypotheses, references, "wer")["wer"]
    assert found.score == pytest.approx(100 * jiwer.wer(references, hypotheses))
    assert found.segments == pytest.approx(
        [100 * e for e in map(jiwer.wer, references, hypotheses)]
    )


def test_case_and_punctuation_count_unless_told_otherwise():
    pair = ["The ferry left."], ["the ferry left"]
    assert tg.score(*pair, "wer")["wer"].score == pytest.approx(200 / 3)
    assert tg.score(*pair, "wer:lowercase=true,tokenize=unicode")["wer"].score == 0


@pytest.mark.parametrize("step", [1, -1])
def test_the_nearest_reference_is_used_whatever_its_place(step):
    found = tg.score(["a b c"], [["a b", "a b c d", "x y z w v"][::step]], "wer")["wer"]
    assert found.details == {"edits": 1, "reference_length": 4}
