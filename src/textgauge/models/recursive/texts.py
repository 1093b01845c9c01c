"""Trees for texts: their own brackets if they have some, or else a parser's."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Final

from textgauge.errors import InputError, quoted
from textgauge.io.brackets import Tree, parse_trees
from textgauge.models.bracketing import KINDS, Bracketer, load_bracketer
from textgauge.models.folder import ModelFolder, is_model, open_model
from textgauge.models.parsers.tokens import Tokenizer
from textgauge.models.parsing import find_parser, parse_texts
from textgauge.models.recursive import shapes
from textgauge.models.recursive.shapes import Shape, Token
from textgauge.text.segmenters import sentences

# Prose can start with a bracket too, as in "(see above)", but hardly in one of these ways.
_SENTIMENT_TREE: Final = re.compile(r"\s*\([0-4] (\([0-4] |[^()\s]+\)\s*$)")
_ANY_TREE: Final = re.compile(r"\s*\([^()\s]*\s*\(")


def brackets_in(text: str) -> Tree | None:
    """The tree that a text spells out, if it does."""
    meant = _SENTIMENT_TREE.match(text)
    if not (meant or _ANY_TREE.match(text)):
        return None
    try:
        found = list(parse_trees(text, f"The text {quoted(text)}"))
    except InputError:
        if meant:
            raise
        return None
    if meant and len(found) > 1:
        raise InputError(f"The text {quoted(text)} holds {len(found)} trees. Give one a text.")
    return found[0] if len(found) == 1 else None


def shapes_of(
    texts: Sequence[str], trees: Sequence[Tree | None], parser: str, *, binary: bool
) -> list[Shape]:
    """A binary network takes a text's tree where there is one. The other texts are parsed."""
    given = [tree if binary else None for tree in trees]
    raw = (text for text, tree in zip(texts, given, strict=True) if tree is None and text.strip())
    parsed = _parsed(list(dict.fromkeys(raw)), parser, binary)
    return [
        parsed.get(text, shapes.EMPTY) if tree is None else shapes.from_brackets(tree)
        for text, tree in zip(texts, given, strict=True)
    ]


def grouped_shapes(groups: Sequence[Sequence[str]], parser: str) -> list[list[Shape]]:
    """The dependency trees of groups of texts."""
    texts = [text for group in groups for text in group]
    found = iter(shapes_of(texts, [None] * len(texts), parser, binary=False))
    return [[next(found) for _ in group] for group in groups]


def parser_revision(parser: str) -> str:
    return (_constituency(parser) or find_parser(parser)).revision


def _constituency(parser: str) -> ModelFolder | None:
    folder = open_model(parser) if is_model(parser) else None
    return folder if folder and folder.kind in KINDS else None


def _parsed(texts: list[str], parser: str, binary: bool) -> dict[str, Shape]:
    if not texts:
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
