import numpy as np
import pytest

from tests.support.vectors import as_text, random_vectors
from textgauge.io.cache import cached
from textgauge.io.finished import FinishedChunks
from textgauge.io.vector_files import open_vectors
from textgauge.models.encoders.store import OnDisk

DIGEST = "0" * 64
FOREIGN = ["notes.txt", "chunks/scores/a.txt", f"chunks/scores/{DIGEST}", f"vectors-2-{DIGEST}"]


@pytest.fixture
def filled(resuming, write):
    """One file of each kind, and one that a kill left half written."""
    for kind in ("scores", "generate", "bleurt"):
        FinishedChunks(kind, 1).result(1, lambda: 1, "")
    write(f"cache/chunks/bleurt/.0123456789ab.{DIGEST}", b"tgca")
    open_vectors(str(write("own.vec", as_text(random_vectors([str(resuming)], 2)))))
    OnDisk().write({b"key": np.ones((1, 2), dtype=np.float32)})
    cached("meteor15/digest-0123456789ab.v1", lambda: [b"1"])
    return resuming


def files(folder):
    return sorted(
        path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()
    )


def test_it_shows_each_kind_with_its_size(cli, filled):
    found = cli("cache", "-f", "json").json
    assert [kind["files"] for kind in found["kinds"]] == [1, 1, 2, 1, 1, 1]
    assert found["bytes"] == sum((filled / name).stat().st_size for name in files(filled))
    assert f"The cache in {filled} holds 7 files" in " ".join(cli("cache").out.split())


def test_clearing_spares_what_textgauge_did_not_write(cli, filled, write):
    for name in FOREIGN:
        write(f"cache/{name}", "mine")
    assert cli("cache", "clear", "bleurt", "-f", "json").json["files"] == 2
    assert cli("cache", "-f", "json", "clear").json["files"] == 5
    assert files(filled) == sorted(FOREIGN)
    assert [path.name for path in filled.glob("chunks/*")] == ["scores"]


def test_a_cache_that_does_not_exist_is_empty_and_is_not_made(cli, resuming):
    assert cli("cache", "-f", "json").json["files"] == 0
    assert cli("cache", "clear").status == 0
    assert not resuming.exists()


@pytest.mark.parametrize("guess", ["--clear", "purge", "info"])
def test_a_guess_leads_to_the_right_form(cli, guess):
    found = cli("cache", guess)
    assert found.status == 2
    assert "`textgauge cache clear` empties it" in found.err
