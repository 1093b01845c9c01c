"""Messages name a remedy that works."""

import shlex
import sys

import pytest

import textgauge as tg
from textgauge.compat.inputs import warn_once
from textgauge.models import checkpoints


def refusal(spec):
    with pytest.raises(tg.InputError) as caught:
        tg.score(["a dog"], ["a cat"], spec)
    return str(caught.value)


def test_pip_is_that_of_the_running_python(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.setenv("PATH", "")
    command = shlex.split(refusal("bertscore").partition("Install it with: ")[2])
    assert command == [sys.executable, "-m", "pip", "install", "textgauge[neural]"]


@pytest.mark.parametrize(
    ("spec", "module", "remedies"),
    [
        ("wmd", "huggingface_hub", ["textgauge[vectors]"]),
        ("meant:parser=xx_absent", "huggingface_hub", ["[vectors]", "download xx_absent"]),
        ("pyramid:parser=xx_absent", "torch", ["[neural]", "download xx_absent"]),
    ],
)
def test_one_message_names_all_that_is_missing(monkeypatch, spec, module, remedies):
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.setattr(checkpoints, "_from_hub", checkpoints._from_hub.__wrapped__)
    message = refusal(spec)
    assert [remedy for remedy in remedies if remedy not in message] == []


def test_usual_slips(write):
    assert "sms:variant=wms" in refusal("WMS")
    assert "yisi:variant=2" in refusal("YiSi-2")
    assert "baseline=references" in refusal("bertscore:baseline=true")
    assert "vectors=FILE" in refusal(tg.metric("wmd", model=write("glove.txt", "dog 1")))


def test_a_path_may_start_at_home(monkeypatch, write):
    monkeypatch.setenv("HOME", str(write("glove.txt", ["dog 1 0", "cat 0 1"]).parent))
    monkeypatch.setenv("TEXTGAUGE_CACHE", "~/cache")
    found = tg.score(["dog"], ["cat"], "embedding_average:vectors=~/glove.txt")
    assert found["embedding_average"].score == 0


def test_the_drop_in_functions_log_no_control_character(caplog):
    warn_once("an output of \x1b[2J")
    assert caplog.messages == ["an output of \\x1b[2J"]
