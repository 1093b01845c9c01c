"""NLTK's reader over WordNet 3.0's own files, such as those of Debian's wordnet-base."""

import atexit
import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

import nltk
import pytest
from nltk.corpus.reader.wordnet import WordNetCorpusReader

FOLDER = Path(os.environ.get("WNSEARCHDIR", "/usr/share/wordnet"))

needs_wordnet = pytest.mark.skipif(
    not (FOLDER / "data.noun").is_file(),
    reason=f"needs WordNet 3.0 in {FOLDER} (Debian's wordnet-base); WNSEARCHDIR moves it",
)


class _Reader(WordNetCorpusReader):
    def map_wn(self, version="wordnet"):
        """Nothing: the map serves other languages, and is built from NLTK's own download."""


def private_copy():
    """NLTK reads only private folders on its path, and wants a file that Debian leaves out."""
    folder = Path(tempfile.mkdtemp(prefix="wordnet-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for part in ("noun", "verb", "adj", "adv"):
        for name in (f"data.{part}", f"index.{part}", f"{part}.exc"):
            shutil.copyfile(FOLDER / name, folder / name)
    (folder / "lexnames").write_text("".join(f"{i} file{i} 0\n" for i in range(45)))
    nltk.data.path.append(str(folder))
    return folder


def read(folder):
    return _Reader(str(folder), omw_reader=False)


@cache
def nltk_wordnet():
    return read(private_copy())
