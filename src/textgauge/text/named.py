"""The tokenisers that the option `tokenize` can name."""

from collections.abc import Callable
from typing import Final

from textgauge._native import Scheme
from textgauge.text import segmenters
from textgauge.text.tokenizer import Rule


def _ptb() -> Rule:
    from textgauge.text.ptb import Ptb

    return Ptb()


_COMPILED: Final = {
    "13a": Scheme.MTEVAL_13A,
    "intl": Scheme.INTERNATIONAL,
    "zh": Scheme.CHINESE,
    "char": Scheme.CHARACTERS,
    "none": Scheme.WHITESPACE,
    "unicode": Scheme.UNICODE_WORDS,
    "ascii": Scheme.ASCII_WORDS,
}
_LOADED: Final[dict[str, Callable[[], Rule]]] = {
    "ptb": _ptb,
    "ja-mecab": segmenters.japanese,
    "ko-mecab": segmenters.korean,
}

#: `spm` also needs a model file; see `segmenters.sentencepiece`.
NAMES: Final = (*_COMPILED, *_LOADED, "spm")

#: Those whose long tokens in a script without spaces, if they give any, are real words.
FOR_UNSPACED_TEXT: Final = frozenset({"char", "unicode", "ja-mecab", "ko-mecab", "spm"})


def rule_named(name: str) -> Rule:
    return _COMPILED[name] if name in _COMPILED else _LOADED[name]()
