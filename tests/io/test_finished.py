import logging
import os

import pytest

from textgauge import InputError
from textgauge.io.finished import FinishedChunks

pytestmark = pytest.mark.usefixtures("resuming")


def result(recipe, content, value):
    return FinishedChunks("kind", recipe).result(content, lambda: value, "The job")


def test_a_result_is_kept_for_its_recipe_and_content(caplog):
    caplog.set_level(logging.INFO, "textgauge")
    assert result("a", ["x"], [0.1, "é\ud800"]) == [0.1, "é\ud800"]
    assert (result("b", ["x"], 1), result("a", ["y"], 2)) == (1, 2)
    assert not caplog.messages
    assert result("a", ["x"], None) == [0.1, "é\ud800"]
    assert "The job resumes" in caplog.text


def test_a_damaged_or_misplaced_entry_is_computed_again(resuming):
    result("a", "x", 1)
    (path,) = resuming.glob("chunks/kind/*")
    whole = path.read_bytes()
    for number, damaged in enumerate((b"", whole[:-1], whole[:-8] + b"7" + whole[-7:])):
        path.write_bytes(damaged)
        assert result("a", "x", number) == number
    path.rename(path.with_name(FinishedChunks("kind", "a").key("y")))
    assert result("a", "y", "own") == "own"


def test_a_cache_that_cannot_be_written_is_one_warning(resuming):
    resuming.write_text("in the way")
    chunks = FinishedChunks("kind", "a")
    assert [chunks.result(i, lambda: 5, "") for i in range(2)] == [5, 5]
    assert ["could not be kept" in warning for warning in chunks.warnings] == [True]


def test_the_oldest_chunks_make_room_but_not_those_of_the_running_job(resuming, monkeypatch):
    monkeypatch.setenv("TEXTGAUGE_RESUME_MB", "1")
    monkeypatch.setattr("textgauge.io.finished._LOOK_EVERY", 0)
    first = FinishedChunks("kind", "first")
    for age in range(4):
        first.write(first.key(age), [bytes(400_000)])
    foreign = resuming / "chunks/kind/notes.txt"
    foreign.write_text("mine")
    os.utime(foreign, (0, 0))
    for age in range(4):
        os.utime(resuming / "chunks/kind" / first.key(age), (100 - age, 100 - age))
    result("second", "x", 1)
    assert [first.read(first.key(age)) is not None for age in range(4)] == [1, 1, 0, 0]
    assert foreign.exists()


def test_a_limit_of_zero_switches_it_off(resuming, monkeypatch):
    result("a", "x", 1)
    monkeypatch.setenv("TEXTGAUGE_RESUME_MB", "0")
    assert (result("a", "x", 2), result("a", "y", 3)) == (2, 3)
    assert len(list(resuming.glob("chunks/kind/*"))) == 1
    monkeypatch.setenv("TEXTGAUGE_RESUME_MB", "1GB")
    with pytest.raises(InputError, match="TEXTGAUGE_RESUME_MB is '1GB'"):
        result("a", "x", 2)
