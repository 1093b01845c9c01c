"""From the trees of spaCy's English pipelines (ClearNLP's scheme) to Universal Dependencies.

There, prepositions and "be" are heads and conjuncts form a chain. In UD the content word is the
head, and every conjunct depends on the first.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Final

from textgauge.models.syntax.trees import ROOT, Parse, Word

_RENAMED: Final = {
    "acomp": "xcomp",
    "agent": "obl:agent",
    "attr": "xcomp",
    "auxpass": "aux:pass",
    "csubjpass": "csubj:pass",
    "dative": "iobj",
    "dobj": "obj",
    "intj": "discourse",
    "meta": "dep",
    "neg": "advmod",
    "npadvmod": "obl:unmarked",
    "nsubjpass": "nsubj:pass",
    "oprd": "xcomp",
    "pcomp": "advcl",
    "pobj": "obl",
    "poss": "nmod:poss",
    "preconj": "cc:preconj",
    "predet": "det:predet",
    "prep": "obl",
    "prt": "compound:prt",
    "quantmod": "advmod",
    "relcl": "acl:relcl",
}
_NOMINAL: Final = ("NOUN", "PROPN", "PRON", "NUM", "SYM")


class _Tree:
    def __init__(self, words: Sequence[Word]) -> None:
        self.words = words
        self.heads = [word.head for word in words]
        # Here nmod is a modifier before a noun; UD needs the name for something else.
        self.labels = ["compound" if w.relation == "nmod" else w.relation for w in words]
        self._below: dict[int, set[int]] = {i: set() for i in range(ROOT, len(words))}
        for index, head in enumerate(self.heads):
            self._below[head].add(index)

    def children(self, head: int, *labels: str) -> list[int]:
        return sorted(i for i in self._below[head] if not labels or self.labels[i] in labels)

    def attach(self, word: int, head: int, label: str) -> None:
        self._below[self.heads[word]].remove(word)
        self._below[head].add(word)
        self.heads[word], self.labels[word] = head, label

    def promote(self, child: int, label: str, demoted: str) -> None:
        """The child takes its head's place and its head's other dependents."""
        head = self.heads[child]
        self.attach(child, self.heads[head], label)
        for other in self.children(head):
            self.attach(other, child, self.labels[other])
        self.attach(head, child, demoted)


def to_universal(words: Sequence[Word]) -> list[Word]:
    tree = _Tree(words)
    upwards = Parse(tuple(words)).breadth_first(ROOT)[:0:-1]
    for index in upwards:
        _lower_preposition(tree, index)
    for index in upwards:
        _lower_copula(tree, index)
    for index in reversed(upwards):
        _flatten_conjuncts(tree, index)
    return [
        replace(word, head=head, relation=_RENAMED.get(label, label))
        for word, head, label in zip(words, tree.heads, tree.labels, strict=True)
    ]


def _lower_preposition(tree: _Tree, index: int) -> None:
    label, head = tree.labels[index], tree.heads[index]
    objects = tree.children(index, "pobj") or tree.children(index, "pcomp")
    if not objects and tree.words[index].tag in ("ADP", "SCONJ"):  # "out of", "from behind"
        objects = tree.children(index, "obl")
    if not objects:
        if label == "prep":
            tree.labels[index] = "advmod"
        return
    clause = tree.labels[objects[0]] == "pcomp" and tree.words[objects[0]].tag not in _NOMINAL
    if label in ("prep", "dative", "prt", "advmod"):
        of_noun = head != ROOT and tree.words[head].tag in _NOMINAL
        label = ("acl" if of_noun else "advcl") if clause else ("nmod" if of_noun else "obl")
    tree.promote(objects[0], label, "mark" if clause else "case")


def _lower_copula(tree: _Tree, index: int) -> None:
    if tree.words[index].lemma.lower() != "be":
        return
    if tree.children(index, "expl"):
        for subject in tree.children(index, "attr"):
            tree.labels[subject] = "nsubj"
        return
    places = [child for child in tree.children(index, "obl") if child > index]
    if predicates := tree.children(index, "attr", "acomp") or places:
        tree.promote(predicates[-1 if predicates[0] < index else 0], tree.labels[index], "cop")


def _flatten_conjuncts(tree: _Tree, index: int) -> None:
    head = tree.heads[index]
    if tree.labels[index] != "conj" or head == ROOT:
        return
    for word in tree.children(head, "cc"):
        if head < word < index:
            tree.attach(word, index, "cc")
    if tree.labels[head] == "conj":
        tree.attach(index, tree.heads[head], "conj")
