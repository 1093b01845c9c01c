"""Trees for texts: their own brackets if they have some, or else a parser's."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Final

from textgauge.errors import InputError, quoted
from textgauge.io.brackets import Tree, parse_trees
from textgauge.io.labelled import Example
from textgauge.io.treebanks import plain_tree
from textgauge.models.bracketing import KINDS, Bracketer, load_bracketer
from textgauge.models.folder import ModelFolder, is_model, open_model
from textgauge.models.parsers.tokens import Tokenizer
from textgauge.models.parsers.trained import LONGEST
from textgauge.models.recursive import shapes
from textgauge.models.recursive.shapes import Shape, Token
from textgauge.models.syntax.parsing import find_parser, long_texts, parse_texts
from textgauge.text.segmenters import sentences

# Prose can start with a bracket too, as in "(see above)", but hardly in one of these ways.
_SENTIMENT_TREE: Final = re.compile(r"\s*\([0-4] (\([0-4] |[^()\s]+\)\s*$)")
_ANY_TREE: Final = re.compile(r"\s*\([^()\s]*\s*\(")


def brackets_in(text: str, place: str = "") -> Tree | None:
    """The tree that a text spells out, if it does. A malformed sentiment tree is refused."""
    meant = _SENTIMENT_TREE.match(text)
    if not (meant or _ANY_TREE.match(text)):
        return None
    try:
        given = list(parse_trees(text, ""))
        if not (meant or all(map(_is_no_aside, given))):
            return None
        found = [tree for tree in map(plain_tree, given) if tree.words]
        fault = f"there are {len(found)} trees. Give one for each text."
    except InputError as error:
        found, fault = [], str(error).partition(": ")[2]
    if meant and len(found) != 1:
        raise InputError(f"{place or quoted(text)}: {fault}")
    return found[0] if len(found) == 1 else None


def _is_no_aside(tree: Tree) -> bool:
    """Asides such as "(Sorry (not sorry))" and "((I agree))" are well bracketed too."""
    labels = [node.label for node in tree.nodes]
    worded = any(map(str.islower, labels)) or any(map(str.islower, labels[-1]))
    return len(tree.words) > 1 or (len(labels) > 1 and not worded)


def shapes_of(
    texts: Sequence[str], trees: Sequence[Tree | None], parser: str, *, binary: bool
) -> list[Shape]:
    """A binary network takes a text's tree where there is one. The other texts are parsed."""
    trees = [tree or brackets_in(text) for text, tree in zip(texts, trees, strict=True)]
    bare = [t.text(t.root) if t else text for text, t in zip(texts, trees, strict=True)]
    pairs = list(zip(bare, trees, strict=True))
    parsed = _parsed((text for text, tree in pairs if not (tree and binary)), parser, binary)
    return [
        shapes.from_brackets(tree) if tree and binary else parsed.get(text, shapes.EMPTY)
        for text, tree in pairs
    ]


def example_shapes(examples: Sequence[Example], parser: str, *, binary: bool) -> list[Shape]:
    """As `shapes_of`, but a malformed tree is refused by its place in its file."""
    trees = [one.tree or brackets_in(one.text, one.place) for one in examples]
    return shapes_of([one.text for one in examples], trees, parser, binary=binary)


def grouped_shapes(groups: Sequence[Sequence[str]], parser: str) -> list[list[Shape]]:
    """The dependency trees of groups of raw texts."""
    parsed = _parsed((text for group in groups for text in group), parser, binary=False)
    return [[parsed.get(text, shapes.EMPTY) for text in group] for group in groups]


def parsed_in_pieces(texts: Iterable[str], parser: str) -> set[str]:
    """Those of these raw texts that have a sentence too long for the parser to take at once."""
    if (folder := _constituency(parser)) is None:
        return long_texts(parser, texts)
    if folder.kind == "treernn":  # it has no chart, and no limit
        return set()
    long = (text for text in texts if len(text) > LONGEST)
    return {text for text in long if any(len(own) > LONGEST for own in _sentences(text))}


def parser_revision(parser: str) -> str:
    return (_constituency(parser) or find_parser(parser)).revision


def _constituency(parser: str) -> ModelFolder | None:
    folder = open_model(parser) if is_model(parser) else None
    return folder if folder and folder.kind in KINDS else None


def _parsed(given: Iterable[str], parser: str, binary: bool) -> dict[str, Shape]:
    if not (texts := [text for text in dict.fromkeys(given) if text.strip()]):
        return {}
    if (folder := _constituency(parser)) is None:
        shape = shapes.binarised if binary else shapes.from_dependencies
        return {text: shape(own) for text, own in parse_texts(parser, texts).items() if own.words}
    if not binary:
        raise InputError(
            f"A child-sum Tree-LSTM needs dependencies, and the parser {parser} gives brackets. "
            "Give a spaCy pipeline, a .conllu file or a dependency parser's folder."
        )
    split = {text: _sentences(text) for text in texts}
    words = [[token.form for token in own] for parts in split.values() for own in parts]
    trees = iter(_bracketer(parser, folder.revision).trees(words))
    found = {}
    for text, parts in split.items():
        tokens: list[Token] = []
        gaps: list[int] = []
        for own in parts:
            gaps += [len(tokens) + gap for gap in shapes.gaps_of(next(trees))]
            tokens += own
        found[text] = shapes.merged(tokens, gaps) if tokens else shapes.EMPTY
    return found


@lru_cache(maxsize=2)
def _bracketer(name: str, _revision: str) -> Bracketer:
    return load_bracketer(open_model(name))


def _sentences(text: str) -> list[list[Token]]:
    """The words of each. Those of one token, such as is and n't, share its place in the text."""
    tokenizer, found, offset = Tokenizer({}), [], 0
    for sentence in sentences(text):
        offset = max(text.find(sentence, offset), offset)
        tokens = tokenizer.tokens(sentence)
        found.append([Token(w, offset + t.start, offset + t.end) for t in tokens for w in t.words])
        offset += len(sentence)
    return [own for own in found if own]
