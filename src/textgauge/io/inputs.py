"""From the files named on a command line to a corpus."""

from collections.abc import Sequence

from textgauge.corpus import Corpus
from textgauge.errors import InputError, counted
from textgauge.io.lines import read_lines
from textgauge.io.names import system_names
from textgauge.validation import build_corpus


def read_inputs(hypotheses: Sequence[str], references: Sequence[str]) -> list[Corpus]:
    files = {path: read_lines(path) for path in (*references, *hypotheses)}
    first, expected = next(iter(files.items()))
    for path, lines in files.items():
        if not lines:
            raise InputError(f"{path} is empty, so there are no segments to score.")
        if len(lines) != len(expected):
            longer, extra = (path, lines) if len(lines) > len(expected) else (first, expected)
            blank = f" The last line of {longer} is blank." if not extra[-1].strip() else ""
            raise InputError(
                f"{path} has {counted(len(lines), 'line')} but {first} has {len(expected)}.{blank} "
                "Every file needs one line for each segment."
            )
    systems = dict(zip(system_names(hypotheses), (files[p] for p in hypotheses), strict=True))
    groups = zip(*(files[path] for path in references), strict=True) if references else None
    return [build_corpus(systems, groups)]
