import platformdirs
import pytest

from textgauge.io.cache import cache_folder, cached

pytestmark = pytest.mark.usefixtures("own_cache")

PARTS = [b"abc", b"", b"12345678", b"z"]


def test_the_variable_moves_the_folder(own_cache, monkeypatch):
    assert cache_folder() == own_cache
    monkeypatch.setenv("TEXTGAUGE_CACHE", "")
    assert cache_folder() == platformdirs.user_cache_path("textgauge", appauthor=False)


def test_it_is_built_once():
    assert cached("a/b", lambda: PARTS).parts == PARTS
    again = cached("a/b", lambda: pytest.fail("built again"))
    assert (again.parts, again.unsaved) == (PARTS, None)


def test_a_cut_or_a_changed_byte_anywhere_is_noticed(own_cache):
    cached("a", lambda: PARTS)
    sound = (own_cache / "a").read_bytes()
    for i in range(len(sound)):
        for damaged in (sound[:i], sound[:i] + bytes([sound[i] ^ 1]) + sound[i + 1 :]):
            (own_cache / "a").write_bytes(damaged)
            assert cached("a", lambda: [b"rebuilt"]).parts == [b"rebuilt"]


@pytest.mark.parametrize("obstacle", ["a file as the folder", "a folder as the file"])
def test_what_cannot_be_kept_is_still_given(own_cache, obstacle):
    own_cache.touch() if obstacle.startswith("a file") else (own_cache / "a").mkdir(parents=True)
    found = cached("a", lambda: PARTS)
    assert found.parts == PARTS
    assert found.unsaved
