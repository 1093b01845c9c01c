"""The base of metrics that count words, and let the user choose how words are found."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import ClassVar

from textgauge.corpus import Corpus, Texts
from textgauge.errors import InputError
from textgauge.io.files import digest, read_bytes
from textgauge.metrics.base import Array, Metric
from textgauge.metrics.options import FUNCTION_PREFIX, option, spell
from textgauge.text import named, scripts, segmenters
from textgauge.text.languages import tokenizer_for
from textgauge.text.tokenizer import Splitter, Tokenizer


def tokenize_option(default: str) -> str:
    """The field `tokenize`, for a subclass that has another default."""
    description = "How text is split into words. In Python it may also be a function."
    return option(default, description, choices=named.NAMES, aliases=["tokenizer", "tok"])


def lowercase_option(default: bool) -> bool:
    """The field `lowercase`, for a subclass that has another default."""
    return option(default, "Ignore letter case.")


@dataclass(frozen=True, kw_only=True)
class WordMetric(Metric):
    #: Whether a language such as Chinese replaces the default tokeniser.
    follows_language: ClassVar[bool] = True

    tokenize: str | Splitter = tokenize_option("13a")
    spm_model: str | None = option(None, "The SentencePiece model file, for tokenize=spm.")
    lowercase: bool = lowercase_option(False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.tokenize == "spm") != (self.spm_model is not None):
            raise InputError(
                f"SentencePiece takes two options: {self.name}:tokenize=spm,spm_model=FILE."
            )

    @classmethod
    def defaults(cls, name: str, language: str | None) -> Mapping[str, object]:
        tokenize = tokenizer_for(language) if cls.follows_language else None
        return {"tokenize": tokenize} if tokenize else {}

    def resource_digest(self) -> str | None:
        return digest(read_bytes(self.spm_model)) if self.spm_model else None

    def tokenizer(self, *, stem: bool = False) -> Tokenizer:
        if not isinstance(self.tokenize, str):
            return Tokenizer(self.tokenize, self.lowercase, stem)
        if self.tokenize.startswith(FUNCTION_PREFIX):
            raise InputError(
                f"A signature cannot rebuild the Python {self.tokenize.replace(':', ' ', 1)}. "
                f"Pass it again: tg.metric({self.name!r}, tokenize=function)."
            )
        if self.spm_model:
            pieces = segmenters.sentencepiece(read_bytes(self.spm_model), self.spm_model)
            return Tokenizer(pieces, self.lowercase, stem)
        return Tokenizer(named.rule_named(self.tokenize), self.lowercase, stem)

    def warnings(self, corpus: Corpus, statistics: Array) -> Iterator[str]:
        if isinstance(self.tokenize, str) and self.tokenize in named.FOR_UNSPACED_TEXT:
            return
        if self.tokenize == "ascii":
            if any(map(scripts.has_letters_beyond_ascii, telling_texts(corpus))):
                yield (
                    f"{self.name}: tokenize=ascii drops every letter outside a to z, and this text "
                    "has many. Use tokenize=unicode to keep them."
                )
        elif is_left_unsplit(self.tokenizer(), corpus):
            yield (
                f"{self.name}: the text is written without spaces between words, so "
                f"tokenize={spell(self.tokenize)} takes a whole clause for one word. Use "
                "tokenize=zh for Chinese and tokenize=char for other such scripts."
            )


def is_left_unsplit(tokenizer: Tokenizer, corpus: Corpus) -> bool:
    return any(scripts.leaves_clauses(tokenizer, texts) for texts in telling_texts(corpus))


def telling_texts(corpus: Corpus) -> list[Texts]:
    """The columns whose script decides which tokeniser is right."""
    return [*corpus.systems.values(), *([corpus.references.texts] if corpus.references else [])]
