"""The rules of the PTB-style tokeniser. At each place the longest match wins, then the earliest.

Rules read a text's shape, in which one character stands for each class outside ASCII. A repeat that
can be scanned and then fail has a bound, so that the time taken is linear in the text's length.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from textgauge.text import ptb_words

# coco-caption also lists the brackets, but in capitals, which its lower-cased tokens never match.
_REMOVED = frozenset(["", "''", "'", "``", "`", ".", "?", "!", ",", ":", "-", "--", "...", ";"])

_SHAPES = {
    "’": "’\x92",
    "‘": "‘‛\x91",
    "“": "“”„‟‚‹›«»\x93\x94",
    "—": "–—―…\x96\x97",
    "‐": "‐‑\u058a",
    "²": "⁰¹²³⁴⁵⁶⁷⁸⁹",
    "₂": "₀₁₂₃₄₅₆₇₈₉",
    "⁺": "⁺⁻₊₋",
    "٫": "٫٬",
    "\xad": "\xad",
    "⁄": "⁄",
    "、": "、",
    "\n": "\n",
}
_SYMBOL = re.compile(
    "[\x80\xa1-\xbf×÷\u037e\u0387\u0589\u05be\u05c0\u05c3\u05c6\u05f3\u05f4\u0600-\u0603"
    "\u0606-\u060c\u0614\u061b\u061e\u061f\u066a\u066d\u06d4\u0700-\u070d\u07f6-\u07f8\u0964\u0965"
    "\u0e3f\u0e4f\u1fbd\u2016\u2017\u2020-\u2023\u2030-\u2038\u203b\u203e-\u2042\u207c-\u207e"
    "\u208c-\u208e₠₤€\u2100-\u214f⅓-⅞\u2190-\u2bff。\u3012\u30fb\uff01-\uff65￠￡￥￦]"
)
_MARK = re.compile(
    "[\u02c2-\u036f\u0375\u0378\u0379\u0384\u0385\u0483-\u0487\u055a-\u055f\u0591-\u05c7"
    "\u0615-\u061a\u064b-\u065e\u0670\u06d6-\u06fe\u070f-\u07b0\u07eb-\u07f3\u0900-\u0903\u093c"
    "\u093e-\u094e\u0951-\u0955\u0962\u0963\u0981-\u0983\u09bc-\u09c4\u09c7\u09c8\u09cb-\u09cd"
    "\u09d7\u09e2\u09e3\u0a01-\u0a03\u0a3c\u0a3e-\u0a4f\u0a81-\u0a83\u0abc-\u0acf\u0b82"
    "\u0bbe-\u0bc2\u0bc6-\u0bc8\u0bca-\u0bcd\u0c01-\u0c03\u0c3e-\u0c56\u0d3e-\u0d44\u0d46-\u0d48"
    "\u0e30-\u0e3a\u0e47-\u0e4e\u0eb1-\u0ebc\u0ec8-\u0ecd]"
)


class _Shapes(dict[int, str]):
    """A table for `str.translate`: é is a letter, ¨ a mark, ٠ a digit and © a symbol."""

    def __missing__(self, code: int) -> str:
        if code > 0xFFFF:  # Java reads two halves, and neither is a letter
            return "\0"
        return self.setdefault(code, self._of(chr(code)))

    @staticmethod
    def _of(character: str) -> str:
        for shape, members in _SHAPES.items():
            if character in members:
                return shape
        if character.isspace():
            return " "
        if character.isascii():
            return character
        category = unicodedata.category(character)
        if category[0] == "L":
            return "é"
        if category == "Nd":
            return "٠"
        return "©" if _SYMBOL.match(character) else "¨" if _MARK.match(character) else "\0"


_SHAPE_OF = _Shapes()
_PLAIN_WORDS = re.compile(
    rf"(?:[ \n\0]|(?!(?i:{'|'.join(ptb_words.FUSED)}))[A-Za-z]++(?=[ \n]))++", re.ASCII
)

_BRACKETS = {"(": "-LRB-", ")": "-RRB-", "[": "-LSB-", "]": "-RSB-", "{": "-LCB-", "}": "-RCB-"}
_ROUND_BRACKETS = str.maketrans({bracket: _BRACKETS[bracket] for bracket in "()"})
_SPELLINGS = (
    _BRACKETS
    | dict.fromkeys("€¤₠\x80", "$")
    | {"£": "#", "¢": "cents", "¼": "1/4", "½": "1/2", "¾": "3/4", "⅓": "1/3", "⅔": "2/3"}
    | {"&amp;": "&", "&lt;": "<", "&gt;": ">"}
)
_QUOTES = str.maketrans(
    dict.fromkeys("’›\x92", "'")
    | dict.fromkeys("‘‛‹\x91", "`")
    | dict.fromkeys("“«\x93", "``")
    | dict.fromkeys("”»\x94", "''")
)


def _nothing(token: str) -> str:
    return ""


def _spelled(token: str) -> str:
    return _SPELLINGS.get(token.lower(), token)


def _plain_quotes(token: str) -> str:
    return token.replace("&apos;", "'").translate(_QUOTES)


def _plain_ampersands(token: str) -> str:
    return re.sub("(?i)&amp;", "&", token)


def _named_brackets(token: str) -> str:
    return token.translate(_ROUND_BRACKETS)


def _no_soft_hyphens(token: str) -> str:
    return token.replace("\xad", "")


class _Rule(NamedTuple):
    token: str
    #: What must follow. It counts towards the length of the match, and is then read again.
    before: str = ""
    spell: Callable[[str], str] = str


def _any_case(words: Iterable[str]) -> str:
    return f"(?i:{'|'.join(map(re.escape, sorted(words, key=len, reverse=True)))})"


def _capitalised(words: Iterable[str]) -> str:
    return f"(?=[A-Z]){_any_case(words)}"


def _rules() -> list[_Rule]:
    letter, digit, either = "[A-Za-zé]", "[0-9٠]", "[A-Za-zé0-9٠]"
    accented = "&[aeiouAEIOU](?i:acute|grave|uml);"
    word_start = f"(?:[A-Za-zé¨\xad]|{accented})"
    word_part = f"{word_start}(?:[A-Za-zé¨\xad0-9٠]++|{accented})*+"
    word = f"{word_part}(?:[.!?]{word_part})*+"
    apostrophe = "(?:['’]|&apos;)"
    any_apostrophe = "(?:['’`‘]|&apos;)"
    clitic = f"{apostrophe}(?i:[msd]|re|ve|ll)"
    negation = f"[nN]{any_apostrophe}[tT]"
    part = f"(?:[dDoOlL]{any_apostrophe}{either}(?={either}))?{either}++"
    compound = f"{part}(?:[-_‐]{part})*+"
    initials = r"[A-Za-z](?:\.[A-Za-z])"
    hyphenated = (
        rf"[A-Za-z0-9][A-Za-z0-9.,\xad]{{0,60}}+(?:-(?:{initials}{{1,30}}\.|[A-Za-z0-9\xad]++))++"
    )
    capitals = "[A-Z]++(?:(?:(?i:&amp;)|[+&])[A-Z]++)++"
    slashed = "[A-Za-z0-9]++(?:-[A-Za-z]++){0,2}"
    name = r"[A-Za-z][\w:.-]{0,60}+"
    attribute = rf"""{name}(?: {{0,9}}= {{0,9}}(?:'[^']{{0,500}}+'|"[^"]{{0,500}}+"))?"""
    tag = rf"<(?:[!?][A-Za-z-][^>]{{0,500}}+|{name}(?: ++{attribute}){{0,30}}+ *+/?|/{name}) *+>"
    path = r"""[^\s"<>|()]{1,2000}[^\s"<>|.!?(){},-]"""
    ending = f"(?:{_any_case(ptb_words.ENDINGS)}|{_capitalised(ptb_words.CAPITAL_ENDINGS)})"
    extension = _any_case(ptb_words.FILE_EXTENSIONS)
    eye = "[-^x=~<>']"
    return [
        _Rule(r"[cC]\+\+|[cCfF]#"),
        *(_Rule(f"(?i:{fused[:3]})", f"(?i:{fused[3:]})") for fused in ptb_words.FUSED),
        _Rule("'[tT]", "(?i:is|was)"),
        _Rule(tag),
        _Rule("(?i:&(?:md|mdash|ndash|nbsp|quot);)", spell=_nothing),
        _Rule("(?i:&(?:amp|lt|gt);)", spell=_spelled),
        _Rule("(?i:&(?:ht|tl|ur|lr|qc|ql|qr|odq|cdq|#[0-9]++);)"),
        # Words, and the parts of contractions.
        _Rule(word, clitic, _no_soft_hyphens),
        _Rule("[A-Za-z\xad]*[A-MO-Za-mo-z]\xad*+", negation, _no_soft_hyphens),
        _Rule(word, spell=_no_soft_hyphens),
        _Rule(f"{apostrophe}(?i:n{apostrophe}?|em|[2-9]0s|till?|cause)"),
        _Rule(f"(?i:[ldj]|dunkin|somethin|ol){apostrophe}"),
        _Rule(f"[A-HJ-XZn]{any_apostrophe}{letter}{{2,}}+|[oO]{any_apostrophe}[oO]"),
        _Rule(f"{letter}{{2,}}+(?<=[aeiouyAEIOUY]){any_apostrophe}[aeiouA-Z]{letter}*+"),
        _Rule(_any_case(ptb_words.WITH_APOSTROPHES)),
        _Rule(f"[yY]{apostrophe}", letter),
        # Addresses.
        _Rule(f"(?i:https?)://{path}"),
        _Rule(
            rf"""(?i:www)\.(?:[^\s"<>|.!?(){{}},]{{1,60}}+\.){{1,9}}[A-Za-z]{{2,4}}(?:/{path})?"""
        ),
        _Rule(
            rf"""(?:[^\s"`'<>|.!?(){{}},-_$]{{1,60}}+\.){{1,9}}(?i:com|net|org|edu)(?:/{path})?"""
        ),
        _Rule(
            r"""(?:&lt;|<)?[A-Za-z0-9][^\s"<>|(){}]{0,64}@(?:[^\s"<>|(){}.]{1,64}+\.){0,9}"""
            r"""[^\s"<>|(){}.]++>?"""
        ),
        _Rule(rf"@[A-Za-z_]\w*+|#{word_start}++"),
        _Rule(clitic, "[^A-Za-z]", _plain_quotes),
        _Rule(negation, "[^A-Za-z]", _plain_quotes),
        # Dates, numbers, fractions and money.
        _Rule(f"{digit}{{1,2}}[-/]{digit}{{1,2}}[-/]{digit}{{2,4}}"),
        _Rule(f"[-+]?(?:{digit}*+(?:[.:,\xad٫]{digit}++)++|{digit}++)", spell=_no_soft_hyphens),
        _Rule("⁺?(?:²++|₂++)"),
        _Rule(rf"(?:{digit}{{1,4}}[- ])?{digit}{{1,4}}(?:\\?/|⁄){digit}{{1,4}}"),
        _Rule(rf"(?i:-[lr][rcs]b-|c\.d\.s|pro-|anti-|cap{apostrophe}n|c{apostrophe}est)"),
        _Rule("(?i:s&(?:amp;)?(?:p-500|ls))", spell=_plain_ampersands),
        _Rule(rf"{slashed}(?:\\?/{slashed}){{1,2}}"),
        _Rule(r"[A-Z]*+\$"),
        # Abbreviations.
        _Rule(rf"{_any_case(ptb_words.BEFORE_NUMBERS)}\.", rf"\s?{digit}"),
        _Rule("[A-Za-z]", rf"\.\s++(?:{_capitalised(ptb_words.SENTENCE_STARTS)}|{tag})\s"),
        _Rule(rf"{ending}\.", "(?s:..)"),
        _Rule(rf"{_any_case(ptb_words.TITLES)}\."),
        _Rule(rf"{initials}{{0,30}}\."),
        _Rule(r"(?i:(?:canada|sino|korean|eu|japan|non)-u\.s|u\.s\.-(?:u\.k|u\.s\.s\.r))\.?"),
        _Rule(f"{apostrophe}[0-9][0-9]", r"\s"),
        _Rule(rf"{either}{{1,60}}+(?:\.{either}{{1,60}}+){{0,9}}\.{extension}", r"[\s.?!,]"),
        _Rule(rf"{word}\.", "[,;:、]", _no_soft_hyphens),
        # Telephone numbers and faces.
        _Rule(
            r"(?:\([0-9]{2,3}\) ?|\+{0,2}(?:[0-9]{2,4}[- ])?[0-9]{2,4}[- ])"
            "[0-9]{3,4}[- ]?[0-9]{3,5}",
            spell=_named_brackets,
        ),
        _Rule(r"[<>]?[:;=][-o*']?[()DPdpO\\{@|\[\]]", "[^A-Za-z0-9]", _named_brackets),
        _Rule(
            rf"{eye}_{eye}|\({eye}[_.]?{eye}\)|\([\^x=~<>']-[\^x=~<>'`]\)", spell=_named_brackets
        ),
        # Compounds, which keep a full stop that a comma follows.
        _Rule(rf"{hyphenated}\.", "[,;:、]", _no_soft_hyphens),
        _Rule(hyphenated, spell=_no_soft_hyphens),
        _Rule(rf"{compound}\.", "[,;:、]"),
        _Rule(compound),
        _Rule(rf"{capitals}\.", "[,;:、]", _plain_ampersands),
        _Rule(capitals, spell=_plain_ampersands),
        # Punctuation and symbols.
        _Rule("'", r"[A-Za-z]\S"),
        _Rule(clitic, spell=_plain_quotes),
        _Rule("''|&apos;|[`‘’“]{1,2}", spell=_plain_quotes),
        _Rule(r'-{2,4}(?!-)|\.{3,5}|\.(?: \.){2,4}|["—]', spell=_nothing),
        _Rule(r"-++|@++|#++|_++|\*++|(?:\\\*){1,3}|[?!]++|<<|>>"),
        _Rule("[!-~©⁄、⁺]", spell=_spelled),
    ]


@cache
def _lexer() -> tuple[re.Pattern[str], list[Callable[[str], str]]]:
    """One pattern that tries every rule, with groups for its token and for all that it matched."""
    rules = _rules()
    attempts = "".join(f"(?=(?:{rule.token})()(?:{rule.before})()|)" for rule in rules)
    return re.compile(attempts, re.ASCII), [rule.spell for rule in rules]


def rewrite(text: str) -> str:
    """The text's tokens with spaces between them. Its newlines stay."""
    pattern, spellings = _lexer()
    shape = text.translate(_SHAPE_OF) + "  "
    tokens = []
    start = 0
    while start < len(text):
        if plain := _PLAIN_WORDS.match(shape, start, len(text)):
            tokens.append(plain[0].replace("\0", " "))
            start = plain.end()
            continue
        match = pattern.match(shape, start)
        assert match is not None
        spans = match.regs
        reaches = spans[2::2]
        rule = reaches.index(max(reaches))
        end = spans[2 * rule + 1][0]
        if end > start and (token := spellings[rule](text[start:end])) not in _REMOVED:
            tokens.append(token)
        start = max(end, start + 1)
    return " ".join(filter(None, tokens))
