"""One interface over the compiled tokenisers and those written in Python."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import chain
from typing import cast

from textgauge import _native
from textgauge._native import Scheme
from textgauge.corpus import Corpus
from textgauge.errors import InputError, quoted
from textgauge.spool import blocks_of
from textgauge.text.categories import category_table

#: Gives a text's tokens, as a list or as one string with white space between them.
Splitter = Callable[[str], Sequence[str] | str]


class Rewriter(ABC):
    """A tokeniser that takes whole columns and reads letter case. It must be hashable."""

    @abstractmethod
    def rewrite(self, texts: tuple[str, ...]) -> tuple[str, ...]:
        """The texts with white space between their tokens, and with their newlines."""


Rule = Scheme | Rewriter | Splitter


@dataclass(frozen=True)
class Tokenizer:
    """How a metric turns text into tokens: lower-case if asked, split, then stem if asked.

    The tokens of a `Rewriter` are lower-cased after the split.
    """

    rule: Rule
    lowercase: bool = False
    #: Porter stems for words of over three letters, as in rouge-score.
    stem: bool = False

    def __call__(self, text: str) -> list[str]:
        return self.split((text,))[0]

    def split(self, texts: Iterable[str]) -> list[list[str]]:
        """The tokens of each text.

        >>> Tokenizer(Scheme.MTEVAL_13A, lowercase=True).split(["It costs $3.50, doesn't it?"])
        [['it', 'costs', '$', '3.50', ',', "doesn't", 'it', '?']]
        """
        if isinstance(self.rule, Scheme):
            return self._compiled.split(tuple(texts))
        if isinstance(self.rule, Rewriter):
            return self._compiled.split(self.rule.rewrite(tuple(texts)))
        return [self._split_in_python(self.rule, text) for text in texts]

    def batch(self, corpus: Corpus, threads: int, *, by_line: bool = False) -> _native.Batch:
        """Hand a corpus to the compiled loops, which tokenise it as they count."""
        assert corpus.references is not None
        # Characters are read about as fast as kept tokens would be, and a function may not hash.
        by_word = isinstance(self.rule, Rewriter) or (
            isinstance(self.rule, Scheme) and not self.rule.name.startswith("CHARACTERS")
        )
        shared = corpus.shared_work if by_word else None
        if shared is not None and (self, by_line) in shared:
            return cast(_native.Batch, shared[self, by_line])
        columns: list[tuple[str, ...]] = [corpus.references.texts, *corpus.systems.values()]
        if isinstance(self.rule, Rewriter):
            columns = list(map(self.rule.rewrite, columns))
        elif not isinstance(self.rule, Scheme):
            spell = cache(partial(self._spell, by_line=by_line))
            columns = [tuple(map(spell, texts)) for texts in columns]
        texts = tuple(columns[1:]), columns[0], corpus.references.offsets
        batch = _native.Batch(*texts, self._compiled, by_line, shared is not None, threads)
        if shared is not None:
            shared[self, by_line] = batch
        return batch

    def number(
        self, columns: Iterable[tuple[str, ...]], after: _native.Words | None = None
    ) -> _native.Words:
        """The texts of all the columns in a row, with one number for a word wherever it stands."""
        words = _native.Words() if after is None else after.copy()
        for texts in map(tuple, chain.from_iterable(map(blocks_of, columns))):
            if isinstance(self.rule, Scheme):
                words.read(self._compiled, texts)
            elif isinstance(self.rule, Rewriter):
                words.read(self._compiled, self.rule.rewrite(texts))
            else:
                words.extend(map(self, texts))
        return words

    @cached_property
    def _compiled(self) -> _native.Tokenizer:
        if isinstance(self.rule, Rewriter):
            return _native.Tokenizer(Scheme.WHITESPACE, self.lowercase, self.stem, b"")
        if not isinstance(self.rule, Scheme):
            return _native.Tokenizer(Scheme.WHITESPACE, False, False, b"")
        by_category = self.rule in (Scheme.INTERNATIONAL, Scheme.UNICODE_WORDS)
        table = category_table() if by_category else b""
        return _native.Tokenizer(self.rule, self.lowercase, self.stem, table)

    def _split_in_python(self, rule: Splitter, text: str) -> list[str]:
        result: object = rule((text.lower() if self.lowercase else text).rstrip())
        if isinstance(result, str):
            tokens = result.split()
        else:
            ordered = isinstance(result, Iterable) and not isinstance(result, Mapping | Set)
            tokens = list(cast(Iterable[str], result)) if ordered else []
            if not ordered or not all(isinstance(token, str) for token in tokens):
                raise InputError(
                    f"The tokeniser returned {quoted(result)} for {quoted(text)}. It must return "
                    "a list of strings, or one string with spaces between the tokens."
                )
        if self.stem:
            return [_native.porter_stem(token) if len(token) > 3 else token for token in tokens]
        return tokens

    def _spell(self, text: str, by_line: bool) -> str:
        """Tokens between spaces. Any that could hold white space is spelled in hexadecimal."""
        return "\n".join(
            " ".join(
                token if token.isalnum() else "_" + token.encode("utf-8", "surrogatepass").hex()
                for token in tokens
            )
            for tokens in self.split(filter(None, text.split("\n")) if by_line else (text,))
        )
