import platformdirs
import pytest

from textgauge.io.cache import cache_folder, cached

PARTS = [b"abc", b"", b"12345678", b"z"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TEXTGAUGE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_the_variable_moves_the_folder(folder, monkeypatch):
    assert cache_folder() == folder
    monkeypatch.setenv("TEXTGAUGE_CACHE", "")
    assert cache_folder() == platformdirs.user_cache_path("textgauge", appauthor=False)


def test_it_is_built_once():
    assert cached("a/b", lambda: PARTS).parts == PARTS
    again = cached("a/b", lambda: pytest.fail("built again"))
    assert (again.parts, again.unsaved) == (PARTS, None)


def test_a_cut_or_a_changed_byte_anywhere_is_noticed(folder):
    cached("a", lambda: PARTS)
    sound = (folder / "a").read_bytes()
    for i in range(len(sound)):
        for damaged in (sound[:i], sound[:i] + bytes([sound[i] ^ 1]) + sound[i + 1 :]):
            (folder / "a").write_bytes(damaged)
            assert cached("a", lambda: [b"rebuilt"]).parts == [b"rebuilt"]


@pytest.mark.parametrize("obstacle", ["a file as the folder", "a folder as the file"])
def test_what_cannot_be_kept_is_still_given(folder, obstacle):
    folder.touch() if obstacle.startswith("a file") else (folder / "a").mkdir(parents=True)
    found = cached("a", lambda: PARTS)
    assert found.parts == PARTS
    assert found.unsaved
