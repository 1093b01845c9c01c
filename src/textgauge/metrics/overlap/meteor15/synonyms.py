"""The WordNet synsets that Meteor gives a word: its own, and those of its base form."""

from collections.abc import Iterator
from typing import Final

# WordNet's endings for nouns, verbs and adjectives. Meteor takes the first that gives a known word.
# fmt: off
_ENDINGS: Final = (
    ("s", ""), ("ses", "s"), ("xes", "x"), ("zes", "z"), ("ches", "ch"), ("shes", "sh"),
    ("men", "man"), ("ies", "y"),
    ("es", "e"), ("es", ""), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", ""),
    ("er", ""), ("est", ""), ("er", "e"), ("est", "e"),
)
# fmt: on


class Synonyms:
    r"""Lines alternate in each file: a word and its synsets; a base and its irregular forms.

    >>> synonyms = Synonyms("boat\n1 2\nship\n2\ngoose\n3\n", "goose\ngeese\n")
    >>> [synonyms.synsets(word) for word in ("boats", "geese", "unknown")]
    [['1', '2'], ['3'], []]
    """

    def __init__(self, synsets: str, exceptions: str) -> None:
        self._synsets = dict(_pairs(synsets))
        self._bases: dict[str, list[str]] = {}
        for base, forms in _pairs(exceptions):
            for form in forms.split():
                self._bases.setdefault(form, []).append(base)

    def synsets(self, word: str) -> list[str]:
        forms = [word, *(self._bases.get(word) or self._regular_base(word))]
        return sorted({name for form in forms for name in self._synsets.get(form, "").split()})

    def _regular_base(self, word: str) -> list[str]:
        if len(word) > 2 and not word.endswith("ss"):
            for ending, replacement in _ENDINGS:
                if word.endswith(ending):
                    base = word.removesuffix(ending) + replacement
                    if base in self._synsets:
                        return [base]
        return []


def _pairs(text: str) -> Iterator[tuple[str, str]]:
    lines = text.splitlines()
    return zip(lines[0::2], lines[1::2], strict=False)
