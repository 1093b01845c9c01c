"""The parser that a metric names. Loading it, and spaCy with it, waits for the first text."""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from typing import Final, Protocol

from textgauge.models.folder import is_model, is_or_was_model
from textgauge.models.syntax.conllu import ConlluParser
from textgauge.models.syntax.spacy import SpacyParser
from textgauge.models.syntax.trained import FolderParser
from textgauge.models.syntax.trees import Parse

DEFAULT_PARSER: Final = "en_core_web_sm"

_WORDS_KEPT: Final = 500_000  # about 100 MB
_LOCK: Final = threading.Lock()


class Parser(Hashable, Protocol):
    """Parsers that are equal must give the same parses, since those are remembered."""

    @property
    def revision(self) -> str:
        """A digest of its files, for signatures."""

    def parse(self, texts: Sequence[str]) -> list[Parse]:
        """One parse for each text. No text is blank."""


def find_parser(name: str) -> Parser:
    """A parser trained here, a CoNLL-U file of parses, or a spaCy pipeline by name or folder."""
    if is_or_was_model(name):
        return FolderParser.at(name)
    if name.lower().removesuffix(".gz").endswith((".conllu", ".conll")):
        return ConlluParser.at(name)
    return SpacyParser.at(name)


def parse_texts(name: str, texts: Iterable[str]) -> dict[str, Parse]:
    """The parse of each distinct text. Recent ones are remembered across calls and metrics."""
    with _LOCK:
        return _memory(find_parser(name)).parses(texts)


def long_texts(name: str, texts: Iterable[str]) -> set[str]:
    """Those with a sentence of more words than a parser that was trained here takes at once."""
    return FolderParser.at(name).long_texts(texts) if is_model(name) else set()


class _Memory:
    def __init__(self, parser: Parser) -> None:
        self._parser = parser
        self._kept: OrderedDict[str, Parse] = OrderedDict()
        self._words = 0

    def parses(self, texts: Iterable[str]) -> dict[str, Parse]:
        wanted = dict.fromkeys(texts)
        if new := [text for text in wanted if text.strip() and text not in self._kept]:
            for text, parse in zip(new, self._parser.parse(new), strict=True):
                self._kept[text] = parse
                self._words += len(parse.words)
        found = {text: self._kept.get(text, Parse()) for text in wanted}
        for text in filter(str.strip, wanted):
            self._kept.move_to_end(text)
        while self._words > _WORDS_KEPT:
            self._words -= len(self._kept.popitem(last=False)[1].words)
        return found


_memory = lru_cache(maxsize=2)(_Memory)
