"""Parses from a folder that `textgauge train` wrote."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, cast

from textgauge.errors import InputError, listed, quoted
from textgauge.io.conllu import Sentence
from textgauge.models.folder import ModelFolder, open_model
from textgauge.models.parsers.loading import load_parser
from textgauge.models.parsers.texts import split_text
from textgauge.models.parsers.tokens import Tokenizer
from textgauge.models.parsers.trained import LONGEST
from textgauge.models.syntax.conllu import RELATIONS, TAGS, placed, sentence_words
from textgauge.models.syntax.trees import Parse


@dataclass(frozen=True)
class FolderParser:
    folder: str
    revision: str

    @classmethod
    def at(cls, path: str) -> Self:
        """No network is loaded yet."""
        folder = open_model(path, "biaffine", "shift-reduce", "reranker")
        config = _network_config(folder)
        remedy = "Train a dependency parser on a treebank of Universal Dependencies version 2."
        if not config.get("lemmas"):
            raise InputError(f"The parser {path} gives no dependencies, or no lemmas. {remedy}")
        strange = {tag.partition("\t")[0] for tag in config["tags"]} - TAGS
        strange |= {label.lower().partition(":")[0] for label in config["labels"]} - RELATIONS
        if strange:
            names = listed(list(map(quoted, sorted(strange))))
            raise InputError(f"The parser {path} gives labels that are not UD's: {names}. {remedy}")
        return cls(str(folder.path), folder.revision)

    def parse(self, texts: Sequence[str]) -> list[Parse]:
        parser = load_parser(self.folder)
        split = [split_text(text, parser.tokenizer) for text in texts]
        found = parser.parse([one.words for own in split for one in own])
        parsed = iter(cast(list[Sentence], found))
        return [
            placed(text, [sentence_words(one.annotated(next(parsed))) for one in own])
            for text, own in zip(texts, split, strict=True)
        ]

    def long_texts(self, texts: Iterable[str]) -> set[str]:
        """Those with a sentence that `parse` takes in pieces. No network is loaded."""
        tokenizer = Tokenizer(_network_config(open_model(self.folder))["tokens"])
        return {
            text
            for text in texts
            if len(text) > LONGEST
            and any(len(one.words) > LONGEST for one in split_text(text, tokenizer))
        }


def _network_config(folder: ModelFolder) -> Mapping[str, Any]:
    """A reranker keeps that of its parser."""
    found: Mapping[str, Any] = folder.config.get("parser", folder.config)
    return found
