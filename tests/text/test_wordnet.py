import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.support.nltk_wordnet import FOLDER, needs_wordnet, nltk_wordnet
from textgauge.text.wordnet import wordnet

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("word", "forms"),
    [
        ("geese", {"goose"}),
        ("Running", {"running", "run"}),
        ("better", {"better", "good", "well"}),
        ("hot_dogs", {"hot_dog"}),
        ("dogss", set()),
        ("", set()),
        ("\ud800s", set()),
    ],
)
def test_base_forms(word, forms):
    assert wordnet().base_forms(word) == forms


def test_a_capitalised_member_shares_a_synset_but_is_no_synonym():
    assert wordnet().synsets("usa") & wordnet().synsets("america")
    assert "america" not in wordnet().synonyms("usa")


@needs_wordnet
def test_lookups_equal_nltks():
    theirs, rng = nltk_wordnet(), random.Random(0)
    lemmas = rng.sample(sorted(theirs.all_lemma_names()), 1500)
    endings = ["s", "es", "ies", "ves", "ed", "ing", "er", "est", "men"]
    inflected = [w[: len(w) - cut] + e for w in lemmas[:300] for e in endings for cut in (0, 1)]
    forms = [line.split()[0] for f in sorted(FOLDER.glob("*.exc")) for line in f.open()]
    listed_twice = ["offer", "aurar", "involucra", "diastemata", "sudatoria"]
    for word in [*lemmas, *inflected, *rng.sample(forms, 500), *listed_twice, *endings]:
        synsets = set(theirs.synsets(word))
        names = {name for synset in synsets for name in synset.lemma_names()}
        assert len(wordnet().synsets(word)) == len(synsets), word
        assert wordnet().synonyms(word) == {name for name in names if name == name.lower()}, word
        assert wordnet().base_forms(word) == {f for p in "nvar" for f in theirs._morphy(word, p)}


@needs_wordnet
def test_the_script_rebuilds_the_shipped_index(tmp_path):
    script = ROOT / "scripts" / "build_wordnet_index.py"
    subprocess.run([sys.executable, script, FOLDER, "--output", tmp_path], check=True)
    data = ROOT / "src" / "textgauge" / "text" / "data"
    assert (tmp_path / "WORDNET-LICENSE").read_text() == (data / "WORDNET-LICENSE").read_text()
    with np.load(tmp_path / "wordnet.npz") as built, np.load(data / "wordnet.npz") as shipped:
        np.testing.assert_equal(dict(built), dict(shipped))
