"""Language codes, and the tokeniser that suits each language."""

import re

from textgauge.errors import InputError, quoted

_TWO_LETTERS = {
    **dict.fromkeys(("zho", "chi", "cmn", "yue", "cn"), "zh"),
    **dict.fromkeys(("jpn", "jp"), "ja"),
    **dict.fromkeys(("kor", "kr"), "ko"),
    "tha": "th",
    "lao": "lo",
    "khm": "km",
    "mya": "my",
    "bod": "bo",
    "eng": "en",
}

# Regions of a language that people write in lower case, where a second language could stand.
_REGIONS = {
    "zh": {"cn", "tw", "hk", "sg", "mo", "my"},
    "ja": {"jp"},
    "ko": {"kr"},
    "ms": {"my"},
    "en": {"us", "gb", "au"},
    "pt": {"br"},
    "es": {"mx"},
}

# Japanese goes by character, as in WMT's official tables, so its score never depends on an extra.
_TOKENIZERS = {"zh": "zh", "ko": "ko-mecab"} | dict.fromkeys(
    ("ja", "th", "lo", "km", "my", "bo"), "char"
)


def target_language(code: object) -> str:
    """The language of the outputs, from a code, a tag or a source-target pair.

    >>> [target_language(c) for c in ("zh", "zh-TW", "zho_Hans", "en-zh", "zh-en", "en-ja_JP")]
    ['zh', 'zh', 'zh', 'zh', 'en', 'ja']
    """
    if not isinstance(code, str) or not re.fullmatch(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]+)*", code):
        raise InputError(
            f"{quoted(code)} is not a language code. Give the language of the outputs, such as "
            "'de' or 'zh', or a pair such as 'en-zh'."
        )
    parts = re.split("[-_]", code.lower() if code.isupper() else code)
    language, *others = (_TWO_LETTERS.get(part.lower(), part.lower()) for part in parts)
    for written, other in zip(parts[1:], others, strict=True):
        is_code = re.fullmatch("[a-z]{2,3}", written) or written in ("ZH", "JA", "KO")
        if is_code and written not in _REGIONS.get(language, ()):
            return other
    return language


def tokenizer_for(language: str | None) -> str | None:
    """The tokeniser for a language that splitting at spaces and punctuation does not serve."""
    return _TOKENIZERS.get(language or "")


def require_english(name: str, language: str | None) -> None:
    """For the metric `name`, which knows no other language."""
    if language not in (None, "en"):
        raise InputError(
            f"{name} scores English only, and the language of the outputs was given as "
            f"{quoted(language)}. Use a metric such as chrf."
        )
