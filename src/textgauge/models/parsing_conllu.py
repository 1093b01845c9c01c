"""Parses that were made elsewhere, from a CoNLL-U file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Final, Self

from textgauge.errors import InputError, counted, quoted
from textgauge.io.content import read_text
from textgauge.io.files import digest, read_bytes
from textgauge.models.parsing_trees import ROOT, Parse, Word

_COLUMNS: Final = 10
_RELATIONS: Final = frozenset(
    {"acl", "advcl", "advmod", "amod", "appos", "aux", "case", "cc", "ccomp", "clf", "compound"}
    | {"conj", "cop", "csubj", "dep", "det", "discourse", "dislocated", "expl", "fixed", "flat"}
    | {"goeswith", "iobj", "list", "mark", "nmod", "nsubj", "nummod", "obj", "obl", "orphan"}
    | {"parataxis", "punct", "reparandum", "root", "vocative", "xcomp"}
)
_TAGS: Final = frozenset(
    {"ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN"}
    | {"PUNCT", "SCONJ", "SYM", "VERB", "X"}
)


@dataclass(frozen=True)
class ConlluParser:
    """A text is one of the file's sentences, or several in a row. Spaces do not count."""

    path: str
    revision: str

    @classmethod
    def at(cls, path: str) -> Self:
        return cls(path, digest(read_bytes(path)))

    def parse(self, texts: Sequence[str]) -> list[Parse]:
        found = [self._find(text) for text in texts]
        if lacking := [text for text, parse in zip(texts, found, strict=True) if parse is None]:
            raise InputError(
                f"{self.path} has no parse for {counted(len(lacking), 'text')}, such as "
                f"{quoted(lacking[0])}. Add every output and reference to it: apart from spaces, "
                "the words of a parse must spell its text exactly."
            )
        return [parse for parse in found if parse is not None]

    @cached_property
    def _sentences(self) -> dict[str, dict[tuple[Word, ...], str]]:
        """By its characters without spaces, each sentence's parses and their places in the file."""
        sentences: dict[str, dict[tuple[Word, ...], str]] = {}
        for rows in _blocks(read_text(self.path), self.path):
            key, words = _sentence(rows)
            sentences.setdefault(key, {}).setdefault(words, rows[0][0])
        return sentences

    @cached_property
    def _lengths(self) -> list[int]:
        return sorted(set(map(len, self._sentences)) - {0}, reverse=True)

    def _find(self, text: str) -> Parse | None:
        places = [i for i, character in enumerate(text) if not character.isspace()]
        keys = self._cover("".join(text.split()))
        if keys is None:
            return None
        words: list[Word] = []
        at = 0
        for key in keys:
            first = len(words)
            sentence, *others = self._sentences[key]
            if others:
                raise InputError(
                    f"{self._sentences[key][others[0]]}: this sentence has a different parse "
                    "earlier in the file. Keep one of them."
                )
            for word in sentence:
                head = ROOT if word.head == ROOT else first + word.head
                start, end = places[at + word.start], places[at + word.end - 1] + 1
                words.append(replace(word, head=head, start=start, end=end))
            at += len(key)
        return Parse(tuple(words))

    def _cover(self, text: str) -> list[str] | None:
        """The fewest sentences that spell the text."""
        came_from, reached = {0: 0}, [0]
        for start in reached:
            for end in (start + length for length in self._lengths):
                if end <= len(text) and end not in came_from and text[start:end] in self._sentences:
                    came_from[end] = start
                    reached.append(end)
            if len(text) in came_from:
                keys, end = [], len(text)
                while end:
                    keys.append(text[came_from[end] : end])
                    end = came_from[end]
                return keys[::-1]
        return None


def _blocks(content: str, path: str) -> Iterator[list[tuple[str, list[str]]]]:
    """Each sentence's rows, each with its place for messages."""
    rows: list[tuple[str, list[str]]] = []
    for number, line in enumerate([*content.split("\n"), ""], start=1):
        if not line.strip():
            if rows:
                yield rows
            rows = []
        elif not line.startswith("#"):
            place, cells = f"{path}, line {number}", line.split("\t")
            if len(cells) != _COLUMNS or not cells[1].strip():
                raise InputError(
                    f"{place}: found {quoted(line)}. Give CoNLL-U, with {_COLUMNS} columns that "
                    "have tabs between them, and a word in the second."
                )
            rows.append((place, cells))


def _sentence(rows: list[tuple[str, list[str]]]) -> tuple[str, tuple[Word, ...]]:
    """Its characters without spaces, and its words, whose offsets point into those."""
    key, start, inside = "", 0, ""  # `inside` is the last word of a token such as "don't"
    words: list[Word] = []
    for place, (number, form, lemma, tag, fine, features, head, relation, _, _) in rows:
        if "." in number:  # an empty node of the enhanced graph
            continue
        if not inside:
            start, key = len(key), key + "".join(form.split())
        if "-" in number:
            inside = number.partition("-")[2]
            continue
        inside = "" if number == inside else inside
        if number != str(len(words) + 1) or not (head.isdecimal() and len(head) < 10):
            raise InputError(
                f"{place}: the word has the id {quoted(number)} and the head {quoted(head)}. "
                "Number each sentence's words from 1, and give each a head, or 0 for the root."
            )
        if tag not in _TAGS or relation.lower().partition(":")[0] not in _RELATIONS:
            raise InputError(
                f"{place}: found the tag {quoted(tag)} and the relation {quoted(relation)}. Both "
                "must be from Universal Dependencies version 2; convert the parses to that."
            )
        if lemma == "_" and form != "_" and tag in ("NOUN", "VERB"):
            raise InputError(f"{place}: {quoted(form)} has no lemma. Fill in the third column.")
        plural = "Number=Plur" in features or fine in ("NNS", "NNPS")
        lemma = form if lemma == "_" else lemma
        words.append(
            Word(form, lemma, tag, int(head) - 1, relation.lower(), start, len(key), plural)
        )
    if len(Parse(tuple(words)).breadth_first(ROOT)) <= len(words):
        raise InputError(
            f"{rows[0][0]}: the heads of this sentence do not form a tree. Every word must lead "
            "to one whose head is 0."
        )
    return key, tuple(words)
