"""A program that was written against a release keeps working: public.txt lists what it may use."""

import inspect
import re

import pytest

import textgauge as tg
from tests.promises import pin, python_surface
from textgauge import compat


def test_the_surface_is_as_pinned():
    pytest.importorskip("torch")
    pytest.importorskip("fastapi")
    pinned, today = pin.FILE.read_text(encoding="utf-8"), pin.today()
    if found := list(pin.breaks(pinned, today)):
        pytest.fail(pin.complaint(found), pytrace=False)
    if found := pin.additions(pinned, today):
        advice = f"If users are meant to rely on it for good, run {pin.COMMAND}"
        pytest.fail(f"Something is new in: {', '.join(found)}. {advice}", pytrace=False)


PINNED = "command c: #1 required; --format -f VALUE =table [table|json]; --key VALUE"


@pytest.mark.parametrize(
    ("old", "new", "is_break"),
    [
        ("command c", "command d", True),
        ("--key", "--id", True),
        (" -f", "", True),
        ("=table", "=json", True),
        ("|json", "", True),
        ("--key VALUE", "--key switch", True),
        ("--key VALUE", "--key VALUE =id", True),
        ("--key VALUE", "--key VALUE required", True),
        ("; --key", "; #2 required; --key", True),
        ("|json", "|json|csv", False),
        ("--key", "--key -k", False),
        ("#1 required", "#1 =-", False),
        ("; --key", "; --seed VALUE =0; --key", False),
    ],
)
def test_a_break_is_told_from_an_addition(old, new, is_break):
    changed = PINNED.replace(old, new)
    assert any(pin.breaks(PINNED, changed)) == is_break
    assert pin.additions(PINNED, changed)


def test_every_class_that_a_call_returns_is_pinned():
    classes, calls = python_surface.classes(), [*python_surface.functions().values()]
    for name, cls in classes.items():
        calls += filter(callable, python_surface.methods(name, cls).values())
    returned = " ".join(str(inspect.signature(call).return_annotation) for call in calls)
    theirs = {"Any", "Figure", "Iterable", "NDArray", "None", "Path", "Self"}
    ours = {cls.__name__ for cls in classes.values()}
    assert set(re.findall(r"\b[A-Z]\w+", returned)) - theirs <= ours


@pytest.mark.parametrize("module", [tg, compat])
def test_dir_shows_only_the_public_names(module):
    assert dir(module) == sorted(module.__all__)
