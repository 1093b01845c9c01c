"""Reads and writes CoNLL-U, the format of Universal Dependencies."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Final, NamedTuple

from textgauge.errors import InputError, quoted

#: The number of a word, the range of a multiword token, or the number of an empty node.
_ID: Final = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")


class Row(NamedTuple):
    id: str
    form: str
    lemma: str = "_"
    upos: str = "_"
    xpos: str = "_"
    feats: str = "_"
    head: str = "_"
    deprel: str = "_"
    deps: str = "_"
    misc: str = "_"


@dataclass(frozen=True)
class Sentence:
    #: Its words, multiword tokens and empty nodes, as in the file.
    rows: tuple[Row, ...]
    #: Each with its #.
    comments: tuple[str, ...] = ()
    #: The line of each row in its file.
    lines: tuple[int, ...] = field(default=(), compare=False)

    @property
    def line(self) -> int:
        return self.lines[0] if self.lines else 0

    @cached_property
    def nodes(self) -> tuple[Row, ...]:
        """The rows of the words, which are the nodes of the tree."""
        return tuple(row for row in self.rows if row.id.isdecimal())

    @cached_property
    def words(self) -> tuple[str, ...]:
        return tuple(row.form for row in self.nodes)

    @cached_property
    def heads(self) -> tuple[int, ...]:
        """Words count from 1, and the root's head is 0."""
        return tuple(int(row.head) for row in self.nodes)

    def annotated(self, parsed: "Sentence") -> "Sentence":
        """Its comments, tokens and MISC, with the analysis of `parsed`.

        The enhanced graph and its empty nodes are dropped, since they belong to the old analysis.
        """
        new = iter(parsed.nodes)
        rows = (
            next(new)._replace(misc=row.misc) if row.id.isdecimal() else row
            for row in self.rows
            if "." not in row.id
        )
        return Sentence(tuple(rows), self.comments)


def write_sentence(sentence: Sentence) -> str:
    """With the blank line that ends it."""
    return "\n".join([*sentence.comments, *map("\t".join, sentence.rows), "", ""])


def parse_conllu(text: str, name: str, *, trees: bool = True) -> Iterator[Sentence]:
    """The sentences of the file `name`. Unless `trees`, one may have _ for all of its heads."""
    rows: list[Row] = []
    comments: list[str] = []
    lines: list[int] = []
    for number, line in enumerate([*re.split("\r\n?|\n", text), ""], start=1):
        if line.startswith("#"):
            comments.append(line)
        elif line.strip():
            cells = line.split("\t")
            if len(cells) != len(Row._fields) or not cells[1].strip():
                raise InputError(
                    f"{name}, line {number}: found {quoted(line)}. Give CoNLL-U, with 10 columns "
                    "that have tabs between them, and a word in the second."
                )
            rows.append(Row._make(cell or "_" for cell in cells))
            lines.append(number)
        elif rows:
            sentence = Sentence(tuple(rows), tuple(comments), tuple(lines))
            _check(sentence, name, trees or any(row.head != "_" for row in sentence.nodes))
            yield sentence
            rows, comments, lines = [], [], []


def _check(sentence: Sentence, name: str, tree: bool) -> None:
    count, words, covered = len(sentence.nodes), 0, 0
    for line, row in zip(sentence.lines, sentence.rows, strict=True):
        found = _ID.fullmatch(row.id)
        if found and found[2]:
            first, last = int(found[1]), int(found[3])
            token = found[2] == "-"
            if not (
                covered < words + 1 == first < last <= count if token else count and first == words
            ):
                raise InputError(
                    f"{name}, line {line}: the id {quoted(row.id)} is out of place. A token such "
                    "as 3-4 comes just before its words, and an empty node 3.1 after word 3."
                )
            covered = last if token else covered
            continue
        words += 1
        head = _ID.fullmatch(row.head)
        if row.id != str(words) or (tree and not (head and not head[2])):
            raise InputError(
                f"{name}, line {line}: the word has the id {quoted(row.id)} and the head "
                f"{quoted(row.head)}. Number each sentence's words from 1, and give each a head, "
                "or 0 for the root."
            )
    if tree and (stray := _stray(sentence.heads)):
        line = sentence.lines[sentence.rows.index(sentence.nodes[stray - 1])]
        raise InputError(
            f"{name}, line {line}: the heads of this sentence do not form a tree. Every word must "
            "lead to one whose head is 0."
        )


def _stray(heads: Sequence[int]) -> int | None:
    """A word whose head does not exist, or else one that does not lead to a root."""
    below: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for word, head in enumerate(heads, start=1):
        if head > len(heads):
            return word
        below[head].append(word)
    reached = [0]
    for word in reached:
        reached += below[word]
    return min(set(range(len(below))).difference(reached), default=None)
