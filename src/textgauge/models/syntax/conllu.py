"""Parses that were made elsewhere, from a CoNLL-U file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Final, Self

from textgauge.errors import InputError, counted, quoted
from textgauge.io.conllu import Sentence, parse_conllu
from textgauge.io.content import read_text
from textgauge.io.files import digest, read_bytes
from textgauge.models.syntax.trees import ROOT, Parse, Word

RELATIONS: Final = frozenset(
    {"acl", "advcl", "advmod", "amod", "appos", "aux", "case", "cc", "ccomp", "clf", "compound"}
    | {"conj", "cop", "csubj", "dep", "det", "discourse", "dislocated", "expl", "fixed", "flat"}
    | {"goeswith", "iobj", "list", "mark", "nmod", "nsubj", "nummod", "obj", "obl", "orphan"}
    | {"parataxis", "punct", "reparandum", "root", "vocative", "xcomp"}
)
TAGS: Final = frozenset(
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
        for sentence in parse_conllu(read_text(self.path), self.path):
            _check_labels(sentence, self.path)
            key, words = sentence_words(sentence)
            sentences.setdefault(key, {}).setdefault(words, f"{self.path}, line {sentence.line}")
        return sentences

    @cached_property
    def _lengths(self) -> list[int]:
        return sorted(set(map(len, self._sentences)) - {0}, reverse=True)

    def _find(self, text: str) -> Parse | None:
        keys = self._cover("".join(text.split()))
        if keys is None:
            return None
        for key in keys:
            for place in list(self._sentences[key].values())[1:]:
                raise InputError(
                    f"{place}: this sentence has a different parse earlier in the file. Keep one "
                    "of them."
                )
        return placed(text, [(key, next(iter(self._sentences[key]))) for key in keys])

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


def placed(text: str, sentences: Iterable[tuple[str, tuple[Word, ...]]]) -> Parse:
    """One parse from the `sentence_words` of the sentences that spell a text."""
    places = [i for i, character in enumerate(text) if not character.isspace()]
    words: list[Word] = []
    at = 0
    for key, sentence in sentences:
        first = len(words)
        for word in sentence:
            head = ROOT if word.head == ROOT else first + word.head
            start, end = places[at + word.start], places[at + word.end - 1] + 1
            words.append(replace(word, head=head, start=start, end=end))
        at += len(key)
    return Parse(tuple(words))


def sentence_words(sentence: Sentence) -> tuple[str, tuple[Word, ...]]:
    """Its characters without spaces, and its words, whose offsets point into those."""
    key, start, inside = "", 0, ""  # `inside` is the last word of a token such as "don't"
    words: list[Word] = []
    for number, form, lemma, tag, fine, features, head, relation, _, _ in sentence.rows:
        if "." in number:  # an empty node of the enhanced graph
            continue
        if not inside:
            start, key = len(key), key + "".join(form.split())
        if "-" in number:
            inside = number.partition("-")[2]
            continue
        inside = "" if number == inside else inside
        plural = "Number=Plur" in features or fine in ("NNS", "NNPS")
        lemma = form if lemma == "_" else lemma
        words.append(
            Word(form, lemma, tag, int(head) - 1, relation.lower(), start, len(key), plural)
        )
    return key, tuple(words)


def _check_labels(sentence: Sentence, path: str) -> None:
    for line, row in zip(sentence.lines, sentence.rows, strict=True):
        if not row.id.isdecimal():
            continue
        if row.upos not in TAGS or row.deprel.lower().partition(":")[0] not in RELATIONS:
            raise InputError(
                f"{path}, line {line}: found the tag {quoted(row.upos)} and the relation "
                f"{quoted(row.deprel)}. Both must be from Universal Dependencies version 2; "
                "convert the parses to that."
            )
        if row.lemma == "_" and row.form != "_" and row.upos in ("NOUN", "VERB"):
            raise InputError(
                f"{path}, line {line}: {quoted(row.form)} has no lemma. Fill in the third column."
            )
