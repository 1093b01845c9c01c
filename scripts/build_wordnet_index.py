"""Derives the index that textgauge.text.wordnet reads from WordNet 3.0's database files.

    python scripts/build_wordnet_index.py /usr/share/wordnet

The same files always give the same arrays. text/wordnet.py describes them.
"""

import argparse
import re
from pathlib import Path

import numpy as np

FORMAT = 1
PARTS = ("noun", "verb", "adj", "adv")
DATA = Path(__file__).parents[1] / "src" / "textgauge" / "text" / "data"


def lines(path):
    return path.read_text(encoding="ascii").splitlines()


def licence(folder):
    """The numbered lines that open each database file."""
    opening = [line for line in lines(folder / "data.adv") if line.startswith(" ")]
    return "".join(re.sub(r"^ +\d+ ", "", line).rstrip() + "\n" for line in opening)


def synsets(folder, part):
    """The words of each synset, without an adjective's position marker."""
    for line in lines(folder / f"data.{part}"):
        if not line.startswith(" "):
            _, _, _, size, *rest = line.split()
            yield [re.sub(r"\(\w+\)$", "", word) for word in rest[: 2 * int(size, 16) : 2]]


def exceptions(folder, part):
    """A line for each irregular form. Of several for one form, NLTK reads only the last."""
    last = {line.split()[0]: " ".join(line.split()) for line in lines(folder / f"{part}.exc")}
    return "\n".join(last[form] for form in sorted(last))


def as_bytes(text):
    return np.frombuffer(text.encode("ascii"), np.uint8)


def arrays(folder):
    by_part = [sorted(synsets(folder, part)) for part in PARTS]
    every = [synset for part in by_part for synset in part]
    words = [word for synset in every for word in synset]
    lemmas = sorted({word.lower() for word in words})
    number = {lemma: i for i, lemma in enumerate(lemmas)}
    return {
        "format": np.array(FORMAT, "<u4"),
        "lemmas": as_bytes("\n".join(lemmas)),
        "part_sizes": np.array([len(part) for part in by_part], "<u4"),
        "synset_sizes": np.array([len(synset) for synset in every], np.uint8),
        "members": np.array([number[word.lower()] for word in words], "<u4"),
        "capitalised": np.array([word != word.lower() for word in words]),
        "exceptions": as_bytes("\n\n".join(exceptions(folder, part) for part in PARTS)),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("wordnet", type=Path, help="the folder that holds data.noun")
    parser.add_argument("--output", type=Path, default=DATA, help="the folder to write to")
    options = parser.parse_args()
    if not (options.wordnet / "data.adv").is_file():
        parser.error(f"{options.wordnet} holds no WordNet database")
    terms = licence(options.wordnet)
    if "WordNet 3.0 Copyright" not in terms:
        parser.error(f"{options.wordnet} holds another version of WordNet than 3.0")
    np.savez_compressed(options.output / "wordnet.npz", **arrays(options.wordnet))
    (options.output / "WORDNET-LICENSE").write_text(terms, encoding="ascii", newline="\n")


if __name__ == "__main__":
    main()
