"""The tokens that coco-caption scores: Stanford's PTBTokenizer 3.4.1, less punctuation.

Most words are plain letters, and the compiled core passes over those. The others are looked up one
at a time, and only a word whose tokens depend on its neighbours sends its whole text to the lexer.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from textgauge import _native
from textgauge.text import ptb_lexer
from textgauge.text.ptb_words import ABBREVIATIONS, BEFORE_NUMBERS, FUSED
from textgauge.text.tokenizer import Rewriter

_ACRONYM = re.compile(r"(?:[A-Za-z]\.){2,30}")

# The start of a tag, a part of a telephone number or of a mixed fraction, an ellipsis that runs
# into a number, or a full stop that the next word decides.
_NEEDS_CONTEXT = re.compile(
    rf"""<[/!?A-Za-z] | \(\d{{2,3}}\) | \+\+\d | ^\d{{3,5}}+(?![.,]?$)
    | ^\d{{1,4}}\\?[/⁄]\d{{1,4}}+(?![.,]?$)
    | ^\.\d | (?<![A-Za-z])[A-Za-z]\.$ | (?<![A-Za-z])(?ai:{"|".join(BEFORE_NUMBERS)})\.$""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Ptb(Rewriter):
    """Lower-cased, its tokens are those of coco-caption.

    >>> Ptb().rewrite(("Don't pay £20 (or more), Mr. Lee.",))[0].split()
    ['Do', "n't", 'pay', '#', '20', '-LRB-', 'or', 'more', '-RRB-', 'Mr.', 'Lee']
    """

    def rewrite(self, texts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(_native.rewrite_words(texts, FUSED, _word, ptb_lexer.rewrite))


@lru_cache(maxsize=1 << 15)
def _word(word: str) -> str | None:
    """A word's tokens, or None if they depend on the words around it."""
    letters = word[:-1]
    if word[-1] in ".," and len(letters) > 1 and letters.isascii() and letters.isalpha():
        lower = letters.lower()
        if lower not in ABBREVIATIONS and lower not in FUSED:
            return letters
    if _ACRONYM.fullmatch(word):
        return word
    return None if _NEEDS_CONTEXT.search(word) else ptb_lexer.rewrite(word)
