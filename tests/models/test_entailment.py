import numpy as np
import pytest

import textgauge as tg
from tests.support.bleurt import SIZES, saved
from textgauge.models.checkpoints import locate
from textgauge.models.entailment import DEFAULT_MODEL, entailment_model, label_columns
from textgauge.models.runtime import Runtime, inference, load_model, load_tokenizer

PAIRS = [
    ("A man is sleeping on the couch.", "A man is asleep."),
    ("A man is sleeping on the couch.", "The man is running a marathon."),
    ("Rain fell on the hills all night, and the river rose. " * 13, "The mayor owns a boat."),
    ("Hi.", "Hello."),
]


@pytest.fixture
def model():
    return entailment_model(locate(DEFAULT_MODEL), Runtime("cpu", "float32"))


def test_logits_equal_those_of_plain_transformers(model):
    checkpoint = locate(DEFAULT_MODEL)
    plain = load_model(checkpoint, "AutoModelForSequenceClassification").eval()
    tokenizer = load_tokenizer(checkpoint)
    order = [plain.config.label2id[name] for name in ("entailment", "neutral", "contradiction")]
    with inference(1):
        rows = [plain(**tokenizer(*pair, return_tensors="pt")).logits[0, order] for pair in PAIRS]
    expected = np.array([row.tolist() for row in rows])
    assert model.judge(PAIRS, 1).logits == pytest.approx(expected, abs=1e-4)
    assert model.judge(PAIRS[:1] * 2, 1).logits == pytest.approx(expected[[0, 0]], abs=1e-4)


def test_a_long_premise_is_windowed_or_cut(model, monkeypatch):
    monkeypatch.setattr(model, "limit", 24)
    pairs = [("Rain fell all night. " * 6 + "The cat is black.", "The cat is black."), PAIRS[0]]
    windowed, cut = model.judge(pairs, 1), model.judge(pairs, 1, "cut")
    assert windowed.entailment[0] > 0.9 > 0.1 > cut.entailment[0]
    assert windowed.long_premise.tolist() == cut.long_premise.tolist() == [True, False]
    assert not windowed.cut_hypothesis.any()
    long = model.judge([("It rained.", "It rained. " * 20)], 1)
    assert (long.long_premise[0], long.cut_hypothesis[0]) == (False, True)


@pytest.mark.parametrize(
    "names",
    [["LABEL_0", "LABEL_1"], ["entailment"], ["neutral", "contradiction"], ["entailment"] * 2],
)
def test_unknown_classes_are_refused(names):
    with pytest.raises(tg.InputError, match="not known which means entailment"):
        label_columns(dict(enumerate(names)), "some/model")


def tiny_judge(folder, kind, **settings):
    labels = dict(enumerate(["entailment", "neutral", "contradiction"]))
    auto = "AutoModelForSequenceClassification"
    return saved(folder, kind, auto, id2label=labels, initializer_range=0.5, **settings)


def test_a_model_that_reads_its_last_token_and_has_no_limit(tmp_path):
    """XLNet's config gives -1 positions, and padding on the right would become its last token."""
    plain = tiny_judge(tmp_path, "xlnet", d_model=8, n_layer=1, n_head=1, d_inner=8)
    tokenizer = load_tokenizer(locate(str(tmp_path)))
    tokenizer.padding_side = "left"
    tokenizer.init_kwargs["padding_side"] = "left"
    tokenizer.save_pretrained(tmp_path)
    pairs = [("the cat sat on the mat", "a cat sat"), ("rain fell", "rain")]
    expected = [plain(**tokenizer(*pair, return_tensors="pt")).logits[0].tolist() for pair in pairs]
    found = entailment_model(locate(str(tmp_path)), Runtime("cpu", "float32")).judge(pairs, 1)
    assert found.logits == pytest.approx(np.array(expected), abs=1e-4)
    assert not found.long_premise.any()


def test_the_positions_that_roberta_skips_are_not_counted(tmp_path):
    tiny_judge(tmp_path, "roberta", **SIZES, max_position_embeddings=18)
    long = "the cat sat " * 10
    model = entailment_model(locate(str(tmp_path)), Runtime("cpu", "float32"))
    assert model.judge([(long, "a cat")], 1).long_premise.all()
    assert "only the first 16 tokens" in tg.classify(tmp_path, [long], threads=1).warnings[0]
