"""The trees that the networks run on. Stored models rely on these rules."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Final, NamedTuple

from textgauge.io.brackets import Node, Tree
from textgauge.models.classifiers.symbols import Words
from textgauge.models.syntax.trees import ROOT, Parse

# A head takes its dependents from the inside out. Where it has one on each side, the lower rank
# goes first, which gives (with ((a (fine cast)) (of actors))) and (it ((is good) .)).
_LEFT_RANKS: Final = {
    **dict.fromkeys(("compound", "amod", "nummod", "det", "nmod", "advmod"), 0),
    **dict.fromkeys(("aux", "cop", "case"), 2),
}
_RIGHT_RANKS: Final = dict.fromkeys(("punct", "conj", "parataxis"), 3)
_OTHER_RIGHT, _OTHER_LEFT, _LAST = 1, 4, 5


class Token(NamedTuple):
    form: str
    #: Half-open offsets into the text.
    start: int
    end: int


class Branch(NamedTuple):
    #: Its own word; None for an inner node of a binary tree.
    word: int | None
    #: The words that it covers, as a half-open range.
    start: int
    end: int
    children: tuple[int, ...] = ()


@dataclass(frozen=True)
class Shape:
    """A tree without labels. Each node comes after its children, so the root is the last."""

    tokens: tuple[Token, ...]
    nodes: tuple[Branch, ...]

    def offsets(self) -> list[tuple[int, int]]:
        """Where each node is in the text."""
        return [(self.tokens[n.start].start, self.tokens[n.end - 1].end) for n in self.nodes]


#: An empty text is read as one unknown word.
EMPTY: Final = Shape((Token("", 0, 0),), (Branch(0, 0, 1),))


def merged(tokens: Sequence[Token], gaps: Iterable[int]) -> Shape:
    """The binary tree that closes these gaps in turn, then any others from left to right.

    Gap i lies just before word i.

    >>> [node[1:3] for node in merged(spaced("not very good".split()), [2]).nodes]
    [(0, 1), (1, 2), (2, 3), (1, 3), (0, 3)]
    """
    nodes = [Branch(i, i, i + 1) for i in range(len(tokens))]
    starting, ending = list(range(len(tokens))), list(range(-1, len(tokens)))
    for gap in dict.fromkeys([*gaps, *range(1, len(tokens))]):
        left, right = ending[gap], starting[gap]
        start, end = nodes[left].start, nodes[right].end
        starting[start] = ending[end] = len(nodes)
        nodes.append(Branch(None, start, end, (left, right)))
    return Shape(tuple(tokens), tuple(nodes))


def spaced(words: Iterable[str]) -> list[Token]:
    """The tokens of a text that has one space between these words."""
    tokens: list[Token] = []
    for word in words:
        start = tokens[-1].end + 1 if tokens else 0
        tokens.append(Token(word, start, start + len(word)))
    return tokens


def spelling(symbols: Words, word: str) -> str:
    """Treebanks and raw text differ in their quotation marks."""
    return symbols.spelling(word).replace("''", '"')


def tokens_of(tree: Tree) -> list[Token]:
    """With offsets into `tree.text(tree.root)`."""
    return spaced(tree.text(Node("", i, i + 1)) for i in range(len(tree.words)))


def gaps_of(tree: Tree) -> Iterator[int]:
    """A node with over two children branches to the right, and one with a single child goes."""
    for node in tree.nodes:
        yield from (tree.nodes[child].start for child in reversed(node.children[1:]))


def from_brackets(tree: Tree) -> Shape:
    return merged(tokens_of(tree), gaps_of(tree))


def from_dependencies(parse: Parse) -> Shape:
    """A node for each word. The root of the last sentence takes those of the others."""
    *others, root = roots = parse.children(ROOT)
    nodes: list[Branch] = []
    places: dict[int, int] = {}
    for word in (word for own in roots for word in reversed(parse.breadth_first(own))):
        children = [places[own] for own in (others if word == root else []) + parse.children(word)]
        start = min([word, *(nodes[child].start for child in children)])
        end = max([word + 1, *(nodes[child].end for child in children)])
        places[word] = len(nodes)
        nodes.append(Branch(word, start, end, tuple(children)))
    return Shape(tuple(Token(w.form, w.start, w.end) for w in parse.words), tuple(nodes))


def binarised(parse: Parse) -> Shape:
    """Each head merges with one dependent's phrase at a time. The words keep their order even
    where arcs cross, and sentences are joined from left to right."""
    tree, gaps = from_dependencies(parse), []
    phrases = {node.word: node for node in tree.nodes}

    def rank(waiting: list[int], ranks: dict[str, int], other: int) -> int:
        if not waiting:
            return _LAST
        return ranks.get(parse.words[waiting[-1]].relation.partition(":")[0], other)

    for head in (node.word for node in tree.nodes if node.word is not None):
        left = [word for word in parse.children(head) if word < head]
        right = [word for word in reversed(parse.children(head)) if word > head]
        while left or right:
            if rank(left, _LEFT_RANKS, _OTHER_LEFT) < rank(right, _RIGHT_RANKS, _OTHER_RIGHT):
                gaps.append(phrases[left.pop()].end)
            else:
                gaps.append(phrases[right.pop()].start)
    return merged(tree.tokens, (gap for gap in gaps if 0 < gap < len(tree.tokens)))
