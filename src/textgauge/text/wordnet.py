"""Synsets and base forms in WordNet 3.0, as NLTK finds them.

scripts/build_wordnet_index.py writes data/wordnet.npz, which holds:

    lemmas        every word in lower case, sorted, one a line
    part_sizes    how many synsets are nouns, verbs, adjectives and adverbs; they are in that order
    synset_sizes  how many members each synset has
    members       those of each synset in turn, as indices into the lemmas
    capitalised   whether WordNet spells each member with a capital
    exceptions    for each part of speech, lines of an irregular form and its base forms
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

_FORMAT: Final = 1

# For each part of speech: an ending, and what replaces it in a base form.
_RULES: Final = (
    "s> ses>s ves>f xes>x zes>z ches>ch shes>sh men>man ies>y",
    "s> ies>y es>e es> ed>e ed> ing>e ing>",
    "er> est> er>e est>e",
    "",
)
_DETACHMENTS: Final = [[rule.split(">") for rule in rules.split()] for rules in _RULES]
_ENDINGS: Final = tuple({ending for rules in _DETACHMENTS for ending, _ in rules})


class WordNet:
    """Words are looked up in any letter case, with _ between those of a phrase.

    A synset is a number, which means nothing outside this index.
    """

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        if arrays["format"] != _FORMAT:
            raise RuntimeError("The WordNet index is of another format. Reinstall textgauge.")
        self._lemmas = arrays["lemmas"].tobytes().decode().split("\n")
        self._exceptions = [
            dict(line.split(" ", 1) for line in part.split("\n"))
            for part in arrays["exceptions"].tobytes().decode().split("\n\n")
        ]
        self._irregular = set[str]().union(*self._exceptions)

        members, sizes = arrays["members"].astype(np.int64), arrays["synset_sizes"]
        owners = np.repeat(np.arange(len(sizes)), sizes)
        plain = ~arrays["capitalised"]
        self._part = np.repeat(np.arange(len(_RULES), dtype=np.uint8), arrays["part_sizes"]).data
        self._members = _Lists(members[plain], np.bincount(owners[plain], minlength=len(sizes)))
        # The owners in the order of their members: several times quicker than argsort.
        self._senses = _Lists(np.sort(members << 32 | owners) & 0xFFFFFFFF, np.bincount(members))

    def synsets(self, word: str) -> set[int]:
        """The synsets of a word and of its base forms, in every part of speech.

        >>> bool(wordnet().synsets("geese") & wordnet().synsets("goose"))
        True
        """
        return {synset for _, synset in self._senses_of(word)}

    def base_forms(self, word: str) -> set[str]:
        """The entries that a word may be a form of, itself included if it is one.

        >>> sorted(wordnet().base_forms("leaves"))
        ['leaf', 'leave']
        """
        return {form for form, _ in self._senses_of(word)}

    def synonyms(self, word: str) -> set[str]:
        """The members of the word's synsets that WordNet spells without a capital.

        >>> sorted(wordnet().synonyms("sofas"))
        ['couch', 'lounge', 'sofa']
        """
        lemmas, members = self._lemmas, self._members
        return {lemmas[i] for _, synset in self._senses_of(word) for i in members[synset]}

    def _senses_of(self, word: str) -> list[tuple[str, int]]:
        word = word.lower()
        senses = [(word, synset) for synset in self._entry(word)]
        if not word.endswith(_ENDINGS) and word not in self._irregular:
            return senses
        for part, rules in enumerate(_DETACHMENTS):
            # An irregular form is exempt from the rules, and they apply only once.
            forms = self._exceptions[part].get(word, "").split() or [
                word.removesuffix(ending) + base for ending, base in rules if word.endswith(ending)
            ]
            senses += ((f, s) for f in forms for s in self._entry(f) if self._part[s] == part)
        return senses

    def _entry(self, form: str) -> Sequence[int]:
        # A corpus makes too few searches to repay building a dictionary.
        place = bisect_left(self._lemmas, form, hi=len(self._lemmas) - 1)
        return self._senses[place] if self._lemmas[place] == form else ()


class _Lists:
    """Values split into runs of the given sizes, without a Python object for each."""

    def __init__(self, values: NDArray[Any], sizes: NDArray[Any]) -> None:
        self._values = values.data
        self._starts = np.append(0, np.cumsum(sizes, dtype=np.int64)).data

    def __getitem__(self, run: int) -> Sequence[int]:
        return self._values[self._starts[run] : self._starts[run + 1]]


@cache
def wordnet() -> WordNet:
    """The index that comes with textgauge."""
    path = files("textgauge.text") / "data" / "wordnet.npz"
    with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
        return WordNet(arrays)
