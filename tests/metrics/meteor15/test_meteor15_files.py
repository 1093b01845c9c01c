"""How meteor15 finds, checks and caches its language files. They are tiny ones here."""

import gzip
import shutil
import subprocess
import sys
import zipfile

import pytest

import textgauge as tg
from textgauge.metrics.overlap.meteor15 import files, paraphrases

pytestmark = pytest.mark.usefixtures("own_cache")

LISTS = {
    "function/english.words": "the\n",
    "nonbreaking/english.prefixes": "Mr\n",
    "synonym/english.synsets": "boat\n1\nship\n1\n",
    "synonym/english.exceptions": "goose\ngeese\n",
}
TABLE = b"0.5\nat dawn\nearly\n"
PAIR = ["the ship left early"], ["the boat left at dawn"]
# One whole chunk: precision (1 + 3 * (0.8 + 1 + 0.6)) / 10, recall (1 + 3 * (0.8 + 1 + 1.2)) / 13.
EXPECTED = 100 / (0.15 / 0.82 + 0.85 / (10 / 13))


def make(folder, table=TABLE, lists=LISTS):
    (folder / "data").mkdir(parents=True, exist_ok=True)
    (folder / files.TABLE).write_bytes(gzip.compress(table, mtime=0))
    with zipfile.ZipFile(folder / files.JAR, "w") as jar:
        for name, content in lists.items():
            jar.writestr(name, content)
    return folder


@pytest.fixture
def folder(tmp_path):
    return make(tmp_path / "meteor")


def run(folder):
    """As in a new process."""
    files._read.cache_clear()
    return tg.score(*PAIR, tg.metric("meteor15", folder=folder))


def test_a_folder_is_read_and_another_table_is_reported(folder):
    found = run(folder)
    assert found["meteor15"].score == pytest.approx(EXPECTED)
    assert ["can differ from Meteor 1.5's" in warning for warning in found.warnings] == [True]


def test_a_later_run_does_not_read_the_table(folder, monkeypatch):
    first = run(folder)["meteor15"]
    monkeypatch.delattr(files, "_hash")
    monkeypatch.delattr(paraphrases, "_build")
    later = run(folder)["meteor15"]
    assert (later.score, later.signature) == (first.score, first.signature)


def test_the_revision_follows_the_content_and_not_the_place(folder, tmp_path, own_cache):
    pinned = run(folder)["meteor15"].metric
    moved = shutil.copytree(folder, tmp_path / "elsewhere")
    assert run(moved)["meteor15"].metric.revision == pinned.revision
    assert len(list(own_cache.glob("*/paraphrases-*"))) == 1
    for change in ({"table": b"0.5\nlate\nat night\n"}, {"lists": dict.fromkeys(LISTS, "a\n")}):
        make(folder, **change)
        with pytest.raises(tg.InputError, match="Restore them"):
            tg.score(*PAIR, pinned)
        assert run(folder)["meteor15"].score < EXPECTED - 1


def test_a_damaged_cache_is_rebuilt(folder, own_cache):
    first = run(folder)["meteor15"].signature
    sound = {path: path.read_bytes() for path in own_cache.glob("*/*")}
    for path, content in sound.items():
        path.unlink()
        path.write_bytes(content[:-12] + bytes(12))
    again = run(folder)["meteor15"]
    assert (again.score, again.signature) == (pytest.approx(EXPECTED), first)
    assert {path: path.read_bytes() for path in own_cache.glob("*/*")} == sound


def test_it_works_and_warns_without_a_cache(folder, own_cache):
    own_cache.write_text("a file is in the way")
    found = run(folder)
    assert found["meteor15"].score == pytest.approx(EXPECTED)
    assert any("Set TEXTGAUGE_CACHE" in warning for warning in found.warnings)


def test_processes_share_a_cache_and_run_none_of_pycocoevalcap(tmp_path, own_cache):
    make(tmp_path / "pycocoevalcap/meteor")
    (tmp_path / "pycocoevalcap/__init__.py").write_text("raise SystemExit(3)")
    code = f"import textgauge as tg; print(tg.score(*{PAIR}, 'meteor15')['meteor15'].score)"
    command = [sys.executable, "-c", f"import sys; sys.path.insert(0, {str(tmp_path)!r}); {code}"]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    assert [float(p.communicate()[0]) for p in processes] == pytest.approx([EXPECTED] * 2)
    assert len(list(own_cache.glob("*/*"))) == 2


def test_missing_files_name_the_install_command(cli, write, folder, monkeypatch):
    monkeypatch.setattr(files, "find_spec", lambda name: None)
    text = write("a.txt", ["a boat"])
    (folder / files.TABLE).unlink()
    for spec in ("meteor15", f"meteor15:folder={folder}", f"meteor15:folder={text}"):
        message = cli("score", text, "-r", text, "-m", spec).refusal
        assert "pip install 'textgauge[meteor15]'" in message
    assert cli("metrics", "meteor15").status == 0
    signature = "meteor15:revision=0123456789ab,v=1"
    assert tg.metric(signature).signature == signature


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        (files.JAR, b"<html>", "not a zip file"),
        (files.TABLE, b"version https://git-lfs", "Not a gzipped file"),
        (files.TABLE, gzip.compress(TABLE)[:-9], "ended before"),
        (files.TABLE, b"", "line 1 is missing"),
        (files.TABLE, gzip.compress(TABLE + b"0.5\nalone\n"), "line 6 is missing"),
        (files.TABLE, gzip.compress(b"a ||| b\n"), "line 1 is not a probability"),
        (files.TABLE, gzip.compress(bytes(100_000)), "line 1 is too long"),
    ],
    ids=range(7),
)
def test_damaged_files_are_named(folder, own_cache, name, content, reason):
    (folder / name).write_bytes(content)
    with pytest.raises(tg.InputError, match=f"{name.split('/')[-1]}.*{reason}.*pip install"):
        run(folder)
    assert not list(own_cache.glob("*/paraphrases-*"))


def test_a_jar_without_english_is_refused(folder):
    with pytest.raises(tg.InputError, match=r"has no function/english\.words"):
        run(make(folder, lists={"other": "a"}))
