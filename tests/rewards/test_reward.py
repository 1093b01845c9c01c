"""`tg.reward` as a plain callable."""

import math
import pickle
from dataclasses import dataclass

import numpy as np
import pytest

import textgauge as tg

REFERENCES = [
    ["The Mill is a pub by the riverside .", "By the riverside is a pub , The Mill ."],
    ["The Eagle serves French food ."],
    ["Zizzi is a coffee shop in the city centre ."],
]
TABLES = [
    "name[The Mill], eatType[pub], area[riverside]",
    "name[The Eagle], food[French]",
    "name[Zizzi], eatType[coffee shop], area[city centre]",
]
TEXTS = ["The Mill is a pub near Zizzi .", "The Eagle has French food .", ""]


def scores(spec):
    return np.array(tg.score(TEXTS, REFERENCES, spec, tables=TABLES)[spec].segments)


def test_a_mix_adds_segment_scores_and_subtracts_errors():
    reward = tg.reward({"cider": 0.1, "ter": 2, "slot_error": 1}, REFERENCES, tables=TABLES)
    expected = 0.1 * scores("cider") - 2 * scores("ter") - scores("slot_error")
    assert reward(TEXTS, REFERENCES, tables=TABLES) == pytest.approx(expected)
    assert (repr(reward), reward.__name__) == (
        "Reward(0.1*cider - 2*ter - slot_error)",
        "cider_ter_slot_error",
    )
    assert reward([], []) == []


@pytest.mark.parametrize(
    "spec", ["cider", "nist", "parent", "slot_error", "yisi:variant=0", "bleu"]
)
def test_a_reward_never_depends_on_the_batch(spec):
    reward = tg.reward(spec, REFERENCES[:2], tables=TABLES[:2])  # the third segment is new to it
    whole = reward(TEXTS, REFERENCES, tables=TABLES)
    copy = pickle.loads(pickle.dumps(reward))
    alone = [
        copy([t], [r], tables=[m])[0] for t, r, m in zip(TEXTS, REFERENCES, TABLES, strict=True)
    ]
    assert alone == pytest.approx(whole)
    assert spec.startswith("yisi") or not copy.warnings  # three texts are too few for its IDF


def test_a_file_of_counts_needs_no_training_set(tmp_path):
    tg.fit("cider", REFERENCES).save(tmp_path / "counts.json")
    reward = tg.reward(f"cider:counts={tmp_path / 'counts.json'}")
    assert reward(TEXTS[:1], REFERENCES[:1]) == pytest.approx(scores("cider")[:1])
    assert "revision=" in reward.signatures["cider"]


def test_conversations_and_columns_of_other_names():
    reward = tg.reward("sari", columns={"sources": "prompts", "references": "answer"})
    prompts = [[{"role": "system", "content": "Be brief."}, {"role": "user", "content": "a b c"}]]
    completions = [
        [
            {"role": "assistant", "content": None, "tool_calls": []},
            {"role": "tool", "content": "42"},
            {"role": "assistant", "content": [{"type": "text", "text": "a c"}]},
        ]
    ]
    found = reward(
        prompts=prompts, completions=completions, answer=["a c d"], table=[7], state=object()
    )
    assert found == list(tg.score(["a c"], ["a c d"], "sari", sources=["a b c"])["sari"].segments)
    assert tg.reward("rouge1")(completions=["a"], reference=["a"]) == [100]


def test_tables_that_a_data_set_gave_the_same_keys():
    datasets = pytest.importorskip("datasets")
    tables = [{"name": "The Mill", "area": "riverside"}, {"name": "The Eagle", "food": "French"}]
    data = datasets.Dataset.from_dict({"table": tables})
    expected = tg.reward("slot_error", tables=tables)(TEXTS[:2], tables=tables)
    assert tg.reward("slot_error", tables=data["table"])(TEXTS[:2], **data[:]) == expected


def test_empty_completions():
    assert tg.reward("repetition:order=1")(["", "a a"]) == [0, -50]
    assert tg.reward("repetition:order=1", empty=-100)([" \n", "a a"]) == [-100, -50]


def test_each_kind_of_warning_is_given_once(caplog):
    reward = tg.reward("chrf")
    for blank in range(3):
        reward(["a"] * 3, ["" if i <= blank else "a" for i in range(3)])
    assert len(caplog.messages) == 1
    assert reward.warnings == caplog.messages


@dataclass(frozen=True, kw_only=True)
class Undefined(tg.Metric):
    requires = ()

    def statistics(self, corpus, threads):
        return np.full((1, len(corpus), 1), math.nan)

    def from_totals(self, totals):
        return totals[..., 0]


class Unbounded(Undefined):
    scale = (-math.inf, 0)


def test_an_undefined_score_is_the_worst_if_there_is_one():
    reward = tg.reward(Undefined())
    assert reward(["a"]) == [0]
    assert "undefined" in reward.warnings[0]
    with pytest.raises(tg.InputError, match="no worst score"):
        tg.reward(Unbounded())(["a"])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tg.reward("cider"), r"tg.reward\('cider', references=...\), or give cider:counts"),
        (lambda: tg.reward("nist", []), "learns from a corpus"),
        (lambda: tg.reward("yisi:variant=0"), "learns from a corpus"),
        (lambda: tg.reward("slot_error", REFERENCES), "tables=..."),
        (lambda: tg.reward("distinct"), "a set of outputs"),
        (lambda: tg.reward({"ter": -1}), "subtracted without being asked"),
        (lambda: tg.reward({"bleu": math.nan}), "above 0"),
        (lambda: tg.reward({"bleu,chrf": 1}), "its own key"),
        (lambda: tg.reward("bleu", empty="zero"), "finite number"),
        (lambda: tg.reward("bleu", columns={"answer": "references"}), "the values are"),
        (lambda: tg.reward("bleu")(TEXTS, answer=TEXTS), "called with completions, answer"),
        (lambda: tg.reward("bleu", columns={"references": "gold"})(TEXTS, TEXTS), "are in 'gold'"),
        (lambda: tg.reward("parent")(TEXTS, REFERENCES), "needs tables"),
        (lambda: tg.reward("bleu")(TEXTS, TEXTS[:2]), "3 hypotheses but 2"),
        (lambda: tg.reward("bleu")([[1, 2]], ["a"]), "not a string"),
        (lambda: tg.reward("bleu")("a", "a"), "wrap it in a list"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(tg.InputError, match=message):
        call()
