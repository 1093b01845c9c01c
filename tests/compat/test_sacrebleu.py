import inspect
import pickle
from itertools import zip_longest

import numpy as np
import pytest
import sacrebleu as original
from hypothesis import given
from hypothesis import strategies as st

import textgauge as tg
from tests.support import shared, texts
from textgauge import compat
from textgauge.compat import sacrebleu

flag = st.booleans()
OPTIONS = {
    "bleu": {
        "smooth_method": st.sampled_from(["exp", "none", "floor", "add-k"]),
        "smooth_value": st.sampled_from([None, 0, 0.5, 2]),
        "lowercase": flag,
        "tokenize": st.sampled_from([None, "13a", "intl", "zh", "char", "none"]),
        "use_effective_order": flag,
    },
    "chrf": {
        "char_order": st.integers(1, 7),
        "word_order": st.integers(0, 2),
        "beta": st.sampled_from([1, 2, 2.0, 0.5]),
        "remove_whitespace": flag,
        "eps_smoothing": flag,
    },
    "ter": dict.fromkeys(["normalized", "no_punct", "asian_support", "case_sensitive"], flag),
}
each_metric = pytest.mark.parametrize("metric", OPTIONS)


def assert_same(function, *arguments, **options):
    ours, theirs = (getattr(m, function)(*arguments, **options) for m in (compat, original))
    for name, value in vars(theirs).items():
        if not name.startswith("_"):
            expected = value if isinstance(value, str) else pytest.approx(value, rel=1e-12)
            assert getattr(ours, name) == expected, name
            assert isinstance(getattr(ours, name), int | float | str | list)
    assert (str(ours), repr(ours)) == (str(theirs), repr(theirs))
    for form in ((4,), (1, True), (2, False, "a:b|c:d"), (3, False, "a:b|c:d", True)):
        assert ours.format(*form) == theirs.format(*form)


@pytest.mark.parametrize("name", sacrebleu.__all__)
def test_arguments_are_the_originals(name):
    def arguments(module):
        parameters = inspect.signature(getattr(module, name)).parameters.values()
        return [(p.name, p.kind, p.default) for p in parameters]

    assert arguments(compat) == arguments(sacrebleu) == arguments(original)


@each_metric
@given(texts.corpora, st.data())
def test_results_are_the_originals(metric, corpus, choices):
    options = choices.draw(st.fixed_dictionaries({}, optional=OPTIONS[metric]))
    hypotheses, references = corpus
    assert_same(f"corpus_{metric}", hypotheses, list(zip_longest(*references)), **options)
    assert_same(f"sentence_{metric}", hypotheses[0], [*references[0], None], **options)


@each_metric
def test_real_text(data, metric):
    systems, references = shared.wmt(data / "wmt22-de-en")
    hypotheses, streams = systems["Online-W"][:150], [r[:150] for r in references.values()]
    assert_same(f"corpus_{metric}", hypotheses, streams)
    assert_same("raw_corpus_bleu", hypotheses, streams)
    for hypothesis, *group in zip(hypotheses, *streams, strict=True):
        assert_same(f"sentence_{metric}", hypothesis, group)


def test_other_containers_and_pickling():
    found = compat.corpus_chrf(iter(["a b", "c"]), np.array([["a b", "c"]]))
    assert repr(pickle.loads(pickle.dumps(found))) == "chrF2 = 100.00"


@pytest.mark.parametrize(
    ("hypotheses", "references", "message"),
    [
        (["a", "b"], ["a", "b"], r"references\[0\] is of type str.*pass \[references\]"),
        (["a", "b"], [["a"], ["b"]], r"1 entry for 2 hypotheses.*streams.*zip_longest"),
        (["a", "b"], [["a", "b"], ["a", "b", "c"]], r"references\[1\] has 3 entries.*streams"),
        (["a", "b"], [["a", "b"], ["a", 5]], r"references\[1\]\[1\] \(segment 2\)"),
        (["a", "b"], [["a", None]], "None for segment 2"),
        (["a", None], [["a", "b"]], r"hypotheses\[1\]"),
        ("a", [["a"]], "hypotheses is of type str"),
        (["a"], None, "streams"),
        (["a"], [], "references is empty"),
        ([], [[]], "no segments"),
    ],
)
def test_a_bad_corpus_is_refused_in_terms_of_streams(hypotheses, references, message):
    with pytest.raises(tg.InputError, match=message) as refusal:
        compat.corpus_bleu(hypotheses, references)
    assert "of segment i" not in str(refusal.value)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("a", "a"), r"pass \[reference\]"),
        ((["a"], ["a"]), "hypothesis is of type list"),
        (("a", [["a"]]), r"references\[0\] is of type list"),
        (("a", [None]), "at least one"),
        (("a" * 1_000_001, ["a"]), "over the limit"),
        (("a", ["a"], "ex"), "smooth_method cannot be"),
        (("a", ["a"], "exp", None, False, "flores200"), "spm_model=FILE"),
    ],
)
def test_a_bad_sentence_is_refused(arguments, message):
    with pytest.raises(tg.InputError, match=message):
        compat.sentence_bleu(*arguments)


def test_a_blank_reference_is_absent(caplog):
    padded = compat.sentence_bleu("a b", ["a b c d e", ""])
    assert str(padded) == str(original.sentence_bleu("a b", ["a b c d e"]))
    assert compat.corpus_ter(["a b"], [["a b c d"], [" "]]).score == 50
    assert ["was ignored" in message for message in caplog.messages] == [True, True]


def test_a_loop_warns_once(caplog):
    for i in range(50):
        compat.sentence_bleu("", [f"渡轮在天亮前离开了港口{i}"])
    assert len(caplog.messages) == 2
    assert "tokenize=zh" in caplog.text


def test_force_silences_the_warning_about_tokenised_text(caplog):
    corpus = ["It rained all day ."] * 5, [["It rained all day."] * 5]
    compat.corpus_bleu(*corpus, force=True)
    assert not caplog.messages
    compat.corpus_bleu(*corpus)
    assert "look tokenised" in caplog.text


def test_a_square_of_references_by_segment_is_noticed(caplog):
    hypotheses = ["the ferry left the harbour", "heavy snow is coming down"]
    compat.corpus_chrf(hypotheses, [[text, text] for text in hypotheses])
    assert "look transposed. references is a list of streams" in caplog.text
