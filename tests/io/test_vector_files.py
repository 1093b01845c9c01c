import gzip
import zlib
from pathlib import Path

import numpy as np
import pytest

import textgauge as tg
from tests.support.vectors import as_binary, as_text, random_vectors
from textgauge.io import vector_files
from textgauge.io.vector_files import file_digest, open_vectors

pytestmark = pytest.mark.usefixtures("own_cache")

VECTORS = random_vectors(["the", "2", "café", "猫", "no\u00a0break", "\x85", "#", "nan"], 5)
TEXT = as_text(VECTORS)


FORMS = {
    "glove": TEXT.encode(),
    "word2vec": as_text(VECTORS, header=True).encode(),
    "fasttext": as_text(VECTORS, header=True).replace("\n", " \n").encode(),
    "windows": as_text(VECTORS, header=True).replace("\n", "\r\n").encode("utf-8-sig"),
    "tabs": TEXT.replace(" ", "\t").encode(),
    "blank lines": f"\n{TEXT}\n\n".encode(),
    "no last newline": TEXT[:-1].encode(),
    "binary": as_binary(VECTORS),
    "binary without newlines": as_binary(VECTORS, end=b""),
}


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_vectors(write, form, pack):
    found = open_vectors(str(write("vectors", pack(FORMS[form]))))
    expected = np.array(list(VECTORS.values()))
    assert (found.look_up(list(VECTORS)) == expected).all()
    assert not found.look_up(["The", "", "\ud800"]).any()
    assert found.mean == pytest.approx(expected.mean(axis=0))
    assert found.warnings == []


@pytest.mark.parametrize("binary", [False, True])
def test_files_that_gensim_writes(tmp_path, binary):
    gensim = pytest.importorskip("gensim")
    vectors = random_vectors([f"w{i}" for i in range(3000)], 100)  # over one block
    keyed = gensim.models.KeyedVectors(100)
    keyed.add_vectors(list(vectors), list(vectors.values()))
    keyed.save_word2vec_format(path := str(tmp_path / "vectors"), binary=binary)
    assert (open_vectors(path).look_up(keyed.index_to_key) == keyed.vectors).all()


@pytest.mark.parametrize("name", ["lee_fasttext_new.bin", "crime-and-punishment.bin"])
def test_models_of_the_fasttext_program(name, write):
    fasttext = pytest.importorskip("gensim.models.fasttext")
    path = Path(pytest.importorskip("gensim.test.utils").datapath(name))
    keyed = fasttext.load_facebook_vectors(path)
    words = [*keyed.index_to_key[:200], "unheard-of", "невиданный", "猫", "a"]
    for file in (path, write("packed", gzip.compress(path.read_bytes(), 1))):
        assert open_vectors(str(file)).look_up(words) == pytest.approx(keyed[words], abs=1e-6)
    with pytest.raises(tg.InputError, match="cut short"):
        open_vectors(str(write("cut", path.read_bytes()[:9000])))


def test_small_binary_files_are_never_misread(write):
    for seed in range(200):
        vectors = random_vectors(["a", "b"], 2 + seed % 3, seed)
        found = open_vectors(str(write("vectors", as_binary(vectors))))
        assert (found.look_up(["a", "b"]) == list(vectors.values())).all()


def test_words_with_spaces_or_the_same_checksum(write):
    assert zlib.crc32(b"plumless") == zlib.crc32(b"buckeroo")
    found = open_vectors(str(write("v", "plumless 1 2\n. . . 3 4\nbuckeroo 5 6\n")))
    assert found.look_up(["buckeroo", ". . .", "plumless"]).tolist() == [[5, 6], [3, 4], [1, 2]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "holds no vectors"),
        (b"cat\ndog\n", "no vector"),
        (b"a 1 2\rb 1 2\r", "carriage returns"),
        (b"cat,1,2\n", "no vector"),
        (b"a 1 2\n\nb 1\n", "line 3: 'b' has 1 value, .* makes it 2"),
        (b"a 1 2\nb 1 2 3\n", "line 2: 'b' has 3 values"),
        (b"2 3\na 1 2\nb 1 2 3\n", "line 2: 'a' has 2 values"),
        (b"2 2\na 0,5 1,5\nb 1 2\n", "line 2: '0,5' is not a number"),
        (b"a 1 2\nb nan 2\n", "line 2: 'b' has a value that is not finite"),
        (b"a 1 2\nb 1e60 2\n", "line 2: .* too large"),
        (b"3 2\na 1 2\nb 1 2\n", "holds 2 vectors, but its first line promises 3"),
        (FORMS["binary"][:-7], "binary vector 8"),
        (as_binary({"a": [0.1, np.inf]}), "binary vector 1: 'a' .* not finite"),
        (gzip.compress(FORMS["glove"])[:-20], "Cannot unpack"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", "fastText model .* cut short"),
        (b"PK\x03\x04", "zip archive"),
        (b"\x80\x04\x95", "pickle"),
        (TEXT.encode("utf-16"), "UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_the_place(write, content, message):
    with pytest.raises(tg.InputError, match=message):
        open_vectors(str(write("vectors", content)))


def test_a_missing_file_or_a_folder(tmp_path):
    with pytest.raises(tg.InputError, match="Cannot read"):
        file_digest(str(tmp_path / "absent"))
    with pytest.raises(tg.InputError, match="folder"):
        file_digest(str(tmp_path))


def test_rows_that_cannot_be_used_are_reported(write):
    found = open_vectors(str(write("v", b"a 1 2\na 3 4\ncaf\xe9 1 0\n")))
    assert found.look_up(["a"]).tolist() == [[1, 2]]
    assert ["came before" in found.warnings[0], "UTF-8" in found.warnings[1]] == [True, True]


def test_a_file_is_parsed_once_and_again_when_it_changes(write, own_cache, monkeypatch):
    path = str(write("v", "a 1 2\n"))
    before = file_digest(path)
    open_vectors(path)
    with monkeypatch.context() as patch:
        patch.setattr(vector_files, "read_rows", None)
        assert open_vectors(str(write("copy", "a 1 2\n"))).look_up(["a"]).tolist() == [[1, 2]]
    write("v", "a 1 3\n")
    assert file_digest(path) != before
    assert open_vectors(path).look_up(["a"]).tolist() == [[1, 3]]
    assert len(list(own_cache.iterdir())) == 2


def test_a_cache_that_cannot_be_written_only_warns(write, monkeypatch):
    monkeypatch.setenv("TEXTGAUGE_CACHE", str(write("in the way", "")))
    found = open_vectors(str(write("v", "a 1 2\n")))
    assert found.look_up(["a"]).tolist() == [[1, 2]]
    assert "could not be cached" in found.warnings[0]
