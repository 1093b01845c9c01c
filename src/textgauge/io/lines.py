"""Line-aligned text files."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from textgauge.corpus import LONGEST_TEXT
from textgauge.errors import InputError
from textgauge.spool import like


def split_lines(text: str, name: str) -> list[str]:
    """A file's segments. Only LF or CRLF ends one."""
    return list(lines_in([text], name))


def lines_in(pieces: Sequence[str], name: str) -> Sequence[str]:
    """The same from pieces of the text."""
    return like(pieces, chain.from_iterable(_runs_of_lines(pieces, name)))


def _runs_of_lines(pieces: Iterable[str], name: str) -> Iterator[list[str]]:
    done, rest = 0, ""
    for piece in pieces:
        lines = (rest + piece).replace("\r\n", "\n").split("\n")
        rest = lines.pop()
        _check_lengths(lines, done, name)
        done += len(lines)
        _check_lengths([rest.removesuffix("\r")], done, name)
        yield lines
    if rest:
        _check_lengths([rest], done, name)
        yield [rest]


def _check_lengths(lines: list[str], before: int, name: str) -> None:
    if max(map(len, lines), default=0) > LONGEST_TEXT:
        line = next(i for i, text in enumerate(lines, before + 1) if len(text) > LONGEST_TEXT)
        raise InputError(
            f"{name}, line {line}: over the limit of {LONGEST_TEXT:,} characters for one text. "
            "Put one segment on each line."
        )


def without_sentence_marks(texts: Sequence[str], name: str, warnings: list[str]) -> Sequence[str]:
    """Newlines for the `<t>` and `</t>` that summarisation corpora put around every sentence."""
    marked = sum(text.lstrip().startswith("<t>") for text in texts if "</t>" in text)
    if not marked or 2 * marked <= sum(map(bool, texts)):
        return texts
    warnings.append(
        f"{name} marks its sentences with <t> and </t>. The marks became line breaks, which end a "
        "sentence for rougeLsum; if other files have neither, give it sentences=auto."
    )
    return like(texts, map(_lined, texts))


def _lined(text: str) -> str:
    sentences = (" ".join(piece.split()) for piece in re.split("</?t>", text))
    # The 13a tokeniser would join the words around a hyphen that ends a line.
    return "\n".join(filter(None, sentences)).replace("-\n", "- \n")
