"""From the originals' layouts to a corpus, with messages that speak of those layouts."""

from collections.abc import Iterable, Mapping, Set
from functools import lru_cache
from typing import Any

import numpy as np

from textgauge.corpus import LONGEST_TEXT, Corpus, References, Texts
from textgauge.errors import InputError, counted, quoted
from textgauge.run.notices import announce
from textgauge.validation import as_texts, build_corpus

SYSTEM = "the system"
STREAMS = (
    "references is a list of streams, each with one reference for every hypothesis and None "
    "where it has none."
)


@lru_cache(maxsize=1024)
def warn_once(message: str) -> None:
    """These functions are called in loops, and their results have no place for warnings."""
    announce([message])


def as_list(values: Any, name: str, remedy: str) -> list[Any]:
    if type(values) is list:
        return values
    if isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Iterable):
        found = f"of type {type(values).__name__} ({quoted(values)})"
        raise InputError(f"{name} is {found} where a list belongs. {remedy}")
    return list(values)


def checked(text: object, name: str) -> str:
    if isinstance(text, str) and len(text) <= LONGEST_TEXT:
        return text
    if isinstance(text, str):
        raise InputError(
            f"{name} has {len(text):,} characters, over the limit of {LONGEST_TEXT:,} for one "
            "text. Split it into segments."
        )
    raise InputError(
        f"{name} is of type {type(text).__name__} ({quoted(text)}). Give one text, as a string."
    )


def corpus_of_streams(hypotheses: object, references: object) -> Corpus:
    """`references[k][i]` is reference `k` of segment `i`."""
    outputs = as_texts(as_list(hypotheses, "hypotheses", "Give a list of strings."), "hypotheses")
    remedy = f"{STREAMS} With one reference for each, pass [references]."
    streams = [
        as_list(stream, f"references[{k}]", remedy)
        for k, stream in enumerate(as_list(references, "references", remedy))
    ]
    if not streams:
        raise InputError(f"references is empty. {STREAMS}")
    for k, stream in enumerate(streams):
        if len(stream) != len(outputs):
            hint = " These look grouped by segment: pass list(itertools.zip_longest(*references))."
            raise InputError(
                f"references[{k}] has {counted(len(stream), 'entry', 'entries')} for "
                f"{counted(len(outputs), 'hypothesis', 'hypotheses')}. {STREAMS}"
                + (hint if len(streams) == len(outputs) else "")
            )
        as_texts(["" if text is None else text for text in stream], f"references[{k}]")
    groups: list[Any] = list(zip(*streams, strict=True))
    if any(None in stream for stream in streams):
        groups = [[text for text in group if text is not None] for group in groups]
        if [] in groups:
            raise InputError(
                f"Every stream of references has None for segment {groups.index([]) + 1}. Add a "
                "reference, or take the segment out of every input."
            )
    return build_corpus({SYSTEM: outputs}, groups, label="hypotheses")


def corpus_of_sentence(hypothesis: object, references: object) -> Corpus:
    """One hypothesis and a list of its references, of which any but one may be None."""
    output = checked(hypothesis, "hypothesis")
    given = as_list(references, "references", "With one reference, pass [reference].")
    texts = [checked(text, f"references[{k}]") for k, text in enumerate(given) if text is not None]
    if not texts:
        raise InputError(f"references is {quoted(given)}. Give at least one reference.")
    real = [text for text in texts if text.strip()]
    if real and len(real) < len(texts):
        warn_once(
            "An empty reference stands beside a non-empty one. It was ignored, as an absent "
            "reference; sacreBLEU counts it."
        )
    return one_segment(output, real or texts)


def one_segment(hypothesis: str, references: list[str]) -> Corpus:
    if not hypothesis.strip():
        warn_once("An output is empty. Empty outputs are scored, not skipped.")
    if not any(map(str.strip, references)):
        warn_once("A reference is empty. Scoring went on, but no output can match it.")
    return Corpus(
        systems={SYSTEM: Texts((hypothesis,))},
        references=References(Texts(references), np.array((0, len(references)), dtype=np.int64)),
    )
