"""Files of either kind of tree: CoNLL-U, or brackets."""

import re
from collections.abc import Iterable
from typing import Final, Literal

from textgauge.io.brackets import Node, Tree, parse_trees
from textgauge.io.conllu import Sentence, parse_conllu, write_sentence

Formalism = Literal["dependency", "constituency"]
#: Both have `words` and `line`.
Parsed = Sentence | Tree

_ESCAPES: Final = str.maketrans({"(": "-LRB-", ")": "-RRB-"} | dict.fromkeys(" \t\n\r\f\v", "\xa0"))
_WRAPPERS: Final = ("", "TOP", "ROOT", "S1")
_CONLLU: Final = re.compile(r"^1(?:-[0-9]+)?(?:\t[^\t\n]*){5}|^# (?:sent_id|text) = ", re.MULTILINE)
_BRACKETS: Final = re.compile(r"\s*+\([^()\s]*+\s*+\((?:[^()\s]*+\s*+\()*+[^()\s]+ [^()\s]+\)")


def formalism_of(text: str, name: str) -> Formalism | None:
    """By the file's name, or else by how it starts. None for plain text."""
    name = name.lower().removesuffix(".gz")
    if name.endswith((".conllu", ".conll")):
        return "dependency"
    if name.endswith((".mrg", ".ptb", ".tree", ".trees")) or _BRACKETS.match(text):
        return "constituency"
    return "dependency" if _CONLLU.search(text, 0, 10_000) else None


def parse_treebank(text: str, name: str, formalism: Formalism) -> list[Parsed]:
    if formalism == "dependency":
        return list(parse_conllu(text, name))
    return [tree for tree in map(plain_tree, parse_trees(text, name)) if tree.words]


def plain_tree(tree: Tree) -> Tree:
    """As parsers learn it: without traces, function tags such as -SBJ, or a TOP around it."""
    words: list[str] = []
    nodes: list[Node] = []
    moved: dict[int, int] = {}
    for index, node in enumerate(tree.nodes):
        children = tuple(moved[child] for child in node.children if child in moved)
        if children:
            if node is tree.root and node.label in _WRAPPERS and len(children) == 1:
                break
            label = node.label[:1] + re.split("[-=|]", node.label[1:])[0] or "TOP"
            nodes.append(Node(label, nodes[children[0]].start, len(words), children))
        elif not node.children and node.label != "-NONE-":
            words.append(tree.words[node.start])
            nodes.append(Node(node.label, len(words) - 1, len(words)))
        else:
            continue
        moved[index] = len(nodes) - 1
    return Tree(tuple(words), tuple(nodes), tree.line)


def tree_of(
    words: Iterable[str], tags: Iterable[str], phrases: Iterable[tuple[str, int, int]]
) -> Tree:
    """From the label, start and end of each phrase. Of two with one span, the inner comes first."""
    leaves = [(tag, i, i + 1) for i, tag in enumerate(tags)]
    nodes: list[Node] = []
    free: list[int] = []
    for label, start, end in sorted([*leaves, *phrases], key=lambda span: (span[2], -span[1])):
        children: list[int] = []
        while free and nodes[free[-1]].start >= start:
            children.append(free.pop())
        free.append(len(nodes))
        nodes.append(Node(label, start, end, tuple(reversed(children))))
    return Tree(tuple(words), tuple(nodes))


def tags_of(tree: Tree) -> list[str]:
    return [node.label for node in tree.nodes if not node.children]


def phrases_of(tree: Tree) -> list[tuple[str, int, int]]:
    return [(node.label, node.start, node.end) for node in tree.nodes if node.children]


def write_parsed(parsed: Parsed) -> str:
    """A block of CoNLL-U, or a tree on one line.

    >>> write_parsed(tree_of(["Go", ":)"], ["VB", "SYM"], [("S", 0, 2)]))
    '(S (VB Go) (SYM :-RRB-))\\n'
    """
    if isinstance(parsed, Sentence):
        return write_sentence(parsed)
    parts: list[str] = []
    waiting: list[int | None] = [len(parsed.nodes) - 1]
    while waiting:
        if (index := waiting.pop()) is None:
            parts.append(")")
            continue
        node = parsed.nodes[index]
        word = "" if node.children else " " + parsed.words[node.start].translate(_ESCAPES)
        parts.append(f" ({node.label}{word}")
        waiting += [None, *reversed(node.children)]
    return "".join(parts)[1:] + "\n"
