"""The Unicode category of every code point, as a table for the compiled tokenisers.

It comes from `regex`, as sacreBLEU's does, so both follow the same version of Unicode.
"""

from functools import cache

import numpy as np

#: Scripts that put no spaces between words, and the marks of length and repetition used with them.
UNSPACED = (
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
    r"\u30fc\uff70\u3006]"
)

# In the order of the `Category` enum in tokenizer.hpp, from 1. A later one overrides an earlier.
_PATTERNS = (
    r"\p{L}",
    rf"[{UNSPACED}&&[\p{{L}}]]",
    r"[\p{Mn}\p{Mc}--\p{Variation_Selector}]",
    r"\p{Nd}",
    r"[\p{Nl}\p{No}]",
    r"\p{P}",
    r"\p{S}",
    r"[\p{Han}&&\p{Nl}]",
)

# The later planes hold only format characters, variation selectors and private use.
_ASSIGNED = 0x40000


@cache
def category_table() -> bytes:
    import regex

    characters = np.arange(_ASSIGNED, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    table = np.zeros(0x110000, dtype=np.uint8)
    for category, pattern in enumerate(_PATTERNS, start=1):
        for run in regex.finditer(pattern + "+", characters, flags=regex.V1):
            table[run.start() : run.end()] = category
    return table.tobytes()
