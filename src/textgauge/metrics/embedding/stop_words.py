"""The option `stopwords`: none, the English list, or a file."""

from textgauge.io.content import read_text
from textgauge.io.files import digest, read_bytes
from textgauge.metrics.options import option
from textgauge.text.stopwords import ENGLISH


def stopwords_option(default: str | None) -> str | None:
    """The field `stopwords`."""
    description = "Words to leave out, in any case: english, or a file with one a line."
    return option(default, description, aliases=["stop_words"])


def stop_list(stopwords: str | None) -> frozenset[str]:
    """In lower case."""
    if path := _file(stopwords):
        return frozenset(read_text(path).lower().split())
    return ENGLISH if stopwords else frozenset()


def stop_digest(stopwords: str | None) -> str | None:
    return digest(read_bytes(path)) if (path := _file(stopwords)) else None


def _file(stopwords: str | None) -> str | None:
    return None if (stopwords or "").lower() == "english" else stopwords
