"""Bracketed trees, as in the Penn Treebank and the Stanford Sentiment Treebank."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Final, NamedTuple

from textgauge.errors import InputError, counted, quoted

# Only ASCII spaces part words: the sentiment treebank has words with a no-break space inside.
_TOKEN: Final = re.compile(r"[()]|[^()\s]+", re.ASCII)
_BRACKETS: Final = dict(zip(("LRB", "RRB", "LSB", "RSB", "LCB", "RCB"), "()[]{}", strict=True))
_ESCAPE: Final = re.compile(rf"-({'|'.join(_BRACKETS)})-|\\([/*])")


class Node(NamedTuple):
    label: str
    #: Its words, as a half-open range.
    start: int
    end: int
    #: Indices into `Tree.nodes`. A node without children stands over one word.
    children: tuple[int, ...] = ()


@dataclass(frozen=True)
class Tree:
    """It is flat, so that nothing has to recurse to walk, compare or free it."""

    #: As the file spells them.
    words: tuple[str, ...]
    #: Each comes after its children, so the root is the last.
    nodes: tuple[Node, ...]
    #: Where it starts in its file.
    line: int = field(default=0, compare=False)

    @property
    def root(self) -> Node:
        return self.nodes[-1]

    def text(self, node: Node) -> str:
        """A node's words, with escapes such as -LRB- undone."""
        spelled = " ".join(self.words[node.start : node.end])
        return _ESCAPE.sub(lambda found: found[2] or _BRACKETS[found[1]], spelled)


@dataclass(slots=True)
class _Open:
    start: int
    label: str = ""
    word: str | None = None
    children: list[int] = field(default_factory=list)


def parse_trees(text: str, name: str) -> Iterator[Tree]:
    """The trees of the file `name`. One may run over several lines, if the later ones are indented.

    A bracket without a label around a whole tree, as the Penn Treebank has, is dropped.

    >>> (tree,) = parse_trees("( (S (NP Birds) (VP sing)) )", "")
    >>> tree.words, tree.root
    (('Birds', 'sing'), Node(label='S', start=0, end=2, children=(0, 1)))
    """
    stack: list[_Open] = []
    words: list[str] = []
    nodes: list[Node] = []
    first = 0
    for number, line in enumerate(re.split("\r\n?|\n", text), start=1):
        # Otherwise a missing bracket and a later spare one would join several trees unnoticed.
        if stack and line.startswith("("):
            raise _unclosed(name, first, len(stack))
        for token in _TOKEN.findall(line):
            if fault := _fault(token, stack):
                raise InputError(
                    f"{name}, line {number}: {fault}. Write each node as (LABEL word) or as "
                    "(LABEL nodes), and a bracket in the text as -LRB- or -RRB-."
                )
            if token == "(":
                first = first if stack else number
                stack.append(_Open(len(words)))
            elif token == ")":
                own = stack.pop()
                if own.label or len(own.children) > 1:
                    nodes.append(Node(own.label, own.start, len(words), tuple(own.children)))
                if stack:
                    stack[-1].children.append(len(nodes) - 1)
                else:
                    yield Tree(tuple(words), tuple(nodes), first)
                    words, nodes = [], []
            elif stack[-1].label:
                stack[-1].word = token
                words.append(token)
            else:
                stack[-1].label = token
    if stack:
        raise _unclosed(name, first, len(stack))


def _fault(token: str, stack: list[_Open]) -> str | None:
    """Why this token cannot come next."""
    if not stack:
        return None if token == "(" else f"{quoted(token)} stands outside any tree"
    own = stack[-1]
    if token == ")":
        if own.word is None and not own.children:
            return f"the node {quoted(f'({own.label})')} lacks a label or a word"
        return "a node has no label" if not own.label and len(stack) > 1 else None
    if own.word is not None:
        return f"the node of the word {quoted(own.word)} goes on with {quoted(token)}"
    if own.children and token != "(":
        return f"the word {quoted(token)} has no node of its own"
    return None


def _unclosed(name: str, line: int, depth: int) -> InputError:
    return InputError(
        f"{name}, line {line}: the tree that starts here lacks "
        f"{counted(depth, 'closing bracket')}. Close it, or indent its later lines."
    )
