"""The optional normalisation of tercom, the original TER program, as sacreBLEU has it."""

import re
from dataclasses import dataclass

_ASIAN_PUNCTUATION = "、。〈-】〔-〟｡-･・．，？：；！＂（）"
_IDEOGRAPHS = "\u2e80-\u2eff\u31c0-\u31ef\u3200-\u4dbf\u4e00-\u9fff\uf900-\ufaff\ufe30-\ufe4f"

_MARKUP = (("\n-", ""), ("\n", " "), ("&quot;", '"'), ("&amp;", "&"), ("&lt;", "<"), ("&gt;", ">"))
_SYMBOLS = str.maketrans({symbol: f" {symbol} " for symbol in '!"#$%&()*+/:;<=>?@[\\]^_`{|}~'})
_NUMBERS = (
    (re.compile(r"([^0-9])([.,])"), r"\1 \2 "),
    (re.compile(r"([.,])([^0-9])"), r" \1 \2"),
    (re.compile(r"(?<=[0-9])-"), " - "),
)
_ASIAN = re.compile(f"[{_IDEOGRAPHS}{_ASIAN_PUNCTUATION}]")
_WESTERN_MARKS = re.compile('[.,?:;!"()]')
_ALL_MARKS = re.compile(f'[.,?:;!"(){_ASIAN_PUNCTUATION}]')


@dataclass(frozen=True)
class Tercom:
    """Rewrites a text with single spaces between its tokens.

    >>> Tercom(normalized=True, no_punct=False, asian_support=False)("The cat's 3.5 kg, (roughly).")
    "The cat 's 3.5 kg , ( roughly ) ."
    """

    normalized: bool
    no_punct: bool
    asian_support: bool

    def __call__(self, text: str) -> str:
        text = text.rstrip()
        if self.normalized:
            for markup, plain in _MARKUP:
                text = text.replace(markup, plain)
            text = f" {text} ".translate(_SYMBOLS).replace("'s ", " 's ")
            for pattern, spaced in _NUMBERS:
                text = pattern.sub(spaced, text)
            if self.asian_support:
                text = _ASIAN.sub(r" \g<0> ", text)
        if self.no_punct:
            text = (_ALL_MARKS if self.asian_support else _WESTERN_MARKS).sub("", text)
        return " ".join(text.split())
