"""Dependency trees as plain data, in the labels of Universal Dependencies (UD) version 2."""

from dataclasses import dataclass
from functools import cached_property
from typing import Final

#: The head of a sentence's root.
ROOT: Final = -1


@dataclass(frozen=True, slots=True)
class Word:
    form: str
    lemma: str
    #: The universal part of speech, such as NOUN.
    tag: str
    #: The index of its head among the words of the whole text, or ROOT.
    head: int
    #: With its subtype, if any, as in nsubj:pass.
    relation: str
    #: Half-open offsets into the text.
    start: int
    end: int
    plural: bool = False


@dataclass(frozen=True)
class Parse:
    """The words of one text in order, with one tree for each sentence."""

    words: tuple[Word, ...] = ()

    @cached_property
    def _children(self) -> dict[int, list[int]]:
        children: dict[int, list[int]] = {}
        for index, word in enumerate(self.words):
            children.setdefault(word.head, []).append(index)
        return children

    def children(self, head: int, *relations: str) -> list[int]:
        """A word's dependents in order: all, or those with these relations or their subtypes.

        Those of ROOT are the roots of the sentences.
        """
        return [
            child
            for child in self._children.get(head, ())
            if not relations
            or (relation := self.words[child].relation) in relations
            or relation.partition(":")[0] in relations
        ]

    def breadth_first(self, head: int) -> list[int]:
        """A word and all that depend on it, the nearest first."""
        found = [head]
        for index in found:
            found += self._children.get(index, ())
        return found

    def subtree(self, head: int) -> list[int]:
        """A word and all that depend on it, in the order of the text."""
        return sorted(self.breadth_first(head))
