import inspect
import pickle
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score import rouge_scorer as original
from rouge_score.scoring import BootstrapAggregator

import textgauge as tg
from tests.support import shared, texts
from textgauge.compat import RougeScorer, rouge_scorer

TYPES = ["rouge1", "rouge2", "rouge9", "rougeL", "rougeLsum"]
TOKENIZERS = [None, *(SimpleNamespace(tokenize=f) for f in (list, lambda t: [*map(ord, t)]))]


@pytest.mark.parametrize("method", ["__init__", "score", "score_multi"])
def test_arguments_are_the_originals(method):
    def arguments(module):
        parameters = inspect.signature(getattr(module.RougeScorer, method)).parameters.values()
        return [(p.name, p.kind, p.default) for p in parameters]

    assert arguments(rouge_scorer) == arguments(original)


@given(texts.segments(), st.booleans(), st.sampled_from(TOKENIZERS))
def test_results_are_the_originals(segment, stem, tokenizer):
    prediction, targets = segment[0][:150], [text[:150] for text in segment[1]]
    ours, theirs = (m.RougeScorer(TYPES, stem, False, tokenizer) for m in (rouge_scorer, original))
    assert ours.score(targets[0], prediction) == theirs.score(targets[0], prediction)
    assert ours.score_multi(targets, prediction) == theirs.score_multi(targets, prediction)


def test_real_summaries(data):
    ours, theirs = (m.RougeScorer(TYPES, use_stemmer=True) for m in (rouge_scorer, original))
    for record in shared.records(next(data.glob("summeval/rated.jsonl*")))[::60]:
        prediction, *targets = (
            text.replace(". ", ".\n") for text in (record["hypothesis"], *record["references"][:3])
        )
        assert ours.score_multi(targets, prediction) == theirs.score_multi(targets, prediction)


def test_it_can_be_pickled_and_its_scores_aggregated():
    scorer = RougeScorer(["rougeL"])
    scorer.score("a", "a")
    aggregator = BootstrapAggregator(n_samples=5)
    aggregator.add_scores(pickle.loads(pickle.dumps(scorer)).score("a b c d", "a b"))
    assert aggregator.aggregate()["rougeL"].mid.recall == 0.5


def test_sentences_are_split_on_request_and_missed_with_a_warning(caplog):
    pair = "The cat sleeps. The dog runs.", "The dog runs. The cat sleeps."
    assert RougeScorer(["rougeLsum"]).score(*pair)["rougeLsum"].fmeasure == 0.5
    assert "no newline" in caplog.text
    assert RougeScorer(["rougeLsum"], split_summaries=True).score(*pair)["rougeLsum"] == (1, 1, 1)


def test_other_scripts_score_nothing_and_warn_once(caplog):
    RougeScorer(TYPES).score("“it’s” £5", "it is")
    assert not caplog.messages
    for i in range(1, 20):
        assert RougeScorer(TYPES).score("паром" * i, "паром" * i)["rouge1"] == (0, 0, 0)
    assert ["outside a to z" in message for message in caplog.messages] == [True]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: RougeScorer("rouge1"), "where a list belongs"),
        (lambda: RougeScorer(["rougel"]), "Did you mean 'rougeL'"),
        (lambda: RougeScorer(TYPES, tokenizer=str.split), "method tokenize"),
        (lambda: RougeScorer(TYPES).score(["a"], "a"), "target is of type list"),
        (lambda: RougeScorer(TYPES).score("a", None), "prediction is of type NoneType"),
        (lambda: RougeScorer(TYPES).score_multi("a b", "a"), "For one target, use score"),
        (lambda: RougeScorer(TYPES).score_multi([], "a"), "targets is empty"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(tg.InputError, match=message):
        call()
