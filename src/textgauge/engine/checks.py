"""Faults in the data that move a score without being errors."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from textgauge.corpus import Corpus, References, Texts, Trait
from textgauge.engine.alignment import alignment_warnings
from textgauge.engine.debris import debris_warnings, sample_of
from textgauge.errors import listed
from textgauge.io.warning_kinds import Tokenised
from textgauge.metrics.base import Metric
from textgauge.text.languages import target_language, tokenizer_for

# A few outputs may all be right.
_TOO_GOOD = 20
# Not ? ! : or ; which French sets off with a space.
_DETACHED = re.compile(r" (?:[.,](?: |$)|n't\b|'s\b)")
_ATTACHED = re.compile(r"[.,](?<=[^\s.,].)(?: |$)")
_SPACE = re.compile(r"\S\s+\S")
_SUBWORD_MARKS = ("@@ ", "\u2581", " ##")


def corpus_warnings(
    corpus: Corpus, metrics: Sequence[Metric], lang: str | None = None
) -> Iterator[str]:
    yield from corpus.warnings
    tokenizer = None if lang is None else tokenizer_for(target_language(lang))
    if tokenizer and all(
        5 * len(t.having(Trait.BEYOND_LATIN)) < len(t) for t in corpus.systems.values()
    ):
        yield (
            f"The language {lang} selects tokenize={tokenizer}, but the outputs are in Latin "
            "letters. Give the language of the outputs, not of the sources."
        )
    blank = {name: texts.having(Trait.BLANK) for name, texts in corpus.systems.items()}
    for names, segments in corpus.cite_alike(blank):
        yield (
            f"The output of {names} is empty in {segments}. Empty outputs were scored, not skipped."
        )
    comparing = [metric for metric in metrics if "references" in metric.requires]
    if corpus.references is None or not comparing:
        return
    yield from _references_as_tokens(corpus, corpus.references)
    yield from alignment_warnings(corpus, corpus.references)
    yield from _copies(corpus, corpus.references)
    yield from debris_warnings(corpus, corpus.references)
    yield from _preparation(corpus, corpus.references, comparing)
    if any(metric.normalize is None for metric in comparing):
        yield from _normal_forms(corpus, corpus.references)


def _sample(texts: Texts) -> list[str]:
    return [text[:400] for text in sample_of(texts)]


def _share(pattern: re.Pattern[str], sample: list[str]) -> float:
    return sum(map(bool, map(pattern.search, sample))) / len(sample)


def _share_in_pieces(sample: list[str]) -> float:
    return max(sum(mark in text for text in sample) for mark in _SUBWORD_MARKS) / len(sample)


def _tokenised(sample: list[str]) -> bool | None:
    """None where there is too little punctuation to tell."""
    detached, attached = _share(_DETACHED, sample), _share(_ATTACHED, sample)
    return None if max(detached, attached) < 0.3 else detached > attached


def _references_as_tokens(corpus: Corpus, references: References) -> Iterator[str]:
    if len(references.texts) < 3 * len(corpus):
        return
    theirs, ours = _sample(references.texts), _sample(next(iter(corpus.systems.values())))
    if _share(_SPACE, theirs) < 0.05 and sum(len(text.split()) for text in ours) > 2.5 * len(ours):
        yield (
            "Each segment has several references of one word, while the outputs are longer. If "
            "those are the tokens of one reference, join them with spaces."
        )


def _copies(corpus: Corpus, references: References) -> Iterator[str]:
    if len(corpus) < _TOO_GOOD:
        return
    names = [
        name
        for name, texts in corpus.systems.items()
        if all(text.strip() in map(str.strip, references[i]) for i, text in enumerate(texts))
    ]
    if names:
        yield (
            f"Every output of {listed(names)} equals one of its references. Check that the "
            "references were not given as the outputs."
        )


def _preparation(
    corpus: Corpus, references: References, metrics: Sequence[Metric]
) -> Iterator[str]:
    """Outputs and references that were prepared in different ways."""
    theirs = _sample(references.texts)
    tokenised, pieces = _tokenised(theirs), _share_in_pieces(theirs)
    cased = 2 * sum(text[:60] != text[:60].lower() for text in theirs) > len(theirs)
    samples = {name: _sample(texts) for name, texts in corpus.systems.items()}

    if tokenised is not None:
        names = [name for name, ours in samples.items() if _tokenised(ours) is (not tokenised)]
        if names and tokenised:
            yield Tokenised(
                f"The references look tokenised (a space before commas and full stops) but the "
                f"outputs of {listed(names)} do not, which can lower their scores. Score against "
                "the raw references."
            )
        elif names:
            yield Tokenised(
                f"The outputs of {listed(names)} look tokenised (a space before commas and full "
                "stops) but the references do not, which can lower their scores. Detokenise them."
            )
    if names := [name for name, ours in samples.items() if _share_in_pieces(ours) > pieces + 0.2]:
        yield (
            f"The outputs of {listed(names)} hold subword marks (@@, \u2581 or ##), so their words "
            "cannot match. Join the pieces first."
        )
    by_case = [*{m.name: m for m in metrics if getattr(m, "lowercase", None) is False}]
    names = [name for name, ours in samples.items() if len(ours) > 4 and "".join(ours).islower()]
    if cased and by_case and names:
        yield (
            f"The outputs of {listed(names)} are all lower case but the references are not, which "
            f"lowers {listed(by_case)}. Restore the case, or set lowercase=true."
        )


def _not_composed(texts: Texts) -> NDArray[np.intp]:
    suspects = texts.having(Trait.MAY_DECOMPOSE)
    return np.fromiter(
        (i for i in suspects if not unicodedata.is_normalized("NFC", texts[i])), np.intp
    )


def _normal_forms(corpus: Corpus, references: References) -> Iterator[str]:
    theirs = references.segment_of(_not_composed(references.texts))
    for name, texts in corpus.systems.items():
        suspects = np.union1d(theirs, _not_composed(texts)) if theirs.size else _not_composed(texts)
        mixed = [i for i in suspects if any(_spelled_apart(texts[i], r) for r in references[i])]
        if mixed:
            yield (
                f"The outputs of {name} and the references use different Unicode normal forms in "
                f"{corpus.cite(mixed)}, so letters that look the same do not match. Set the option "
                "normalize=NFC on each metric."
            )


def _spelled_apart(first: str, second: str) -> bool:
    """Whether the two share a letter that each writes with other code points."""
    import regex

    ours, theirs = (set(regex.findall(r"\X", text)) for text in (first, second))
    composed = ({unicodedata.normalize("NFC", c) for c in side} for side in (ours, theirs))
    return len(set.intersection(*composed)) > len(ours & theirs)
