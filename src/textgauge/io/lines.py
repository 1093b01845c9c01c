"""Line-aligned text files."""

import re

from textgauge.corpus import LONGEST_TEXT
from textgauge.errors import InputError


def split_lines(text: str, name: str) -> list[str]:
    """A file's segments. Only LF or CRLF ends one."""
    lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
    if max(map(len, lines), default=0) > LONGEST_TEXT:
        line = next(i for i, text in enumerate(lines, start=1) if len(text) > LONGEST_TEXT)
        raise InputError(
            f"{name}, line {line}: over the limit of {LONGEST_TEXT:,} characters for one text. "
            "Put one segment on each line."
        )
    return lines


def without_sentence_marks(texts: list[str], name: str, warnings: list[str]) -> list[str]:
    """Newlines for the `<t>` and `</t>` that summarisation corpora put around every sentence."""
    marked = sum(text.lstrip().startswith("<t>") for text in texts if "</t>" in text)
    if not marked or 2 * marked <= sum(map(bool, texts)):
        return texts
    warnings.append(
        f"{name} marks its sentences with <t> and </t>. The marks became line breaks, which end a "
        "sentence for rougeLsum; if other files have neither, give it sentences=auto."
    )
    return list(map(_lined, texts))


def _lined(text: str) -> str:
    sentences = (" ".join(piece.split()) for piece in re.split("</?t>", text))
    # The 13a tokeniser would join the words around a hyphen that ends a line.
    return "\n".join(filter(None, sentences)).replace("-\n", "- \n")
