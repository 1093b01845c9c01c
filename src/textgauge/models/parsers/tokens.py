"""Splits raw text into words, after the habits of the treebank that a parser learnt from."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Final, NamedTuple

from textgauge.io.conllu import Sentence
from textgauge.io.treebanks import Parsed
from textgauge.models.parsers.lexicon import plain
from textgauge.text.ptb_words import ABBREVIATIONS

_CLITICS: Final = ("n't", "'s", "'re", "'ve", "'ll", "'d", "'m")
#: Treebanks without multiword tokens do not show that these were one token.
_FUSED: Final = {"cannot": ["can", "not"], "gonna": ["gon", "na"], "wanna": ["wan", "na"]}
#: For a model that learnt none.
_ABBREVIATIONS: Final = [f"{word.capitalize()}." for word in ABBREVIATIONS]
_TOKEN: Final = re.compile(
    r"""(?:https?://|www\.)[^\s<>"]*[\w/] | \w[\w.+-]{0,63}@[\w-]+(?:\.[\w-]+)+
    | (?:[^\W\d_]\.){2,}(?!\w) | -[LR][RSC]B-
    | \d+(?:[.,:/]\d+)+\w*
    | (?P<word>\w+(?:[-'’&]\w+)*)(?P<stop>\.(?!\.))?
    | (?<!\S)['’](?i:s|re|ve|ll|d|m)\b
    | [:;]-?[()](?!\S) | [!?]+ | (?P<mark>[-.*=`'])(?P=mark)+ | \S""",
    re.VERBOSE,
)


class Token(NamedTuple):
    #: Half-open offsets into the text.
    start: int
    end: int
    #: Several for a multiword token, such as don't.
    words: tuple[str, ...]


def learn_tokens(trees: Sequence[Parsed]) -> dict[str, Any]:
    counts = Counter(plain(word) for tree in trees for word in tree.words)
    lower = Counter(plain(word).lower() for tree in trees for word in tree.words)
    fused: defaultdict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for tree in trees:
        for row in tree.rows if isinstance(tree, Sentence) else ():
            if "-" in row.id:
                first, last = map(int, row.id.split("-"))
                parts = tuple(plain(word).lower() for word in tree.words[first - 1 : last])
                fused[plain(row.form).lower()][parts] += 1
    usual = {form: own.most_common(1)[0] for form, own in fused.items()}
    hyphenated = {word: n for word, n in lower.items() if re.fullmatch(r"\w+(-\w+)+", word)}
    hyphens = lower["-"] > sum(hyphenated.values())
    stopped = (word for word in counts if re.fullmatch(r"[^\W\d]+\.", word))
    return {
        "english": "n't" in lower or 100 * lower["the"] > lower.total(),
        "hyphens": hyphens,
        "hyphenated": sorted(word for word, n in hyphenated.items() if hyphens and n > 1),
        "abbreviations": sorted(word for word in stopped if counts[word] > counts[word[:-1]]),
        "elisions": sorted(
            word for word in lower if re.fullmatch(r"\w+'", word) and lower[word] > 9
        ),
        "fused": {form: list(parts) for form, (parts, n) in usual.items() if n > lower[form]},
    }


class Tokenizer:
    def __init__(self, learnt: Mapping[str, Any]) -> None:
        self._hyphens = learnt.get("hyphens", False)
        self._hyphenated = frozenset(learnt.get("hyphenated", ()))
        self._abbreviations = frozenset(learnt.get("abbreviations", _ABBREVIATIONS))
        self._elisions = frozenset(learnt.get("elisions", ()))
        english = learnt.get("english", True)
        self._fused = (_FUSED if english else {}) | learnt.get("fused", {})
        self._clitics = _CLITICS if english else ()

    def words(self, sentence: str) -> list[str]:
        """
        >>> Tokenizer({}).words("Dr. Lee can't pay $3.50 (yet).")
        ['Dr.', 'Lee', 'ca', "n't", 'pay', '$', '3.50', '(', 'yet', ')', '.']
        """
        return [word for token in self.tokens(sentence) for word in token.words]

    def tokens(self, sentence: str) -> list[Token]:
        """They cover all of it but the white space."""
        # To `re`, the combining marks of Hindi or of decomposed accents are not letters.
        lettered = "".join("a" if unicodedata.category(c)[0] == "M" else c for c in sentence)
        spans = (s for found in _TOKEN.finditer(lettered) for s in self._spans(found, sentence))
        return [Token(start, end, self._parts(sentence[start:end])) for start, end in spans]

    def _spans(self, found: re.Match[str], sentence: str) -> Iterator[tuple[int, int]]:
        start, end = found.span("word")
        initial = end - start == 1 and found[0].isupper() and found[0] != "I."
        if not found["word"] or (
            found["stop"]
            and found.end() < len(sentence)
            and (initial or sentence[start : end + 1] in self._abbreviations)
        ):
            yield found.span()
            return
        word = sentence[start:end].replace("’", "'")
        if (elided := word[: word.find("'") + 1]).lower() in self._elisions:
            yield start, (start := start + len(elided))
        split = self._hyphens and word.lower() not in self._hyphenated
        for piece in re.finditer("[^-]+|-" if split else ".+", sentence[start:end]):
            yield start + piece.start(), start + piece.end()
        if found["stop"]:
            yield found.span("stop")

    def _parts(self, token: str) -> tuple[str, ...]:
        lower = token.lower().replace("’", "'")
        parts = self._fused.get(lower)
        if parts is None:
            clitic = next((c for c in self._clitics if lower.endswith(c) and lower != c), None)
            return (token[: -len(clitic)], token[-len(clitic) :]) if clitic else (token,)
        if "".join(parts) != lower or len(lower) != len(token):
            return tuple(parts)
        letters = iter(token)
        return tuple("".join(next(letters) for _ in part) for part in parts)
