"""`textgauge.parse`. It imports the parsers only when it is called."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, get_args

from textgauge.errors import InputError, listed, quoted
from textgauge.io.files import AnyPath
from textgauge.threads import thread_count
from textgauge.validation import as_texts

if TYPE_CHECKING:
    from textgauge.run.parse.result import Parses

Input = Literal["text", "sentences", "words"]


def parse(
    model: AnyPath,
    texts: Iterable[str],
    *,
    input: Input = "text",
    k_best: int | None = None,
    threads: int = 1,
) -> "Parses":
    """Parse texts with a parser that `train` wrote, as `textgauge parse` does the lines of a file.

    The result has `trees`, a string of CoNLL-U or of bracketed trees for each text; `warnings`; and
    `to_dict()`, which gives the command's JSON. With `input="sentences"` a text is never split into
    sentences, and with `"words"` it is split only at its spaces.
    """
    from textgauge.models.parsers.trained import MOST_TREES
    from textgauge.run.parse.procedure import parse_lines

    if not isinstance(model, str | os.PathLike):
        raise InputError(f"model is {quoted(model)}. Give the folder of a parser.")
    if input not in get_args(Input):
        raise InputError(f"input is {quoted(input)}. Give one of {listed(get_args(Input))}.")
    if k_best is not None and not (type(k_best) is int and 1 <= k_best <= MOST_TREES):
        raise InputError(f"k_best is {quoted(k_best)}. Give a whole number from 1 to {MOST_TREES}.")
    given = as_texts(texts, "texts")
    return parse_lines(model, given, input=input, k_best=k_best, threads=thread_count(threads))
