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


def without_sentence_marks(lines: list[str], name: str, warnings: list[str]) -> list[str]:
    """Take out the `<t>` and `</t>` that summarisation corpora put around every sentence."""
    marked = (line.startswith("<t>") and line.rstrip().endswith("</t>") for line in lines if line)
    if not any(lines) or not all(marked):
        return lines
    warnings.append(f"{name} marks its sentences with <t> and </t>. The marks were taken out.")
    return [" ".join(re.sub("</?t>", " ", line).split()) for line in lines]
