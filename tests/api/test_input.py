"""What `score` and `evaluate` take, and what they refuse."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import textgauge as tg
from textgauge.corpus import LONGEST_TEXT

HYPOTHESES = ["the ferry left at dawn", "rain fell on the hills", "she mended a fence"]
REFERENCES = [["the ferry left before dawn", "a boat left"], ["rain fell", "it rained"], ["x", "a"]]


@pytest.mark.parametrize(
    "convert",
    [
        tuple,
        iter,
        np.array,
        lambda column: (item for item in column),
        lambda column: pd.Series(column, index=[2, 0, 1]),
        lambda column: [i if isinstance(i, str) else np.array(i, dtype=object) for i in column],
    ],
)
def test_any_ordered_collection_is_a_column(convert):
    expected = tg.score(HYPOTHESES, REFERENCES).to_dict(segments=True)
    assert tg.score(convert(HYPOTHESES), convert(REFERENCES)).to_dict(segments=True) == expected


@pytest.mark.parametrize(
    ("hypotheses", "references", "message"),
    [
        (HYPOTHESES, REFERENCES[:2], "3 hypotheses but 2 reference lists"),
        (HYPOTHESES, list(zip(*REFERENCES, strict=True)), "look transposed"),
        ("abc", ["a", "b", "c"], "hypotheses is a string"),
        (["a", "b", "c"], "abc", "references is a string"),
        (None, ["a"], "hypotheses is None"),
        (["a"], None, "bleu needs references"),
        (["a", None], ["a", "b"], r"hypotheses\[1\] \(segment 2\) is None, not a string"),
        (["a", float("nan")], ["a", "b"], "NaN"),
        ([b"a"], ["a"], "Decode it"),
        ([["a", "b"]], ["a b"], "If these are tokens"),
        (["a"], [[["a", "b"]]], "If these are tokens"),
        (["a", "b"], [["a"], None], r"references\[1\] \(segment 2\) is None"),
        (["a", "b"], [["a"], ["b", None]], r"references\[1\]\[1\].*Leave an absent reference out"),
        (["a", "b"], [["a"], []], "none for segment 2"),
        ([], [], "no segments"),
        ({"a", "b"}, ["a", "b"], "has no order"),
        ({"x": ["a"]}, ["a"], "tg.evaluate takes a dict"),
        (pd.DataFrame({"text": ["a"]}), ["a"], "one of its columns"),
        (np.array("a"), ["a"], "hypotheses is a string"),
        (["a" * (LONGEST_TEXT + 1)], ["a"], "over the limit"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_bad_input_is_refused(hypotheses, references, message):
    with pytest.raises(tg.InputError, match=message):
        tg.score(hypotheses, references)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"systems": ["a"]}, "Give a dict"),
        ({"systems": {}}, "Give a dict"),
        ({"systems": {1: ["a", "b"]}}, "Name it with a string"),
        ({"systems": {"x": ["a", "b"], "y": ["a"]}}, r"systems\['y'\] has 1 hypothesis but"),
        ({"sources": ["a"]}, "sources has 1 entry for 2 hypotheses"),
        ({"tables": [[["a", "b"]], ["ab"]]}, r"Record 1 of tables\[1\]"),
        ({"ids": [7, "7"]}, "same id"),
        ({"threads": 0}, "threads cannot be 0"),
        ({"lang": "Chinese"}, "not a language code"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(tg.InputError, match=message):
        tg.evaluate(**{"systems": {"x": ["a", "b"]}, "references": ["a", "b"]} | arguments)


def test_as_many_reference_lists_as_hypotheses_are_taken_as_given():
    assert tg.score(["a", "b"], [["a", "b"], ["c", "d"]], "rouge1")["rouge1"].segments == [100, 0]


def test_a_blank_reference_beside_a_real_one_is_absent():
    padded = tg.score(HYPOTHESES, [[" ", *group, ""] for group in REFERENCES], "bleu,ter,wer")
    assert padded.to_dict() == tg.score(HYPOTHESES, REFERENCES, "bleu,ter,wer").to_dict()
    assert "segments 1, 2, 3. It was ignored" in padded.warnings[0]


def test_clean_input_has_no_warnings():
    assert tg.score(HYPOTHESES, REFERENCES).warnings == []


@pytest.mark.parametrize("metric", ["bleu", "bleu:tokenize=intl", "ter", "wer", "chrf++"])
@pytest.mark.parametrize(
    "text", ["渡轮在天亮前离开了港口。", "渡し船は夜明け前に出た", "เรือออกจากท่าก่อนรุ่งสาง"]
)
def test_unspaced_text_is_reported_to_metrics_that_count_words(metric, text):
    assert any("without spaces" in w for w in tg.score([text], [text], metric).warnings)
    assert not tg.score([text], [text], "bleu:tokenize=char,chrf,rougeL").warnings


@pytest.mark.skipif(sys.platform == "win32", reason="needs interval timers")
@pytest.mark.parametrize("threads", [1, 2])
def test_a_signal_stops_a_long_compiled_loop(threads):
    program = f"""
import signal, textgauge as tg
tg.score(["a"], ["a"], "rougeLsum")
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.3)
tg.score(["a", "a\\n" * 400_000], ["a", "b\\n" * 400_000], "rougeLsum", threads={threads})  # hours
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=120)
    assert b"KeyboardInterrupt" in done.stderr


def test_importing_is_light_and_warnings_reach_standard_error():
    program = """
import logging, sys, textgauge as tg
tg.score(["a b c d", ""], ["a b c d", "e"])
assert not {"torch", "scipy", "fastapi", "pandas", "nltk", "sacrebleu", "socket"} & set(sys.modules)
assert not logging.getLogger().handlers and not logging.getLogger("textgauge").handlers
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "is empty in segment 2" in done.stderr
